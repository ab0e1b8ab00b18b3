"""Tamura, Mori and Yamawaki's "Textural features corresponding to visual perception"."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.histograms import histogram
from pictaxa.photos.picture import Picture

_WINDOWS = (2, 4, 8, 16, 32)
_DIRECTIONS = 16
_WEAKEST_EDGE = 12
_PREWITT = np.array([[-1, 0, 1]] * 3, dtype=np.float32)


@dataclass(frozen=True)
class Tamura(HandMade):
    """Coarseness in pixels, contrast in grey levels, and the shares of 16 edge directions, vertical edges first."""

    name = "tamura"
    size = 2 + _DIRECTIONS

    def describe(self, picture: Picture) -> np.ndarray:
        grey = pixels.grey(picture)
        return np.array([_coarseness(grey), _contrast(grey), *_directions(grey)])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l2(self.features(a), self.features(b))

    def features(self, values: Column) -> np.ndarray:
        """Scaled so that each of the three parts runs from 0 to about 1."""
        return np.hstack([values[:, :1] / max(_WINDOWS), values[:, 1:2] / 128, np.sqrt(values[:, 2:])])


def _coarseness(grey: np.ndarray) -> float:
    """The mean size of the window that differs most from its neighbour; the larger one where they tie."""
    best, chosen = np.zeros_like(grey), np.zeros_like(grey)
    for window in _WINDOWS:
        half = window // 2
        means = cv2.copyMakeBorder(cv2.blur(grey, (window, window)), half, half, half, half, cv2.BORDER_REPLICATE)
        across = cv2.absdiff(means[half:-half, window:], means[half:-half, :-window])
        down = cv2.absdiff(means[window:, half:-half], means[:-window, half:-half])
        change = np.maximum(across, down)
        chosen[change >= best] = window
        best = np.maximum(best, change)
    return float(chosen.mean())


def _contrast(grey: np.ndarray) -> float:
    """The standard deviation over the fourth root of the kurtosis."""
    squares = (grey - grey.mean()) ** 2
    return float(squares.mean() / max((squares**2).mean(), 1e-12) ** 0.25)


def _directions(grey: np.ndarray) -> np.ndarray:
    across, down = cv2.filter2D(grey, -1, _PREWITT), cv2.filter2D(grey, -1, _PREWITT.T)
    edge = (np.abs(across) + np.abs(down)) / 2 >= _WEAKEST_EDGE
    bins = np.rint(np.arctan2(down[edge], across[edge]) * _DIRECTIONS / np.pi).astype(np.intp) % _DIRECTIONS
    return histogram(bins, _DIRECTIONS)
