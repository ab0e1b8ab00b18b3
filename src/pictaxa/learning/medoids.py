"""k-medoids by FasterPAM (Schubert and Rousseeuw, "Fast and eager k-medoids clustering"). It needs no metric."""

from typing import NamedTuple

import numba
import numpy as np

_MOST_SWEEPS = 100


class Clustering(NamedTuple):
    medoids: np.ndarray
    """int[clusters]: the point that stands for each cluster."""
    cluster: np.ndarray
    """int[n]: each point's cluster."""
    loss: float
    """The sum of the distances from the points to their medoids."""


def k_medoids(distances: np.ndarray, start: int | np.ndarray) -> Clustering:
    """From symmetric distances[n, n] with a zero diagonal, and the first medoids or the number of them.

    Given a number, it starts from the most central point and adds the farthest one each time, so nothing is random.
    """
    if isinstance(start, int):
        start = _spread_out(distances, min(start, len(distances)))
    medoids = np.array(start, dtype=np.int64) if len(start) > 1 else _spread_out(distances, 1)
    if len(medoids) > 1:
        _swap(distances, medoids)
    to_medoids = distances[medoids]
    return Clustering(medoids, to_medoids.argmin(axis=0), float(to_medoids.min(axis=0).sum(dtype=np.float64)))


@numba.njit(nogil=True, cache=True)
def _spread_out(distances: np.ndarray, count: int) -> np.ndarray:
    medoids = np.full(count, distances.sum(axis=1).argmin())
    nearest = distances[medoids[0]].copy()
    for at in range(1, count):
        nearest[medoids[at - 1]] = -1
        medoids[at] = nearest.argmax()
        nearest = np.minimum(nearest, distances[medoids[at]])
    return medoids


@numba.njit(nogil=True, cache=True)
def _swap(distances: np.ndarray, medoids: np.ndarray) -> None:
    """Try each point in turn in place of the medoid that suits it best, until a whole round brings no gain."""
    n = len(distances)
    which, near = np.zeros((n, 2), dtype=np.int64), np.zeros((n, 2))
    for point in range(n):
        _two_nearest(distances[point], medoids, which[point], near[point])
    removal = np.bincount(which[:, 0], near[:, 1] - near[:, 0], len(medoids))
    idle = 0
    for turn in range(_MOST_SWEEPS * n):
        candidate, idle = turn % n, idle + 1
        if idle > n:
            return
        old, change = _best_swap(distances[candidate], which, near, removal)
        if change < -1e-12 and medoids[which[candidate, 0]] != candidate:
            medoids[old], idle = candidate, 0
            for point in range(n):
                if which[point, 0] == old or which[point, 1] == old or distances[candidate, point] < near[point, 1]:
                    _two_nearest(distances[point], medoids, which[point], near[point])
            removal = np.bincount(which[:, 0], near[:, 1] - near[:, 0], len(medoids))


@numba.njit(nogil=True, cache=True)
def _best_swap(candidate: np.ndarray, which: np.ndarray, near: np.ndarray, removal: np.ndarray) -> tuple[int, float]:
    """The medoid to give up for a point with these distances, and the change in loss.

    `removal` is what losing each medoid would cost if nothing took its place.
    """
    changes, shared = removal.copy(), 0.0
    for point, distance in enumerate(candidate):
        if distance < near[point, 0]:
            shared += distance - near[point, 0]
            changes[which[point, 0]] += near[point, 0] - near[point, 1]
        elif distance < near[point, 1]:
            changes[which[point, 0]] += distance - near[point, 1]
    return int(changes.argmin()), changes.min() + shared


@numba.njit(nogil=True, cache=True)
def _two_nearest(distances: np.ndarray, medoids: np.ndarray, which: np.ndarray, near: np.ndarray) -> None:
    near[:] = np.inf
    for at, medoid in enumerate(medoids):
        if distances[medoid] < near[0]:
            which[1], near[1] = which[0], near[0]
            which[0], near[0] = at, distances[medoid]
        elif distances[medoid] < near[1]:
            which[1], near[1] = at, distances[medoid]
