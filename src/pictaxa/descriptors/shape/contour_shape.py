"""The MPEG-7 Contour Shape descriptor, after Mokhtarian's curvature scale space."""

from dataclasses import dataclass

import cv2
import numba
import numpy as np

from pictaxa.descriptors.base import Column
from pictaxa.descriptors.shape import outline
from pictaxa.descriptors.shape.leaf import Leaf, LeafDescriptor

_POINTS = 256
_SIGMAS = np.geomspace(1.5, 48, 40)
_PEAKS = 8
_SLIDE = 2.0
"""The cost of moving a peak once round the outline, in units of height."""


@dataclass(frozen=True)
class ContourShape(LeafDescriptor):
    """The logarithms of circularity and eccentricity, then the heights of the 8 highest peaks, then their places.

    A peak is a concavity. Its height, up to 1, is the smoothing that removes it; its place is the share of the outline
    from the highest peak. Unused peaks are 0.
    """

    name = "contour_shape"
    size = 2 + 2 * _PEAKS

    def measure(self, leaf: Leaf) -> np.ndarray:
        curve = outline.resampled(leaf.outline, _POINTS)
        circularity = outline.steps(curve).sum() ** 2 / (4 * np.pi * cv2.contourArea(curve.astype(np.float32)) + 1)
        minor, major = np.linalg.eigvalsh(np.cov(curve.T)) + 1
        return np.concatenate([np.log([circularity, (major / minor) ** 0.5]), _peaks(curve).ravel()])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """L1 on the two global values, plus the cost of the best match of peaks over shifts and mirroring."""
        a, b = np.array(a, dtype=np.float32), np.array(b, dtype=np.float32)
        return super().distance(a[:, :2], b[:, :2]) + _match(a[:, 2:].copy(), b[:, 2:].copy())

    def features(self, values: Column) -> np.ndarray:
        """Without the places, which mean nothing until two outlines are aligned."""
        return values[:, : 2 + _PEAKS]


def _peaks(curve: np.ndarray) -> np.ndarray:
    """[2, peaks]: each run of concave points that has no concave point near it at the next larger scale."""
    concave = outline.turning(outline.smoothed(curve, _SIGMAS)) < -1e-3
    above = np.vstack([concave[1:], np.zeros(_POINTS, dtype=bool)])
    near = above | np.roll(above, 2, axis=1) | np.roll(above, -2, axis=1)
    found = []
    for level in reversed(range(len(_SIGMAS))):
        runs = (run for run in outline.runs(concave[level]) if not near[level, run].any())
        found += [(_SIGMAS[level] / _SIGMAS[-1], run[len(run) // 2] / _POINTS) for run in runs]
        if len(found) >= _PEAKS:
            break
    peaks = np.zeros((2, _PEAKS))
    for at, (height, place) in enumerate(found[:_PEAKS]):
        peaks[:, at] = height, (place - found[0][1]) % 1
    return peaks


@numba.njit(nogil=True, cache=True, fastmath=True)
def _match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Either outline's highest peak is laid on each of the other's two highest, running both ways.

    Every peak then pays for the move to its cheapest partner, or its own height if that is less.
    """
    heights, places = b[:, :_PEAKS].T.copy(), b[:, _PEAKS:].T.copy()
    result = np.full((len(a), len(b)), np.inf, dtype=np.float32)
    for row in range(len(a)):
        for way in (np.float32(1), np.float32(-1)):
            for mine, theirs in ((0, 0), (0, 1), (1, 0)):
                total, paid = np.zeros(len(b), dtype=np.float32), heights.copy()
                for i in range(_PEAKS):
                    height, place = a[row, i], way * (a[row, _PEAKS + i] - a[row, _PEAKS + mine])
                    least = np.full(len(b), height)
                    for j in range(_PEAKS):
                        for other in range(len(b)):
                            gap = place - places[j, other] + places[theirs, other]
                            cost = abs(height - heights[j, other]) + np.float32(_SLIDE) * abs(gap - np.rint(gap))
                            least[other], paid[j, other] = min(least[other], cost), min(paid[j, other], cost)
                    total += least
                result[row] = np.minimum(result[row], (total + paid.sum(axis=0)) / 2)
    return result
