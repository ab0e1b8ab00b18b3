"""Finding the leaf in a picture."""

import cv2
import numpy as np

from pictaxa.descriptors import pixels
from pictaxa.descriptors.base import HandMade
from pictaxa.photos.picture import Picture

_COARSE = 128
"""The longest side at which the background is modelled."""
_PLAIN = 4.0
"""The most, in CIELAB units, by which nearly all of a plain background's rim departs from a smooth surface."""
_GRAINY = 3.0
"""The same at full size, above which the background has a grain, as gravel does, that must be smoothed away."""
_SHADOW = np.array([0.4, 1, 1], dtype=np.float32)
"""Lightness counts for less than colour, because shadows change it."""
_FAINTEST = 4.0
"""The least contrast that can be a leaf."""
_GAP = np.ones((7, 7), dtype=np.uint8)
"""Gaps narrower than this are bridged, and lines narrower than this can be a faint stalk."""
_PINHOLE = 0.001
"""As a share of the leaf."""
_SMALLEST = 0.002
"""The least share of the picture that can be a leaf."""


def leaf_mask(picture: Picture) -> np.ndarray:
    """uint8[height, width] over `picture.within(HandMade.side)`: 1 on the leaf, and all 0 if none is found.

    The leaf is what differs from the rim of the picture, so it may be darker or lighter than its background.
    """
    return picture.remember(_leaf_mask)


def _leaf_mask(picture: Picture) -> np.ndarray:
    lab, small = _lab(pixels.rgb(picture, HandMade.side)), _lab(pixels.rgb(picture, _COARSE))
    if min(small.shape[:2]) < 16:
        return np.zeros(lab.shape[:2], dtype=np.uint8)
    background, roughness = _background(small)
    if roughness < _PLAIN:
        mask = _on_plain(lab - cv2.resize(background, lab.shape[1::-1]))
    else:
        mask = _sharpened(_in_clutter(small), lab)
    mask = _tidied(mask)
    return mask if mask.mean() >= _SMALLEST else np.zeros_like(mask)


def _lab(rgb: np.ndarray) -> np.ndarray:
    """float32 CIELAB, with 128 added to a and b."""
    return cv2.transform(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).astype(np.float32), np.diag([100 / 255, 1, 1]))


def _length(difference: np.ndarray) -> np.ndarray:
    return np.sqrt((difference * difference) @ _SHADOW**2)


