"""The colour autocorrelogram (Huang and others, "Image indexing using color correlograms")."""

from dataclasses import dataclass

import numba
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, quantise
from pictaxa.photos.picture import Picture

_COLOURS, _RINGS = 64, 4


@dataclass(frozen=True)
class Correlogram(Histogram):
    """For each of 8 x 4 x 2 HSV colours and each chessboard distance from 1 to 4: how often the colour recurs there."""

    name = "correlogram"
    size = _COLOURS * _RINGS

    def describe(self, picture: Picture) -> np.ndarray:
        return _recurrence(quantise(pixels.hsv(picture), (8, 4, 2))).ravel()

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.jensen_shannon(a, b)


@numba.njit(nogil=True, cache=True)
def _recurrence(colours: np.ndarray) -> np.ndarray:
    """[colours, rings]. Only neighbours inside the image count."""
    height, width = colours.shape
    same, seen = np.zeros((_COLOURS, _RINGS)), np.zeros((_COLOURS, _RINGS))
    for y in range(height):
        alike, inside = np.zeros((_RINGS, width), dtype=np.uint16), np.zeros((_RINGS, width), dtype=np.uint16)
        for other in range(max(0, y - _RINGS), min(height, y + _RINGS + 1)):
            for shift in range(-_RINGS, _RINGS + 1):
                ring, start, end = max(abs(other - y), abs(shift)) - 1, max(0, -shift), min(width, width - shift)
                if ring >= 0 and start < end:
                    here, there = colours[y, start:end], colours[other, start + shift : end + shift]
                    hits, tries = alike[ring, start:end], inside[ring, start:end]
                    for x in range(end - start):
                        hits[x] += here[x] == there[x]
                        tries[x] += 1
        for x in range(width):
            for ring in range(_RINGS):
                same[colours[y, x], ring] += alike[ring, x]
                seen[colours[y, x], ring] += inside[ring, x]
    return same / np.maximum(seen, 1)
