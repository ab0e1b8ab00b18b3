"""The Fuzzy Color and Texture Histogram (Chatzichristofis and Boutalis)."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.texture.fuzzy_palette import TextureByColour, rising
from pictaxa.photos.picture import Picture

_HAAR = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]], dtype=np.float32) / 2
"""The horizontal, vertical and diagonal details of a 2 x 2 cell."""
_HIGH = (np.arange(8)[:, None] >> np.arange(3) & 1).astype(bool)
"""Which of those three bands are high in each of the 8 classes."""


@dataclass(frozen=True)
class Fcth(TextureByColour):
    """24 colours for each mix of low and high energy in the three detail bands of a block's Haar transform."""

    name = "fcth"
    size = 192

    def describe(self, picture: Picture) -> np.ndarray:
        rows, columns = self.grid(picture, 4)
        means = pixels.resized(pixels.grey(picture), 4 * rows, 4 * columns).reshape(rows, 2, 2, columns, 2, 2)
        details = means.transpose(1, 4, 0, 3, 2, 5).reshape(4, rows, columns, 4) @ _HAAR.T
        high = rising(np.sqrt((details**2).mean(axis=0)), 20, np.array([90, 90, 80]))[:, :, None]
        return self.joint(picture, np.minimum.reduce(list(np.moveaxis(np.where(_HIGH, high, 1 - high), 3, 0))))
