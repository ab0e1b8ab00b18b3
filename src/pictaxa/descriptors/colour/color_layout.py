"""The MPEG-7 Color Layout descriptor."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.photos.picture import Picture

_ZIGZAG = sorted(range(64), key=lambda at: (at // 8 + at % 8, at // 8 if (at // 8 + at % 8) % 2 else at % 8))
_LUMA, _CHROMA = 21, 6
_WEIGHTS = np.array([2, 2, 2, *[1] * (_LUMA - 3), 2, 1, 1, 1, 1, 1, 4, 2, 2, 1, 1, 1], dtype=np.float32)


@dataclass(frozen=True)
class ColorLayout(HandMade):
    """The lowest cosine coefficients of an 8 x 8 thumbnail, in zigzag order: 21 of Y, then 6 each of Cb and Cr.

    They are not quantised. The first of each channel is 8 times its mean, on a scale from 0 to 255.
    """

    name = "color_layout"
    size = _LUMA + 2 * _CHROMA

    def describe(self, picture: Picture) -> np.ndarray:
        grid = pixels.resized(cv2.cvtColor(pixels.rgb(picture), cv2.COLOR_RGB2YCrCb).astype(np.float32), 8, 8)
        y, cr, cb = (cv2.dct(channel).ravel()[_ZIGZAG] for channel in cv2.split(grid))
        return np.concatenate([y[:_LUMA], cb[:_CHROMA], cr[:_CHROMA]])

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """The sum of the three channels' weighted Euclidean distances."""
        a, b = self.features(a), self.features(b)
        y, cb, cr = (distances.l2(a[:, part], b[:, part]) for part in np.split(np.arange(self.size), [_LUMA, -_CHROMA]))
        return y + cb + cr

    def features(self, values: Column) -> np.ndarray:
        return values * np.sqrt(_WEIGHTS) / 255
