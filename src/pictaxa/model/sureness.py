"""The probability from which a proposal is `sure`, judged by the proposals for held-out examples."""

import numpy as np

from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import State


def fit_sureness(probabilities: np.ndarray, targets: Targets, folds: Folds) -> State:
    """The held-out proposals by falling probability, and the precision of each and all before it."""
    proposed = probabilities > 0.5
    rows, columns = np.nonzero(proposed & folds.fair(targets))
    order = np.argsort(-probabilities[rows, columns])
    rows, columns = rows[order], columns[order]
    weights = 1 / np.bincount(targets.observations[rows])[targets.observations[rows]]
    right = np.cumsum(weights * (targets.values[rows, columns] == PRESENT))
    return {"probability": probabilities[rows, columns], "precision": right / (np.cumsum(weights) + 1)}


def thresholds(state: State, labels: int, precision: float) -> np.ndarray:
    """float[labels]; infinite where nothing can be vouched for."""
    enough = state["probability"][state["precision"] >= precision]
    return np.full(labels, enough.min(initial=np.inf))
