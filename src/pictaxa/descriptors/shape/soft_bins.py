"""Histograms that change smoothly with their samples."""

from typing import NamedTuple

import numba
import numpy as np

from pictaxa.descriptors.histograms import shares


class Axis(NamedTuple):
    """One value per sample, and bins whose centres run from `first` to `last`. Values past them go to the end bins."""

    values: np.ndarray
    first: float
    last: float
    bins: int
    cyclic: bool = False
    """If so, `last` is where the first bin comes round again."""


def soft_counts(*axes: Axis, weights: np.ndarray | None = None) -> np.ndarray:
    """The joint histogram, flat, with the first axis varying slowest. Each sample is shared among its nearest bins."""
    places = np.empty((len(axes), axes[0].values.size), dtype=np.float32)
    for place, (values, first, last, bins, cyclic) in zip(places, axes, strict=True):
        np.multiply(values.ravel() - first, (bins if cyclic else bins - 1) / (last - first), out=place)
        if not cyclic:
            place.clip(0, bins - 1, out=place)
    weights = np.ones(places.shape[1]) if weights is None else weights.ravel()
    return _spread(places, np.array([axis.bins for axis in axes]), weights.astype(np.float32))


def root_shares(*axes: Axis, weights: np.ndarray | None = None) -> np.ndarray:
    """The square roots of `soft_counts` as shares: a vector of length 1, or 0 with no samples."""
    return np.sqrt(shares(soft_counts(*axes, weights=weights)))


@numba.njit(nogil=True, cache=True)
def _spread(places: np.ndarray, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counts = np.zeros(bins.prod())
    cells, parts = np.empty(2 ** len(bins), dtype=np.int64), np.empty(2 ** len(bins))
    for sample in range(len(weights)):
        cells[0], parts[0] = 0, weights[sample]
        for axis, size in enumerate(bins):
            floor = np.floor(places[axis, sample])
            past, low = places[axis, sample] - floor, int(floor) % size
            high, made = low + 1 if low + 1 < size else 0, 1 << axis
            for corner in range(made):
                cells[made + corner], parts[made + corner] = cells[corner] * size + high, parts[corner] * past
                cells[corner], parts[corner] = cells[corner] * size + low, parts[corner] * (1 - past)
        for corner in range(len(cells)):
            counts[cells[corner]] += parts[corner]
    return counts
