"""Gabor texture (Manjunath and Ma, "Texture features for browsing and retrieval of image data")."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from pictaxa.descriptors import pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.photos.picture import Picture

LOWEST, HIGHEST = 0.05, 0.4
"""The centre frequencies of the coarsest and the finest filters, in cycles per pixel."""
SIDE = 128
_MARGIN = 8
_HALF_HEIGHT = (2 * np.log(2)) ** 0.5
"""Where a Gaussian falls to half its peak, in standard deviations."""


def gabor_magnitudes(grey: np.ndarray, scales: int, orientations: int) -> np.ndarray:
    """float32[scales, orientations, height, width]: the magnitude of each complex filter's response.

    Scales run from coarse to fine, and the first orientation answers vertical stripes. A matching sine wave of
    amplitude A gives A / 2, and a flat image gives 0. The image is mirrored at its borders.
    """
    height, width = grey.shape
    below, right = (-(length + 2 * _MARGIN) % 16 + _MARGIN for length in grey.shape)
    padded = cv2.copyMakeBorder(grey - grey.mean(), _MARGIN, below, _MARGIN, right, cv2.BORDER_REFLECT)
    spectrum = cv2.dft(padded.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT)
    magnitudes = np.empty((scales * orientations, height, width), dtype=np.float32)
    for magnitude, gain in zip(magnitudes, _bank(*padded.shape, scales, orientations), strict=True):
        response = cv2.idft(spectrum * gain, flags=cv2.DFT_SCALE).view(np.complex64)
        np.abs(response[_MARGIN:-below, _MARGIN:-right, 0], out=magnitude)
    return magnitudes.reshape(scales, orientations, height, width)


@lru_cache(maxsize=12)
def _bank(height: int, width: int, scales: int, orientations: int) -> np.ndarray:
    """float32[filters, height, width, 2]: Gaussians in the frequency plane, whose neighbours meet at half height."""
    down, across = np.fft.fftfreq(height)[:, None], np.fft.fftfreq(width)
    centre = np.geomspace(LOWEST, HIGHEST, scales)[:, None, None, None]
    angle = np.arange(orientations)[:, None, None] * np.pi / orientations
    ratio = (HIGHEST / LOWEST) ** (1 / (scales - 1))
    along = (across * np.cos(angle) + down * np.sin(angle) - centre) / (centre * (ratio - 1) / (ratio + 1))
    aside = (down * np.cos(angle) - across * np.sin(angle)) / (centre * np.tan(np.pi / orientations / 2))
    gains = np.exp(-np.minimum((along**2 + aside**2) * _HALF_HEIGHT**2 / 2, 30)).astype(np.float32)
    return gains.reshape(-1, height, width, 1).repeat(2, axis=3)


@dataclass(frozen=True)
class Gabor(HandMade):
    """The mean and the standard deviation of each filter's magnitude, as pairs, at 128 pixels."""

    name = "gabor"
    scales: Annotated[int, Meta(ge=2, le=8)] = 5
    orientations: Annotated[int, Meta(ge=2, le=12)] = 6

    @property
    def size(self) -> int:
        return 2 * self.scales * self.orientations

    def describe(self, picture: Picture) -> np.ndarray:
        magnitudes = gabor_magnitudes(pixels.grey(picture, SIDE), self.scales, self.orientations)
        return np.ravel([cv2.meanStdDev(one) for one in magnitudes.reshape(-1, *magnitudes.shape[2:])])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """The sum over the filters of the Euclidean distance between their pairs."""
        pairs = np.ascontiguousarray(b.reshape(len(b), self.size // 2, 2).swapaxes(0, 1), dtype=np.float32)
        others = pairs.view(np.complex64)[..., 0]
        result = np.empty((len(a), len(b)), dtype=np.float32)
        for row, value in zip(result, np.ascontiguousarray(a, dtype=np.float32).view(np.complex64), strict=True):
            np.abs(others - value[:, None]).sum(axis=0, out=row)
        return result

    def features(self, values: Column) -> np.ndarray:
        return np.log1p(values, dtype=np.float32)
