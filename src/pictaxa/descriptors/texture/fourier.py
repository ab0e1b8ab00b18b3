"""The generalised Fourier descriptor (DF) of the third AVEIR model, as a reconstruction."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.photos.picture import Picture

SIDE = 128
_CYCLES = np.fft.fftfreq(SIDE, 1 / SIDE)
_RING = np.rint(np.hypot(_CYCLES[:, None], _CYCLES)).astype(np.intp).ravel()
_FLOOR = 1e-7
"""About the power that rounding to 8 bits leaves in a ring."""


@dataclass(frozen=True)
class Fourier(HandMade):
    """For red, green and blue, the power in the rings of radius 1 to 64 over that at radius 0, at 128 x 128 pixels.

    Cyclic shifts, mirroring and quarter turns leave it as it is. Its features are logarithms.
    """

    name = "fourier"
    size = 3 * SIDE // 2

    def describe(self, picture: Picture) -> np.ndarray:
        rings = []
        for channel in cv2.split(pixels.resized(pixels.rgb(picture), SIDE, SIDE).astype(np.float32)):
            spectrum = cv2.dft(channel, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE).view(np.complex64)
            power = np.bincount(_RING, np.abs(spectrum).ravel() ** 2)
            rings.append(power[1 : SIDE // 2 + 1] / max(power[0], 1))
        return np.concatenate(rings)

    def features(self, values: Column) -> np.ndarray:
        return np.log(values + _FLOOR, dtype=np.float32)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l2(self.features(a), self.features(b))
