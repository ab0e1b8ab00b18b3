"""An audit: photos drawn at random, whose answers show how a model does on this very folder."""

from typing import NamedTuple

import msgspec
import numpy as np

from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.labels.targets import UNSAID
from pictaxa.learning.batch import Batch
from pictaxa.model.model import Model, Prediction

_SETTING = "audit"
_MOST_NEWCOMERS = 0.1
"""An audit lapses when more than this share of photos has come in since it was drawn."""


class Draw(msgspec.Struct):
    """What the catalog remembers of an audit. The answers are stored as any others are."""

    photos: dict[int, list[str]] = {}
    """By id, in the order of the draw, each with the labels that were settled before and so are not being tested."""
    population: int = 0
    newest: int = 0
    """The highest id that could have been drawn."""

    @classmethod
    def of(cls, photos: Photos) -> "Draw":
        """The folder's audit; an empty one if it has none that still speaks for it."""
        draw = msgspec.convert(photos.folder.catalog.setting(_SETTING, {}), cls, str_keys=True)
        newcomers = np.count_nonzero(photos.listing.photos > draw.newest)
        return draw if newcomers <= _MOST_NEWCOMERS * draw.population else cls()

    def remember(self, photos: Photos) -> None:
        photos.folder.catalog.remember(_SETTING, msgspec.to_builtins(self, str_keys=True))


class Audit(NamedTuple):
    """Rows of the photos, in the order of the draw."""

    answered: np.ndarray
    pending: np.ndarray


class Findings(NamedTuple):
    """The n answered photos of an audit."""

    prediction: Prediction
    """Made without their answers, even if the model has learned from them since."""
    truth: np.ndarray
    """int8[n, labels]. Where a guess was only rejected, the rest of its group is UNSAID, and counts as absent."""
    settled: np.ndarray
    """bool[n, labels]: what was known before the draw."""
    skipped: int
    """Photos that were passed over for later ones. They may be the hard ones."""


def audit_of(model: Model, photos: Photos, given: Given) -> Audit:
    rows, truth, settled = _drawn(model, photos, given)
    answered = _answered(model, truth, settled)
    return Audit(rows[answered], rows[~answered])


def findings(model: Model, photos: Photos, given: Given) -> Findings:
    rows, truth, settled = _drawn(model, photos, given)
    answered = _answered(model, truth, settled)
    skipped = int(np.count_nonzero(~answered[: np.flatnonzero(answered).max(initial=0)]))
    photos.ensure(model.descriptors, rows[answered])
    answered &= photos.usable[rows]
    return Findings(unseen(model, photos, rows[answered]), truth[answered], settled[answered], skipped)


def _answered(model: Model, truth: np.ndarray, settled: np.ndarray) -> np.ndarray:
    """bool[n]: each independent label is known, and something new of each group that was open."""
    said = truth != UNSAID
    groups = [said[:, one].all(axis=1) | (said & ~settled)[:, one].any(axis=1) for one in model.one_of]
    return np.all([said[:, model.independent].all(axis=1), *groups], axis=0)


def _drawn(model: Model, photos: Photos, given: Given) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that are still there, what is known of them now, and what was before."""
    drawn, ids = Draw.of(photos).photos, photos.listing.photos
    rows = photos.distinct(np.flatnonzero(photos.usable & np.isin(ids, list(drawn))))
    turn = {photo: at for at, photo in enumerate(drawn)}
    rows = rows[np.argsort([turn[photo] for photo in ids[rows].tolist()])]
    settled = np.zeros((len(rows), len(model.labels)), bool)
    if not len(rows):
        return rows, settled.astype(np.int8), settled
    for at, photo in enumerate(ids[rows].tolist()):
        settled[at] = np.isin(model.labels, drawn[photo]) if drawn[photo] else False
    return rows, model.adopted(given).values(ids[rows], model.labels), settled


def unseen(model: Model, photos: Photos, rows: np.ndarray) -> Prediction:
    """For these usable rows. Those that the model learned from get their held-out predictions."""
    if not len(rows):
        return model.unseen(rows)
    examples = model.examples.find(photos.hashes(rows))
    prediction = model.unseen(examples)
    if len(new := np.flatnonzero(examples < 0)):
        company = np.append(rows[new], np.setdiff1d(photos.rows, rows[new])) if model.transductive else rows[new]
        for whole, part in zip(prediction, model.predict(Batch(photos, company)), strict=True):
            whole[new] = part[: len(new)]
    return prediction
