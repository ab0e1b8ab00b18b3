"""How far a measure would move with other photos. Whole observations are redrawn, since their photos are alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pictaxa.metrics.classification import Ranking, defined_mean

Measure = Callable[[np.ndarray], np.ndarray]
"""From how many times each photo counts, [n], to some figures."""


class Interval(NamedTuple):
    """A figure on the photos as they are, and the bounds of the middle 95% of its redrawn values. NaN if unknown."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def redrawn(measure: Measure, observations: np.ndarray, draws: int = 1000, seed: int = 0) -> np.ndarray:
    """[1 + draws, figures]: on the photos as they are, then on each draw; NaN for those if there is one observation.

    The draws depend on the observations and the seed alone, so the difference of two results is a paired one.
    """
    names, observation = np.unique(observations, return_inverse=True)
    random, total = np.random.default_rng(seed), len(names)
    figures = np.tile(measure(np.ones(len(observation))), (1 + draws, 1))
    for row in figures[1:]:
        times = np.bincount(random.integers(max(total, 1), size=total), minlength=total)
        row[:] = measure(times[observation].astype(np.float64)) if total > 1 else np.nan
    return figures


def interval(figures: np.ndarray) -> Interval:
    """From one column of `redrawn`, or from the difference of two."""
    defined = figures[1:][~np.isnan(figures[1:])]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return Interval(float(figures[0]), float(low), float(high))


def label_means(truth: np.ndarray, scores: np.ndarray) -> Measure:
    """The means over the labels of AUC, of average precision and of the equal error rate. Each label is sorted once."""
    rankings = [Ranking(*pair) for pair in zip(truth.T, scores.T, strict=True)]

    def measure(weights: np.ndarray) -> np.ndarray:
        counts = (ranking.counts(weights) for ranking in rankings)
        figures = np.reshape([(one.auc(), one.average_precision(), one.equal_error_rate()) for one in counts], (-1, 3))
        return np.array([defined_mean(column) for column in figures.T])

    return measure


def photo_means(values: np.ndarray) -> Measure:
    """The means over photos and their cases of values[n, cases, figures], in which NaN is left out."""
    known, filled = (~np.isnan(values)).sum(axis=1), np.nansum(values, axis=1)

    def measure(weights: np.ndarray) -> np.ndarray:
        cases = weights @ known
        return weights @ filled / np.where(cases > 0, cases, np.nan)

    return measure
