"""The discriminant learner of the third AVEIR model."""

from dataclasses import dataclass

import numpy as np

from pictaxa.learning.estimators.lda_svm import lda_svm_margins, solve_lda_svm
from pictaxa.learning.features import Positive, Ridge
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers.margins import MarginStep
from pictaxa.learning.step import Learned, State


@dataclass(frozen=True)
class LdaSvm(MarginStep):
    """For each label, one Fisher projection per descriptor, and a Gaussian-kernel SVM on those projections."""

    ridge: Ridge = 1.0
    """Added to the scatter, as a multiple of its mean variance."""
    c: Positive = 0.1
    gamma: Positive = 0.1

    def learn_margins(self, features: State, vectors: np.ndarray, signs: np.ndarray, folds: Folds) -> Learned:
        def fit(vectors: np.ndarray, signs: np.ndarray) -> State:
            return {"labels": solve_lda_svm(vectors, signs, self.spans(features), self.ridge, self.c, self.gamma)}

        return self.fit_each_fold(fit, vectors, signs, folds)

    def margins(self, machine: State, vectors: np.ndarray) -> np.ndarray:
        return lda_svm_margins(machine["labels"], vectors, self.gamma)
