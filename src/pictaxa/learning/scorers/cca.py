"""The learner of the fourth AVEIR model."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.labels.targets import PRESENT, UNSAID, Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.estimators.cca import solve_cca
from pictaxa.learning.estimators.moments import Moments
from pictaxa.learning.features import Ridge, VectorStep
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import Learned, State


@dataclass(frozen=True)
class Cca(VectorStep):
    """Canonical correlation analysis between vectors and labels, one model for all labels.

    A label's scores are scaled so that the examples' span [0, 1]; the labels of a one-of group share one scale.
    What was not said counts as the label's mean, which draws the model neither way.
    """

    components: Annotated[int, Meta(ge=1)] | None = None
    """The dimensions of the shared space. By default, one per label."""
    ridge: Ridge = 1.0
    """Added to the vectors' covariance, as a multiple of its mean variance."""

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        features, vectors = self.learn_vectors(batch)
        present, said = targets.values == PRESENT, targets.values != UNSAID
        labels = np.where(said, present, present.sum(axis=0) / np.maximum(said.sum(axis=0), 1))
        whole = Moments.of(vectors, labels)
        weights, bias = self._solve(whole)
        fitted = vectors @ weights + bias
        low, high = fitted.min(axis=0), fitted.max(axis=0)
        for group in targets.one_of:
            low[group], high[group] = low[group].min(), high[group].max()
        flat = high - low < 1e-4
        low[flat], high[flat] = 0, 1
        state = {"features": features, "weights": weights, "bias": bias, "low": low, "high": high}

        def score(_: np.ndarray, held: np.ndarray) -> np.ndarray:
            unseen = vectors[held]
            weights, bias = self._solve(whole.without(Moments.of(unseen, labels[held])))
            return _scaled(state, unseen @ weights + bias)

        return Learned(state, folds.held_out(len(targets.labels), score))

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        return _scaled(state, self.vectors(state["features"], batch) @ state["weights"] + state["bias"])

    def _solve(self, moments: Moments) -> tuple[np.ndarray, np.ndarray]:
        found = solve_cca(moments, self.components, self.ridge)
        return found.weights.astype(np.float32), found.bias.astype(np.float32)


def _scaled(state: State, predicted: np.ndarray) -> np.ndarray:
    return np.clip((predicted - state["low"]) / (state["high"] - state["low"]), 0, 1)
