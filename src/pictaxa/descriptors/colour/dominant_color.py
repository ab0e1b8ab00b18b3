"""The MPEG-7 Dominant Color descriptor."""

from dataclasses import dataclass

import cv2
import numba
import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.photos.picture import Picture

_MOST = 8
_ALIKE = 16.0
"""Colours nearer than this in CIE LUV are merged."""
_REACH = 20.0
"""The likeness of two colours falls to 0 at this distance."""
_PALETTE = np.mgrid[10:100:20, -60:121:30, -60:91:30].reshape(3, -1).T.astype(np.float32)


@dataclass(frozen=True)
class DominantColor(HandMade):
    """Up to 8 colours as (share, L, u, v), the largest share first; unused places are 0."""

    name = "dominant_color"
    size = 4 * _MOST

    def describe(self, picture: Picture) -> np.ndarray:
        luv = cv2.cvtColor(pixels.rgb(picture, 64).astype(np.float32) / 255, cv2.COLOR_RGB2Luv).reshape(-1, 3)
        colours = _merged(_lloyd(luv))
        value = np.zeros((_MOST, 4))
        value[: len(colours)] = colours[np.argsort(-colours[:, 0], kind="stable")]
        return value.ravel()

    def distance(self, a: Column, b: Column) -> np.ndarray:
        """The root of the quadratic form: each set's likeness to itself, less twice their likeness to each other."""
        first, second = (np.ascontiguousarray(x.reshape(-1, _MOST, 4).swapaxes(1, 2), np.float32) for x in (a, b))
        return _quadratic_form(first, second)

    def features(self, values: Column) -> np.ndarray:
        """The shares spread over a fixed palette, since the order of the colours means nothing."""
        spread = np.zeros((len(values), len(_PALETTE)), dtype=np.float32)
        for colour in values.reshape(-1, _MOST, 4).swapaxes(0, 1):
            spread += colour[:, :1] * np.exp(-((colour[:, None, 1:] - _PALETTE) ** 2).sum(axis=2) / _REACH**2)
        return np.sqrt(spread)


def _lloyd(luv: np.ndarray) -> np.ndarray:
    """[k, 4]: shares and centres, from splitting the worst cluster until there are 8 or all are tight."""
    centres, shares = luv.mean(axis=0, keepdims=True), np.ones(1)
    cluster = np.zeros(len(luv), dtype=np.intp)
    for _ in range(_MOST - 1):
        errors = np.bincount(cluster, ((luv - centres[cluster]) ** 2).sum(axis=1))
        if errors.max() < len(luv):
            break
        worst = errors.argmax()
        spreads, axes = np.linalg.eigh(np.cov(luv[cluster == worst].T, bias=True))
        step = axes[:, -1] * spreads[-1] ** 0.5
        centres = np.vstack([np.delete(centres, worst, axis=0), centres[worst] - step, centres[worst] + step])
        for _ in range(3):
            cluster = (luv @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
            counts = np.bincount(cluster)
            centres = np.stack([np.bincount(cluster, axis) for axis in luv.T], axis=1) / np.maximum(counts, 1)[:, None]
            shares = counts / len(luv)
    return np.column_stack([shares, centres])[shares > 0]


def _merged(colours: np.ndarray) -> np.ndarray:
    while True:
        apart = np.linalg.norm(colours[:, None, 1:] - colours[:, 1:], axis=2) + _ALIKE * np.eye(len(colours))
        if apart.min() >= _ALIKE:
            return colours
        pair = list(divmod(int(apart.argmin()), len(colours)))
        shares, centres = colours[pair, 0], colours[pair, 1:]
        colours = np.vstack([np.delete(colours, pair, axis=0), [shares.sum(), *shares @ centres / shares.sum()]])


@numba.njit(nogil=True, cache=True, fastmath=True)
def _likeness(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = np.float32(0)
    for i in range(np.count_nonzero(a[0])):
        for j in range(b.shape[1]):
            apart = np.sqrt((a[1, i] - b[1, j]) ** 2 + (a[2, i] - b[2, j]) ** 2 + (a[3, i] - b[3, j]) ** 2)
            total += a[0, i] * b[0, j] * max(np.float32(0), np.float32(1) - apart / np.float32(_REACH))
    return total


@numba.njit(nogil=True, cache=True)
def _quadratic_form(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    others = [_likeness(b[j], b[j]) for j in range(len(b))]
    result = np.empty((len(a), len(b)), dtype=np.float32)
    for i in range(len(a)):
        own = _likeness(a[i], a[i])
        for j in range(len(b)):
            result[i, j] = own + others[j] - 2 * _likeness(a[i], b[j])
    return np.sqrt(np.maximum(result, np.float32(0)))
