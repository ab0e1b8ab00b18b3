"""Border/interior pixel classification (Stehling, Nascimento and Falcao)."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram, quantise
from pictaxa.photos.picture import Picture


@dataclass(frozen=True)
class Bic(Histogram):
    """The shares of 4 x 4 x 4 RGB colours: first as interior pixels, whose four neighbours match, then as borders."""

    name = "bic"
    size = 128

    def describe(self, picture: Picture) -> np.ndarray:
        colours = quantise(pixels.rgb(picture), (4, 4, 4))
        around = np.pad(colours, 1, mode="edge")
        neighbours = np.stack([around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]])
        return histogram(colours + 64 * (neighbours != colours).any(axis=0), self.size)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """dLog: L1 between the binary logarithms of the shares, on a scale from 0 to 255."""
        return distances.l1(_logarithms(a), _logarithms(b))


def _logarithms(values: Column) -> np.ndarray:
    return np.ceil(np.log2(np.maximum(values * 255, 1))) + (values > 0)
