"""The compiled loops behind `distances`, kept apart so that numba is imported only when one is needed."""

import numba
import numpy as np

_BLOCK = 64
"""Rows of the second matrix that stay in the processor's cache while the first passes by."""


@numba.njit(nogil=True, cache=True, fastmath=True)
def sum_absolute(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = np.empty((len(a), len(b)), dtype=np.float32)
    for start in range(0, len(b), _BLOCK):
        for i in range(len(a)):
            for j in range(start, min(start + _BLOCK, len(b))):
                total = np.float32(0)
                for k in range(a.shape[1]):
                    total += abs(a[i, k] - b[j, k])
                result[i, j] = total
    return result


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def sum_chi_squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = np.empty((len(a), len(b)), dtype=np.float32)
    for start in range(0, len(b), _BLOCK):
        for i in range(len(a)):
            for j in range(start, min(start + _BLOCK, len(b))):
                total = np.float32(0)
                for k in range(a.shape[1]):
                    gap = a[i, k] - b[j, k]
                    total += gap * gap / (a[i, k] + b[j, k] + np.float32(1e-20))
                result[i, j] = total / 2
    return result
