"""The second AVEIR model's early fusion of colour and texture."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.descriptors.texture import gabor
from pictaxa.photos.picture import Picture

_ENERGY_UNIT = 100
"""In grey levels. With it, the colour part and the texture part of a usual photo have about the same sum."""


@dataclass(frozen=True)
class Hsvgab(Histogram):
    """A 4 x 4 x 4 HSV histogram, then the root mean energy of Gabor filters at 5 scales and 8 orientations."""

    name = "hsvgab"
    size = 64 + 40

    def describe(self, picture: Picture) -> np.ndarray:
        colour = histogram(quantise(pixels.hsv(picture), (4, 4, 4)), 64)
        magnitudes = gabor.gabor_magnitudes(pixels.grey(picture, gabor.SIDE), 5, 8)
        return np.append(colour, np.sqrt(np.square(magnitudes).mean(axis=(2, 3))) / _ENERGY_UNIT)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.chi_squared(a, b)
