"""An audit: photos drawn at random, whose answers show how a model does on this very folder."""

from typing import NamedTuple

import numpy as np

from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.labels.targets import UNSAID

SETTING = "audit"


class Audit(NamedTuple):
    """Rows of the photos, in the order of the draw."""

    answered: np.ndarray
    pending: np.ndarray


def read_audit(photos: Photos, given: Given, labels: tuple[str, ...]) -> Audit:
    """A photo is answered once something was said of each of `labels`."""
    drawn = np.array(photos.folder.catalog.setting(SETTING, {}).get("photos", []), np.int64)
    rows = photos.distinct(photos.rows[np.isin(photos.listing.photos[photos.rows], drawn)])
    turn = {photo: at for at, photo in enumerate(drawn.tolist())}
    rows = rows[np.argsort([turn[photo] for photo in photos.listing.photos[rows].tolist()])]
    answered = (given.values(photos.listing.photos[rows], labels) != UNSAID).all(axis=1)
    return Audit(rows[answered], rows[~answered])
