"""The learner of the first AVEIR model."""

from dataclasses import dataclass

import numpy as np

from pictaxa.learning.features import Positive
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers.margins import MarginStep
from pictaxa.learning.step import Learned, State

TOLERANCE = 0.005


@dataclass(frozen=True)
class RocSvm(MarginStep):
    """For each label, a linear SVM whose loss is the share of (positive, negative) pairs in the wrong order."""

    c: Positive = 100.0
    """The weight of the mean loss over the pairs. More fits the examples more closely."""

    def learn_margins(self, features: State, vectors: np.ndarray, signs: np.ndarray, folds: Folds) -> Learned:
        return self.fit_each_fold(self._fit, vectors, signs, folds)

    def margins(self, machine: State, vectors: np.ndarray) -> np.ndarray:
        return vectors @ machine["weights"].T + machine["biases"]

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> State:
        from pictaxa.learning.estimators.roc_svm import solve_roc_svm

        weights, biases = zip(*(solve_roc_svm(vectors, own, self.c, TOLERANCE) for own in signs.T), strict=True)
        return {"weights": np.array(weights, dtype=np.float32), "biases": np.array(biases, dtype=np.float32)}
