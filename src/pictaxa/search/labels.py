"""The values of labels: 0 or 1 where a person said so, and else a model's probability."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.labels.targets import PRESENT, UNSAID
from pictaxa.learning.consistency import Consistency
from pictaxa.model.model import Model
from pictaxa.model.predictions import predictions
from pictaxa.progress import log, some
from pictaxa.query import quote


def detected_labels(photos: Photos) -> Given:
    """The stored labels; but while no source is chosen, those of the one source that is present. Stores nothing."""
    labelling = photos.folder.labelling()
    if not labelling.chosen:
        with suppress(PictaxaError):
            labelling.detect()
            return labelling.given(labelling.read())
    return photos.folder.given()


class Labels:
    """The labels of a collection and of a model as one vocabulary. `names` are those that a query has."""

    def __init__(self, photos: Photos, model: Model | None, names: Sequence[str]) -> None:
        self._photos, self._model = photos, model
        given = photos.folder.given()
        if model is None and not all(map(given.vocabulary.find, names)):
            given = detected_labels(photos)
        self._given = given.under(given.vocabulary.merged(model.vocabulary)) if model else given
        self.vocabulary = self._given.vocabulary
        labels = list(dict.fromkeys(map(self._find, names)))
        self._predicted = self.vocabulary.implied(model.labels) if model else set()
        self._said: dict[str, np.ndarray] = {}
        self._look_up(labels)
        groups = (group for group in self.vocabulary.one_of if not self._given_together(group, labels))
        self.vocabulary = replace(self.vocabulary, one_of=tuple(groups))
        if model is None:
            log.info("There is no model, so only given labels were searched. Give --model, or run learn first.")
        elif untaught := [label for label in labels if label not in self._predicted]:
            log.info(f"The model does not know {some(untaught)}, so there only given labels were searched.")

    def said(self, label: str, rows: np.ndarray) -> np.ndarray:
        """float[rows]: 0, 1, or NaN where the model has to be asked."""
        if label not in self._said:
            self._look_up([label])
        said = self._said[label][rows]
        return np.where((said == UNSAID) & (label in self._predicted), np.nan, said == PRESENT)

    def values(self, labels: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """float[labels, rows], for rows in rising order. Photos whose labels are all given are not even opened."""
        values = np.array([self.said(label, rows) for label in labels])
        open_ = np.isnan(values)
        if self._model and open_.any():
            consistency = Consistency(self.vocabulary, self._model.labels)
            for block, prediction in predictions(self._model, self._photos, rows[open_.any(axis=0)]):
                at = np.searchsorted(rows, block)
                for number, label in enumerate(labels):
                    predicted = consistency.of(label, prediction.probabilities)
                    values[number, at] = np.where(open_[number, at], predicted, values[number, at])
        return np.nan_to_num(values)

    def _look_up(self, labels: Sequence[str]) -> None:
        self._said.update(zip(labels, self._given.values(self._photos.listing.photos, labels).T, strict=True))

    def _find(self, name: str) -> str:
        if label := self.vocabulary.find(name):
            return label
        known = [*self.vocabulary, *self.vocabulary.synonyms]
        within = [label for label in known if name.casefold() in label.casefold().split()]
        if hint := did_you_mean(name, known):
            raise PictaxaError(f"There is no label {name!r}.{hint}")
        if name.casefold() in self._photos.listing.fact_names:
            raise PictaxaError(f"{name} is a field, not a label. Compare it with a value, as in: {name} = ...")
        labels = f"The labels include {some(within or known, 10)}." if known else "There are no labels yet."
        raise PictaxaError(
            f"There is no label {name!r}. {labels} Give --labels or --model, or search by words: text({quote(name)})"
        )

    def _given_together(self, group: Sequence[str], labels: Sequence[str]) -> bool:
        """A person who gave one photo two of these labels outranks a model for which they exclude each other."""
        named = [label for label in labels if label in group]
        rows = np.arange(len(self._photos) if len(named) > 1 else 0)
        return bool(len(rows) and np.max(sum(self.said(label, rows) == 1 for label in named)) > 1)
