"""From where on a proposal is `sure`.

A proposal's assurance is the log-odds of its probability, less a toll for lying far from the examples. It must reach
its label's bar, which starts where the proposal by itself has the precision asked for: the stronger ones then leave
room for strangers. Proposals whose truth is known raise the bar wherever they show that this is not enough.
"""

from typing import NamedTuple

import numpy as np

from pictaxa.learning.links import logit

_TOLL = 3.0
"""In log-odds, for lying e times as far from the examples as is typical."""
_MOST_BONUS = 2.5
"""For lying nearer. However like an example a photo is, a doubtful label stays doubtful."""
_UNSEEN_ERRORS = 0.4
"""Added to the errors that were seen, so that a short run of right answers proves nothing."""
_CHANCE_ERRORS = 0.5
"""So many errors more than the precision allows are put down to chance."""
_STRANGERS = 0.6
"""In log-odds: the margin in a one-of group, where a photo of a kind that was never taught must get some name."""
BACKING_OFF = 2.2
"""The further margin for an ancestor. Its rows are all doubtful cases, with no strong ones to carry them."""
_RARITY = 1.3
"""In log-odds, over a label's observations: the fewer they are, the less its probabilities were tested."""
_PICKED, _PER_MISTAKE = 7.0, 60.0
"""The same for a tag, over their root: among hand-picked examples it is far more common than in the folder. That
matters most where tags are easily mistaken, so the margin grows with the share of wrong held-out proposals."""
_CLEAREST, _SMALL_SET = 0.8, 200
"""A small set also lacks most of what a tag is not. So a proposal must be clearer than this share of the tag's own
examples; the share falls once there are more right proposals than a small set has."""
_UNTYPED = 1.3
"""In log-odds: the margin that remains for a tag after an audit. Who typed other keywords may have meant to omit it."""
_BEYOND_DOUBT = 2.3
"""Standard deviations, by which an audit must beat the precision to take a bar below its start."""


class Evidence(NamedTuple):
    """Proposals whose truth is known, for photos that the model had not seen. Each field is [proposals]."""

    label: np.ndarray
    assurance: np.ndarray
    right: np.ndarray
    weight: np.ndarray
    """The share of one independent observation that the proposal stands for."""

    def take(self, which: np.ndarray) -> "Evidence":
        return Evidence(*(field[which] for field in self))


def assurance(probabilities: np.ndarray, remoteness: np.ndarray, in_group: np.ndarray | bool) -> np.ndarray:
    """Each is [proposals]. `remoteness` is the strangeness over the typical one.

    Nearness speaks only for a member of a one-of group: a photo can be much like an example and lack one of its tags.
    """
    return logit(probabilities) - np.maximum(_TOLL * np.log(np.maximum(remoteness, 1e-9)), -_MOST_BONUS * in_group)


def least_observations(precision: float, *, tags: bool) -> int:
    """With fewer right answers for held-out ones, nothing is `sure`. A few tags can lie apart by sheer luck."""
    return int(np.ceil(_UNSEEN_ERRORS * (2 if tags else 1) / (1 - precision) - 1e-9))


def bars(
    held_out: Evidence, audited: Evidence, observations: np.ndarray, precision: float, *, tags: bool
) -> np.ndarray:
    """float[labels]: the assurance that is needed; infinite where nothing can be vouched for.

    `observations` counts each label's examples, and `tags` says that the labels are independent.
    """
    allowed, start = 1 - precision, float(logit(np.array(max(precision, 0.5))))
    rarity, right = _RARITY / np.maximum(observations, 1), held_out.take(held_out.right)
    if right.weight.sum() + 1e-6 < least_observations(precision, tags=tags):
        found = np.full(len(observations), np.inf)
    elif tags:
        picked = _PICKED + _PER_MISTAKE * (1 - right.weight.sum() / held_out.weight.sum())
        found = np.maximum(start + picked * np.maximum(observations, 1) ** -0.5, _clearest(right, len(observations)))
    else:
        found = start + _STRANGERS + rarity
    by_audit = min(max(start + _UNTYPED * tags, _vouched(audited, allowed)), _vouched(audited, allowed, _BEYOND_DOUBT))
    return _raised(np.minimum(_raised(found, held_out, allowed), by_audit + rarity), audited, allowed)


def vouches(evidence: Evidence, precision: float) -> bool:
    """Whether its surest proposals show the precision by themselves, whatever their probabilities claim."""
    return _vouched(evidence, 1 - precision) < np.inf


def _clearest(right: Evidence, labels: int) -> np.ndarray:
    found, share = np.full(labels, np.inf), _CLEAREST * min(1, _SMALL_SET / right.weight.sum())
    for label in np.unique(right.label):
        found[label] = np.quantile(right.assurance[right.label == label], share)
    return found


def _raised(found: np.ndarray, evidence: Evidence, allowed: float) -> np.ndarray:
    """First for all labels, then for each: a rare one must not hide behind the precision of the common ones."""
    found = np.maximum(found, _unrefuted(evidence.take(evidence.assurance >= found[evidence.label]), allowed))
    passing = evidence.take(evidence.assurance >= found[evidence.label])
    for label in np.unique(passing.label[~passing.right]):
        found[label] = max(found[label], _unrefuted(passing.take(passing.label == label), allowed))
    return found


def _unrefuted(evidence: Evidence, allowed: float) -> float:
    """No bar, unless the evidence shows too many errors. The more there are, the more it takes to vouch again."""
    cases, errors = evidence.weight.sum(), evidence.weight[~evidence.right].sum()
    if errors <= allowed * cases + _CHANCE_ERRORS:
        return -np.inf
    return _vouched(evidence, allowed, unseen=min(errors / cases, _UNSEEN_ERRORS))


def _vouched(evidence: Evidence, allowed: float, deviations: float = 0, unseen: float = _UNSEEN_ERRORS) -> float:
    """The lowest bar at which the evidence shows few enough errors."""
    levels, level = np.unique(-evidence.assurance, return_inverse=True)
    weights = (evidence.weight, evidence.weight * ~evidence.right)
    cases, errors = (np.cumsum(np.bincount(level, one, len(levels))) for one in weights)
    margin = np.maximum(deviations * np.sqrt(allowed * (1 - allowed) * cases), unseen)
    enough = np.flatnonzero(errors + margin <= allowed * cases + 1e-9)
    return float(-levels[enough[-1]]) if len(enough) else np.inf
