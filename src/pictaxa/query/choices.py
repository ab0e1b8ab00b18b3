"""A vocabulary as independent choices, so that labels keep their probabilities and obey its logic.

A label holds if its parent does and is then chosen, with the chance p(label) / p(parent). Siblings that exclude each
other are the values of one choice; other siblings are independent once their parent is given. What a parent has
beyond its children is the chance of "none of these", so `Quercus and not "Quercus ilex"` is the difference.

A label with nothing but members of one group below it, such as a genus, takes part in that group. A label that has
some of a group's members and other children too cannot: it holds if one of those members does, or by its own choice.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from pictaxa.labels.vocabulary import Vocabulary


@dataclass(frozen=True)
class Choice:
    """At most one of `labels` holds, and only if `given` does."""

    given: str | None
    labels: tuple[str, ...]


class Choices:
    """The choices that bear on some labels. `labels` adds to these the few others whose probabilities matter."""

    def __init__(self, vocabulary: Vocabulary, named: Iterable[str]) -> None:
        self._vocabulary = vocabulary
        self._seats = _seats(vocabulary)
        self.implied_by = self._moved_from_below()
        """For a label, the group members below it that are chosen higher up."""
        wanted = dict.fromkeys(named)
        for label in list(wanted):
            for above in (label, *self._chain(label)):
                if above in self.implied_by:
                    wanted.update(dict.fromkeys([above, *self._chain(above), *self.implied_by[above]]))
        self._below: dict[str | None, dict[object, dict[str, None]]] = {}
        for label in wanted:
            for member in (label, *self._chain(label)):
                given, group = self._seat(member)
                self._below.setdefault(given, {}).setdefault(group, {})[member] = None
        self.of: dict[str, Choice] = {}
        """Each label's choice, with parents before their children."""
        self._gather(wanted)
        self.labels = tuple(self.of)
        self._upward = list(dict.fromkeys(reversed(self.of.values())))

    def consistent(self, probabilities: Mapping[str, Any]) -> dict[str, Any]:
        """The probabilities, with each parent raised to what its children need."""
        raised = dict(probabilities)
        for choice in self._upward:
            if choice.given is not None:
                raised[choice.given] = np.maximum(
                    raised[choice.given], _total(raised[label] for label in choice.labels)
                )
        return raised

    def _gather(self, wanted: Mapping[str, None]) -> None:
        """An ancestor that is not asked for drops out, unless independent branches meet in it."""
        kept: list[str | None] = [None]
        for given in kept:
            for siblings in self._below.get(given, {}).values():
                labels, pending = [], list(siblings)
                for label in pending:
                    branches = self._below.get(label, {})
                    if label in wanted or len(branches) > 1:
                        labels.append(label)
                    else:
                        pending.extend(*branches.values())
                self.of.update(dict.fromkeys(labels, Choice(given, tuple(labels))))
                kept += labels

    def _seat(self, label: str) -> tuple[str | None, object]:
        return self._seats.get(label) or (self._vocabulary.parents.get(label), label)

    def _chain(self, label: str) -> list[str]:
        chain = []
        while (given := self._seat(label)[0]) is not None:
            chain.append(label := given)
        return chain

    def _moved_from_below(self) -> dict[str, list[str]]:
        moved: dict[str, list[str]] = {}
        for label, (given, _) in self._seats.items():
            for ancestor in self._vocabulary.ancestors(label):
                if ancestor == given:
                    break
                moved.setdefault(ancestor, []).append(label)
        return moved


def conditional(probabilities: list[Any], given: Any) -> list[Any]:
    """The chance of each label of a choice and then of none, where `given` is the probability of their parent."""
    total = _total(probabilities)
    whole = np.maximum(np.maximum(total, given), 1e-30)
    return [*(probability / whole for probability in probabilities), (whole - total) / whole]


def _total(terms: Iterable[Any]) -> Any:
    return reduce(np.add, terms)


def _seats(vocabulary: Vocabulary) -> dict[str, tuple[str | None, int]]:
    """For each label that takes part in a one-of group: the label under which it is chosen, and the group's number."""
    seats: dict[str, tuple[str | None, int]] = {}
    grouped = {label for group in vocabulary.one_of for label in group}
    for number, group in enumerate(vocabulary.one_of):
        lines = [vocabulary.ancestors(label) for label in group]
        shared = [above for above in lines[0] if all(above in line for line in lines)] if lines else []
        depths = {above: len(line) - at for line in lines for at, above in enumerate(line) if above not in shared}
        inside = dict.fromkeys(group)
        for above in sorted(depths, key=lambda label: -depths[label]):
            if above not in grouped and all(child in inside for child in vocabulary.children(above)):
                inside[above] = None
        for label in inside:
            given = next((above for above in vocabulary.ancestors(label) if above in inside or above in shared), None)
            seats[label] = (given, number)
    return seats
