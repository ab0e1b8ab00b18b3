"""Scores from the visual words that occur more often in a label's photos than in the others."""

import numpy as np
from sklearn.utils import Tags

from pictaxa.learning.estimators.base import OneAgainstRest


def word_weights(has: np.ndarray, signs: np.ndarray, keep: float) -> np.ndarray:
    """[words, labels] from bool[n, words]: the log ratio of the shares of positives and of negatives with the word.

    Both shares are drawn towards the word's share of all photos, so a word that a rare label never showed is no
    evidence for it. Only the share `keep` of the words that differ most surely have a weight.
    """
    present = has.astype(np.float32)
    overall = (present.sum(axis=0)[:, None] + 1) / (len(present) + 2)
    with_, without = (
        (present.T @ side.astype(np.float32) + 1) / (side.sum(axis=0) + 1 / overall) for side in (signs > 0, signs < 0)
    )
    weights = np.log(with_ / without)
    divergence = (with_ - without) * weights
    return np.where(divergence >= np.quantile(divergence, 1 - keep, axis=0), weights, 0)


def dictionary_margins(weights: np.ndarray, has: np.ndarray) -> np.ndarray:
    """[n, labels]: the mean weight of each photo's distinct words."""
    return has.astype(weights.dtype) @ weights / np.maximum(has.sum(axis=1, keepdims=True), 1)


class VisualDictionaryClassifier(OneAgainstRest):
    """Each column of X is a word, which a row has where its value is above 0."""

    def __init__(self, keep: float = 0.5) -> None:
        self.keep = keep

    def _fit(self, vectors: np.ndarray, signs: np.ndarray) -> None:
        self.word_weights_ = word_weights(vectors > 0, signs, self.keep)

    def _margins(self, vectors: np.ndarray) -> np.ndarray:
        return dictionary_margins(self.word_weights_, vectors > 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # the checks' data has two columns, and so two words
        return tags
