"""Runs 1 and 2 of the plant paper."""

from dataclasses import dataclass

import numpy as np

from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.likeness import Likeness
from pictaxa.learning.scorers.by_example import WeightedByExample, nearest_per_label
from pictaxa.learning.step import Learned, Scorer, State
from pictaxa.query import Query


@dataclass(frozen=True)
class QueryByExample(WeightedByExample, Scorer):
    """The photo is the query and the examples are the gallery. A label scores as its best example does."""

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        learned = super().learn(batch, targets, folds)
        return learned._replace(notes=(f"The query is: {learned.state['query']}",))

    def fit(self, batch: Batch, targets: Targets) -> State:
        gallery = self.likeness.columns(batch)
        query = self.weighted(gallery, targets).query
        return {"query": str(query), "gallery": gallery, "present": targets.values == PRESENT}

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        likeness = Likeness(Query(state["query"]))
        result = np.empty((len(batch), state["present"].shape[1]), dtype=np.float32)
        for rows, scores, _ in likeness.blocks(likeness.columns(batch), state["gallery"]):
            result[rows] = nearest_per_label(scores, state["present"])
        return result
