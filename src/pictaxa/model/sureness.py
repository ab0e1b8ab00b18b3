"""From where on a proposal is `sure`.

A proposal's assurance is the log-odds of its probability, less a toll for lying far from the examples. It must reach
a bar, which starts where the proposal by itself has about the precision asked for. Proposals whose truth is known
then raise the bar, for all labels or for one, wherever they show that this is not enough.
"""

from typing import NamedTuple

import numpy as np

from pictaxa.learning.links import logit

_TOLL = 2.0
"""In log-odds, for lying e times as far from the examples as is typical."""
_MOST_BONUS = 1.5
"""For lying nearer. However like an example a photo is, a doubtful label stays doubtful."""
_LEEWAY = 1.2
"""The weakest `sure` row may be this many times as often wrong as all of them together may."""
_UNSEEN_ERRORS = 0.4
"""Added to the errors that were seen, so that a short run of right answers proves nothing."""
_CHANCE_ERRORS = 0.5
"""So many errors more than the precision allows are put down to chance."""
_RARITY = 1.0
"""In log-odds, divided by a label's observations: the fewer they are, the less its probabilities were tested."""
_BEYOND_DOUBT = 1.3
"""Standard deviations, by which an audit must beat the precision to lower a bar."""


class Evidence(NamedTuple):
    """Proposals whose truth is known, for photos that the model had not seen. Each field is [proposals]."""

    label: np.ndarray
    assurance: np.ndarray
    right: np.ndarray
    weight: np.ndarray
    """The share of one independent observation that the proposal stands for."""

    def take(self, which: np.ndarray) -> "Evidence":
        return Evidence(*(field[which] for field in self))


def assurance(probabilities: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    """Of proposals, from two arrays that broadcast. `remoteness` is the strangeness over the typical one."""
    return logit(probabilities) - np.maximum(_TOLL * np.log(np.maximum(remoteness, 1e-9)), -_MOST_BONUS)


def least_observations(precision: float) -> int:
    """With fewer to test on, nothing is `sure`."""
    return int(np.ceil(_UNSEEN_ERRORS / (1 - precision) - 1e-9))


def bars(held_out: Evidence, audited: Evidence, observations: np.ndarray, precision: float) -> np.ndarray:
    """float[labels]: the assurance that is needed; infinite where nothing can be vouched for.

    `observations` counts each label's examples.
    """
    allowed = 1 - precision
    floor = float(logit(np.array(max(1 - _LEEWAY * allowed, 0.5))))
    vouched = min(_vouched(held_out, allowed), _vouched(audited, allowed))
    found = np.maximum(floor + _RARITY / np.maximum(observations, 1), vouched)
    found = _raised_by_label(found, held_out, allowed)
    found = np.minimum(found, _vouched(audited, allowed, _BEYOND_DOUBT) + _RARITY / np.maximum(observations, 1))
    passing = audited.take(audited.assurance >= found[audited.label])
    return _raised_by_label(np.maximum(found, _unrefuted(passing, allowed)), audited, allowed)


def _raised_by_label(found: np.ndarray, evidence: Evidence, allowed: float) -> np.ndarray:
    """A rare label must not hide behind the precision of the common ones."""
    found, passing = found.copy(), evidence.take(evidence.assurance >= found[evidence.label])
    for label in np.unique(passing.label[~passing.right]):
        found[label] = max(found[label], _unrefuted(passing.take(passing.label == label), allowed))
    return found


def _vouched(evidence: Evidence, allowed: float, deviations: float = 0, unseen: float = _UNSEEN_ERRORS) -> float:
    """The lowest bar at which the evidence shows few enough errors."""
    levels, cases, errors = _tally(evidence)
    margin = np.maximum(deviations * np.sqrt(allowed * (1 - allowed) * cases), unseen)
    enough = np.flatnonzero(errors + margin <= allowed * cases + 1e-9)
    return float(levels[enough[-1]]) if len(enough) else np.inf


def _unrefuted(evidence: Evidence, allowed: float) -> float:
    """No bar, unless the evidence shows too many errors. The more there are, the more it takes to vouch again."""
    cases, errors = evidence.weight.sum(), evidence.weight[~evidence.right].sum()
    if errors <= allowed * cases + _CHANCE_ERRORS:
        return -np.inf
    return _vouched(evidence, allowed, unseen=min(errors / cases, _UNSEEN_ERRORS))


def _tally(evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each assurance from the highest down, with the cases and the errors at or above it."""
    levels, level = np.unique(-evidence.assurance, return_inverse=True)
    weights = (evidence.weight, evidence.weight * ~evidence.right)
    cases, errors = (np.cumsum(np.bincount(level, one, len(levels))) for one in weights)
    return -levels, cases, errors
