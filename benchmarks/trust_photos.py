"""Photos that the trust benchmark makes from the leaves: shrunk ones, and bursts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from benchmarks.datasets import WORK, folder
from benchmarks.trust_trials import Pool, Trial
from pictaxa import Collection
from pictaxa.learning.batch import Batch
from pictaxa.model.examples import with_found_observations

FLICKR_SIDE = 128
BURST = 4


def shrunk(leaves: Pool, rows: np.ndarray) -> Batch:
    """These leaves at the size of the flickr photos."""
    paths = [WORK / "leaves-shrunk" / leaves.facts["path"][row] for row in rows]
    for row, path in zip(rows, paths, strict=True):
        if not path.exists():
            (image := _opened(leaves, row)).thumbnail((FLICKR_SIDE, FLICKR_SIDE), Image.Resampling.LANCZOS)
            _save(image, path)
    return _described(leaves, paths)


def bursts(leaves: Pool) -> Iterator[Trial]:
    """Three leaves per species, each shot four times with a shaking hand. Nothing says which belong together."""
    training, test = leaves.own_split
    rows = np.repeat(leaves.few(training, 3, np.random.default_rng(0)), BURST)
    paths = [WORK / "leaves-bursts" / f"{at % BURST}-{leaves.facts['path'][row]}" for at, row in enumerate(rows)]
    for at, (row, path) in enumerate(zip(rows, paths, strict=True)):
        if not path.exists():
            image, rng = _opened(leaves, row), np.random.default_rng(at)
            box = (np.array([0, 0, 1, 1]) + rng.uniform(0, 0.03, 4) * [1, 1, -1, -1]) * np.tile(image.size, 2)
            _save(ImageEnhance.Brightness(image.crop(tuple(box))).enhance(rng.uniform(0.95, 1.05)), path)
    batch = _described(leaves, paths)
    columns = {one.key: batch.column(one) for one in leaves.recipe.descriptors("one_of")}
    loose = replace(leaves.taught(rows), columns=columns, observations=np.arange(len(rows)))
    yield Trial("leaves, 3 bursts of 4", leaves, with_found_observations(loose, leaves.recipe), test)


def _opened(leaves: Pool, row: int) -> Image.Image:
    name = leaves.facts["path"][row]
    path = next(
        place / name for place in (folder("leaves", "train"), folder("leaves", "test")) if (place / name).exists()
    )
    with Image.open(path) as image:
        return image.convert("RGB")


def _save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    image.save(path, quality=90)


def _described(leaves: Pool, paths: list[Path]) -> Batch:
    photos, _ = Collection(paths[0].parent).lesson(leaves.recipe.descriptors("one_of"))
    row_of = {name: row for row, name in enumerate(photos.listing.paths)}
    return Batch(photos, np.array([row_of[path.name] for path in paths]))