def _grid(shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Each pixel's y and x, from -1 to 1."""
    return np.meshgrid(*(np.linspace(-1, 1, length, dtype=np.float32) for length in shape[:2]), indexing="ij")


def _rim(shape: tuple[int, ...], width: int) -> np.ndarray:
    rim = np.ones(shape[:2], dtype=bool)
    rim[width:-width, width:-width] = False
    return rim


def _background(lab: np.ndarray) -> tuple[np.ndarray, float]:
    """A quadratic surface through the colours that resemble the rim's, and how far the rim departs from it."""
    down, across = _grid(lab.shape)
    terms = np.dstack([np.ones_like(down), down, across, down * across, down**2, across**2])
    rim = _rim(lab.shape, 3)
    surface = np.broadcast_to(np.median(lab[rim], axis=0), lab.shape)
    for allowed in (rim, rim, True, True):  # the middle counts only once the rim has shown what to look for
        departure = _length(lab - surface)
        used = allowed & (departure <= 1.5 + 2.5 * np.median(departure[rim]))
        known = terms[used].astype(np.float64)
        surface = terms @ np.linalg.solve(known.T @ known + 1e-3 * np.eye(6), known.T @ lab[used]).astype(np.float32)
    return surface, float(np.quantile(_length(lab - surface)[rim], 0.7))


def _otsu(values: np.ndarray) -> float:
    """The threshold that best splits an image of values from 0 to 127."""
    return cv2.threshold(cv2.convertScaleAbs(values[::2, ::2], alpha=2), 0, 1, cv2.THRESH_OTSU)[0] / 2 + 0.25


def _on_plain(difference: np.ndarray) -> np.ndarray:
    """Cut halfway between leaf and background, along the direction of colour that best tells them apart."""
    rim = _rim(difference.shape, 4)
    grain = float(np.quantile(_length(difference[rim]), 0.7))
    if grain > _GRAINY:
        difference = cv2.GaussianBlur(difference, (0, 0), 1.5)
    contrast = _length(difference)
    first = contrast > max(_otsu(contrast), _FAINTEST)
    leaf, ground = (difference[::3, ::3][side[::3, ::3]] for side in (first, ~first))
    if min(len(leaf), len(ground)) < 4:
        return first.view(np.uint8)
    typical = np.median(leaf, axis=0)
    direction = np.linalg.solve(np.cov(leaf.T) + np.cov(ground.T) + np.diag([12.0, 4.0, 4.0]) ** 2, typical)
    found = difference @ direction.astype(np.float32) > 0.5 * direction @ typical
    if grain <= _GRAINY:
        stalks = cv2.morphologyEx(contrast, cv2.MORPH_TOPHAT, _GAP)
        found |= (stalks > max(0.2 * _length(typical), 4 * grain)) | (contrast > 0.85 * _length(typical))
    return found.view(np.uint8)


def _in_clutter(lab: np.ndarray) -> np.ndarray:
    """GrabCut, starting from the pixels that are both near the middle and unlike the rim."""
    radius, smooth = np.hypot(*_grid(lab.shape)), cv2.GaussianBlur(lab, (0, 0), 0.8)
    rim = smooth[_rim(lab.shape, 4)]
    gap = smooth - rim.mean(axis=0)
    oddness = np.sqrt((gap @ np.linalg.inv(np.cov(rim.T) + np.diag([25, 2, 2])) * gap).sum(axis=2))
    promise = 120 * oddness / max(oddness.max(), 1e-6) * np.exp(-(radius**2))
    states = np.where((promise > _otsu(promise)) | (radius < 0.15), cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    states[_rim(lab.shape, 2)] = cv2.GC_BGD
    start = states == cv2.GC_PR_FGD
    cv2.setRNGSeed(0)  # of this thread alone
    models = np.zeros((2, 1, 65))
    cv2.grabCut(cv2.convertScaleAbs(lab), states, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
    cut = states == cv2.GC_PR_FGD
    return (cut if cut.mean() > 0.01 else start).view(np.uint8)


def _sharpened(mask: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """A coarse mask at full size: near its edge, a pixel goes to the side whose local mean colour is nearer."""
    small = pixels.resized(lab, *mask.shape)
    means = []
    for side in (mask, 1 - mask):
        weight = (
            cv2.erode(side, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).astype(np.float32) + 0.02 * side + 1e-6
        )
        mean = cv2.GaussianBlur(small * weight[..., None], (0, 0), 3) / cv2.GaussianBlur(weight, (0, 0), 3)[..., None]
        means.append(cv2.resize(mean.astype(np.float32), lab.shape[1::-1]))
    inside, outside = (_length(lab - mean) for mean in means)
    prior = cv2.resize(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5), lab.shape[1::-1])
    vote = cv2.GaussianBlur((outside - inside) / (outside + inside + 2), (0, 0), 1)
    return (vote + 1.8 * (prior - 0.5) > 0).view(np.uint8)


def _tidied(mask: np.ndarray) -> np.ndarray:
    """The largest cluster of parts, without pinholes, and bridged where a thin stalk was lost."""
    mask = mask & _largest_part(cv2.dilate(mask, _GAP))
    count, parts = cv2.connectedComponents(mask)
    if count > 2:
        numbers = parts.astype(np.float32)
        between = cv2.dilate(numbers, _GAP) > cv2.erode(np.where(mask, numbers, count), _GAP)
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _GAP) > 0
        mask |= closed & (cv2.dilate(between.view(np.uint8), _GAP[2:, 2:]) > 0)
    least = _PINHOLE * np.count_nonzero(mask)
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        if 0 < cv2.contourArea(outline, oriented=True) < least:
            cv2.drawContours(mask, [outline], 0, 1, cv2.FILLED)
    return _largest_part(mask)


def _largest_part(mask: np.ndarray) -> np.ndarray:
    """The largest connected part of a uint8 mask."""
    count, parts, statistics, _ = cv2.connectedComponentsWithStats(mask)
    return mask if count <= 2 else (parts == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
