"""What the run files of evaluation campaigns share: every probability, in lines of fields that spaces separate."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from pictaxa.export.selection import Selection
from pictaxa.indexing.photos import numbered
from pictaxa.model.model import Prediction
from pictaxa.model.predictions import probabilities_of
from pictaxa.model.tagging import pooled
from pictaxa.storage import replacing


def run_probabilities(selection: Selection) -> tuple[list[str], list[str], np.ndarray]:
    """Paths, labels and float32[paths, labels]. A run is what the model says, so given labels have no part in it."""
    model, photos, rows = selection.required_model(), selection.photos, selection.rows
    labels = [label for label in model.labels if selection.vocabulary.find(label)]
    probabilities = probabilities_of(model, photos, rows, labels)
    probabilities, rows = probabilities[photos.usable[rows]], rows[photos.usable[rows]]
    if selection.asked.by_observation:
        observations = numbered(photos.observations(rows), photos.listing.photos[rows])
        probabilities = pooled(Prediction(probabilities, np.zeros(len(rows))), observations).probabilities
    return [photos.listing.paths[row] for row in rows], labels, probabilities


def token(name: str) -> str:
    """A name as one field: white space and `%` are written as in a URL."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), name)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
        stream.writelines(f"{line}\n" for line in lines)
