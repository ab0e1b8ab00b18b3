"""Histograms of oriented gradients over a pyramid of grids."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram
from pictaxa.photos.picture import Picture

SIDE = 128
_FAINT = 4.0
"""A gradient, in grey levels over two pixels, below which the contrast is not stretched."""


def oriented_gradients(grey: np.ndarray, directions: int) -> np.ndarray:
    """float32[height, width, directions]: each pixel's gradient, shared between the two nearest of the directions.

    They go round the whole circle, starting with brighter to the right.
    """
    across, down = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    magnitude, angle = (plane.ravel() for plane in cv2.cartToPolar(across, down))
    position = angle * np.float32(directions / (2 * np.pi))
    lower = position.astype(np.intp)
    upper_share = magnitude * (position - lower)
    planes, pixel = np.zeros((grey.size, directions), dtype=np.float32), np.arange(grey.size)
    planes[pixel, lower % directions] = magnitude - upper_share
    planes[pixel, (lower + 1) % directions] = upper_share
    return planes.reshape(*grey.shape, directions)


@dataclass(frozen=True)
class Gradients(Histogram):
    """The mean gradient in each direction, relative to the local contrast, in each cell of 1 x 1, 2 x 2, ... grids.

    Every grid has the same weight. The picture is squashed to 128 x 128 pixels.
    """

    name = "gradients"
    directions: Annotated[int, Meta(ge=4, le=36)] = 16
    grids: Annotated[int, Meta(ge=1, le=5)] = 4

    @property
    def size(self) -> int:
        return self.directions * sum(4**level for level in range(self.grids))

    def describe(self, picture: Picture) -> np.ndarray:
        planes = oriented_gradients(pixels.resized(pixels.grey(picture), SIDE, SIDE), self.directions)
        cells = pixels.resized(planes, 32, 32)
        cells /= cv2.blur(cells.sum(axis=2), (5, 5))[..., None] + _FAINT
        grids = (pixels.resized(cells, 2**level, 2**level) / 4**level for level in range(self.grids))
        return np.concatenate([grid.ravel() for grid in grids])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.chi_squared(a, b)
