"""The values of `like(...)`: a descriptor's distances to an example, z-scored."""

import numpy as np

from pictaxa.descriptors import Column, Descriptor
from pictaxa.indexing.photos import Photos, blocks
from pictaxa.query import z_score
from pictaxa.search.examples import sample

REFERENCE_PHOTOS = 64
"""The statistics come from so many photos of the whole collection, whatever the query's filters let through."""
MIDPOINT = 2.0
"""A photo scores 0.5 if it is this many deviations closer than the mean. At 0, half of any collection would match."""


def likeness(photos: Photos, descriptor: Descriptor, examples: Column, rows: np.ndarray) -> np.ndarray:
    """float64[examples, rows].

    The deviation is kept between a twentieth and a third of the mean distance. So the example itself always matches,
    even among a few photos of two kinds, and the nearest photos never tie at 1.
    """
    reference = photos.ensure([descriptor], sample(photos, np.arange(len(photos)), REFERENCE_PHOTOS))
    usual = _distances(photos, descriptor, examples, reference if len(reference) else rows)
    mean = np.maximum(usual.mean(axis=1, keepdims=True), 1e-4)
    deviation = np.clip(usual.std(axis=1, keepdims=True), mean / 20, mean / 3)
    return z_score(_distances(photos, descriptor, examples, rows), mean, deviation, MIDPOINT)


def _distances(photos: Photos, descriptor: Descriptor, examples: Column, rows: np.ndarray) -> np.ndarray:
    parts = (descriptor.distance(examples, photos.column(descriptor, block)) for block in blocks(rows))
    return np.concatenate([np.zeros((len(examples), 0)), *parts], axis=1)
