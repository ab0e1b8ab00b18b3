"""Means and covariances from sums, so that a fold's are the whole's less those of the rows that it holds out."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pictaxa.errors import PictaxaError

MOST_COLUMNS = 10_000


def products(x: np.ndarray) -> np.ndarray:
    """x'x, unless it would be too large to work with."""
    if x.shape[1] > MOST_COLUMNS:
        raise PictaxaError(
            f"CCA and LDA take vectors of up to {MOST_COLUMNS:,} values, and these have {x.shape[1]:,}. "
            "Give them fewer descriptors or fewer words."
        )
    return x.T @ x


class Moments(NamedTuple):
    """Sums over rows of x[n, d] and y[n, k]. Both should be about centred, or the covariances lose digits."""

    rows: int
    x: np.ndarray
    y: np.ndarray
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Moments":
        y = y.astype(x.dtype, copy=False)
        return cls(len(x), x.sum(axis=0), y.sum(axis=0), products(x), x.T @ y, y.T @ y)

    def without(self, part: "Moments") -> "Moments":
        return Moments(*(whole - some for whole, some in zip(self, part, strict=True)))  # type: ignore[operator]

    def means(self) -> tuple[np.ndarray, np.ndarray]:
        return self.x / self.rows, self.y / self.rows

    def covariances(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cxx, Cxy and Cyy, with divisor n."""
        x, y = self.means()
        pairs = ((self.xx, x, x), (self.xy, x, y), (self.yy, y, y))
        xx, xy, yy = (sums / self.rows - np.outer(a, b) for sums, a, b in pairs)
        return xx, xy, yy


def shrunk(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """A float64 copy with `ridge` times the mean variance added to the diagonal."""
    result = covariance.astype(np.float64)
    variance = np.trace(result) / len(result)
    result.flat[:: len(result) + 1] += ridge * (variance if variance > 1e-10 else 1)
    return result


def ridge_solve(covariance: np.ndarray, right: np.ndarray, ridge: float) -> np.ndarray:
    """float64: the inverse of the `shrunk` covariance, times `right`."""
    factor = cho_factor(shrunk(covariance, ridge).T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right.astype(np.float64), check_finite=False)
