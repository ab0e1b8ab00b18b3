"""A linear SVM that optimises the area under the ROC curve.

After Joachims, "A Support Vector Method for Multivariate Performance Measures" (2005).
"""

import numpy as np
from numba import njit

from pictaxa.learning.estimators.base import OneAgainstRest

MOST_PLANES = 1000
STRIDE = 0.2
"""How far from the best weights so far, towards the planes' minimum, the next plane is cut. It damps zigzags."""


def pair_loss(positives: np.ndarray, negatives: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean of max(0, 1 - w.(p - n)) over all pairs of rows, as the plane (offset, slope) that touches it here.

    The loss is `offset + slope @ weights`. No pair is formed: two sorts count each row's partners, in O(n log n).
    """
    high, low = (side @ weights.astype(side.dtype) for side in (positives, negatives))
    high -= 1
    of_positive = len(low) - np.searchsorted(np.sort(low), high, side="right")
    of_negative = np.searchsorted(np.sort(high), low, side="left")
    slope = of_negative.astype(low.dtype) @ negatives - of_positive.astype(high.dtype) @ positives
    pairs = len(high) * len(low)
    return of_positive.sum() / pairs, slope.astype(np.float64) / pairs


def solve_roc_svm(vectors: np.ndarray, signs: np.ndarray, c: float, tol: float) -> tuple[np.ndarray, float]:
    """The weights that minimise |w|^2 / 2 + c * `pair_loss`, to within a share `tol`, by cutting planes; and a bias.

    `signs` is +1, -1, or 0 to leave a row out. Pairs say nothing of a bias, so it is put midway between the classes.
    If `MOST_PLANES` do not reach `tol`, the best weights so far are returned.
    """
    positives, negatives = vectors[signs > 0], vectors[signs < 0]
    best = np.zeros(vectors.shape[1])
    if not (len(positives) and len(negatives)):
        return best, float(np.sign(signs.sum()))
    # Plane 0 is the bound "loss >= 0". The duals of the planes sum to c.
    offsets, duals = np.zeros(MOST_PLANES), np.zeros(MOST_PLANES)
    slopes, gram = np.zeros((MOST_PLANES, len(best))), np.zeros((MOST_PLANES, MOST_PLANES))
    duals[0], upper, lower, trial = c, np.inf, 0.0, best
    for new in range(1, MOST_PLANES):
        offsets[new], slopes[new] = pair_loss(positives, negatives, trial)
        objective = trial @ trial / 2 + c * (offsets[new] + slopes[new] @ trial)
        if objective < upper:
            best, upper = trial, objective
        if upper - lower <= tol * upper:
            break
        planes = slice(new + 1)
        gram[new, planes] = gram[planes, new] = slopes[planes] @ slopes[new]
        _balance_planes(gram, offsets[planes], duals[planes], 0.1 * (upper - lower) / c)
        minimum = -duals[planes] @ slopes[planes]
        lower = float(duals[planes] @ offsets[planes] - minimum @ minimum / 2)
        trial = best + STRIDE * (minimum - best)
    return best, -float((positives.mean(axis=0) + negatives.mean(axis=0)) @ best) / 2


@njit(cache=True, nogil=True)
def _balance_planes(gram: np.ndarray, offsets: np.ndarray, duals: np.ndarray, tol: float) -> None:
    """Maximise duals.offsets - duals.gram.duals / 2 in place, by moving weight from the lowest plane to the highest."""
    planes = len(duals)
    heights = offsets.copy()
    for one in range(planes):
        if duals[one] > 0:
            for other in range(planes):
                heights[other] -= duals[one] * gram[one, other]
    for _ in range(100 * planes):
        top, bottom = 0, -1
        for one in range(planes):
            if heights[one] > heights[top]:
                top = one
            if duals[one] > 0 and (bottom < 0 or heights[one] < heights[bottom]):
                bottom = one
        gap = heights[top] - heights[bottom]
        if gap <= tol:
            return
        step = min(duals[bottom], gap / max(gram[top, top] + gram[bottom, bottom] - 2 * gram[top, bottom], 1e-300))
        duals[top] += step
        duals[bottom] -= step
        for other in range(planes):
            heights[other] -= step * (gram[top, other] - gram[bottom, other])


class RocSvmClassifier(OneAgainstRest):
    """Minimises |w|^2 / 2 + C * the mean hinge loss over all (positive, negative) pairs, without forming them."""

    def __init__(self, C: float = 100.0, tol: float = 1e-5) -> None:
        self.C, self.tol = C, tol

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        weights, biases = zip(*(solve_roc_svm(vectors, own, self.C, self.tol) for own in signs.T), strict=True)
        self.coef_, self.intercept_ = np.array(weights), np.array(biases)

    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.coef_.T + self.intercept_
