"""Distances between all rows of two matrices: [n, d] and [m, d] in, float32[n, m] out.

None needs working memory beyond a few copies of its inputs and its result.
"""

import numpy as np

_TINY = np.float32(1e-30)


def l1(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The sum of absolute differences."""
    from pictaxa.descriptors.distance_loops import sum_absolute

    return sum_absolute(_rows(a), _rows(b))


def chi_squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Half the sum of (x - y)^2 / (x + y), for histograms: from 0 to 1 if each sums to 1."""
    from pictaxa.descriptors.distance_loops import sum_chi_squared

    return sum_chi_squared(_rows(a), _rows(b))


def squared_l2(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance. It is worked out in float64, since the expansion cancels for near rows."""
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    result = np.empty((len(a), len(b)), dtype=np.float32)
    lengths = _squared_lengths(b)
    for start in range(0, len(a), 256):
        block = a[start : start + 256]
        result[start : start + 256] = _squared_lengths(block)[:, None] + lengths - 2 * block @ b.T
    return np.maximum(result, 0, out=result)


def l2(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Euclidean distance."""
    squares = squared_l2(a, b)
    return np.sqrt(squares, out=squares)


def tanimoto(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """1 - x.y / (x.x + y.y - x.y): from 0 to 1 for histograms, and 0 between two empty ones."""
    a, b = _rows(a), _rows(b)
    squares = squared_l2(a, b)
    return 2 * squares / (squares + _squared_lengths(a)[:, None] + _squared_lengths(b) + _TINY)


def jensen_shannon(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon divergence in bits, for histograms: from 0 to 1 if each sums to 1.

    A bin that is empty in x adds half of y's value, so logarithms are taken over the filled bins of x only.
    """
    a, bins = _rows(a), _rows(np.transpose(b))
    own, others = _x_log_x(a).sum(axis=1), _x_log_x(bins)
    result = a.sum(axis=1)[:, None] + bins.sum(axis=0) + own[:, None] + (a > 0).astype(np.float32) @ others
    for row, histogram in zip(result, a, strict=True):
        filled = histogram > 0
        both = bins[filled] + histogram[filled, None]
        row -= np.einsum("ij,ij->j", both, np.log2(both))
    return np.maximum(result, 0, out=result) / 2


def _rows(values: np.ndarray) -> np.ndarray:
    return np.require(values, dtype=np.float32, requirements=["C", "A", "W"])


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _x_log_x(values: np.ndarray) -> np.ndarray:
    return values * np.log2(np.maximum(values, _TINY))
