"""The small picture that a model keeps of each example. It is stored like a descriptor, but nothing learns from it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from pictaxa.descriptors.base import Column, Descriptor
from pictaxa.photos.picture import Picture

SIDE = 128
_DECODED = 256
"""The encoders' decode is about this large, so asking for no less usually shares it."""


@dataclass(frozen=True)
class Thumbnail(Descriptor):
    """The bytes of a JPEG without metadata."""

    name = "thumbnail"
    dtype = np.uint8
    ragged = True

    @property
    def size(self) -> int:
        return 1

    def compute(self, pictures: Sequence[Picture]) -> list[np.ndarray]:
        return [np.frombuffer(self._jpeg(picture), np.uint8) for picture in pictures]

    def distance(self, a: Column, b: Column) -> np.ndarray:
        raise TypeError("thumbnails are for people to look at")

    def _jpeg(self, picture: Picture) -> bytes:
        image, buffer = picture.at_least(_DECODED, _DECODED).copy(), io.BytesIO()
        image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=1.5)
        image.info = {}
        image.save(buffer, "JPEG", quality=70, optimize=True)
        return buffer.getvalue()
