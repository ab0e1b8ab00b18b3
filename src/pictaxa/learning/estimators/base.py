"""What the classifiers share: scikit-learn's conventions, around learners that take one column of signs per label."""

from abc import ABC, abstractmethod
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data


class OneAgainstRest(ClassifierMixin, BaseEstimator, ABC):
    """One margin per class, or a single one for the second of two classes. Every numeric parameter is positive."""

    def fit(self, X: Any, y: Any) -> Self:
        for name, value in self.get_params().items():
            if isinstance(value, Real) and not isinstance(value, bool):
                check_scalar(value, name, Real, min_val=0, include_boundaries="neither")
        vectors, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        learned = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        self._fit(vectors, np.where(y[:, None] == learned, 1, -1).astype(np.int8))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """[n, classes], or [n] for two classes."""
        check_is_fitted(self)
        margins = self._margins(validate_data(self, X, dtype=np.float64, reset=False))
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, X: Any) -> np.ndarray:
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)]

    @abstractmethod
    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        """`signs` is int8[n, columns], of +1 and -1."""

    @abstractmethod
    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        """[n, columns]."""
