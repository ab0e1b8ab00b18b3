"""Prediction of labels through the space in which they correlate best with the vectors."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pictaxa.learning.estimators.moments import Moments, ridge_solve, shrunk

LABEL_RIDGE = 1e-4
"""The labels' covariance is singular wherever a one-of group sums to 1."""


class Canonical(NamedTuple):
    """Labels are predicted as `x @ weights + bias`."""

    weights: np.ndarray
    bias: np.ndarray
    correlations: np.ndarray


def solve_cca(moments: Moments, components: int | None, ridge: float) -> Canonical:
    """Canonical correlation analysis, keeping the `components` best correlated pairs of directions, or all.

    With the label directions B, from the labels x labels problem Cyx Cxx^-1 Cxy B = Cyy B R^2, the way into the
    shared space and back is Cxx^-1 Cxy B B' Cyy. With all components that is ridge regression.
    """
    xx, xy, yy = moments.covariances()
    regression, yy = ridge_solve(xx, xy, ridge), shrunk(yy, LABEL_RIDGE)
    squares, directions = eigh(xy.T @ regression, yy)
    kept = directions[:, ::-1][:, :components]
    weights = regression @ kept @ (kept.T @ yy)
    mean_x, mean_y = moments.means()
    return Canonical(weights, mean_y - mean_x @ weights, np.sqrt(squares[::-1][:components].clip(0, 1)))


class CcaRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Predicts all columns of y, such as 0/1 labels, at once. `ridge` is relative to the mean variance of X."""

    def __init__(self, n_components: int | None = None, ridge: float = 0.01) -> None:
        self.n_components, self.ridge = n_components, ridge

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, dtype=[np.float64, np.float32], multi_output=True, y_numeric=True)
        labels = np.asarray(y, dtype=np.float64).reshape(len(x), -1)
        mean_x, mean_y = x.mean(axis=0), labels.mean(axis=0)
        found = solve_cca(Moments.of(x - mean_x, labels - mean_y), self.n_components, self.ridge)
        intercept = found.bias + mean_y - mean_x @ found.weights
        self.coef_ = found.weights.T.reshape(*y.shape[1:], -1).astype(x.dtype)
        self.intercept_ = intercept.reshape(y.shape[1:]).astype(x.dtype)
        self.correlations_ = found.correlations
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False) @ self.coef_.T + self.intercept_
