"""The colour descriptor of the second AVEIR model."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.photos.picture import Picture


@dataclass(frozen=True)
class RgbStripes(Histogram):
    """For each horizontal stripe from the top, the share of its pixels in each cell of the RGB cube."""

    name = "rgb_stripes"
    levels: Annotated[int, Meta(ge=2, le=12)] = 8
    """Of each channel."""
    stripes: Annotated[int, Meta(ge=1, le=8)] = 3

    @property
    def size(self) -> int:
        return self.stripes * self.levels**3

    def describe(self, picture: Picture) -> np.ndarray:
        bins = quantise(pixels.rgb(picture), (self.levels, self.levels, self.levels))
        return np.concatenate([histogram(stripe, self.levels**3) for stripe in np.array_split(bins, self.stripes)])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.chi_squared(a, b)
