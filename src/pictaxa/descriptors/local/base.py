"""What descriptors with many rows per photo share."""

import numpy as np

from pictaxa.descriptors import distances
from pictaxa.descriptors.base import Column, HandMade

MOST_COMPARED = 32


class LocalFeatures(HandMade):
    """One row of bytes for each of a photo's points or patches. Scorers turn them into visual words."""

    ragged = True
    dtype = np.uint8

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """The mean distance from a row to the other photo's nearest, both ways, on 32 evenly spread rows of each.

        A photo without rows counts as one row of zeros.
        """
        result = np.zeros((len(a), len(b)), dtype=np.float32)
        firsts = [self._sample(rows) for rows in a]
        for start in range(0, len(b), 1024):
            others = [self._sample(rows) for rows in b[start : start + 1024]]
            lengths, stacked = np.array([len(rows) for rows in others]), np.vstack(others)
            starts = np.cumsum(lengths) - lengths
            for out, rows in zip(result[:, start : start + 1024], firsts, strict=True):
                between = distances.l2(rows, stacked)
                there = np.minimum.reduceat(between, starts, axis=1).mean(axis=0)
                out[:] = (there + np.add.reduceat(between.min(axis=0), starts) / lengths) / 2
        return result

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) == 0:
            return np.zeros((1, self.size), dtype=np.float32)
        return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_COMPARED)).astype(int)] / np.float32(255)


def as_bytes(values: np.ndarray) -> np.ndarray:
    return np.rint(values).clip(0, 255).astype(np.uint8)
