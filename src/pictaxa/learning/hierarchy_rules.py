"""The second AVEIR model's two rules for the concept hierarchy."""

from dataclasses import dataclass

import numpy as np

from pictaxa.labels.targets import Targets
from pictaxa.learning.adjustment import Adjustment
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import State

LOSER = 0.499
"""The score left to the best loser of a conflict."""


@dataclass(frozen=True)
class HierarchyRules(Adjustment):
    """Where several labels of a one-of group pass 0.5, lowers all but the best. Then children raise their parents."""

    def fit(self, scores: np.ndarray, targets: Targets, folds: Folds) -> State:
        column = {label: number for number, label in enumerate(targets.labels)}
        lineage = [
            (column[label], column[ancestor])
            for label in targets.labels
            for ancestor in targets.vocabulary.ancestors(label)
            if ancestor in column
        ]
        members = ([column[label] for label in group if label in column] for group in targets.vocabulary.one_of)
        groups = [np.array(group) for group in members if len(group) > 1]
        return {"groups": groups, "lineage": np.array(lineage, dtype=int).reshape(-1, 2)}

    def adjust(self, rule: State, scores: np.ndarray) -> np.ndarray:
        return raise_parents(lower_losers(scores, rule["groups"]), rule["lineage"])


def lower_losers(scores: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """A copy in which, where a group has a conflict, its losers are multiplied by one factor that ends it."""
    result = scores.copy()
    for group in groups:
        own = scores[:, group]
        loser = np.arange(len(group)) != own.argmax(axis=1, keepdims=True)
        second = (own * loser).max(axis=1, keepdims=True)
        result[:, group] = np.where(loser & (second > 0.5), own * LOSER / np.maximum(second, 0.5), own)
    return result


def raise_parents(scores: np.ndarray, lineage: np.ndarray) -> np.ndarray:
    """A copy in which no label is below a descendant. `lineage` has a row (column, ancestor's column) for each pair."""
    result = scores.copy()
    for child, ancestor in lineage:
        result[:, ancestor] = np.maximum(result[:, ancestor], scores[:, child])
    return result
