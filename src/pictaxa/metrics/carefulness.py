"""The Carefulness Index of "Comparison of Various AVEIR Visual Concept Detectors with an Index of Carefulness"."""

import math
from typing import NamedTuple

import numpy as np

from pictaxa.metrics.classification import bin_of

BINS = 10


class Carefulness(NamedTuple):
    """How often scores lie near 0.5 rather than near 0 or 1. It needs no labels.

    Any rescaling of the scores changes it while their order stays, so it describes a model and cannot rank two.
    """

    histogram: np.ndarray
    """int[10]: the scores in [0, 0.1), [0.1, 0.2), ..., [0.9, 1]."""

    @property
    def centre(self) -> int:
        return int(self.histogram[4] + self.histogram[5])

    @property
    def extremes(self) -> int:
        return int(self.histogram[0] + self.histogram[9])

    @property
    def q(self) -> float:
        """Centre over extremes: infinite if no score is extreme, and NaN if none is central either."""
        if self.extremes:
            return self.centre / self.extremes
        return math.inf if self.centre else math.nan

    @property
    def log_q(self) -> float:
        """The natural logarithm of Q with half a score added to both counts, so that it is always finite."""
        return math.log((self.centre + 0.5) / (self.extremes + 0.5))


def carefulness(scores: np.ndarray) -> Carefulness:
    """Of scores in [0, 1], pooled whatever their shape: [photos, labels] for a model, or one column for a label."""
    return Carefulness(np.bincount(bin_of(np.ravel(scores), BINS), minlength=BINS))
