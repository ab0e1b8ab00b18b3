"""The MPEG-7 Edge Histogram."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram
from pictaxa.photos.picture import Picture

EDGES = ("vertical", "horizontal", "45 degrees", "135 degrees", "non-directional")
_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [2**0.5, 0, 0, -(2**0.5)], [0, 2**0.5, -(2**0.5), 0], [2, -2, -2, 2]],
    dtype=np.float32,
)
_BLOCKS = 1100
_WEAKEST_EDGE = 11


def edge_strengths(grey: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """float32[rows, columns, 5]: how strongly each block of a grid answers the 2 x 2 filter of each of `EDGES`."""
    quadrants = pixels.resized(grey, 2 * rows, 2 * columns).reshape(rows, 2, columns, 2).swapaxes(1, 2)
    return np.abs(quadrants.reshape(rows, columns, 4) @ _FILTERS.T)


@dataclass(frozen=True)
class EdgeHistogram(Histogram):
    """For each of 4 x 4 regions, row by row, the share of its blocks that hold each of `EDGES`.

    The picture is cut into about 1,100 nearly square blocks. The shares are kept as they are, not coded in 3 bits.
    """

    name = "edge_histogram"
    size = 80

    def describe(self, picture: Picture) -> np.ndarray:
        grey = pixels.grey(picture)
        block = max(2.0, (grey.size / _BLOCKS) ** 0.5)
        rows, columns = (max(1, round(length / block / 4)) for length in grey.shape)
        strengths = edge_strengths(grey, 4 * rows, 4 * columns)
        wins = np.eye(5)[strengths.argmax(axis=2)] * (strengths.max(axis=2, keepdims=True) >= _WEAKEST_EDGE)
        return wins.reshape(4, rows, 4, columns, 5).mean(axis=(1, 3)).ravel()

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l1(_with_wider_bins(a), _with_wider_bins(b))


def _with_wider_bins(values: Column) -> np.ndarray:
    """[n, 150]: the 80 local bins, 5 global ones weighted five times, and 65 of rows, columns and 2 x 2 squares."""
    grid = values.reshape(-1, 4, 4, 5)
    corners = ((0, 0), (0, 2), (2, 0), (2, 2), (1, 1))
    squares = [grid[:, row : row + 2, column : column + 2].mean(axis=(1, 2)) for row, column in corners]
    lines = [grid.mean(axis=axis).reshape(-1, 20) for axis in (1, 2)]
    return np.hstack([values, 5 * grid.mean(axis=(1, 2)), *lines, *squares])
