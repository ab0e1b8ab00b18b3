"""What the four runs of the plant paper share: a query, a gallery of examples, and labels ranked by them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import Descriptor
from pictaxa.errors import PictaxaError
from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.folds import Folds
from pictaxa.learning.likeness import GPS, Columns, Likeness
from pictaxa.learning.step import Step
from pictaxa.metrics.classification import true_ranks
from pictaxa.query import Query

_LEAST = 1e-20
_STEP_DOWN = 0.99


@dataclass(frozen=True)
class ByExample(Step):
    """A step that compares a photo with each example by a CQQL query."""

    query: str
    """Over the names of descriptors and `gps`, such as `color_structure^? and (region_shape or gps)^?`."""

    def __post_init__(self) -> None:
        if not self.likeness.descriptors:
            raise PictaxaError(f"The query {self.query!r} names no descriptor. Add one, such as color_structure.")

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(Query(self.query))

    def own_descriptors(self) -> tuple[Descriptor, ...]:
        return tuple(self.likeness.descriptors.values())

    def own_facts(self) -> tuple[str, ...]:
        return ("latitude", "longitude") if GPS in self.likeness.names else ()


@dataclass(frozen=True)
class WeightedByExample(ByExample):
    """One whose `^?` are learned from each of some examples' best results, and averaged."""

    examples: Annotated[int, Meta(ge=1)] = 100
    top: Annotated[int, Meta(ge=2, le=5_000)] = 500

    def weighted(self, columns: Columns, targets: Targets) -> Likeness:
        return self.likeness.learned(columns, targets, self.examples, self.top)


def nearest_per_label(scores: np.ndarray, present: np.ndarray) -> np.ndarray:
    """float32[n, labels] from scores[n, gallery] and bool[gallery, labels]: only a label's first appearance counts."""
    return np.stack([scores[:, members].max(axis=1, initial=0) for members in present.T], axis=1).astype(np.float32)


def by_tier(scores: np.ndarray, tiers: np.ndarray, present: np.ndarray) -> np.ndarray:
    """float32[n, labels]: labels in the order in which they appear, going through the gallery tier by tier.

    `scores` and `tiers` are [n, gallery], and a tier is read from its best score down. A label gets the score of the
    example that brought it in, lowered as far as it takes to stay below the labels before it.
    """
    shape = (len(scores), present.shape[1])
    first, best = np.full(shape, np.inf), np.zeros(shape)
    for label in np.flatnonzero(present.any(axis=0)):
        own_tiers, own_scores = tiers[:, present[:, label]], scores[:, present[:, label]]
        first[:, label] = own_tiers.min(axis=1)
        best[:, label] = own_scores.max(axis=1, initial=_LEAST, where=own_tiers == first[:, label, None])
    order = np.lexsort((-best, first), axis=1)
    slope = _STEP_DOWN ** (np.arange(shape[1]) * min(1, 100 / shape[1]))
    falling = np.minimum.accumulate(np.take_along_axis(best, order, axis=1) / slope, axis=1) * slope
    np.put_along_axis(best, order, falling, axis=1)
    return best.astype(np.float32)


def cluster_tiers(to_medoids: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """int[..., gallery]: 0 for the members of the nearest cluster, 1 for the next, and so on."""
    return np.argsort(np.argsort(to_medoids, axis=-1, kind="stable"), axis=-1).astype(np.int32)[..., cluster]


def least_sum_of_ranks(held_out: np.ndarray, targets: Targets, folds: Folds) -> int:
    """Which of the scores[settings, n, labels] put the true labels highest: the paper's rule for tuning."""
    truth = folds.fair_targets(targets).values == PRESENT
    groups = targets.one_of or [targets.independent]
    sums = [sum(np.nansum(true_ranks(truth[:, g], scores[:, g]).mean()) for g in groups) for scores in held_out]
    return int(np.argmin(sums))
