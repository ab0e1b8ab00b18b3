"""The second AVEIR model's scaling of scores to the labels' frequencies among the examples."""

from dataclasses import dataclass

import numpy as np

from pictaxa.labels.targets import PRESENT, UNSAID, Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import Learned, State, Step

_EDGE = 1e-6


@dataclass(frozen=True)
class PriorScaling(Step):
    """Moves each label's threshold to 0.5, so that as many held-out photos pass it as have the label.

    Scores are stretched linearly on either side, which keeps their order.
    """

    of: Step

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        inner = self.of.learn(batch, targets, folds)
        thresholds = prior_thresholds(inner.held_out, targets.values)
        return Learned({"of": inner.state, "thresholds": thresholds}, rescaled(inner.held_out, thresholds), inner.notes)

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        return rescaled(self.of.apply(state["of"], batch), state["thresholds"])


def prior_thresholds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """float32[labels]: the score that each label's own share of the photos exceeds; 0.5 where it has one class only."""
    thresholds = np.full(scores.shape[1], 0.5, dtype=np.float32)
    for label, (own, values) in enumerate(zip(scores.T, truth.T, strict=True)):
        falling, positives = np.sort(own[values != UNSAID])[::-1], (values == PRESENT).sum()
        if 0 < positives < len(falling):
            thresholds[label] = (falling[positives - 1] + falling[positives]) / 2
    return thresholds.clip(_EDGE, 1 - _EDGE)


def rescaled(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return np.where(scores <= thresholds, scores / thresholds / 2, 1 - (1 - scores) / (1 - thresholds) / 2)
