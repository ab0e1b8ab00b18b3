"""The MPEG-7 Scalable Color descriptor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.histograms import histogram, quantise
from pictaxa.photos.picture import Picture

_LEVELS = (16, 4, 4)
_HALVINGS = (2, 1, 2, 1, 0, 0, 0, 0)
"""The axis (hue, saturation, value) whose neighbouring bins each step of the transform merges."""


@dataclass(frozen=True)
class ScalableColor(HandMade):
    """A Haar transform of the 16 x 4 x 4 HSV histogram, coarsest first, so a short one is the start of a long one.

    Square roots of the shares stand in for the standard's non-linear 4-bit coding.
    """

    name = "scalable_color"
    coefficients: Literal[16, 32, 64, 128, 256] = 64

    @property
    def size(self) -> int:
        return self.coefficients

    def describe(self, picture: Picture) -> np.ndarray:
        sums = np.sqrt(histogram(quantise(pixels.hsv(picture), _LEVELS), 256)).reshape(_LEVELS)
        details = []
        for axis in _HALVINGS:
            even, odd = (sums.take(range(start, sums.shape[axis], 2), axis) for start in (0, 1))
            sums = (even + odd) / 2**0.5
            details.append((even - odd).ravel() / 2**0.5)
        return np.concatenate([sums.ravel(), *reversed(details)])[: self.size]

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l1(a, b)
