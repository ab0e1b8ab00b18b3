"""The Visual Dictionary of the third AVEIR model, as a reconstruction."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.learning.estimators.visual_dictionary import dictionary_margins, word_weights
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers.margins import MarginStep
from pictaxa.learning.step import Learned, State


@dataclass(frozen=True)
class VisualDictionary(MarginStep):
    """A photo's margin is the mean weight of its distinct words, by how many of the label's photos have each.

    A descriptor with many rows per photo has the words of its codebook. Any other has two words for each of its
    values: above the examples' mean, and below it.
    """

    keep: Annotated[float, Meta(gt=0, le=1)] = 0.5
    """The share of the words, the most telling for each label, that count."""

    def learn_margins(self, features: State, vectors: np.ndarray, signs: np.ndarray, folds: Folds) -> Learned:
        # What a share of 0 has become in the vectors, for the words of a codebook; the mean, for other values.
        levels = np.concatenate([-part["mean"] * part["scale"] * ("words" in part) for part in features["parts"]])

        def fit(vectors: np.ndarray, signs: np.ndarray) -> State:
            only_class = (signs > 0).any(axis=0).astype(np.float32) - (signs < 0).any(axis=0)
            weights = word_weights(_has(vectors, levels), signs, self.keep)
            return {"levels": levels, "weights": weights, "biases": only_class}

        return self.fit_each_fold(fit, vectors, signs, folds)

    def margins(self, machine: State, vectors: np.ndarray) -> np.ndarray:
        return dictionary_margins(machine["weights"], _has(vectors, machine["levels"])) + machine["biases"]


def _has(vectors: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.hstack([vectors > levels, vectors[:, levels == 0] < 0])
