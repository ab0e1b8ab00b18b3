"""Made-up vectors and labels, for testing steps without photos."""

from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors.base import Descriptor
from pictaxa.labels.targets import Targets
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.learning.batch import Batch


@dataclass(frozen=True)
class Numbers(Descriptor):
    length: int = 8
    which: str = ""

    name = "numbers"

    @property
    def size(self):
        return self.length

    def compute(self, pictures):
        raise AssertionError("these values are given, not computed")

    def distance(self, a, b):
        return np.linalg.norm(a[:, None] - b, axis=2)


def clusters(count, labels, noise, seed=0):
    """Vectors of 8 values around one centre per label, and each one's label."""
    classes = np.arange(count) % labels
    centres = np.random.default_rng(0).normal(size=(labels, 8))
    return centres[classes] + np.random.default_rng(seed + 1).normal(0, noise, (count, 8)), classes


def batch_of(vectors):
    return Batch.of({Numbers(vectors.shape[1]): vectors.astype(np.float32)})


def targets_of(values, *, one_of):
    labels = tuple(f"label {column}" for column in range(values.shape[1]))
    vocabulary = Vocabulary(dict.fromkeys(labels), (labels,) if one_of else ())
    return Targets(labels, values.astype(np.int8), np.arange(len(values)), vocabulary)
