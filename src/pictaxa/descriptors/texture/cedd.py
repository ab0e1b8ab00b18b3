"""The Color and Edge Directivity Descriptor (Chatzichristofis and Boutalis)."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.texture.edge_histogram import EDGES, edge_strengths
from pictaxa.descriptors.texture.fuzzy_palette import TextureByColour
from pictaxa.photos.picture import Picture

_WEAKEST_EDGE = 14
_CLASSES = {"non-directional": 0.68, "horizontal": 0.98, "vertical": 0.98, "45 degrees": 0.98, "135 degrees": 0.98}
"""A block joins each class whose filter gives more than this share of the strongest response."""


@dataclass(frozen=True)
class Cedd(TextureByColour):
    """24 colours for blocks with no edge, and then for each kind of edge in `_CLASSES`."""

    name = "cedd"
    size = 144

    def describe(self, picture: Picture) -> np.ndarray:
        strengths = edge_strengths(pixels.grey(picture), *self.grid(picture, 2))[..., list(map(EDGES.index, _CLASSES))]
        strongest = strengths.max(axis=2, keepdims=True)
        plain = strongest < _WEAKEST_EDGE
        return self.joint(picture, np.dstack([plain, ~plain & (strengths > strongest * list(_CLASSES.values()))]))
