"""The probability that a photo shows what some words say, with no examples.

SigLIP 2's own sigmoid was trained on captions: it gives a plain "dog" a few percent even for a dog, and some photos
are close to every text. So a photo's cosine with the words is taken relative to its mean cosine with a fixed list of
everyday words, and one logistic curve turns that into a probability. Nothing depends on the other words of a query or
on the other photos of a folder.
"""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.descriptors.neural.text import embed_texts
from pictaxa.errors import PictaxaError
from pictaxa.indexing.photos import Photos, blocks, numbered
from pictaxa.labels.given import Given
from pictaxa.labels.targets import PRESENT, UNSAID
from pictaxa.labels.vocabulary import Vocabulary, label_key
from pictaxa.learning.batch import Batch
from pictaxa.learning.links import sigmoid
from pictaxa.model.decide import rows_of
from pictaxa.model.model import Prediction
from pictaxa.model.tagging import Tagging, pooled
from pictaxa.model.tags import Rows, Status, Tags
from pictaxa.progress import log

EVERYDAY = (
    "person animal plant building food vehicle landscape street room furniture text sky water tool artwork sport "
    "clothes party mountain insect toy machine document pattern"
)
SLOPE, OFFSET = 114.0, -5.3
"""Fitted by `benchmarks/words.py fit`, on training photos of MIRFLICKR."""
MOST_WORDS = 2_000


def relative_cosines(photos: Photos, rows: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """float32[rows, texts]."""
    vectors = embed_texts([*(normalize("NFC", text).replace("_", " ") for text in texts), *EVERYDAY.split()])
    directions = vectors[: len(texts)] - vectors[len(texts) :].mean(axis=0)
    photos.ensure([Siglip2()], rows)
    parts = [Batch(photos, block).features(Siglip2()) @ directions.T for block in blocks(rows) or [rows]]
    return np.concatenate(parts)


def word_probabilities(photos: Photos, rows: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """float32[rows, texts]. The row of a photo that turns out to be unreadable means nothing."""
    return sigmoid(SLOPE * relative_cosines(photos, rows, texts) + OFFSET)


def word_list(words: str | Sequence[str]) -> list[str]:
    """The distinct words or phrases of a list, or of a text that separates them by commas or semicolons."""
    if isinstance(words, str):
        words = words.translate(dict.fromkeys(map(ord, ";\uff0c\u3001"), ",")).split(",")
    distinct: dict[str, str] = {}
    for word in words:
        distinct.setdefault(label_key(word), " ".join(word.split()))
    distinct.pop("", None)
    if not 0 < len(distinct) <= MOST_WORDS:
        raise PictaxaError(
            f'The list has {len(distinct):,} words. Give from 1 to {MOST_WORDS:,}, as in --words "dog,beach,sunset".'
        )
    return list(distinct.values())


def tag_by_words(words: str | Sequence[str], photos: Photos, given: Given, asked: Tagging) -> Tags:
    """Each word as an independent tag. No example vouches for the probabilities, so no row is `sure`."""
    labels = list(Vocabulary(dict.fromkeys(word_list(words))).narrowed(asked.only, asked.skip))
    rows, listing = photos.ensure([Siglip2()], photos.rows), photos.listing
    parts = []
    for block in [rows] if asked.by_observation else blocks(rows):
        ids, own = listing.photos[block], word_probabilities(photos, block, labels)
        if asked.by_observation:
            own = pooled(Prediction(own, np.zeros(len(own))), numbered(photos.observations(block), ids)).probabilities
        said = given.values(ids, [given.vocabulary.find(label) or label for label in labels])
        found = _rows(np.where(said == UNSAID, own, said == PRESENT), said == PRESENT, asked.all_scores)
        parts.append(found._replace(photo=block[found.photo]))
    log.info("Words alone cannot vouch for a label, so no row is sure. Label a few photos and learn from those.")
    return Tags(Rows.join(parts), listing.paths, labels, best=asked.best)


def _rows(probabilities: np.ndarray, present: np.ndarray, all_scores: bool) -> Rows:
    status = np.select([present, probabilities > 0.5], [Status.GIVEN, Status.UNSURE], Status.NO)
    found = rows_of(probabilities, status, np.zeros(len(status), bool), np.any(present, axis=1), all_scores=all_scores)
    photos, labels = np.nonzero(present & (not all_scores))
    return Rows.join([found, Rows(photos, labels, probabilities[photos, labels], status[photos, labels])])
