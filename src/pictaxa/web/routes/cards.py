"""Photos as the page's grids show them."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from pictaxa.model.examples import Lesson
from pictaxa.model.tags import NO_LABEL, STATUS_NAMES, Status, Tags
from pictaxa.photos.scan import display

Json = dict[str, Any]
PhotoId = Annotated[int, Field(ge=1, lt=1 << 31)]


def cards(lesson: Lesson, rows: np.ndarray, tags: Tags | None = None) -> list[Json]:
    """Each photo's `id`, `path` and `given` labels; with `tags`, what is `proposed`, its `probability` and `status`."""
    listing, given = lesson.photos.listing, lesson.given
    ids = listing.photos[rows]
    found = [
        {"id": photo, "path": display(listing.files[row]), "given": names}
        for row, photo, names in zip(rows.tolist(), ids.tolist(), given.names(ids), strict=True)
    ]
    if tags is not None:
        among = tags.rows.take(np.isin(tags.rows.photo, rows) & (tags.rows.status != Status.GIVEN))
        for row, card in zip(rows, found, strict=True):
            own = among.take(among.photo == row)
            names = [tags.labels[label] if label != NO_LABEL else "" for label in own.label]
            if names and all(name in given.vocabulary for name in names if name):  # none has been renamed since
                card["proposed"] = given.vocabulary.most_specific(filter(None, names))
                card["probability"] = float(own.probability.min())
                card["status"] = STATUS_NAMES[own.status.max()]
    return found
