"""A query's conditions, tied to a collection: each gives its values for whichever rows are asked for."""

from collections.abc import Callable, Iterable

import numpy as np

from pictaxa.descriptors import NEURAL, descriptor
from pictaxa.errors import PictaxaError
from pictaxa.indexing.photos import Photos
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.model.model import Model
from pictaxa.query import Query, closeness, great_circle
from pictaxa.query.syntax import Atom, Comparison, Label, Like, Place, Text
from pictaxa.search.comparisons import Filter
from pictaxa.search.examples import Example
from pictaxa.search.labels import Labels
from pictaxa.search.likeness import Likeness
from pictaxa.search.words import word_probabilities

Values = dict[Atom, np.ndarray]
Stage = Callable[[np.ndarray], Values]
"""From rows in rising order to some atoms' values for them."""


class Conditions:
    """Every name in the query is checked at once, before any photo is opened."""

    def __init__(self, photos: Photos, query: Query, model: Callable[[], Model | None]) -> None:
        self.photos = photos
        names = [atom.name for atom in query.atoms if isinstance(atom, Label)]
        self._labels = Labels(photos, model(), names) if names else None
        self.vocabulary = self._labels.vocabulary if self._labels else Vocabulary()
        atoms = query.formula(self.vocabulary).atoms
        self._names = [atom.name for atom in atoms if isinstance(atom, Label)]
        self._texts = [atom for atom in atoms if isinstance(atom, Text)]
        self._filters = {atom: Filter(photos.listing, atom) for atom in atoms if isinstance(atom, Comparison)}
        self.descriptors = {atom: descriptor(atom.by or NEURAL) for atom in atoms if isinstance(atom, Like)}
        named = {atom: name for atom in atoms if (name := _photo_in(atom))}
        found = {name: Example.named(photos, name) for name in dict.fromkeys(named.values())}
        self.examples = {atom: found[name] for atom, name in named.items()}
        """The photo of each atom that names one."""
        self._centres = {atom: self._centre(atom) for atom in atoms if isinstance(atom, Place)}
        self._likeness: dict[Like, Likeness] = {}

    @property
    def stages(self) -> list[Stage]:
        """From cheap to dear. The first gives NaN for labels that a later one predicts."""
        later = {
            self._slowly_filtered: any(one.slow for one in self._filters.values()),
            self._predicted: self._names,
            self._alike: self.descriptors,
            self._described: self._texts,
        }
        return [self._stored, *(stage for stage, needed in later.items() if needed)]

    def values(self, rows: np.ndarray) -> Values:
        return {atom: values for stage in self.stages for atom, values in stage(rows).items()}

    def place(self, atom: Place, centre: tuple[float, float], rows: np.ndarray) -> np.ndarray:
        km = great_circle(*centre, self.photos.fact("latitude", rows), self.photos.fact("longitude", rows))
        return closeness(km, atom.km) if atom.graded else km <= atom.km

    def _stored(self, rows: np.ndarray) -> Values:
        values: Values = {atom: one.holds(rows) for atom, one in self._filters.items() if not one.slow}
        values.update({atom: self.place(atom, centre, rows) for atom, centre in self._centres.items()})
        if self._labels:
            values.update({Label(name): self._labels.said(name, rows) for name in self._names})
        return values

    def _slowly_filtered(self, rows: np.ndarray) -> Values:
        return {atom: one.holds(rows) for atom, one in self._filters.items() if one.slow}

    def _predicted(self, rows: np.ndarray) -> Values:
        return _paired(map(Label, self._names), self._labels.values(self._names, rows) if self._labels else ())

    def _alike(self, rows: np.ndarray) -> Values:
        if not self._likeness:
            for atom, by in self.descriptors.items():
                self._likeness[atom] = Likeness(self.photos, by, self.examples[atom].value(by))
        self.photos.ensure(self.descriptors.values(), rows)
        return {atom: likeness.of(rows)[0] for atom, likeness in self._likeness.items()}

    def _described(self, rows: np.ndarray) -> Values:
        return _paired(self._texts, word_probabilities(self.photos, rows, [atom.words for atom in self._texts]).T)

    def _centre(self, atom: Place) -> tuple[float, float]:
        centre = self.examples[atom].position() if isinstance(atom.centre, str) else atom.centre
        if np.isnan(centre).any():
            raise PictaxaError(
                f"{atom.centre} has no position, so {atom} means nothing. Give a latitude and longitude."
            )
        return centre


def _photo_in(atom: Atom) -> str | None:
    if isinstance(atom, Place) and isinstance(atom.centre, str):
        return atom.centre
    return atom.photo if isinstance(atom, Like) else None


def _paired(atoms: Iterable[Atom], values: Iterable[np.ndarray]) -> Values:
    return dict(zip(atoms, values, strict=True))
