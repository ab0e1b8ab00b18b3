"""What a person tells pictaxa directly: labels of photos, and changes to the labels' tree."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from pictaxa.catalog import statements as store
from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.indexing.folder import Folder
from pictaxa.labels.edits import Edits, respelled
from pictaxa.labels.given import Given
from pictaxa.labels.joining import scientific
from pictaxa.labels.tree import check_size, tidy
from pictaxa.labels.vocabulary import Vocabulary, label_key
from pictaxa.results import Table

MOST_CHARACTERS = 200
"""Of a label's name."""

Said = Mapping[str, bool | None]


@dataclass
class Change:
    """What one action did, as pairs of before and after. `Answers.undo` takes it back."""

    photos: dict[int, tuple[dict[str, bool], dict[str, bool]]] = field(default_factory=dict)
    edits: tuple[Edits, Edits] | None = None
    outranked: list[int] = field(default_factory=list)
    """The photos whose earlier answer stood against it."""


class Answers:
    """Each action is one transaction, so several programs may answer at once. No import undoes any of it.

    `taught` is the vocabulary of a model that the answers are to extend.
    """

    def __init__(self, folder: Folder, taught: Vocabulary | None = None) -> None:
        self._folder, self._taught = folder, taught

    def vocabulary(self, *sayings: Mapping[str, bool]) -> Vocabulary:
        """All labels as they are now, or would be after further answers."""
        return self._folder.labelling().vocabulary(sayings, taught=self._taught)

    def say(self, answers: Mapping[int, Said], *, new_labels: bool = True, overrule: bool = True) -> Change:
        """Record, by photo id, that labels are present or absent. None takes an answer back.

        An answer replaces the earlier ones that contradict it: naming a species withdraws the species named before.
        Without `overrule` it is the earlier ones that stand, as they should when a proposal is merely accepted.
        """
        catalog = self._folder.catalog
        with self.recorded(answers) as change:
            if unknown := store.unknown_photos(catalog, list(answers)):
                raise PictaxaError(f"{self._folder.root} has no photo {unknown[0]}. Answer only for its own photos.")
            name = self._labels({name for said in answers.values() for name in said}, new_labels)
            stated = {
                photo: respelled({label: has for label, has in said.items() if has is not None}, name.__getitem__)
                for photo, said in answers.items()
            }
            distinct = {tuple(said.items()): said for said in stated.values()}.values()
            vocabulary = self.vocabulary(*distinct)
            if broken := [rule for said in distinct for rule in vocabulary.broken_rules(said)]:
                raise PictaxaError(f"No photo can have that answer: {broken[0]}. Change it, or allow many labels.")
            earlier = store.answers(catalog, answers)
            weaker, stronger = (earlier, stated) if overrule else (stated, earlier)
            given = Given(vocabulary).overruled(weaker).overruled(stronger)
            results = {}
            for photo, said in answers.items():
                withdrawn = {name[label] for label, has in said.items() if has is None}
                standing = given.sayings[given.saying_of[photo]].said
                results[photo] = {label: has for label, has in standing.items() if label not in withdrawn}
            store.set_answers(catalog, results)
            change.outranked = [one for one in stated if not (overrule or stated[one].items() <= results[one].items())]
        return change

    def say_of(
        self, paths: str | Path | Iterable[str | Path], labels: str | Iterable[str] = (), absent: Iterable[str] = ()
    ) -> Change:
        """Give photos, named as results show them, these `labels`, and deny them those that are `absent`."""
        listing = self._folder.photos().listing
        ids = dict(zip(listing.paths.tolist(), listing.photos.tolist(), strict=True))
        names = [Path(path).as_posix() for path in ([paths] if isinstance(paths, str | Path) else paths)]
        if unknown := [name for name in names if name not in ids]:
            raise PictaxaError(f"{self._folder.root} has no photo {unknown[0]}. Give its path as results show it.")
        said = dict.fromkeys(_several(absent), False) | dict.fromkeys(_several(labels), True)
        return self.say({ids[name]: said for name in names})

    def table(self) -> Table:
        """A row for each answer about a photo that is there: its `path`, and the label under `label` or `absent`."""
        listing, said = self._folder.photos().listing, store.answers(self._folder.catalog)
        pairs = zip(listing.paths.tolist(), listing.photos.tolist(), strict=True)
        stated = ((path, *answer) for path, photo in pairs for answer in said.get(photo, {}).items())
        rows = [(path, label, "") if present else (path, "", label) for path, label, present in stated]
        return Table.from_rows(("path", "label", "absent"), rows)

    def rename(self, label: str, name: str) -> Change:
        """Give a label a name that is free. A species whose genus changes moves to that genus."""
        with self.recorded() as change:
            vocabulary, name = self.vocabulary(), _checked(name)
            label = _found(label, vocabulary)
            if (taken := vocabulary.find(name)) not in (None, label):
                raise PictaxaError(f"There is a label {taken!r} already. Merge the two, or choose another name.")
            parent, species = vocabulary.parents[label], scientific([label, name], vocabulary)
            in_genus = label in species and parent == vocabulary.find(species[label].genus)
            if name in species and species[name].named and (parent is None or in_genus):
                parent = vocabulary.find(species[name].genus) or species[name].genus
            self._respell(label, name, self._edits.with_name(label, name).with_parent(name, parent))
        return change

    def merge(self, label: str, into: str) -> Change:
        """Make a label's photos and children those of another."""
        with self.recorded() as change:
            vocabulary = self.vocabulary()
            label, into = _found(label, vocabulary), _found(into, vocabulary)
            if label in vocabulary.implied([into]):
                raise PictaxaError(f"Cannot merge {label!r} into itself or a label below it. Choose another.")
            self._respell(label, into, self._edits.with_name(label, into).with_parent(into, vocabulary.parents[into]))
        return change

    def move(self, label: str, parent: str | None) -> Change:
        """Put a label under another, which may be new, or with None at the top."""
        with self.recorded(()) as change:
            vocabulary = self.vocabulary()
            label, levels = _found(label, vocabulary), 0
            parent = None if parent is None else vocabulary.find(parent) or _checked(parent)
            if parent is not None and parent in vocabulary:
                if label in vocabulary.implied([parent]):
                    raise PictaxaError(f"Cannot move {label!r} under itself or a label below it. Choose another.")
                levels = len(vocabulary.ancestors(parent))
            below = len(vocabulary.ancestors(vocabulary.subtree(label)[-1])) - len(vocabulary.ancestors(label))
            check_size(f"Moving {label!r}", levels=levels + below + 2)
            store.set_edits(self._folder.catalog, self._edits.with_parent(label, parent))
        return change

    def set_one_of(self, one_of: bool) -> Change:
        """Say whether a photo has just one of the labels, or any number."""
        with self.recorded(()) as change:
            if len(self.vocabulary().one_of) > 1:
                raise PictaxaError("These labels have several one-of groups. Change them in the vocabulary file.")
            store.set_edits(self._folder.catalog, replace(self._edits, one_of=one_of))
        return change

    def undo(self, change: Change) -> int:
        """Take a change back. Returns how many of its photos were answered again since, and so stay as they are."""
        catalog = self._folder.catalog
        with catalog.transaction():
            if change.edits:
                if self._edits != change.edits[1]:
                    raise PictaxaError(
                        "The labels were changed again since, so this cannot be undone. Change them back."
                    )
                store.set_edits(catalog, change.edits[0])
            now = store.answers(catalog, change.photos)
            back = {photo: before for photo, (before, after) in change.photos.items() if now.get(photo, {}) == after}
            store.set_answers(catalog, back)
        return len(change.photos) - len(back)

    @contextmanager
    def recorded(self, photos: Collection[int] | None = None) -> Iterator[Change]:
        """One transaction. When it ends, the change has what it did to the tree and to these photos, or to any."""
        catalog, change = self._folder.catalog, Change()
        with catalog.transaction():
            before, edits = store.answers(catalog, photos), self._edits
            yield change
            after = store.answers(catalog, photos)
            pairs = {photo: (before.get(photo, {}), after.get(photo, {})) for photo in before.keys() | after.keys()}
            change.photos = {photo: pair for photo, pair in pairs.items() if pair[0] != pair[1]}
            change.edits = None if self._edits == edits else (edits, self._edits)

    @property
    def _edits(self) -> Edits:
        return store.edits(self._folder.catalog)

    def _labels(self, names: set[str], new_labels: bool) -> dict[str, str]:
        """The label that each name stands for. `Quercus sp.` is the genus."""
        vocabulary = self.vocabulary()
        species = scientific([name for name in names if not vocabulary.find(name)], vocabulary)
        labels: dict[str, str] = {}
        new: dict[str, str] = {}
        for name in sorted(names):
            meant = species[name].genus if name in species and not species[name].named else name
            if new_labels and not vocabulary.find(meant):
                labels[name] = new.setdefault(label_key(meant), _checked(meant))
            else:
                labels[name] = _found(meant, vocabulary)
        return labels

    def _respell(self, label: str, name: str, edits: Edits) -> None:
        catalog, key = self._folder.catalog, label_key(label)
        answers = store.answers(catalog).items()
        touched = {photo: said for photo, said in answers if key in map(label_key, said)}
        respell = {one: name if label_key(one) == key else one for said in touched.values() for one in said}
        store.set_answers(catalog, {photo: respelled(said, respell.__getitem__) for photo, said in touched.items()})
        store.set_edits(catalog, edits)


def _several(names: str | Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _found(name: str, vocabulary: Vocabulary) -> str:
    if label := vocabulary.find(name):
        return label
    raise PictaxaError(f"There is no label {name!r}.{did_you_mean(name, vocabulary) or ' Has it been renamed?'}")


def _checked(name: str) -> str:
    name = tidy(name)
    if not label_key(name) or len(name) > MOST_CHARACTERS:
        raise PictaxaError(f"A label's name has 1 to {MOST_CHARACTERS} characters. Type another.")
    if ";" in name or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise PictaxaError(f"{name!r} cannot be a label: tables would break at its ; or control character. Remove it.")
    return name
