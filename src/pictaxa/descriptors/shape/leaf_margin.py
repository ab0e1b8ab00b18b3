"""The teeth, waves and lobes of a leaf's edge."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors.shape import outline
from pictaxa.descriptors.shape.leaf import Leaf, LeafDescriptor
from pictaxa.descriptors.shape.soft_bins import Axis, root_shares, soft_counts

_SIGMAS = 0.7 * 2 ** np.arange(7)
"""In pixels along the outline: from the finest serration to whole lobes."""


@dataclass(frozen=True)
class LeafMargin(LeafDescriptor):
    """The outline against ever smoother copies of itself. Its three parts vary about equally among leaves."""

    name = "leaf_margin"
    size = 60 + 196 + 65

    def measure(self, leaf: Leaf) -> np.ndarray:
        curves = outline.smoothed(leaf.outline, _SIGMAS)
        normals = outline.normals(curves)
        relief = ((curves[:-1] - curves[1:]) * normals[1:]).sum(axis=2) / _SIGMAS[1:, None]
        return np.concatenate([_teeth(relief) / 5.5, _nesting(relief) / 0.9, _lean(normals) / 0.75])


def _teeth(relief: np.ndarray) -> np.ndarray:
    """At each scale, how many tips and then how many notches there are of each of five heights, per 1,000 pixels."""
    counts = []
    for signal in (sign * scale for scale in relief for sign in (1, -1)):
        tops = signal[(signal > np.roll(signal, 1)) & (signal >= np.roll(signal, -1)) & (signal > 0.01)]
        counts.append(soft_counts(Axis(np.log2(tops / 0.01), 0, 5, 6))[1:])
    return np.log1p(np.concatenate(counts) * 1000 / relief.shape[1])


def _nesting(relief: np.ndarray) -> np.ndarray:
    """Relief at each scale against that two octaves up: sharp tips and round bays differ from the reverse."""
    scales = [Axis(scale, -3, 3, 7) for scale in np.arcsinh(relief / 0.02)]
    return np.concatenate([root_shares(fine, coarse) for fine, coarse in zip(scales, scales[2:], strict=False)])


def _lean(normals: np.ndarray) -> np.ndarray:
    """How far the edge tilts from its smoother self, towards the tip or the base. Saw teeth make this lopsided."""
    facing = normals @ [1, 1j]
    tilts = np.angle(facing[:-2] * facing[2:].conj()) * np.sign(facing[-2].real)
    return np.concatenate([root_shares(Axis(scale, -3.3, 3.3, 13)) for scale in np.arcsinh(tilts / 0.08)])
