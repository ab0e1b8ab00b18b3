"""Draws leaves, so that the demo has photos without shipping or fetching any."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

SIDE = 320
_FINE = 2 * SIDE
_T = np.linspace(0, 1, 200)

Leaf = tuple[np.ndarray, np.ndarray]
"""An outline [points, 2] with the stalk's end at the origin and length about 1, and veins [veins, 2 ends, 2]."""


def _pinnate(half_width: np.ndarray, veins: int) -> Leaf:
    right = np.column_stack([half_width, _T])
    ribs = [((0, _T[at] - 0.12), right[at] * (0.85, 1)) for at in np.linspace(45, 175, veins).astype(int)]
    lines = np.array([((0, 0), (0, 0.97)), *ribs], dtype=float)
    return np.vstack([right, right[::-1] * (-1, 1)]), np.vstack([lines, lines * (-1, 1)])


def _palmate(angles: np.ndarray, radius: np.ndarray, tips: np.ndarray) -> Leaf:
    outline = radius[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
    return np.vstack([outline, (0, 0)]), np.stack([np.zeros((len(tips), 2)), 0.9 * outline[tips]], axis=1)


def _blade(widest: float, rng: np.random.Generator) -> np.ndarray:
    return np.sin(np.pi * _T ** (widest * rng.uniform(0.9, 1.1))).clip(0) ** 0.8 * rng.uniform(0.88, 1.12)


def _oak(rng: np.random.Generator) -> Leaf:
    return _pinnate(0.33 * _blade(1.3, rng) * (0.5 + 0.5 * np.abs(np.sin(np.pi * _T * rng.integers(5, 7))) ** 0.7), 5)


def _holly(rng: np.random.Generator) -> Leaf:
    return _pinnate(0.36 * _blade(1.0, rng) * (1 - 0.38 * np.abs(np.sin(np.pi * _T * rng.integers(4, 7)))), 3)


def _maple(rng: np.random.Generator) -> Leaf:
    angles = np.linspace(-2.4, 2.4, 200)
    points = 1 - np.abs(np.sin(np.pi * (5 * _T - 0.5))) ** 0.8
    radius = (0.34 + rng.uniform(0.35, 0.48) * points) * (0.8 + 0.2 * np.cos(angles))
    return _palmate(angles, radius, np.arange(20, 200, 40))


def _ginkgo(rng: np.random.Generator) -> Leaf:
    angles = np.linspace(-1, 1, 200) * rng.uniform(0.9, 1.2)
    radius = 0.72 * (1 - rng.uniform(0.2, 0.4) * np.exp(-np.abs(angles) * 14)) + 0.012 * np.sin(40 * angles)
    return _palmate(angles, radius, np.arange(4, 200, 8))


TREES: dict[str, Callable[[np.random.Generator], Leaf]] = {
    "beech": lambda rng: _pinnate(0.3 * _blade(0.85, rng), 8),
    "ginkgo": _ginkgo,
    "holly": _holly,
    "maple": _maple,
    "oak": _oak,
    "willow": lambda rng: _pinnate(0.085 * _blade(0.8, rng), 9),
}


def draw_leaf(tree: str, rng: np.random.Generator) -> Image.Image:
    """One leaf on paper. Its colour, size and angle say nothing of the tree."""
    outline, veins = TREES[tree](rng)
    angle, scale = rng.uniform(0, 2 * np.pi), _FINE * rng.uniform(0.55, 0.7)
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    def placed(points: np.ndarray) -> list[float]:
        return ((points - (0, 0.35)) @ turn + _FINE / 2).ravel().tolist()

    green = rng.integers((30, 90, 20), (140, 150, 70))
    image = Image.new("RGB", (_FINE, _FINE), tuple(rng.integers(225, 250, 3).tolist()))
    pen = ImageDraw.Draw(image)
    pen.line(placed(np.array([(0.02, -0.2), (0, 0.02)])), tuple((green * 0.8).astype(int).tolist()), 7)
    pen.polygon(placed(outline), tuple(green.tolist()))
    for vein in veins:
        pen.line(placed(vein), tuple((green + 45).tolist()), 3)
    return image.reduce(2)
