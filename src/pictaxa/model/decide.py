"""From probabilities to tags with a status."""

import numpy as np

from pictaxa.labels.targets import ABSENT, PRESENT, UNSAID
from pictaxa.model.model import Model, Prediction
from pictaxa.model.sureness import thresholds
from pictaxa.model.tags import NO_LABEL, Rows, Status


def decide(model: Model, prediction: Prediction, said: np.ndarray, precision: float) -> tuple[np.ndarray, np.ndarray]:
    """The probability and the `Status` of every taught label, each [n, labels].

    `said` is int8[n, labels]. What a person said stands, and the rest of a one-of group shares what is left.
    """
    own = prediction.probabilities
    probabilities = np.where(said == UNSAID, own, said == PRESENT).astype(np.float32)
    proposed = (said == UNSAID) & (own > 0.5)
    for columns in model.one_of:
        open_ = (said[:, columns] == UNSAID) & ~(said[:, columns] == PRESENT).any(axis=1, keepdims=True)
        shares = np.where(open_, np.maximum(own[:, columns], 1e-30), 0)
        proposed[:, columns] = open_ & (np.arange(len(columns)) == shares.argmax(axis=1, keepdims=True))
        narrowed = np.flatnonzero(open_.any(axis=1) & (said[:, columns] == ABSENT).any(axis=1))
        probabilities[np.ix_(narrowed, columns)] = shares[narrowed] / shares[narrowed].sum(axis=1, keepdims=True)
    _withdraw_unsupported(model, proposed, said == PRESENT)

    status = np.full(own.shape, Status.NO, np.int8)
    status[proposed] = Status.UNSURE
    status[proposed & (own >= thresholds(model.sureness, len(model.labels), precision))] = Status.SURE
    status[proposed & (prediction.strangeness > 1)[:, None]] = Status.UNKNOWN
    status[said == PRESENT] = Status.GIVEN
    return probabilities, status


def rows_of(
    probabilities: np.ndarray, status: np.ndarray, strange: np.ndarray, has_given: np.ndarray, *, all_scores: bool
) -> Rows:
    """The proposals; for a photo that has neither one nor a given label, a row that says so."""
    proposed = (status != Status.NO) & (status != Status.GIVEN)
    photos, labels = np.nonzero(proposed | all_scores)
    rows = Rows(photos, labels, probabilities[photos, labels], status[photos, labels])
    bare = np.flatnonzero(~proposed.any(axis=1) & ~has_given & (strange | (not all_scores)))
    nothing = np.prod(1 - probabilities[bare], axis=1)
    empty = Rows(bare, np.full(len(bare), NO_LABEL), nothing, np.where(strange[bare], Status.UNKNOWN, Status.NO))
    return Rows.join([rows, empty])


def _withdraw_unsupported(model: Model, proposed: np.ndarray, present: np.ndarray) -> None:
    """An independent label is not proposed without one of those that it requires."""
    tree, at = model.vocabulary, {label: column for column, label in enumerate(model.labels)}
    independent = set(model.independent.tolist())

    def columns(labels: tuple[str, ...]) -> list[int]:
        return [at[one] for label in labels for one in tree.subtree(label) if one in at]

    for _ in tree.requires:
        for label, needed in tree.requires.items():
            if all(columns((one,)) for one in needed):
                supported = (proposed | present)[:, columns(needed)].any(axis=1, keepdims=True)
                proposed[:, [column for column in columns((label,)) if column in independent]] &= supported
