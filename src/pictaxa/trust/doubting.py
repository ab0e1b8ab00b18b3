"""The given labels that are most likely to be wrong."""

import numpy as np

from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.labels.targets import PRESENT
from pictaxa.model.model import Model
from pictaxa.results import Table


class Doubts(Table):
    """`path`, `label`, `likelier` and the `probability` that the label is wrong, the most doubtful first."""

    def __init__(self, photos: Photos, found: list[tuple[int, str, str, float]]) -> None:
        self.rows = np.array([one[0] for one in found], np.intp)
        rows = [(photos.listing.paths[row], *rest) for row, *rest in found]
        super().__init__(Table.from_rows(("path", "label", "likelier", "probability"), rows).columns)


def doubts(model: Model, photos: Photos, given: Given, top: int | None = None) -> Doubts:
    rows = photos.distinct(photos.rows[given.labelled(photos.listing.photos[photos.rows])])
    found = model.examples.find(photos.hashes(rows))
    rows, held = rows[found >= 0], model.unseen(found[found >= 0]).probabilities
    present = given.under(model.vocabulary).values(photos.listing.photos[rows], model.labels) == PRESENT
    listed = [
        (int(rows[at]), model.labels[column], model.labels[held[at].argmax()], 1 - float(held[at, column]))
        for at, column in zip(*np.nonzero(present & (held < 0.1)), strict=True)
    ]
    return Doubts(photos, sorted(listed, key=lambda one: -one[3])[:top])
