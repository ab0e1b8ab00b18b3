"""Local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002)."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, histogram
from pictaxa.photos.picture import Picture

SIDES = (128, 64, 32)
PATTERNS = 59
_AROUND = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_NOISE = 2
"""In grey levels."""
_CODES = np.arange(256, dtype=np.uint8)
_UNIFORM = np.bitwise_count(_CODES ^ (_CODES << 1 | _CODES >> 7)) <= 2
_PATTERN = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, PATTERNS - 1)


def uniform_patterns(grey: np.ndarray) -> np.ndarray:
    """int[height, width]: which arc of its 8 neighbours is brighter than a pixel; the last value if they form none."""
    padded, level = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE), grey + _NOISE
    codes = np.zeros(grey.shape, dtype=np.uint8)
    for bit, (row, column) in enumerate(_AROUND):
        codes |= (padded[row:, column:][: len(grey), : grey.shape[1]] > level).view(np.uint8) << bit
    return _PATTERN[codes]


@dataclass(frozen=True)
class Lbp(Histogram):
    """At three sizes, histograms of the uniform patterns in three horizontal stripes and in the central quarter."""

    name = "lbp"
    size = len(SIDES) * 4 * PATTERNS

    def describe(self, picture: Picture) -> np.ndarray:
        regions = []
        for side in SIDES:
            patterns = uniform_patterns(pixels.grey(picture, side))
            top, left = (length // 4 for length in patterns.shape)
            regions += [*np.array_split(patterns, 3), patterns[top : -top or None, left : -left or None]]
        return np.concatenate([histogram(region, PATTERNS) for region in regions])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.chi_squared(a, b)
