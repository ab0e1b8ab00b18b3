"""The plain colour histogram (Swain and Ballard, "Color indexing")."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.photos.picture import Picture


@dataclass(frozen=True)
class ColorHistogram(Histogram):
    """The share of the pixels in each cell of the RGB cube."""

    name = "color_histogram"
    levels: Annotated[int, Meta(ge=2, le=16)] = 4
    """Of each channel."""

    @property
    def size(self) -> int:
        return self.levels**3

    def describe(self, picture: Picture) -> np.ndarray:
        return histogram(quantise(pixels.rgb(picture), (self.levels, self.levels, self.levels)), self.size)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.jensen_shannon(a, b)
