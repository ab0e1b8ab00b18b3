"""Colour histograms of the centre and of the border."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.photos.picture import Picture


@dataclass(frozen=True)
class RegionColorHistogram(Histogram):
    """4 x 4 x 4 RGB histograms of the middle half of each side, and then of the rest. Each sums to a half."""

    name = "region_color_histogram"
    size = 128

    def describe(self, picture: Picture) -> np.ndarray:
        colours = quantise(pixels.rgb(picture), (4, 4, 4))
        centre = np.zeros(colours.shape, dtype=bool)
        centre[tuple(slice(length // 4, length - length // 4) for length in colours.shape)] = True
        return np.concatenate([histogram(colours[centre], 64), histogram(colours[~centre], 64)]) / 2

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.jensen_shannon(a, b)
