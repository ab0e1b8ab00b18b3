"""Drawing an audit, and storing its answers."""

from collections.abc import Iterable, Mapping

import numpy as np

from pictaxa.catalog.statements import answer
from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.model.audit import SETTING, Audit, read_audit
from pictaxa.model.model import Model


def audit_of(model: Model, photos: Photos, given: Given) -> Audit:
    return read_audit(photos, given.under(given.vocabulary.merged(model.vocabulary)), model.labels)


def draw_audit(model: Model, photos: Photos, given: Given, size: int) -> np.ndarray:
    catalog, ids = photos.folder.catalog, photos.listing.photos
    drawn = catalog.setting(SETTING, {}).get("photos", [])
    rest = np.random.default_rng().permutation(np.setdiff1d(ids[~given.labelled(ids)], drawn))
    catalog.remember(SETTING, {"photos": drawn + rest[: max(0, size - len(drawn))].tolist()})
    return audit_of(model, photos, given).pending


def record_audit(model: Model, photos: Photos, given: Given, answers: Mapping[int, Iterable[str]]) -> None:
    said = {
        int(photos.listing.photos[row]): dict.fromkeys(model.labels, False) | dict.fromkeys(labels, True)
        for row, labels in answers.items()
    }
    answer(photos.folder.catalog, said)
