"""How well a model does on a folder."""

from dataclasses import dataclass

import numpy as np

from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.metrics.carefulness import carefulness
from pictaxa.model.audit import audit_of
from pictaxa.model.decide import Judge
from pictaxa.model.model import Model
from pictaxa.model.tags import Status
from pictaxa.results import Table
from pictaxa.trust.sampling import draw, predicted


@dataclass(repr=False, eq=False)
class Trust(Table):
    columns: dict
    measure: str
    estimate: float
    low: float
    high: float
    carefulness: float
    photos: int
    sure: int
    unfamiliar: int
    audited: int
    pending: int
    advice: tuple[str, ...]


def assess(model: Model, photos: Photos, given: Given, precision: float = 0.95) -> Trust:
    rows = photos.rows[~given.labelled(photos.listing.photos[photos.rows])]
    rows, prediction = predicted(model, photos, draw(photos, rows if len(rows) else photos.rows, 20_000))
    p = prediction.probabilities
    _, status = Judge(model, precision).decide(prediction, np.full(p.shape, -1, np.int8))
    made = status != Status.NO
    each = 2 * (p * made).sum(axis=0) / np.maximum(made.sum(axis=0) + p.sum(axis=0), 1e-9)
    whole = float(2 * (p * made).sum() / (made.sum() + p.sum()))
    audit = audit_of(model, photos, given)
    columns = {"label": list(model.labels), "photos": made.sum(axis=0), "sure": (status == Status.SURE).sum(axis=0)}
    columns |= {"estimate": each, "low": np.maximum(each - 0.1, 0), "high": np.minimum(each + 0.1, 1)}
    counts = len(rows), int((status == Status.SURE).any(axis=1).sum()), int((prediction.strangeness > 1).sum())
    figures = whole, max(whole - 0.1, 0), min(whole + 0.1, 1), carefulness(p).q
    return Trust(columns, "accuracy" if model.one_of else "F1", *figures, *counts, *map(len, audit), ())
