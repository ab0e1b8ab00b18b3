"""A Fisher vector of dense patches (Perronnin, Sánchez and Mensink, 2010) that needs no learned vocabulary."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import distances
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.local.patches import SPREAD, patches
from pictaxa.photos.picture import Picture

_SOFTNESS = 0.1
_WIDTH = 0.8 * SPREAD
_STEPS_PER_DEVIATION = 20


@cache
def _centres(count: int) -> np.ndarray:
    """float32[count, d]: random directions of one length, mostly along the values that vary most."""
    # Unlike a Generator's, the stream of RandomState is the same in every version of numpy.
    centres = np.random.RandomState(0).normal(size=(count, len(SPREAD))) * SPREAD**3
    return (0.7 * centres / np.linalg.norm(centres, axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True)
class FisherVector(HandMade):
    """How the patches near each of some fixed Gaussians differ from it, in mean and in variance.

    The Gaussians are drawn at random rather than fitted, so a photo is described once for any set of examples, and
    its patches need not be stored.
    """

    name = "fisher_vector"
    dtype = np.int8
    gaussians: Annotated[int, Meta(ge=1, le=256)] = 64

    @property
    def size(self) -> int:
        return 2 * self.gaussians * len(SPREAD)

    def describe(self, picture: Picture) -> np.ndarray:
        rows, centres = patches(picture), _centres(self.gaussians)
        nearness = centres @ rows.T / _SOFTNESS
        shares = np.exp(np.maximum(nearness - nearness.max(axis=0), -30))
        shares /= shares.sum(axis=0)
        mass, first, second = shares.sum(axis=1, keepdims=True), shares @ rows, shares @ rows**2
        means = (first - mass * centres) / _WIDTH
        variances = ((second - 2 * centres * first + mass * centres**2) / _WIDTH**2 - mass) / 2**0.5
        vector = np.append(means, variances)
        vector = np.sign(vector) * np.sqrt(np.abs(vector) / np.abs(vector).mean())
        return np.rint(_STEPS_PER_DEVIATION * vector).clip(-127, 127)

    def features(self, values: Column) -> np.ndarray:
        return values * np.float32(1 / _STEPS_PER_DEVIATION / self.size**0.5)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l2(self.features(a), self.features(b))
