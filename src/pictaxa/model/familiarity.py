"""How unlike the examples a photo is."""

import numpy as np

from pictaxa.descriptors import Descriptor
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import State

MOST_COMPARED = 1024
_USUAL = 0.99


def fit_familiarity(descriptor: Descriptor, batch: Batch, folds: Folds) -> State:
    """The examples to compare with, and how far from them a photo of another observation usually lies at most."""
    rows = np.random.default_rng(0).permutation(len(batch))[:MOST_COMPARED]
    kept = batch.take(rows).column(descriptor)
    distances = descriptor.distance(kept, kept)
    nearest = np.where(folds.fold[rows, None] != folds.fold[rows], distances, np.inf).min(axis=1)
    usual = np.quantile(nearest, _USUAL, method="higher")
    return {"kept": kept, "limit": max(float(usual), 1e-9)}


def strangeness(state: State, descriptor: Descriptor, batch: Batch) -> np.ndarray:
    """float32[n]: above 1 for a photo that is like nothing that was taught."""
    return descriptor.distance(batch.column(descriptor), state["kept"]).min(axis=1) / np.float32(state["limit"])
