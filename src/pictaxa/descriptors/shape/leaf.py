"""A leaf in a standard pose: its stalk cut off, its base down, and its blade at one size."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.shape import outline
from pictaxa.descriptors.shape.mask import leaf_mask
from pictaxa.photos.picture import Picture

EXTENT = 320
"""The longer side of the blade's bounding box, in the pixels of a `Leaf`."""
_MARGIN = 4
_MOST_REMAPPED = 2**15 - 2
"""OpenCV's limit on the rows of a map."""


@dataclass(frozen=True)
class Leaf:
    """The blade (all the leaflets, for a compound leaf), cropped to its bounding box and a narrow margin."""

    rgb: np.ndarray
    """uint8[height, width, 3]."""
    blade: np.ndarray
    """uint8[height, width]: 1 on the blade."""
    outline: np.ndarray
    """[n, 2]: the blade's edge, to a fraction of a pixel, with points about a pixel apart."""
    stalk: float
    """The length of the petiole, as a share of `EXTENT`; 0 if none was found."""

    @cached_property
    def depth(self) -> np.ndarray:
        """float32[height, width]: how far each pixel is inside the blade."""
        return _depth(self.blade)

    @cached_property
    def centre(self) -> np.ndarray:
        """The x and y of the blade's centroid."""
        return _centroid(self.blade)

    def place(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points as shares of the blade: from the midline (0) to either side (1), and from tip (0) to base (1)."""
        width, height = np.ptp(self.outline, axis=0) + 1
        return 2 * np.abs(x - self.centre[0]) / width, (y - _MARGIN) / height

    def side(self, x: np.ndarray) -> np.ndarray:
        """-1 left of the midline and 1 right of it: the factor that folds a direction onto the right half."""
        return np.sign(x - self.centre[0])


class LeafDescriptor(HandMade):
    """A descriptor of the leaf alone. It is all 0 for a picture in which none is found."""

    version = 2

    @abstractmethod
    def measure(self, leaf: Leaf) -> np.ndarray:
        """The value of one leaf."""

    def describe(self, picture: Picture) -> np.ndarray:
        leaf = find_leaf(picture)
        return np.zeros(self.size) if leaf is None else self.measure(leaf)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l1(a, b)


def find_leaf(picture: Picture) -> Leaf | None:
    """The leaf of a picture, if it has one."""
    return picture.remember(_find_leaf)


def _depth(mask: np.ndarray) -> np.ndarray:
    """float32: how far each pixel of a uint8 mask is from the nearest one outside it, or from the frame."""
    return cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]


def _centroid(mask: np.ndarray) -> np.ndarray:
    moments = cv2.moments(mask, binaryImage=True)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def _find_leaf(picture: Picture) -> Leaf | None:
    mask = leaf_mask(picture)
    if not mask.any():
        return None
    rgb, edge = pixels.rgb(picture, HandMade.side), outline.trace(mask)
    stalk = _stalk(mask, edge)
    blade, base, stalk_length = mask.copy(), None, outline.steps(edge[stalk])[:-1].sum() / 2
    if len(stalk):
        cv2.fillPoly(blade, [edge[stalk].astype(np.int32)], 0)
        base, edge = edge[stalk[[0, -1]]].mean(axis=0), np.delete(edge, stalk, axis=0)
    if len(edge) < 16 or not blade.any():
        return None
    edge = _on_true_edge(edge, rgb)
    turn = _upright(blade, base)
    turned = edge @ turn.T
    scale = EXTENT / np.ptp(turned, axis=0).max()
    shift = _MARGIN - scale * turned.min(axis=0)
    pose, edge = np.column_stack([scale * turn, shift]), scale * turned + shift
    size = np.rint(edge.max(axis=0)).astype(int) + _MARGIN + 1
    blade = (cv2.warpAffine(blade * 255, pose, size) > 127).view(np.uint8)
    if not blade.any():
        return None
    return Leaf(
        cv2.warpAffine(rgb, pose, size, borderMode=cv2.BORDER_REPLICATE),
        blade,
        outline.resampled(edge, 32 * round(outline.steps(edge).sum() / 32)),
        stalk_length * scale / EXTENT,
    )


def _stalk(mask: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """The points of `edge`, in order, that go round the petiole: the longest thin dead end that does not taper.

    One in the lower half of the picture is preferred, since that is how leaves are laid out.
    """
    inside = _depth(mask)
    radius = max(1.5, min(0.022 * np.ptp(edge, axis=0).max(), 0.6 * inside.max()))
    x, y = edge.astype(int).T
    thin = cv2.distanceTransform((inside <= radius).view(np.uint8), cv2.DIST_L2, 5)[y, x] > radius + 1.5
    ends = [(0.0, np.arange(0))] * 2
    for run in outline.runs(thin):
        points = edge[run]
        mouth = np.hypot(*(points[0] - points[-1]))
        if len(run) < 3 * radius or mouth > 2.5 * radius + 2:
            continue
        tip_width = np.hypot(*(points[len(run) * 3 // 8] - points[len(run) * 5 // 8])) + 1
        low = points[:, 1].mean() > edge[:, 1].mean()
        score = len(run) / radius * min(1.0, tip_width / (0.5 * mouth + 1)) ** 2 * (1 if low else 0.2)
        ends.append((score, run))
    (second, _), (best, run) = sorted(ends, key=lambda end: end[0])[-2:]
    return run if best > max(2.5, 1.5 * second) else run[:0]


def _upright(blade: np.ndarray, base: np.ndarray | None) -> np.ndarray:
    """The rotation that puts the base below the centre. With no stalk, the base is the long axis's lower end."""
    if base is None:
        moments = cv2.moments(blade, binaryImage=True)
        angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 % np.pi
    else:
        angle = np.arctan2(*(base - _centroid(blade))[::-1])
    return np.array([[np.sin(angle), -np.cos(angle)], [np.cos(angle), np.sin(angle)]])


def _on_true_edge(edge: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Move each point along its normal to where the colour is halfway from leaf to ground.

    Fine teeth are no taller than the steps between whole pixels.
    """
    edge = outline.smoothed(edge, 0.8)
    normal, offsets = outline.normals(outline.smoothed(edge, 1.5)), np.linspace(-2, 3, 6)
    places = (edge[:, None] + offsets[:, None] * normal[:, None])[:_MOST_REMAPPED].astype(np.float32)
    colours = cv2.remap(rgb, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    contrast = colours[:, 0] - colours[:, -1]
    leafness = np.einsum("npc,nc->np", colours - colours[:, -1:], contrast) / ((contrast**2).sum(axis=1)[:, None] + 1)
    shift = (np.clip(leafness, 0, 1).sum(axis=1) - 2.5) * np.clip(np.abs(contrast).sum(axis=1) / 100, 0, 1)
    edge[: len(shift)] += normal[: len(shift)] * np.clip(shift, -1, 1.5)[:, None]
    return outline.smoothed(edge, 0.7)
