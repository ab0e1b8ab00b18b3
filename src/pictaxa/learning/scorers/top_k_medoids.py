"""Run 3 of the plant paper."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.likeness import Columns, Likeness, length, similarities, take
from pictaxa.learning.medoids import k_medoids
from pictaxa.learning.scorers.by_example import WeightedByExample, by_tier, cluster_tiers, least_sum_of_ranks
from pictaxa.learning.step import Learned, State
from pictaxa.query import Query

Choices = Annotated[tuple[Annotated[int, Meta(ge=1, le=1_000)], ...], Meta(min_length=1, max_length=10)]


@dataclass(frozen=True)
class TopKMedoids(WeightedByExample):
    """Clusters a photo with its best k results, and ranks first the labels of its own cluster, then the next one's.

    Labels that are not among those results follow in the order of plain query by example.
    """

    k: Choices = (10, 20, 40)
    clusters: Choices = (2, 3, 5, 8)
    """Each pair of a `k` and a number of clusters is tried on the folds."""

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        gallery, present = self.likeness.columns(batch), targets.values == PRESENT
        settings = [(k, clusters) for k in self.k for clusters in self.clusters]
        held_out = np.full((len(settings), *present.shape), 0.5, dtype=np.float32)
        for training, held in folds:
            known = take(gallery, training)
            likeness = self.weighted(known, targets.take(training))
            held_out[:, held] = _scores(likeness, take(gallery, held), known, present[training], settings)
        best = least_sum_of_ranks(held_out, targets, folds)
        (k, clusters), query = settings[best], str(self.weighted(gallery, targets).query)
        state = {"query": query, "gallery": gallery, "present": present, "k": k, "clusters": clusters}
        return Learned(state, held_out[best], (f"The top {k} go into {clusters} clusters. The query is: {query}",))

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        likeness, setting = Likeness(Query(state["query"])), (state["k"], state["clusters"])
        return _scores(likeness, likeness.columns(batch), state["gallery"], state["present"], [setting])[0]


def _scores(
    likeness: Likeness, queries: Columns, gallery: Columns, present: np.ndarray, settings: list[tuple[int, int]]
) -> np.ndarray:
    """float32[settings, queries, labels]. All pairs are z-scored by the query's statistics, so they are symmetric."""
    result = np.empty((len(settings), length(queries), present.shape[1]), dtype=np.float32)
    most = max(k for k, _ in settings)
    for rows, scores, statistics in likeness.blocks(queries, gallery):
        tiers = np.full((len(settings), *scores.shape), most + 1, dtype=np.int16)
        for at, top in enumerate(np.argsort(-scores, axis=1, kind="stable")[:, :most]):
            members = take(gallery, top)
            spread = {name: (mean[at], deviation[at]) for name, (mean, deviation) in statistics.items()}
            apart = np.zeros((len(top) + 1, len(top) + 1), dtype=np.float32)
            apart[1:, 1:] = 1 - likeness.query.evaluate(similarities(likeness.distances(members, members), spread))
            apart[0, 1:] = 1 - scores[at, top]
            apart = np.triu(apart, 1) + np.triu(apart, 1).T
            for tier, (k, clusters) in zip(tiers[:, at], settings, strict=True):
                medoids, cluster, _ = k_medoids(apart[: k + 1, : k + 1].copy(), clusters)
                tier[top[:k]] = cluster_tiers(apart[0, medoids], cluster[1:])
        result[:, rows] = [by_tier(scores, tier, present) for tier in tiers]
    return result
