"""The nearest mean example. With few examples of many labels it beats logistic regression, and it has no settings."""

from dataclasses import dataclass

import numpy as np

from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.features import VectorStep
from pictaxa.learning.folds import Folds
from pictaxa.learning.links import sigmoid, softmax
from pictaxa.learning.prototypes import cosines, fit_prototypes
from pictaxa.learning.step import Learned, State

SHARPNESS = 12.0
"""Turns cosines into scores that can stand if there are too few examples to calibrate them."""


@dataclass(frozen=True)
class Prototypes(VectorStep):
    """Made for one-of groups. An independent label's score rises with the cosine to its mean example."""

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        state, vectors = self.learn_vectors(batch)
        present = targets.values == PRESENT
        heads = [*targets.one_of, targets.independent][: len(targets.one_of) + bool(len(targets.independent))]

        def fit(rows: np.ndarray | slice) -> State:
            fits = [fit_prototypes(vectors[rows], present[rows][:, one], targets.observations[rows]) for one in heads]
            return {"vectors": state, "heads": heads, "groups": len(targets.one_of), "fits": fits}

        held_out = folds.held_out(len(targets.labels), lambda training, held: _scores(fit(training), vectors[held]))
        return Learned(fit(slice(None)), held_out)

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        return _scores(state, self.vectors(state["vectors"], batch))


def _scores(state: State, vectors: np.ndarray) -> np.ndarray:
    scores = np.empty((len(vectors), sum(map(len, state["heads"]))), np.float32)
    for head, (columns, fitted) in enumerate(zip(state["heads"], state["fits"], strict=True)):
        logits = SHARPNESS * cosines(fitted, vectors)
        scores[:, columns] = softmax(logits) if head < state["groups"] else sigmoid(logits - SHARPNESS / 3)
    return scores
