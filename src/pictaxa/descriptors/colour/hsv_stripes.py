"""The colour descriptor of the first AVEIR model."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.photos.picture import Picture

Bins = Annotated[int, Meta(ge=1, le=64)]


@dataclass(frozen=True)
class HsvStripes(Histogram):
    """For each horizontal stripe from the top, three histograms: of hue, of saturation and of value."""

    name = "hsv_stripes"
    hues: Bins = 8
    saturations: Bins = 6
    values: Bins = 3
    stripes: Annotated[int, Meta(ge=1, le=16)] = 3

    @property
    def size(self) -> int:
        return self.stripes * (self.hues + self.saturations + self.values)

    def describe(self, picture: Picture) -> np.ndarray:
        marginals = (self.hues, 1, 1), (1, self.saturations, 1), (1, 1, self.values)
        stripes = np.array_split(pixels.hsv(picture), self.stripes)
        return np.concatenate([histogram(quantise(one, bins), max(bins)) for one in stripes for bins in marginals])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.chi_squared(a, b)
