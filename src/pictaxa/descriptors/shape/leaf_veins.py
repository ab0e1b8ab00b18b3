"""The veins and the surface of a leaf."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors.histograms import histogram
from pictaxa.descriptors.shape.leaf import Leaf, LeafDescriptor
from pictaxa.descriptors.shape.soft_bins import Axis, root_shares

_SIGMAS = (0.7, 1.4, 2.8, 5.6)
_SAMPLES = 8000
_RING = np.array([(np.sin(turn), np.cos(turn)) for turn in np.arange(8) * np.pi / 4])
_ROTATIONS = [min((code >> turn | code << 8 - turn) & 255 for turn in range(8)) for code in range(256)]
_PATTERN = np.unique(_ROTATIONS, return_inverse=True)[1]
"""Which of 36 patterns each 8-bit code is, up to rotation."""


@dataclass(frozen=True)
class LeafVeins(LeafDescriptor):
    """Texture inside the blade at four scales. Colour is left out: it tells more of the day than of the species."""

    name = "leaf_veins"
    size = len(_SIGMAS) * (36 + 45 + 72 + 4)

    def measure(self, leaf: Leaf) -> np.ndarray:
        y, x = np.nonzero(leaf.depth > min(5, leaf.depth.max() / 2))
        stride = len(y) // _SAMPLES + 1
        y, x = y[::stride], x[::stride]
        across, along = leaf.place(x, y)
        zones, shade = (Axis(along, 0, 1, 3), Axis(across, 0, 0.4, 2)), _shade(leaf)
        parts = []
        for sigma in _SIGMAS:
            smooth = cv2.GaussianBlur(shade, (0, 0), sigma)
            xx, yy, xy = (cv2.Sobel(smooth, -1, *order)[y, x] * sigma**2 for order in ((2, 0), (0, 2), (1, 1)))
            line, bowl = np.hypot(xx - yy, 2 * xy), xx + yy
            strength = np.hypot(line, bowl) + 1e-6
            levels = np.quantile(strength, [0.2, 0.5, 0.8, 0.97])
            form = Axis(np.arctan2(bowl, line), -np.pi / 2, np.pi / 2, 9)
            course = Axis(np.arctan2(2 * xy * leaf.side(x), xx - yy), 0, 2 * np.pi, 12, cyclic=True)
            parts += [
                _patterns(smooth, y, x, round(1.5 * sigma)) / 0.3,
                root_shares(form, Axis(np.log2(strength / levels[1]), -1, 3, 5)) / 0.35,
                root_shares(*zones, course, weights=line) / 0.5,
                np.log(levels + 1e-3) / 2.3,
            ]
        return np.concatenate(parts)


def _shade(leaf: Leaf) -> np.ndarray:
    """The logarithm of brightness, so that exposure drops out, continued past the edge so that the edge does too."""
    shade = np.log(cv2.transform(leaf.rgb.astype(np.float32), np.array([[0.4, 0.5, 0.1]])) + 20)
    inside = leaf.depth > 1.5
    weight = inside + np.float32(1e-4)
    return np.where(inside, shade, cv2.blur(shade * weight, (15, 15)) / cv2.blur(weight, (15, 15)))


def _patterns(shade: np.ndarray, y: np.ndarray, x: np.ndarray, radius: int) -> np.ndarray:
    """Root shares of the rotation-invariant local binary patterns at these points."""
    padded = np.pad(shade, radius, mode="edge")
    at = (y + radius) * padded.shape[1] + x + radius
    around = np.rint(_RING * radius).astype(int) @ [padded.shape[1], 1]
    codes = 2 ** np.arange(8) @ (padded.take(at + around[:, None]) > padded.take(at))
    return np.sqrt(histogram(_PATTERN[codes], 36))
