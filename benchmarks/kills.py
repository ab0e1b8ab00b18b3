"""Kills commands at random moments, and checks what they leave.

    python -m benchmarks.kills [--kills 200] [--seed 0]

The moments are spread evenly over a command's work, after its imports. One that ends before its kill is run again.
"""

import argparse
import logging
import multiprocessing
import os
import shutil
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from benchmarks.painted import RECIPE, SIDECAR, paint
from pictaxa import Collection, Model
from pictaxa.catalog import statements
from pictaxa.cli import main as command_line
from pictaxa.indexing.answers import Answers

COMMANDS = {
    "first index": "index photos --recipe quick.toml",
    "index": "index photos --recipe quick.toml",
    "learn": "learn photos --recipe quick.toml -o colours.model",
    "tag": "tag photos --model colours.model -o tags.csv",
    "export": "export photos --to xmp --model colours.model",
    "undo": "export photos --to xmp --undo",
}
_IMPORTED = ["pictaxa.cli", "pictaxa.collection", "pictaxa.export.xmp", "pictaxa.photos.read"]


class Scene:
    """A collection just before a command, and what the command makes of it if it is left alone."""

    def __init__(self, name: str, work: Path, photos: int = 30) -> None:
        self._start, self._place, self._arguments = work / name, work / "run", COMMANDS[name].split()
        _prepare(self._start, name, photos)
        self._reset()
        self._files_before, self._said = _files(self._place), _said(self._place)
        self._seconds = self._run(None)
        self._files_after, self._outcome = _files(self._place), _outcome(self._place)

    def kill(self, rng: np.random.Generator) -> None:
        """Raises AssertionError if harm is done."""
        self._reset()
        while seconds := self._run(rng.uniform(0, self._seconds)):
            self._seconds = seconds
            self._reset()
        files = _files(self._place)
        assert files.keys() >= self._files_before.keys() & self._files_after.keys(), "a file is gone"
        for name, content in files.items():
            whole = (self._files_before.get(name), self._files_after.get(name))
            assert name.suffix == ".part" or content in whole, f"{name} is neither the old file nor the new one"
        assert _said(self._place) == self._said, "an answer is lost"

        self._run(None, workers="0")
        assert _files(self._place) == self._files_after, "the next run leaves other files"
        assert _outcome(self._place) == self._outcome, "the next run gives other labels"

    def _reset(self) -> None:
        shutil.rmtree(self._place, ignore_errors=True)
        shutil.copytree(self._start, self._place)

    def _run(self, moment: float | None, workers: str = "2") -> float | None:
        """The seconds that the command took, or None if it was killed."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, *_IMPORTED])
        ours, theirs = context.Pipe()
        process = context.Process(target=_command, args=(self._place, self._arguments, workers, theirs))
        process.start()
        ours.recv()
        start = time.perf_counter()
        process.join(moment)
        process.kill()
        process.join()
        assert process.exitcode in (0, -9), f"{' '.join(self._arguments)} ended with status {process.exitcode}"
        return None if process.exitcode else time.perf_counter() - start


def _command(place: Path, arguments: list[str], workers: str, ready: Connection) -> None:
    os.chdir(place)
    os.environ["PICTAXA_WORKERS"] = workers
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    logging.disable(logging.WARNING)
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a kill would leave to the system
    ready.send(True)
    command_line(arguments)


def _prepare(place: Path, name: str, count: int) -> None:
    """Labels in folders, in sidecars and as answers; a model; and photos that are new or were moved since."""
    rng, root = np.random.default_rng(0), place / "photos"
    paint(root, "{colour}/{number}.jpg", 8, rng)
    inbox = paint(root, "inbox/{colour}-{number}.jpg", count, rng)
    for path in inbox[::3]:
        path.with_suffix(".xmp").write_bytes(SIDECAR)
    (place / "quick.toml").write_text(RECIPE)
    with Collection(root, labels="folders", unlabelled="inbox") as collection:
        collection.learn(recipe=place / "quick.toml").save(place / "colours.model")
        Answers(collection.folder).say_of(["inbox/red-0.jpg", "inbox/red-1.jpg"], "red")
        if name == "undo":
            assert collection.export("xmp")
    (root / "inbox/red-1.jpg").rename(root / "inbox/moved.jpg")
    if name == "first index":
        shutil.rmtree(root / ".pictaxa")
    elif name in ("index", "learn", "tag"):
        paint(root, "{colour}/new-{number}.jpg", count, rng)


def _files(place: Path) -> dict[Path, bytes]:
    """All but the catalog."""
    paths = (path for path in place.rglob("*") if path.is_file() and path.parent.name != ".pictaxa")
    return {path.relative_to(place): path.read_bytes() for path in paths}


def _said(place: Path) -> dict[int, dict[str, bool]]:
    """The answers in a copy of the catalog, which must be sound. The next run must find the original untouched."""
    with tempfile.TemporaryDirectory() as copy:
        for file in (place / "photos" / ".pictaxa").glob("*"):
            shutil.copy(file, copy)
        with Collection(place, catalog := Path(copy, "catalog.sqlite")) as collection:
            said = statements.answers(collection.folder.catalog)
        with closing(sqlite3.connect(catalog)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the catalog is damaged"
    return said


def _outcome(place: Path) -> list[Any]:
    with Collection(place / "photos", scan=False) as collection:
        tags = collection.tag(Model.load(place / "colours.model"))
        return [*collection.list(), *(tag._replace(probability=round(tag.probability, 4)) for tag in tags)]


def kills(work: Path, each: int, rng: np.random.Generator) -> Iterator[tuple[str, str | None]]:
    """For each kill the command's name, and the harm if there was any."""
    for name in COMMANDS:
        scene = Scene(name, work)
        for _ in range(each):
            try:
                scene.kill(rng)
                yield name, None
            except AssertionError as harm:
                yield name, str(harm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as work:
        each = -(-arguments.kills // len(COMMANDS))
        tally = Counter(kills(Path(work), each, np.random.default_rng(arguments.seed)))
    print("| Command | Kills | Harm |\n|---|---|---|")
    for (name, harm), count in tally.items():
        print(f"| {name} | {count} | {harm or 'none'} |")
    raise SystemExit(any(harm for _, harm in tally))


if __name__ == "__main__":
    main()
