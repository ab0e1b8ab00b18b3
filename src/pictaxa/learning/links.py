"""Between scores in [0, 1] and the real line. SciPy has these too, but `tag` would spend longer importing it."""

import numpy as np

_NEAREST_TO_ONE = 6e-8
"""What float32 can tell from 1."""


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -60, 60)))


def logit(scores: np.ndarray) -> np.ndarray:
    """Finite at 0 and 1."""
    return np.log(np.maximum(scores, _NEAREST_TO_ONE)) - np.log(np.maximum(1 - scores, _NEAREST_TO_ONE))


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis. It stops at -60, since smaller exponentials are slow to compute with."""
    shifted = np.maximum(logits - logits.max(axis=-1, keepdims=True), -60)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(logits))
