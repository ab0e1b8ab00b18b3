"""The rivals of the estimate that `pictaxa trust` gives, each for a one-of group."""

import numpy as np

from benchmarks.trust_trials import Trial
from pictaxa.labels.targets import PRESENT
from pictaxa.learning.folds import Folds
from pictaxa.model.model import Model


def rivals(trial: Trial, model: Model, probabilities: np.ndarray) -> dict[str, float]:
    """Estimates of the accuracy, from float[judged, labels]."""
    from sklearn.isotonic import IsotonicRegression

    fair = model.held_out["fair"].any(axis=1)
    source = model.unseen(np.flatnonzero(fair)).probabilities
    right = model.examples.targets.values[fair][np.arange(len(source)), source.argmax(axis=1)] == PRESENT
    top, source_top = probabilities.max(axis=1), source.max(axis=1)
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(source_top, right)

    def thresholded(scores: np.ndarray, source_scores: np.ndarray) -> float:
        return float(np.mean(scores >= np.quantile(source_scores, 1 - right.mean())))

    return {
        "held-out accuracy": right.mean(),
        "average confidence": top.mean(),
        "difference of confidences": right.mean() + top.mean() - source_top.mean(),
        "thresholded confidence": thresholded(top, source_top),
        "thresholded entropy": thresholded(_negative_entropy(probabilities), _negative_entropy(source)),
        "isotonic confidence": isotonic.predict(top).mean(),
        "nuclear norm": min(right.mean() * _nuclear_norm(probabilities) / _nuclear_norm(source), 1),
        "disagreement": np.mean(_second_opinion(trial, model) == probabilities.argmax(axis=1)),
    }


def _negative_entropy(probabilities: np.ndarray) -> np.ndarray:
    return (probabilities * np.log(np.maximum(probabilities, 1e-12))).sum(axis=1)


def _nuclear_norm(probabilities: np.ndarray) -> float:
    return float(np.linalg.norm(probabilities, "nuc") / np.sqrt(len(probabilities) * min(probabilities.shape)))


def _second_opinion(trial: Trial, model: Model) -> np.ndarray:
    """Learning is deterministic, so the second model learns from observations drawn with replacement."""
    observations = trial.taught.observations
    names = np.unique(observations)
    drawn = trial.taught.take(np.flatnonzero(np.isin(observations, np.random.default_rng(0).choice(names, len(names)))))
    state = model.step.learn(drawn.batch, drawn.targets, Folds(np.zeros(len(drawn), np.intp))).state
    return model.step.apply(state, trial.batch).argmax(axis=1)
