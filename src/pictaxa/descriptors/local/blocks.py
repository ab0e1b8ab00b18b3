"""The blocks from which the third AVEIR model's visual dictionary takes its words, as a reconstruction."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from pictaxa.descriptors import pixels
from pictaxa.descriptors.local.base import LocalFeatures, as_bytes
from pictaxa.descriptors.texture.gradients import oriented_gradients
from pictaxa.photos.picture import Picture

_CELL = 8


@dataclass(frozen=True)
class Blocks(LocalFeatures):
    """For each block of a grid: its mean L*a*b* colour, the colour's spread, and its gradient in 8 directions."""

    name = "blocks"
    size = 14
    grid: Annotated[int, Meta(ge=1, le=32)] = 16
    """Blocks along each side."""

    def describe(self, picture: Picture) -> np.ndarray:
        side = self.grid * _CELL
        lab = cv2.cvtColor(pixels.resized(pixels.rgb(picture), side, side), cv2.COLOR_RGB2Lab).astype(np.float32)
        planes = (lab, lab**2, oriented_gradients(np.ascontiguousarray(lab[..., 0]), 8))
        mean, square, gradients = (pixels.resized(plane, self.grid, self.grid) for plane in planes)
        spread = np.maximum(square - mean**2, 0) ** 0.25
        # The factors give lightness, hue, spread and gradient a like say in the distance between two blocks.
        parts = ((mean - 128) * (0.5, 2, 2) + 128, 10 * spread, 14 * np.sqrt(gradients))
        return as_bytes(np.concatenate(parts, axis=2)).reshape(-1, self.size)
