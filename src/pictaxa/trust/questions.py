"""Tables for a person to fill in."""

import numpy as np

from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.model.model import Model
from pictaxa.model.tagging import Tagging, tag
from pictaxa.results import Table


def questions(model: Model | None, photos: Photos, given: Given, rows: np.ndarray) -> Table:
    best = {one.path: one for one in tag(model, photos, given, Tagging(best=True), rows)} if model else {}
    paths = photos.listing.paths[rows].tolist()
    table = [(path, *(best[path][1:3] if path in best else ("", None)), "") for path in paths]
    return Table.from_rows(("path", "guess", "probability", "label"), table)
