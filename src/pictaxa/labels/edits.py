"""What a person changed in the labels' tree. It lies over the sources, so it holds for each new reading of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from pictaxa.labels.statements import Statements
from pictaxa.labels.vocabulary import Vocabulary, label_key


@dataclass(frozen=True)
class Edits:
    """Plain data, so `msgspec` can store it. A merge is a change to a name that is taken."""

    names: Mapping[str, str] = field(default_factory=dict)
    """The present name of a label, by the `label_key` of the name that sources have for it."""
    parents: Mapping[str, str | None] = field(default_factory=dict)
    """Where labels were put, in their present names."""
    one_of: bool | None = None
    """Whether a photo has just one of all the labels, if the person has said so."""

    def name(self, label: str) -> str:
        return self.names.get(label_key(label), label)

    def with_name(self, label: str, name: str) -> "Edits":
        """`label` is a present name. Its own entry in `parents` goes, but its children follow it."""
        names = {key: name if label_key(now) == label_key(label) else now for key, now in self.names.items()}
        parents = {one: name if above == label else above for one, above in self.parents.items() if one != label}
        return replace(self, names={label_key(label): name} | names, parents=parents)

    def with_parent(self, label: str, parent: str | None) -> "Edits":
        others = {one: above for one, above in self.parents.items() if one != label}
        return replace(self, parents=others | {label: parent})

    def renamed(self, vocabulary: Vocabulary) -> Vocabulary:
        """In the present names. A label that took in another keeps its own place and group."""
        if not self.names:
            return vocabulary
        name = self._spelling(vocabulary)
        own = {name[label]: label for label in vocabulary} | {one: one for one in vocabulary if name[one] == one}
        parents: dict[str, str | None] = dict.fromkeys(own)
        for now, label in own.items():
            above = (name[up] for up in vocabulary.ancestors(label))
            _attach(parents, now, next((up for up in above if up != now), None))
        groups = [[name[label] for label in group] for group in vocabulary.one_of]
        home = {name[one]: at for at, group in enumerate(vocabulary.one_of) for one in group if own[name[one]] == one}
        return Vocabulary(
            parents,
            _groups(parents, ([one for one in group if home.get(one, at) == at] for at, group in enumerate(groups))),
            {name[label]: tuple(name[one] for one in needed) for label, needed in vocabulary.requires.items()},
            {synonym: name[label] for synonym, label in vocabulary.synonyms.items()},
        )

    def restated(self, statements: Statements) -> Statements:
        """In the present names. Photos that shared a saying still do."""
        if not self.names:
            return statements
        name = self._spelling(statements.vocabulary)
        distinct = {id(said): said for said in statements.said.values()}
        sayings = {key: respelled(said, name.__getitem__) for key, said in distinct.items()}
        said = {photo: sayings[id(old)] for photo, old in statements.said.items()}
        return replace(statements, vocabulary=self.renamed(statements.vocabulary), said=said)

    def arranged(
        self, vocabulary: Vocabulary, sources: Iterable[Vocabulary], used: Callable[[], Collection[str]]
    ) -> Vocabulary:
        """A renamed vocabulary with the moves made, and the person's choice between one label and many.

        A branch, here or in the `sources` as they were read, goes with its last child, unless it is `used` as a label.
        """
        if self == Edits():
            return vocabulary
        parents = dict(vocabulary.parents)
        moves = {label: parent for label, parent in self.parents.items() if label in parents}
        moves |= {up: self.parents[up] for up in Vocabulary(self._tree).implied(moves) if up in self.parents}
        parents |= dict.fromkeys(moves)
        for label, parent in moves.items():
            _attach(parents, label, parent and (vocabulary.find(parent) or parent))
        branches = {self.name(up) for source in sources for up in source.parents.values() if up}
        bare = _prune(parents, branches.union(filter(None, vocabulary.parents.values())), used)
        groups: Iterable[Iterable[str]] = vocabulary.one_of
        if len(vocabulary.one_of) < 2 and self.one_of is not None:
            groups = [parents] if self.one_of else []
        elif len(vocabulary.one_of) == 1:
            groups = [[*vocabulary.one_of[0], *bare]]
        return Vocabulary(
            parents,
            _groups(parents, groups),
            {label: needed for label, needed in vocabulary.requires.items() if parents.keys() >= {label, *needed}},
            {synonym: label for synonym, label in vocabulary.synonyms.items() if label in parents},
        )

    @property
    def _tree(self) -> dict[str, str | None]:
        """The moves alone, as a tree."""
        tree: dict[str, str | None] = dict.fromkeys(self.parents)
        for label, parent in self.parents.items():
            _attach(tree, label, parent)
        return tree

    def _spelling(self, vocabulary: Vocabulary) -> dict[str, str]:
        """Each label's present name. Names that differ only in letter case are one."""
        chosen = {label_key(name): name for name in self.names.values()}
        return {label: chosen.get(label_key(self.name(label)), label) for label in vocabulary}


def respelled(said: Mapping[str, bool], name: Callable[[str], str]) -> dict[str, bool]:
    """Of labels that become one, a photo has it if it had any."""
    renamed: dict[str, bool] = {}
    for label, present in said.items():
        renamed[name(label)] = present or renamed.get(name(label), False)
    return renamed


def _attach(parents: dict[str, str | None], label: str, parent: str | None) -> None:
    """Put a label that has no parent under one, which is created if need be. Never makes a circle."""
    if parent:
        parents.setdefault(parent, None)
        if label not in Vocabulary(parents).implied([parent]):
            parents[label] = parent


def _prune(parents: dict[str, str | None], branches: set[str], used: Callable[[], Collection[str]]) -> list[str]:
    """Remove the branches that have neither children nor photos. Returns those that have only photos."""
    while bare := sorted(branches.intersection(parents).difference(parents.values())):
        if not (unused := set(bare).difference(used())):
            break
        for label in unused:
            del parents[label]
    return bare


def _groups(parents: Mapping[str, str | None], groups: Iterable[Iterable[str]]) -> tuple[tuple[str, ...], ...]:
    specific = (Vocabulary(parents).most_specific(one for one in group if one in parents) for group in groups)
    return tuple(group for group in specific if len(group) > 1)
