"""Folders of new photos to time, made once from the data sets."""

import shutil
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from benchmarks.datasets import WORK, folder


def web_size(count: int = 900) -> Path:
    """Leaves of 576 pixels. Beyond the test set's number they come again, each time cropped a little more."""
    leaves = sorted(folder("leaves", "test").glob("*.jpg"))

    def make(number: int, path: Path) -> None:
        margin, which = divmod(number, len(leaves))
        if margin:
            _cropped(leaves[which], margin, path)
        else:
            shutil.copyfile(leaves[which], path)

    return _made(f"web-{count}", count, make)


def camera_size(count: int = 100) -> Path:
    """Seven cameras' own photos with their EXIF, each time cropped a little more, so that no two are the same."""
    photos = sorted((folder("cameras") / "full-size").glob("*.jpg"))
    return _made(f"camera-{count}", count, lambda at, path: _cropped(photos[at % len(photos)], at // len(photos), path))


def enlarged_leaves(count: int = 300) -> Path:
    """Every third test leaf at 12 megapixels."""
    leaves = sorted(folder("leaves", "test").glob("*.jpg"))[::3]

    def make(number: int, path: Path) -> None:
        with Image.open(leaves[number]) as image:
            scale = (12e6 / (image.width * image.height)) ** 0.5
            image.resize((round(image.width * scale), round(image.height * scale))).save(path, quality=90)

    return _made(f"enlarged-{count}", count, make)


def _cropped(source: Path, margin: int, path: Path) -> None:
    with Image.open(source) as image:
        kept = {name: image.info[name] for name in ("exif", "icc_profile") if name in image.info}
        image.crop((margin, margin, *image.size)).save(path, quality=95, **kept)


def _made(name: str, count: int, make: Callable[[int, Path], None]) -> Path:
    place, draft = WORK / name, WORK / f"{name}.part"
    if not place.exists():
        draft.mkdir(exist_ok=True)
        for number in range(count):
            make(number, draft / f"{number:05}.jpg")
        draft.rename(place)
    return place
