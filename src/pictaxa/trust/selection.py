"""Which photos to ask about."""

import numpy as np

from pictaxa.descriptors import Descriptor
from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.model.model import Model
from pictaxa.trust.covering import cover
from pictaxa.trust.sampling import draw, predicted

MOST_COMPARED = 3_000


def look_alikes(
    photos: Photos, given: Given, descriptor: Descriptor, groups: int = 24, among: np.ndarray | None = None
) -> list[np.ndarray]:
    """The rows of unlabelled photos in groups: the largest group first, and in each the most typical photo."""
    rows = photos.ensure([descriptor], draw(photos, _unlabelled(photos, given, among), MOST_COMPARED))
    if not len(rows):
        return []
    column = photos.column(descriptor, rows)
    distances = descriptor.distance(column, column)
    centres = cover(
        distances.max() - distances, np.ones(len(rows), np.float32), np.zeros(len(rows), np.float32), groups
    )
    nearest = distances[centres].argmin(axis=0)
    order = np.argsort(distances[centres].min(axis=0), kind="stable")
    return sorted((rows[order[nearest[order] == group]] for group in np.unique(nearest)), key=len, reverse=True)


def worth_answering(model: Model, photos: Photos, given: Given, top: int = 50) -> np.ndarray:
    """The rows of unlabelled photos, first those whose answer would teach most."""
    rows, prediction = predicted(model, photos, draw(photos, _unlabelled(photos, given), MOST_COMPARED))
    if not len(rows):
        return rows
    likeness = model.descriptors[0]
    column = photos.column(likeness, rows)
    distances = likeness.distance(column, column)
    need = np.minimum(prediction.probabilities, 1 - prediction.probabilities).sum(axis=1)
    return rows[cover(distances.max() - distances, need, np.zeros(len(rows), np.float32), top)]


def _unlabelled(photos: Photos, given: Given, among: np.ndarray | None = None) -> np.ndarray:
    rows = photos.rows if among is None else among
    return rows[~given.labelled(photos.listing.photos[rows])]
