"""The second AVEIR model's scaling of scores to the labels' frequencies among the examples."""

from dataclasses import dataclass

import numpy as np

from pictaxa.labels.targets import PRESENT, UNSAID, Targets
from pictaxa.learning.adjustment import Adjustment
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import State

_EDGE = 1e-6


@dataclass(frozen=True)
class PriorScaling(Adjustment):
    """Moves each label's threshold to 0.5, so that as many held-out photos pass it as have the label.

    Scores are stretched linearly on either side, which keeps their order.
    """

    def fit(self, scores: np.ndarray, targets: Targets, folds: Folds) -> State:
        return {"thresholds": prior_thresholds(scores, targets.values)}

    def adjust(self, rule: State, scores: np.ndarray) -> np.ndarray:
        threshold = rule["thresholds"]
        return np.where(scores <= threshold, scores / threshold / 2, 1 - (1 - scores) / (1 - threshold) / 2)


def prior_thresholds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """float32[labels]: the score that each label's own share of the photos exceeds; 0.5 where it has one class only."""
    thresholds = np.full(scores.shape[1], 0.5, dtype=np.float32)
    for label, (own, values) in enumerate(zip(scores.T, truth.T, strict=True)):
        falling, positives = np.sort(own[values != UNSAID])[::-1], (values == PRESENT).sum()
        if 0 < positives < len(falling):
            thresholds[label] = (falling[positives - 1] + falling[positives]) / 2
    return thresholds.clip(_EDGE, 1 - _EDGE)
