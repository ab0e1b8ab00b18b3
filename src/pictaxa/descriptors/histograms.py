"""Quantising three channels into bins, and counting bins."""

import numpy as np

from pictaxa.descriptors.base import Column, HandMade


class Histogram(HandMade):
    """A descriptor whose values are shares. Their square roots turn Euclidean distance into Hellinger's."""

    def features(self, values: Column) -> np.ndarray:
        return np.sqrt(values, dtype=np.float32)


def quantise(image: np.ndarray, levels: tuple[int, int, int]) -> np.ndarray:
    """uint16[...]: the joint bin of each pixel of uint8[..., 3]. Levels are equal, and the first varies slowest."""
    bins = np.zeros(image.shape[:-1], dtype=np.uint16)
    for channel, count in enumerate(levels):
        bins = bins * count + (image[..., channel].astype(np.uint16) * count >> 8)
    return bins


def histogram(bins: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
    """float32[size]: the share of the pixels, or of their weights, in each bin. All 0 if there are none."""
    return shares(np.bincount(bins.ravel(), None if weights is None else weights.ravel(), minlength=size))


def shares(counts: np.ndarray) -> np.ndarray:
    """float32: `counts` scaled to sum to 1 along the last axis, or left at 0."""
    total = counts.sum(axis=-1, keepdims=True)
    return (counts / np.where(total > 0, total, 1)).astype(np.float32)
