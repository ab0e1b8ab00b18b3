"""Second-order pooling of dense patches (Carreira and others, 2012)."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import distances
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.local.patches import SPREAD, patches
from pictaxa.photos.picture import Picture

_UPPER = np.triu_indices(len(SPREAD) + 1)
_CONSTANT = 0.4
"""A further value of every patch, whose products with the others are their means."""
_FLOOR = 1e-6


@dataclass(frozen=True)
class PatchCovariance(HandMade):
    """Which gradients, colours and places go together: the fourth root of the patches' matrix of mean products."""

    name = "patch_covariance"
    size = len(_UPPER[0])

    def describe(self, picture: Picture) -> np.ndarray:
        rows = np.pad(patches(picture).astype(np.float64), ((0, 0), (0, 1)), constant_values=_CONSTANT)
        values, axes = np.linalg.eigh(rows.T @ rows / len(rows))
        return ((axes * (values + _FLOOR) ** 0.25) @ axes.T)[_UPPER]

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l2(a, b)
