"""The labels' tree, its one-of groups and its requires rules."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property


def fold(name: str) -> str:
    """The form in which names are compared: letter case, Unicode form and runs of spaces do not count."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True)
class Vocabulary:
    """Labels by their own names, which are unique. Holds plain data only, so `msgspec` can store it."""

    parents: Mapping[str, str | None] = field(default_factory=dict)
    """Every label, with its parent or None. A child implies its parent."""
    one_of: tuple[tuple[str, ...], ...] = ()
    """Groups whose members exclude each other. No label is in two."""
    requires: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A label holds only together with at least one of these."""

    def __iter__(self) -> Iterator[str]:
        return iter(self.parents)

    def __len__(self) -> int:
        return len(self.parents)

    def __contains__(self, label: object) -> bool:
        return label in self.parents

    def find(self, name: str) -> str | None:
        """The label that a person means by `name`, if there is one."""
        return self._folded.get(fold(name))

    def children(self, label: str) -> tuple[str, ...]:
        return tuple(self._children.get(label, ()))

    def ancestors(self, label: str) -> tuple[str, ...]:
        """From the parent up to the root."""
        found = []
        while (parent := self.parents[label]) is not None:
            found.append(label := parent)
        return tuple(found)

    def subtree(self, label: str) -> tuple[str, ...]:
        """The label and all below it, each after its parent."""
        found = [label]
        for member in found:
            found.extend(self.children(member))
        return tuple(found)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {fold(label): label for label in self.parents}

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children: dict[str | None, list[str]] = {}
        for label, parent in self.parents.items():
            children.setdefault(parent, []).append(label)
        return children
