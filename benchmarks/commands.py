"""Every command and Python verb on a small and a large folder of drawn leaves, the first time and again.

`index` meets a cold catalog, and so pays for the encoding. The rest come after it, in the order of the table.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

import pictaxa
from benchmarks.datasets import WORK
from benchmarks.processes import PICTAXA, processor, timed
from pictaxa.results import Table
from pictaxa.sample import TREES, draw_leaf

SIZES = (20, 20_000)
MOST_LABELLED = 600
QUERY = "oak and year >= 2020"


def drawn(size: int) -> Path:
    """Three in five of the photos, up to MOST_LABELLED, are in the table beside the folder."""
    folder = WORK / f"drawn-{size}"
    if not (table := folder.with_suffix(".csv")).exists():
        with ProcessPoolExecutor() as pool:
            rows = list(pool.map(_draw, [folder] * size, range(size), chunksize=200))
        table.write_text("\n".join(["path,label", *rows[: min(size * 3 // 5, MOST_LABELLED)]]))
    return folder


def measure(size: int, scratch: Path) -> dict[str, list[float]]:
    """By command: the first time, again, and again as a verb in a running process."""
    folder, model, out = drawn(size), scratch / "model", scratch / "out.csv"
    photo, labels = folder / "0" / "0.jpg", folder.with_suffix(".csv")
    here, like = (folder, "--catalog", scratch / "catalog.sqlite"), f'like("{photo.as_posix()}")'
    photos = pictaxa.Collection(folder, scratch / "catalog.sqlite")
    archive = {"output": scratch / "records.zip", "basis": "HumanObservation"}
    jobs: dict[str, tuple[tuple[object, ...], Callable[[], object]]] = {
        "index": (("index", *here), photos.index),
        "list": (("list", *here), photos.list),
        "learn": (("learn", *here, "--labels", labels, "-o", model), photos.learn),
        "tag --model": (("tag", *here, "--model", model, "-o", out), lambda: photos.tag(model)),
        "identify": (("identify", photo, "--model", model), lambda: pictaxa.identify(photo, model)),
        "search by label": (("search", *here, QUERY), lambda: photos.search(QUERY)),
        "search by like": (("search", *here, like), lambda: photos.search(like)),
        "evaluate": (("evaluate", *here), photos.evaluate),
        "trust": (("trust", *here, "--model", model), lambda: photos.trust(model)),
        "doubts": (("doubts", *here), photos.doubts),
        "next": (("next", *here), photos.next),
        "export --to darwin-core": (
            ("export", *here, "--to", "darwin-core", "--basis", archive["basis"], "-o", archive["output"]),
            lambda: photos.export("darwin-core", **archive),
        ),
        "export --to xmp": (("export", *here, "--to", "xmp"), lambda: photos.export("xmp")),
        "recipe": (("recipe",), pictaxa.recipe),
    }
    try:
        return {
            name: [timed(*PICTAXA, *command).seconds, timed(*PICTAXA, *command).seconds, _in_process(verb)]
            for name, (command, verb) in jobs.items()
        }
    finally:
        photos.close()
        for sidecar in folder.rglob("*.xmp"):
            sidecar.unlink()


def _in_process(verb: Callable[[], object]) -> float:
    verb()
    start = time.perf_counter()
    verb()
    return time.perf_counter() - start


def _draw(folder: Path, number: int) -> str:
    tree, path, exif = list(TREES)[number % len(TREES)], f"{number // 1000}/{number}.jpg", Image.Exif()
    taken = f"{2010 + number % 15}:{1 + number % 11:02}:{1 + number % 28:02} {number % 23:02}:{number % 59:02}:00"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    draw_leaf(tree, np.random.default_rng(number)).save(folder / path, exif=exif)
    return f"{path},{tree}"


if __name__ == "__main__":
    columns: dict[str, list[str]] = {}
    for size in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            seconds = measure(size, Path(scratch))
        columns["seconds"] = list(seconds)
        for at, when in enumerate(("first", "again", "Python")):
            columns[f"{size:,}: {when}"] = [f"{three[at]:.2f}" for three in seconds.values()]
    print(processor()[0])
    Table(columns).write(sys.stdout, "table")
