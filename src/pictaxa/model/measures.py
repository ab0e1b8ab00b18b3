"""The measures that `learn` and `evaluate` report, over any mix of one-of groups and independent labels."""

from collections.abc import Callable, Iterable

import numpy as np

from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.metrics import classification as metrics
from pictaxa.metrics.classification import Ranks, defined_mean

_OF_RANKS: dict[str, Callable[[Ranks], np.ndarray]] = {
    "top1": lambda ranks: ranks.within(1),
    "top5": lambda ranks: ranks.within(5),
    "mrr": Ranks.reciprocal,
}
_OF_COLUMNS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "ap": metrics.average_precision,
    "auc": metrics.auc,
    "eer": metrics.equal_error_rate,
    "calibration_error": lambda truth, p: np.array(list(map(metrics.calibration_error, truth.T, p.T))),
}
LABEL_MEASURES = (*_OF_RANKS, *_OF_COLUMNS)


def label_measures(
    targets: Targets, probabilities: np.ndarray, names: Iterable[str] = LABEL_MEASURES
) -> dict[str, np.ndarray]:
    """float[labels] by name. Measures of rank are taken over the photos that have the label."""
    found = {}
    for name in names:
        if name in _OF_COLUMNS:
            found[name] = _OF_COLUMNS[name](targets.values, probabilities)
            continue
        found[name] = np.full(len(targets.labels), np.nan)
        for columns, ranks in _ranks(targets, probabilities):
            by_photo = _OF_RANKS[name](ranks)
            found[name][columns] = [defined_mean(by_photo[targets.values[:, one] == PRESENT]) for one in columns]
    return found


def overall_measures(targets: Targets, probabilities: np.ndarray, by_label: dict[str, np.ndarray]) -> dict[str, float]:
    """Measures of rank as means over photos, and those of `by_label` as means over labels.

    The calibration error is that of each group's best guess, pooled with every independent label's probability.
    """
    groups = _ranks(targets, probabilities)
    found = {name: defined_mean(np.concatenate([of(ranks) for _, ranks in groups])) for name, of in _OF_RANKS.items()}
    means = {"ap": "map", "auc": "auc", "eer": "eer"}
    found |= {mean: defined_mean(by_label[name]) for name, mean in means.items() if name in by_label}
    truth, stated = stated_and_true(targets, probabilities)
    return found | {"calibration_error": metrics.calibration_error(truth, stated)}


def stated_and_true(targets: Targets, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The truth and the probability of each claim that is judged for calibration; both are [n, claims]."""
    columns = [np.broadcast_to(targets.independent, (len(targets), len(targets.independent)))]
    columns += [group[probabilities[:, group].argmax(axis=1, keepdims=True)] for group in targets.one_of]
    claims = np.hstack(columns)
    return np.take_along_axis(targets.values, claims, axis=1), np.take_along_axis(probabilities, claims, axis=1)


def _ranks(targets: Targets, probabilities: np.ndarray) -> list[tuple[np.ndarray, Ranks]]:
    """Within each one-of group. Without any, the rank of a photo's best true label among all the independent ones."""
    groups = targets.one_of or [targets.independent]
    return [(group, metrics.true_ranks(targets.values[:, group], probabilities[:, group])) for group in groups]
