"""Choosing a few photos that stand for many."""

import heapq

import numpy as np


def cover(likeness: np.ndarray, need: np.ndarray, covered: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of n photos, each the one that most raises the others' likeness to something chosen.

    `likeness` is [n, n], `covered` is each photo's likeness to what is known already, and `need` weighs the photos.
    This is greedy facility location. A photo's gain can only fall, so most need not be worked out again.
    """
    covered = covered.copy()
    queue = list(zip((-np.maximum(likeness - covered, 0) @ need).tolist(), range(len(need)), strict=True))
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, best = heapq.heappop(queue)
        gain = float(np.maximum(likeness[best] - covered, 0) @ need)
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, best))
        else:
            chosen.append(best)
            np.maximum(covered, likeness[best], out=covered)
    return np.array(chosen, np.intp)
