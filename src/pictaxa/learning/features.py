"""The one way in which scorers turn descriptors into vectors. Applying it needs nothing but numpy."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.descriptors import NEURAL, Descriptor, descriptor
from pictaxa.learning.batch import Batch
from pictaxa.learning.codebook import bag_of_words, learn_words
from pictaxa.learning.step import State, Step

MOST_WORDS = 20_000
Words = Annotated[int, Meta(ge=1, le=MOST_WORDS)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Ridge = Annotated[float, Meta(ge=1e-3, le=1e12)]


@dataclass(frozen=True)
class VectorStep(Step):
    """A step that sees its descriptors side by side, as one vector per photo.

    Over the training photos the vectors have mean 0 and mean squared length 1, of which each descriptor has an equal
    share. No label is read on the way, so one fit serves all folds.
    """

    descriptors: Annotated[tuple[Descriptor, ...], Meta(min_length=1)] = ()
    """If none is given, the usual neural one."""
    words: Words = 1000
    """The size of the codebook of each descriptor that has many rows per photo."""
    per_column: bool = False
    """Scale each column alike rather than each descriptor: for descriptors whose values have unlike units."""

    def own_descriptors(self) -> tuple[Descriptor, ...]:
        return self.descriptors or (descriptor(NEURAL),)

    def learn_vectors(self, batch: Batch) -> tuple[State, np.ndarray]:
        """The state for `vectors`, and the float32[n, d] that it gives for this batch."""
        descriptors = self.own_descriptors()
        parts, blocks = [], []
        for one in descriptors:
            part = {"words": learn_words(batch.column(one), one.size, self.words)} if one.ragged else {}
            block = _unscaled(part, batch, one)
            part["mean"] = block.mean(axis=0, dtype=np.float64).astype(np.float32)
            block = block - part["mean"]
            part["scale"] = _scale(block, self.per_column) * np.float32(len(descriptors) ** -0.5)
            block *= part["scale"]
            parts.append(part)
            blocks.append(block)
        return {"parts": parts}, np.hstack(blocks)

    def vectors(self, state: State, batch: Batch) -> np.ndarray:
        """float32[n, d]. A photo's vector does not depend on the others."""
        pairs = zip(state["parts"], self.own_descriptors(), strict=True)
        return np.hstack([(_unscaled(part, batch, one) - part["mean"]) * part["scale"] for part, one in pairs])

    @staticmethod
    def spans(state: State) -> list[slice]:
        """The columns of each descriptor within the vectors."""
        ends = np.cumsum([0, *(len(part["mean"]) for part in state["parts"])]).tolist()
        return [slice(start, end) for start, end in pairwise(ends)]


def _unscaled(part: State, batch: Batch, one: Descriptor) -> np.ndarray:
    return bag_of_words(batch.column(one), part["words"]) if one.ragged else batch.features(one)


def _scale(centred: np.ndarray, per_column: bool) -> np.ndarray:
    """float32[d] or [1]: the factors that bring the mean squared length to 1."""
    variance = np.einsum("ij,ij->j", centred, centred).astype(np.float64) / len(centred)
    if not variance.any():
        return np.ones(1, dtype=np.float32)
    # The floor keeps a column that hardly varies among the examples from swamping the others on new photos.
    factor = (variance + 0.01 * np.median(variance[variance > 0])) ** -0.5 if per_column else np.ones(1)
    return (factor / np.sqrt((variance * factor**2).sum())).astype(np.float32)
