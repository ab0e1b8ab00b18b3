"""Fisher's discriminant of each family of features, then an SVM on those few projections."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pictaxa.learning.estimators.base import OneAgainstRest
from pictaxa.learning.estimators.kernel_svm import solve_svm
from pictaxa.learning.estimators.moments import products, ridge_solve
from pictaxa.learning.kernels import gaussian_kernel

MOST_PER_CLASS = 400
"""The SVM sees a sample of each class: its space has few dimensions, and its kernel differs for every label."""
Machine = dict[str, np.ndarray]


def discriminants(vectors: np.ndarray, signs: np.ndarray, ridge: float) -> np.ndarray:
    """[d, labels]: each label's Fisher direction, scaled so that the projections have unit variance.

    The total scatter gives the same direction as the scatter within the two classes, and serves all labels at once.
    """
    centred = vectors - vectors.mean(axis=0)
    positive, negative = (side / np.maximum(side.sum(axis=0), 1) for side in (signs > 0, signs < 0))
    differences = centred.T @ (positive - negative).astype(vectors.dtype)
    directions = ridge_solve(products(centred) / len(centred), differences, ridge).astype(vectors.dtype)
    spread = (centred @ directions).std(axis=0)
    return directions / np.where(spread > 1e-6, spread, np.inf)


def solve_lda_svm(
    vectors: np.ndarray, signs: np.ndarray, families: Sequence[slice], ridge: float, c: float, gamma: float
) -> list[Machine]:
    """One machine per column of `signs` (+1, -1, or 0 to leave a row out), for `lda_svm_margins`."""
    directions = [discriminants(vectors[:, family], signs, ridge) for family in families]
    random, machines = np.random.default_rng(0), []
    for label, own in enumerate(signs.T):
        projection = np.zeros((vectors.shape[1], len(families)), dtype=vectors.dtype)
        for column, family in enumerate(families):
            projection[family, column] = directions[column][:, label] / len(families) ** 0.5
        rows = np.concatenate([random.permutation(np.flatnonzero(own == side))[:MOST_PER_CLASS] for side in (1, -1)])
        points = vectors[rows] @ projection
        weights = solve_svm(gaussian_kernel(points, points, gamma), own[rows], c, "squared_hinge", balanced=True)
        machines.append({"projection": projection, "support": points[weights != 0], "weights": weights[weights != 0]})
    return machines


def lda_svm_margins(machines: list[Machine], vectors: np.ndarray, gamma: float) -> np.ndarray:
    """[n, labels]."""
    kernels = (gaussian_kernel(vectors @ one["projection"], one["support"], gamma) for one in machines)
    return np.stack([kernel @ one["weights"] for kernel, one in zip(kernels, machines, strict=True)], axis=1)


class LdaSvmClassifier(OneAgainstRest):
    """`splits` are the columns at which a new family of features starts. `ridge` is relative to the mean variance."""

    def __init__(self, splits: Sequence[int] = (), ridge: float = 0.1, C: float = 0.1, gamma: float = 0.1) -> None:
        self.splits, self.ridge, self.C, self.gamma = splits, ridge, C, gamma

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        families = [slice(*ends) for ends in pairwise([0, *self.splits, vectors.shape[1]])]
        self.machines_ = solve_lda_svm(vectors, signs, families, self.ridge, self.C, self.gamma)

    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        return lda_svm_margins(self.machines_, vectors, self.gamma)
