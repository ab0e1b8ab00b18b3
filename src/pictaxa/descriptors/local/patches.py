"""Dense patches at three sizes, each with its gradients, colour and place: what the pooled descriptors sum up."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pictaxa.descriptors import pixels
from pictaxa.descriptors.texture.gradients import oriented_gradients
from pictaxa.photos.picture import Picture

SIDE = 128
_CELLS_AND_STEPS = ((2, 2), (4, 1), (8, 1))
"""A patch is 3 x 3 cells. These are a cell's side in pixels, and the cells from one patch to the next."""
_FAINT = 18.0
"""The summed gradient of a patch below which its contrast is not stretched."""


def _low_frequencies() -> tuple[np.ndarray, np.ndarray]:
    """The smoothest cosines over 8 directions x 3 x 3 cells, [72, k], and about how much photos vary along each.

    They stand in for principal components, which would have to be learned.
    """
    turns, cell = np.arange(8) * np.pi / 4, np.arange(3)
    frequencies, phases = np.array([0, 1, 1, 2, 2, 3, 3, 4]), np.array([0, 0, 1, 0, 1, 0, 1, 0]) * np.pi / 2
    across = np.cos(np.outer(cell, cell + 0.5) * np.pi / 3)
    basis = np.kron(np.cos(np.outer(frequencies, turns) - phases[:, None]), np.kron(across, across))
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    spread = np.kron(np.array([0.15, 0.18, 0.18, 0.08, 0.07])[frequencies], np.kron(0.52**cell, 0.52**cell))
    return basis[spread > 0.035].T.astype(np.float32), spread[spread > 0.035]


_BASIS, _GRADIENT_SPREAD = _low_frequencies()
_MIRRORED = _BASIS.reshape(8, 3, 3, -1)[(4 - np.arange(8)) % 8, :, ::-1].reshape(_BASIS.shape)
_RIGHTWARD = np.repeat(np.cos(np.arange(8) * np.pi / 4), 9).astype(np.float32)
_USUAL = np.float32(0.08) + np.float32(0.023) * _RIGHTWARD
_RAW_SPREAD = np.append(_GRADIENT_SPREAD, [0.13, 0.12, 0.14, 0.12, 0.09, 0.064]).astype(np.float32)

SPREAD = np.sqrt(_RAW_SPREAD)
"""float32[d]: the usual standard deviation of each value of a patch."""


def patches(picture: Picture) -> np.ndarray:
    """float32[about 2,000, d], about centred and half whitened. A photo and its mirror image have nearly the same.

    The picture is squashed to 128 x 128 pixels.
    """
    return picture.remember(_patches)


def _patches(picture: Picture) -> np.ndarray:
    lab = cv2.cvtColor(pixels.resized(pixels.rgb(picture), SIDE, SIDE), cv2.COLOR_RGB2Lab).astype(np.float32)
    rows = []
    for cell, step in _CELLS_AND_STEPS:
        shape = _shapes(np.ascontiguousarray(lab[..., 0]), cell, step)
        colour = cv2.blur(pixels.resized(lab, SIDE // cell, SIDE // cell), (3, 3))[1:-1:step, 1:-1:step]
        down, across = np.meshgrid(*2 * [np.linspace(-1, 1, len(colour))], indexing="ij")
        place = np.dstack([0.2 * down, 0.3 * (np.abs(across) - 0.5), np.full_like(down, 0.1 * np.log2(cell / 4))])
        colour = (colour - (128, 128, 133)) / (500, 100, 100)
        rows.append(np.hstack([shape, colour.reshape(-1, 3), place.reshape(-1, 3)], dtype=np.float32))
    return np.vstack(rows) / SPREAD


def _shapes(lightness: np.ndarray, cell: int, step: int) -> np.ndarray:
    """[patches, k]: root-normalised gradients as in SIFT, mirrored where needed so that they lean to the right."""
    smooth = cv2.GaussianBlur(lightness, (0, 0), cell / 6)
    planes = cv2.GaussianBlur(oriented_gradients(smooth, 8), (0, 0), cell / 3)
    cells = pixels.resized(planes, SIDE // cell, SIDE // cell)
    windows = sliding_window_view(cells, (3, 3), axis=(0, 1))[::step, ::step].reshape(-1, 72)
    roots = np.sqrt(windows / (windows.sum(axis=1, keepdims=True) + _FAINT))
    return np.where((roots @ _RIGHTWARD)[:, None] < 0, roots @ _MIRRORED, roots @ _BASIS) - _USUAL @ _BASIS
