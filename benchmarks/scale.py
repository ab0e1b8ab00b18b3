"""Times whole commands on made-up collections, to show that nothing grows faster than they do.

    python -m benchmarks.scale [--photos N]... [--first N]...

`--photos` (10,000, 100,000 and 1,000,000) have their vectors stored, and a file each that takes no room.
`--first` (10,000 and 100,000) are small real files, indexed from nothing with a cheap descriptor.
"""

import argparse
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.datasets import WORK
from benchmarks.made_up import made_up
from benchmarks.painted import COLOURS, RECIPE, paint
from benchmarks.processes import PICTAXA, processor, timed
from pictaxa import Collection
from pictaxa.model.examples import gather
from pictaxa.model.fitting import fit
from pictaxa.model.recipe import Recipe

QUERY = 'people and not night and like("000/0000007.jpg") and year >= 2015'


def measured(*arguments: object) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = timed(*PICTAXA, *arguments)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    return f"{run.seconds:.1f} s ({seconds:.1f}), {run.megabytes:,.0f} MB"


def stand_ins(collection: Collection) -> Path:
    """A folder with a file for each row of the catalog, of the size and time on record. It is kept."""
    rows = collection.folder.catalog.run("SELECT path, size, mtime FROM files")
    root = WORK / "stand-ins" / str(len(rows))
    if not root.exists():
        draft = root.with_suffix(".draft")
        for folder in {path.rpartition(b"/")[0] for path, _, _ in rows}:
            (draft / folder.decode()).mkdir(parents=True, exist_ok=True)
        for path, size, mtime in rows:
            file = os.open(f"{draft}/{path.decode()}", os.O_CREAT | os.O_WRONLY, 0o644)
            os.ftruncate(file, size)
            os.utime(file, ns=(mtime, mtime))
            os.close(file)
        draft.rename(root)
    return root


def stored(size: int, work: Path) -> Iterator[tuple[str, str]]:
    """On a copy of the catalog, with a model that it has no predictions of."""
    recipe, model = Recipe.named("default"), work / "new.model"
    with made_up(size) as collection:
        root, original = stand_ins(collection), collection.folder.catalog.path
        fit(recipe, gather(recipe, [collection.lesson()], skip=("snow",), thumbnails=False).examples).save(model)
    catalog = Path(shutil.copy(original, work))
    shutil.rmtree(root / "new", ignore_errors=True)
    place, output = (root, "--catalog", catalog), ("-o", work / "results.csv")
    yield "`index`, nothing changed", measured("index", *place)
    yield "`list`", measured("list", *place, *output)
    yield "`tag`, with a new model", measured("tag", *place, "--model", model, *output)
    yield "`search --top 100`", measured("search", *place, QUERY, "--top", 100, *output)
    yield "`trust`", measured("trust", *place, "--model", model)
    paint(root, "new/{colour}-{number}.jpg", 10, np.random.default_rng(0))
    yield "`index`, 30 new photos", measured("index", *place)
    shutil.rmtree(root / "new")
    yield "Catalog per photo", f"{catalog.stat().st_size / size:,.0f} bytes"


def first(size: int, work: Path) -> Iterator[tuple[str, str]]:
    rng = np.random.default_rng(0)
    for folder in range(0, size, 1000):
        paint(work / "photos" / str(folder), "{colour}-{number}.jpg", -(-1000 // len(COLOURS)), rng)
    (recipe := work / "quick.toml").write_text(RECIPE)
    yield "First `index`, small files", measured("index", work / "photos", "--recipe", recipe)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, action="append", default=[])
    parser.add_argument("--first", type=int, action="append", default=[])
    arguments = parser.parse_args()
    if not arguments.photos and not arguments.first:
        arguments.photos, arguments.first = [10_000, 100_000, 1_000_000], [10_000, 100_000]
    WORK.mkdir(parents=True, exist_ok=True)
    sizes = sorted({*arguments.photos, *arguments.first})
    table: dict[str, dict[int, str]] = {}
    for case, chosen in ((stored, arguments.photos), (first, arguments.first)):
        for size in chosen:
            with tempfile.TemporaryDirectory(dir=WORK) as work:
                for row, cell in case(size, Path(work)):
                    table.setdefault(row, {})[size] = cell
                    print(f"{size:,}: {row}: {cell}", file=sys.stderr)
    print(f"Wall-clock seconds (processor seconds) and peak memory, on {processor()[0]}.\n")
    print(f"| Photos | {' | '.join(f'{size:,}' for size in sizes)} |\n{'|---' * (len(sizes) + 1)}|")
    for row, cells in table.items():
        print(f"| {row} | {' | '.join(cells.get(size, '') for size in sizes)} |")


if __name__ == "__main__":
    main()
