"""The 24 fuzzy colours that CEDD and FCTH share (Chatzichristofis and Boutalis)."""

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram, shares
from pictaxa.photos.picture import Picture

_HUE_FADES = np.array([(5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330)])
"""The degrees over which red gives way to orange, then yellow, green, cyan, blue, magenta and red again."""


class TextureByColour(Histogram):
    """A joint histogram of the texture class and the fuzzy colour of up to 40 x 40 blocks, not coded in 3 bits."""

    def grid(self, picture: Picture, cell: int) -> tuple[int, int]:
        """Rows and columns of blocks, each at least `cell` pixels a side if the picture allows."""
        rows, columns = (min(40, max(1, length // cell)) for length in pixels.grey(picture).shape)
        return rows, columns

    def joint(self, picture: Picture, classes: np.ndarray) -> np.ndarray:
        """From each block's membership of each class, [rows, columns, classes]: 24 shares for each class."""
        colours = memberships(pixels.resized(pixels.rgb(picture), *classes.shape[:2]))
        return shares((classes.reshape(len(colours), -1).T @ colours).ravel())

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.tanimoto(a, b)


def rising(values: np.ndarray, start: float | np.ndarray, end: float | np.ndarray) -> np.ndarray:
    """0 up to `start`, 1 from `end`, and linear between them."""
    return np.clip((values - start) / (end - start), 0, 1)


def memberships(rgb: np.ndarray) -> np.ndarray:
    """[pixels, 24] from uint8[height, width, 3]: white, grey, black, then light, normal and dark of 7 hues."""
    hue, saturation, value = cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2HSV).reshape(-1, 3).T
    saturation = saturation * 255
    past = rising(hue[:, None], *_HUE_FADES.T)
    hues = np.column_stack([1 - past[:, 0] + past[:, -1], past[:, :-1] - past[:, 1:]])
    coloured, lit, bright = rising(saturation, 10, 75), rising(value, 10, 75), rising(value, 180, 220)
    saturations, values = np.stack([1 - coloured, coloured]), np.stack([1 - lit, lit - bright, bright])
    rules = np.minimum(np.minimum(saturations[:, None], values)[..., None], hues)
    greys = [rules[0, 2].sum(axis=1), rules[0, 1].sum(axis=1), rules[:, 0].sum(axis=(0, 2))]
    strong, light = rising(saturation, 68, 188), rising(value, 68, 188)
    dark = np.minimum(1 - light, strong) + np.minimum(1 - light, 1 - strong)
    shades = np.column_stack([np.minimum(1 - strong, light), np.minimum(strong, light), dark])
    return np.column_stack([*greys, (rules[1, 1:].sum(axis=0)[:, :, None] * shades[:, None]).reshape(-1, 21)])
