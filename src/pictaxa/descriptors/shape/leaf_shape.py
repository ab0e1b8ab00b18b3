"""The form of a leaf as a whole."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.shape import outline
from pictaxa.descriptors.shape.leaf import EXTENT, Leaf, LeafDescriptor
from pictaxa.descriptors.shape.soft_bins import Axis, root_shares


@dataclass(frozen=True)
class LeafShape(LeafDescriptor):
    """Seven views of the blade, weighted to vary about equally among leaves. A mirror image has the same value."""

    name = "leaf_shape"
    size = 13 + 96 + 18 + 18 + 180 + 180 + 80

    def measure(self, leaf: Leaf) -> np.ndarray:
        curve = outline.smoothed(leaf.outline, 2.0)
        return np.concatenate(
            [
                _proportions(leaf) / 1.6,
                _cover(leaf) / 5,
                _thickness(leaf) / 0.4,
                _harmonics(leaf) / 0.3,
                _directions(leaf) / 0.6,
                _corners(leaf, outline.resampled(curve, 512)) / 1.0,
                _chords(outline.resampled(curve, 96)) / 0.3,
            ]
        )


def _proportions(leaf: Leaf) -> np.ndarray:
    """Aspect, solidity, compactness and their kin, and how much of the perimeter each step of smoothing removes."""
    width, height = np.ptp(leaf.outline, axis=0) + 1
    moments, hull = cv2.moments(leaf.blade, binaryImage=True), cv2.convexHull(leaf.outline.astype(np.float32))
    area, hull_area = moments["m00"], cv2.contourArea(hull) + 1
    curves = [leaf.outline, *outline.smoothed(leaf.outline, np.array([2, 6, 18]))]
    lengths = np.array([outline.steps(curve).sum() + 1 for curve in curves])
    return np.array(
        [
            np.log(width / height),
            np.log((moments["mu20"] + 1) / (moments["mu02"] + 1)) / 2,
            np.log(max(1.01 - area / hull_area, 0.01)) / 2,
            np.log(max(lengths[2] / cv2.arcLength(hull, closed=True) - 0.95, 0.01)) / 2,
            np.log(lengths[2] ** 2 / area) / 1.5,
            np.log(leaf.depth.max() / area**0.5),
            3 * area / (width * height),
            4 * hull_area / (width * height),
            8 * leaf.centre[1] / height,
            1.5 * leaf.stalk**0.5,
            *np.log(np.maximum(lengths[:-1] / lengths[1:] - 0.99, 0.01)) / 3,
        ]
    )


def _cover(leaf: Leaf) -> np.ndarray:
    """The blade stretched over a grid of 16 x 12, and folded along its midline."""
    x, y, width, height = cv2.boundingRect(leaf.blade)
    grid = pixels.resized(leaf.blade[y : y + height, x : x + width].astype(np.float32), 16, 12)
    return (grid + grid[:, ::-1])[:, :6].ravel()


def _thickness(leaf: Leaf) -> np.ndarray:
    """How far pixels are from the edge: against the deepest one, and against the leaf's size."""
    depths = leaf.depth[leaf.depth > 0][::3]
    return np.append(root_shares(Axis(depths, 0, depths.max(), 8)), root_shares(Axis(np.log2(depths + 1), 1, 7, 10)))


def _harmonics(leaf: Leaf) -> np.ndarray:
    """The spectrum of the distance from centre to edge, in which lobes show. High orders are pooled."""
    radii = np.hypot(*(outline.resampled(outline.smoothed(leaf.outline, 6.0), 256) - leaf.centre).T)
    spectrum = np.abs(np.fft.rfft(radii))[:64] / radii.sum()
    return np.sqrt(np.append(spectrum[1:13], np.add.reduceat(spectrum, [13, 16, 20, 25, 32, 44]) / 2))


def _directions(leaf: Leaf) -> np.ndarray:
    """Which way the edge faces in each zone."""
    (x, y), (right, down) = leaf.outline.T, outline.normals(outline.smoothed(leaf.outline, 6.0)).T
    across, along = leaf.place(x, y)
    facing = Axis(np.arctan2(right * leaf.side(x), -down), 0, 2 * np.pi, 12, cyclic=True)
    return root_shares(Axis(along, 0, 1, 5), Axis(across, 0, 1, 3), facing)


def _corners(leaf: Leaf, curve: np.ndarray) -> np.ndarray:
    """The turn between the chords behind and ahead of each point, for five lengths of chord and three zones."""
    along, points = Axis(leaf.place(*curve.T)[1], 0, 1, 3), curve @ [1, 1j]
    parts = []
    for reach in (6, 12, 24, 48, 96):
        turn = np.angle((points - np.roll(points, reach)) * (np.roll(points, -reach) - points).conj()) / np.pi
        parts.append(root_shares(along, Axis(np.sign(turn) * np.sqrt(np.abs(turn)), -1, 1, 12)))
    return np.concatenate(parts)


def _chords(curve: np.ndarray) -> np.ndarray:
    """For all pairs of points: their distance against the angle between their normals. It needs no pose."""
    points, normals = curve @ [1, 1j], outline.normals(curve)
    angles = np.arccos(np.clip(normals @ normals.T, -1, 1))
    return root_shares(Axis(np.abs(points[:, None] - points), 0, EXTENT, 8), Axis(angles, 0, np.pi, 10))
