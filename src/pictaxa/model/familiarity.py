"""How unlike the examples a photo is."""

import numpy as np

from pictaxa.descriptors import Column, Descriptor
from pictaxa.indexing.photos import blocks
from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.learning.step import State

USUAL = {"one_of": 0.97, "many": 0.99}
"""The share of photos of the taught kinds that count as familiar. Among species, a stranger is the likelier."""
_KEPT, _KEPT_PER_LABEL, _MOST_KEPT = 1024, 3, 8192
_HESITATION = 0.6
"""A photo between the labels of a group counts as up to exp(0.6) times as far: strangers tend to lie there."""
_TINY = 1e-9


def fit_familiarity(
    descriptor: Descriptor, column: Column, targets: Targets, probabilities: np.ndarray, fair: np.ndarray
) -> tuple[State, np.ndarray]:
    """The state, and each example's strangeness beside the other observations.

    `probabilities` are the held-out ones. The examples that are `fair` tests stand for new photos.
    """
    observations, tested = targets.observations, np.count_nonzero(fair, axis=1) > 0
    rows = _spread(targets)[: np.clip(_KEPT_PER_LABEL * len(targets.labels), _KEPT, _MOST_KEPT)]
    kept, nearest = column[rows], np.empty(len(column), np.float32)
    for block in blocks(np.arange(len(column))):
        others = observations[block, None] != observations[rows]
        nearest[block] = descriptor.distance(column[block], kept).min(axis=1, where=others, initial=1 / _TINY)
    usual = tested if tested.any() else ~tested
    far = nearest * _hesitation(probabilities, targets.one_of) if tested.any() else nearest * np.exp(_HESITATION)
    share = USUAL["many" if len(targets.independent) else "one_of"]
    # The farthest of a few examples is not as far as new photos will be.
    limit = np.quantile(far[usual], share, method="higher") * (1 + 2 / len(np.unique(observations[usual])))
    limit = max(float(limit), _TINY)
    typical = max(float(np.median(nearest[usual])) / limit, _TINY)
    return {"kept": kept, "limit": limit, "typical": typical, "one_of": targets.one_of}, far / np.float32(limit)


def strangeness(state: State, descriptor: Descriptor, column: Column, probabilities: np.ndarray) -> np.ndarray:
    """float32[n]: above 1 for a photo that is like nothing that was taught."""
    nearest = descriptor.distance(column, state["kept"]).min(axis=1)
    return nearest * _hesitation(probabilities, state["one_of"]) / np.float32(state["limit"])


def _hesitation(probabilities: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    best = [probabilities[:, columns].max(axis=1) for columns in groups] or [np.ones(len(probabilities), np.float32)]
    return np.exp(_HESITATION * (1 - np.max(best, axis=0)))


def _spread(targets: Targets) -> np.ndarray:
    """All rows, in an order that goes round the labels, and within a label round its observations."""
    order = np.random.default_rng(0).permutation(len(targets))
    present = targets.values == PRESENT
    by_rarity = np.argsort(present.sum(axis=0), kind="stable")
    rarest = np.where(present.any(axis=1), present[:, by_rarity].argmax(axis=1), -1)
    for groups in (targets.observations, rarest):
        order = order[np.argsort(_turns(groups[order]), kind="stable")]
    return order


def _turns(groups: np.ndarray) -> np.ndarray:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), np.intp)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns
