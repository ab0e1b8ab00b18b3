"""The MPEG-7 Region Shape descriptor."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.shape.leaf import Leaf, LeafDescriptor

_RADIAL, _ANGULAR = 3, 12
_SHRINK = 4


@dataclass(frozen=True)
class RegionShape(LeafDescriptor):
    """Magnitudes of the blade's angular radial transform, 3 radial by 12 angular orders, over the first of them."""

    name = "region_shape"
    size = _RADIAL * _ANGULAR - 1

    def measure(self, leaf: Leaf) -> np.ndarray:
        blade = np.pad(leaf.blade, [(0, -length % _SHRINK) for length in leaf.blade.shape]).astype(np.float32)
        cover = pixels.resized(blade, blade.shape[0] // _SHRINK, blade.shape[1] // _SHRINK)
        y, x = np.nonzero(cover)
        weights = cover[y, x]
        points = x + 1j * y - np.average(x + 1j * y, weights=weights)
        radius = np.abs(points) + 1e-9
        radial = np.cos(np.pi * np.arange(_RADIAL)[:, None] * radius / radius.max()) * weights
        angular = np.vander(points / radius, _ANGULAR, increasing=True)
        return np.abs(radial @ angular).ravel()[1:] / weights.sum()
