"""How well scores rank and how well they are calibrated.

`truth` holds 1 (present), 0 (absent) or -1 (not said, and so left out). A measure that is undefined is NaN.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Ranking:
    """One label's photos, sorted once by falling score. Photos with equal scores share a threshold."""

    def __init__(self, truth: np.ndarray, scores: np.ndarray) -> None:
        """Both are [n]."""
        said = np.flatnonzero(np.asarray(truth) >= 0)
        self._order = said[np.argsort(-np.asarray(scores, dtype=np.float64)[said], kind="stable")]
        self._present = np.asarray(truth)[self._order] > 0
        ranked = np.asarray(scores)[self._order]
        self._last_of_tie = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True)[: len(said)])

    def counts(self, weights: np.ndarray | None = None) -> "Counts":
        """`weights[n]` counts each photo that many times, as a bootstrap does."""
        weight = np.ones(len(self._order)) if weights is None else weights[self._order]
        hits, taken = (np.append(0.0, np.cumsum(w)[self._last_of_tie]) for w in (weight * self._present, weight))
        return Counts(hits, taken - hits)


class Counts(NamedTuple):
    """True and false positives as the threshold falls, from none taken to all."""

    true: np.ndarray
    false: np.ndarray

    def roc_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates; both empty without positives or without negatives."""
        if not (self.true[-1] and self.false[-1]):
            return np.empty(0), np.empty(0)
        return self.false / self.false[-1], self.true / self.true[-1]

    def precision_recall_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Recall and precision at each threshold that takes a photo; both empty without positives."""
        taken = self.true + self.false
        kept = (taken > 0) & (self.true[-1] > 0)
        return self.true[kept] / self.true[-1], self.true[kept] / taken[kept]

    def auc(self) -> float:
        false, true = self.roc_curve()
        return float(np.trapezoid(true, false)) if len(true) else np.nan

    def average_precision(self) -> float:
        recall, precision = self.precision_recall_curve()
        return float(np.diff(recall, prepend=0) @ precision) if len(recall) else np.nan

    def equal_error_rate(self) -> float:
        false, true = self.roc_curve()
        return float(np.interp(1, false + true, false)) if len(true) else np.nan


def auc(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """[labels] from two [n, labels]: the share of (present, absent) pairs in the right order. A tie counts half."""
    return _per_label(Counts.auc, truth, scores)


def average_precision(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """[labels] from two [n, labels]: the mean precision at the rank of each positive, not interpolated."""
    return _per_label(Counts.average_precision, truth, scores)


def equal_error_rate(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """[labels] from two [n, labels]: where the ROC curve has equal rates of false positives and of misses."""
    return _per_label(Counts.equal_error_rate, truth, scores)


def defined_mean(values: np.ndarray) -> float:
    """The mean of the values that are not NaN; NaN, without a warning, if there are none."""
    defined = np.asarray(values, dtype=np.float64)[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


def _per_label(measure: Callable[[Counts], float], truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    pairs = zip(np.transpose(truth), np.transpose(scores), strict=True)
    return np.array([measure(Ranking(*pair).counts()) for pair in pairs])


class Ranks(NamedTuple):
    """Where each photo's true label stands, counting from 1: anywhere from `best` to `worst`, if it is tied.

    The measures are the expected values when ties are broken at random. All are [n], NaN where no label is true.
    """

    best: np.ndarray
    worst: np.ndarray

    def mean(self) -> np.ndarray:
        return (self.best + self.worst) / 2

    def within(self, k: int) -> np.ndarray:
        """The chance of being among the first `k`: its mean is the top-k accuracy."""
        return np.clip((k - self.best + 1) / (self.worst - self.best + 1), 0, 1)

    def reciprocal(self) -> np.ndarray:
        places = np.arange(np.nanmax(self.worst, initial=1) + 1)
        harmonic = np.append(0, np.cumsum(1 / places[1:]))
        total = np.interp(self.worst, places, harmonic) - np.interp(self.best - 1, places, harmonic)
        return total / (self.worst - self.best + 1)


def true_ranks(truth: np.ndarray, scores: np.ndarray) -> Ranks:
    """From two [n, labels] of one one-of group."""
    present = truth > 0
    own = np.where(present, scores, -np.inf).max(axis=1, keepdims=True, initial=-np.inf)
    first = np.where(present.any(axis=1), 1.0, np.nan)
    return Ranks(first + (scores > own).sum(axis=1), first + ((scores >= own) & ~present).sum(axis=1))


class Reliability(NamedTuple):
    """Equal bins of probability over [0, 1]. Each field is [bins]; the means are NaN in an empty bin."""

    stated: np.ndarray
    """The mean probability."""
    observed: np.ndarray
    """The share that was present."""
    cases: np.ndarray


def bin_of(probabilities: np.ndarray, bins: int) -> np.ndarray:
    """The bin [i/bins, (i+1)/bins) of each value; the last bin includes 1. Edges have the values' own precision."""
    values = np.asarray(probabilities)
    edges = (np.arange(1, bins) / bins).astype(np.result_type(values, np.float32))
    return np.searchsorted(edges, values, side="right")


def reliability(truth: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> Reliability:
    """Pooled over two arrays of any one shape. For top-label calibration, pass whether it was right and its score."""
    said = np.asarray(truth) >= 0
    stated, present = np.asarray(probabilities)[said], np.asarray(truth)[said] > 0
    where = bin_of(stated, bins)
    cases = np.bincount(where, minlength=bins)
    divisor = np.where(cases > 0, cases, np.nan)
    return Reliability(np.bincount(where, stated, bins) / divisor, np.bincount(where, present, bins) / divisor, cases)


def calibration_error(truth: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error: the gap between stated and observed in each bin, weighted by its cases."""
    stated, observed, cases = reliability(truth, probabilities, bins)
    return float(np.nansum(np.abs(stated - observed) * cases) / cases.sum()) if cases.any() else np.nan
