"""Support vector machines that share one kernel matrix among all labels, folds and members of a committee.

libsvm wants a float64 copy of the matrix for each of those problems, which takes longer than solving it here.
Signs are +1 for a positive, -1 for a negative and 0 for a row that is left out.
"""

from typing import Literal

import numpy as np
from numba import njit

from pictaxa.learning.estimators.base import OneAgainstRest
from pictaxa.learning.kernels import committee_margins, gaussian_kernel, through_kernel

Loss = Literal["hinge", "squared_hinge"]
MOST_SWEEPS = 200


def solve_svm(
    kernel: np.ndarray, signs: np.ndarray, c: float, loss: Loss = "hinge", balanced: bool = False, tol: float = 0.02
) -> np.ndarray:
    """The weights [n] of the rows that minimise |w|^2 / 2 + c * the summed loss; margins are `weights @ kernel`.

    Dual coordinate descent (Hsieh and others, 2008), until no margin is `tol` from where it should be. `balanced`
    shares the cost equally between the two classes.
    """
    rows = np.flatnonzero(signs)
    cost = np.full(len(signs), float(c))
    if balanced:
        for side in (signs > 0, signs < 0):
            cost[side] *= len(rows) / max(2 * side.sum(), 1)
    ceiling, ridge = (cost, np.zeros_like(cost)) if loss == "hinge" else (np.full_like(cost, np.inf), 0.5 / cost)
    duals, margins = np.zeros(len(signs)), np.zeros(len(signs), dtype=kernel.dtype)
    signs, random = np.ascontiguousarray(signs, dtype=np.int8), np.random.default_rng(0)
    for _ in range(MOST_SWEEPS):
        if not _sweep(kernel, signs, ceiling, ridge, tol, random.permutation(rows), duals, margins):
            break
    return (duals * signs).astype(kernel.dtype)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _sweep(
    kernel: np.ndarray,
    signs: np.ndarray,
    ceiling: np.ndarray,
    ridge: np.ndarray,
    tol: float,
    order: np.ndarray,
    duals: np.ndarray,
    margins: np.ndarray,
) -> bool:
    """Move each dual in turn to its optimum, keeping all margins up to date. Whether any had to move."""
    moved = False
    for row in order:
        slope = signs[row] * margins[row] - 1 + ridge[row] * duals[row]
        dual = min(max(duals[row] - slope / (kernel[row, row] + ridge[row]), 0.0), ceiling[row])
        if abs(slope) > tol and dual != duals[row]:
            step = margins.dtype.type((dual - duals[row]) * signs[row])
            line = kernel[row]
            for other in range(len(margins)):
                margins[other] += step * line[other]
            duals[row], moved = dual, True
    return moved


def balanced_subsets(signs: np.ndarray, ratio: int) -> np.ndarray:
    """int[members, examples]: each has all positives and `ratio` times as many negatives; together, all negatives."""
    positives, negatives = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    share = ratio * len(positives)
    if not 0 < share < len(negatives):
        return np.flatnonzero(signs)[None]
    members = -(-len(negatives) // share)
    dealt = np.resize(np.random.default_rng(0).permutation(negatives), (members, share))
    return np.hstack([np.tile(positives, (members, 1)), dealt])


def solve_committee(kernel: np.ndarray, signs: np.ndarray, c: float, ratio: int) -> dict[str, np.ndarray]:
    """One machine for each of the `balanced_subsets`, in the form that `committee_margins` takes."""
    subsets = balanced_subsets(signs, ratio)
    weights = [solve_svm(kernel[np.ix_(rows, rows)], signs[rows], c) for rows in subsets]
    return {"rows": subsets.astype(np.int32), "weights": np.array(weights)}


class KernelSvmClassifier(OneAgainstRest):
    """Gaussian-kernel SVMs, one class against the rest, on one n x n kernel matrix. The bias is regularised."""

    def __init__(
        self, C: float = 1.0, gamma: float = 1.0, loss: Loss = "hinge", balanced: bool = False, tol: float = 0.02
    ) -> None:
        self.C, self.gamma, self.loss, self.balanced, self.tol = C, gamma, loss, balanced, tol

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        kernel = gaussian_kernel(vectors, vectors, self.gamma)
        weights = np.array([solve_svm(kernel, own, self.C, self.loss, self.balanced, self.tol) for own in signs.T])
        used = weights.any(axis=0)
        self.support_vectors_, self.dual_coef_ = vectors[used], weights[:, used]

    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        return through_kernel(self.support_vectors_, vectors, self.gamma, lambda kernel: (self.dual_coef_ @ kernel).T)


class BalancedSvmsClassifier(OneAgainstRest):
    """For each class, a committee of Gaussian-kernel SVMs that each see `ratio` negatives per positive."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0, ratio: int = 2) -> None:
        self.C, self.gamma, self.ratio = C, gamma, ratio

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        kernel = gaussian_kernel(vectors, vectors, self.gamma)
        self.support_vectors_ = vectors.copy()
        self.committees_ = [solve_committee(kernel, own, self.C, self.ratio) for own in signs.T]

    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        return through_kernel(
            self.support_vectors_, vectors, self.gamma, lambda kernel: committee_margins(self.committees_, kernel)
        )
