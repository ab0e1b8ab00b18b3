"""Times queries over a million made-up photos, whose vectors and predictions are stored."""

import subprocess
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.made_up import made_up
from benchmarks.processes import PICTAXA

QUERY = 'people and not night and like("000/0000007.jpg") and near(43.61, 3.88, km={km}) and year >= {year}'
CASES = [
    ("2%", QUERY.format(km=100, year=2015), None),
    ("2%", QUERY.format(km=100, year=2015), 100),
    ("all", QUERY.format(km=5000, year=2000), None),
    ("all", QUERY.format(km=5000, year=2000), 100),
]


def seconds(work: Callable[[], object]) -> float:
    """The median of three runs."""
    spans = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return float(np.median(spans))


def main() -> None:
    photos = made_up()
    folder = photos.folder
    command = [*PICTAXA, "search", folder.root, "--catalog", folder.catalog.path]
    print("| Photos that pass the filters | `--top` | Results | In a running process | As a command |")
    print("|---|---|---|---|---|")
    for passing, query, top in CASES:
        hits = photos.search(query, top=top)
        warm = seconds(partial(photos.search, query, top=top))
        whole = [*command, "--no-scan", query, *(["--top", str(top)] if top else [])]
        cold = seconds(partial(subprocess.run, whole, check=True, capture_output=True))
        print(f"| {passing} | {top or 'none'} | {len(hits):,} | {warm:.2f} s | {cold:.2f} s |")


if __name__ == "__main__":
    main()
