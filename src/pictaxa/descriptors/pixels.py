"""Views of a picture that hand-made descriptors share. Each is computed once, from the same decode."""

import cv2
import numpy as np

from pictaxa.descriptors.base import HandMade
from pictaxa.photos.picture import Picture

SIDE = 256
"""The longest side at which colour and texture are read."""


def rgb(picture: Picture, side: int = SIDE) -> np.ndarray:
    """uint8[height, width, 3], shrunk until no side exceeds `side`, and never enlarged."""
    return picture.remember(_rgb, side)


def grey(picture: Picture, side: int = SIDE) -> np.ndarray:
    """float32[height, width]: luma from 0 to 255."""
    return picture.remember(_grey, side)


def hsv(picture: Picture, side: int = SIDE) -> np.ndarray:
    """uint8[height, width, 3]. All three channels fill 0 to 255: a step of hue is 360/256 degrees."""
    return picture.remember(_hsv, side)


def resized(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """The mean of `image` over each cell of a grid of this size."""
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def _rgb(picture: Picture, side: int) -> np.ndarray:
    image = picture.within(HandMade.side)
    scale = side / max(image.shape[:2])
    if scale >= 1:
        return image
    return resized(image, max(1, round(image.shape[0] * scale)), max(1, round(image.shape[1] * scale)))


def _grey(picture: Picture, side: int) -> np.ndarray:
    return cv2.cvtColor(rgb(picture, side), cv2.COLOR_RGB2GRAY).astype(np.float32)


def _hsv(picture: Picture, side: int) -> np.ndarray:
    return cv2.cvtColor(rgb(picture, side), cv2.COLOR_RGB2HSV_FULL)
