"""The probability that a photo shows what some words say, with no examples.

SigLIP 2's own sigmoid was trained on captions: it gives a plain "dog" a few percent even for a dog, and some photos
are close to every text. So a photo's cosine with the words is taken relative to its mean cosine with a fixed list of
everyday words, and one logistic curve turns that into a probability. Nothing depends on the other words of a query or
on the other photos of a folder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from pictaxa.descriptors import Descriptor
from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.descriptors.neural.text import embed_texts
from pictaxa.labels.targets import Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.links import sigmoid
from pictaxa.learning.step import Scorer, State

EVERYDAY = (
    "person animal plant building food vehicle landscape street room furniture text sky water tool artwork sport "
    "clothes party mountain insect toy machine document pattern"
)
SLOPE, OFFSET = 108.0, -5.1
"""Fitted by `benchmarks/words.py fit`, on training photos of MIRFLICKR."""


def directions(texts: Sequence[str]) -> np.ndarray:
    """float32[texts, width]. A photo's SigLIP 2 features times these are its relative cosines."""
    vectors = embed_texts([*(normalize("NFC", text).replace("_", " ") for text in texts), *EVERYDAY.split()])
    return vectors[: len(texts)] - vectors[len(texts) :].mean(axis=0)


def probabilities(batch: Batch, directions: np.ndarray) -> np.ndarray:
    """float32[n, texts]."""
    return sigmoid(SLOPE * (batch.features(Siglip2()) @ directions.T) + OFFSET)


@dataclass(frozen=True)
class LabelNames(Scorer):
    """Scores each label by its name alone. It keeps the names' directions, so applying it needs no text tower."""

    def own_descriptors(self) -> tuple[Descriptor, ...]:
        return (Siglip2(),)

    def fit(self, batch: Batch, targets: Targets) -> State:
        return {"directions": directions(targets.labels)}

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        return probabilities(batch, state["directions"])
