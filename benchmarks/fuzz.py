"""Gives pictaxa damaged files. Each must be used, skipped by name, or refused with a message.

    python -m benchmarks.fuzz [--files 5000] [--seed 0] [--kind KIND]

Files that cause a traceback or a hang are kept in the benchmarks' folder.
"""

import argparse
import io
import logging
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import fuzz_originals as originals
from benchmarks.datasets import WORK
from benchmarks.fuzz_damage import damaged
from benchmarks.painted import RECIPE, paint
from pictaxa import Collection, PictaxaError, identify
from pictaxa.catalog.skip import CRASHED, HUNG
from pictaxa.indexing.work import dismiss_workers
from pictaxa.results import Table

SHARES = {"photo": 0.4, "sidecar": 0.16, "table": 0.2, "vocabulary": 0.06, "recipe": 0.06, "model": 0.12}
MOST_SECONDS = 20
"""Of processor time in this process. Workers have their own limit, past which a photo is skipped."""


class Hang(BaseException):
    """No handler of pictaxa's may take it for damage."""


class Fuzzer:
    """Each kind has a method that puts a file to the uses that it has, and says what came of it."""

    def __init__(self, work: Path) -> None:
        self._work, self._root, self._quick = work, work / "photos", work / "quick.toml"
        self._photos = paint(self._root, "{colour}/{number}.jpg", 4, np.random.default_rng(0))
        self._quick.write_text(RECIPE)
        for name, text in originals.recipes().items():
            (work / name).write_bytes(text)
            with Collection(self._root, work / "learned.sqlite", labels="folders") as collection:
                collection.learn(recipe=work / name).save((work / name).with_suffix(".model"))
        with Collection(self._root, work / "learned.sqlite") as collection:
            collection.export("labels", work / "backup.csv")
            collection.export("darwin-core", work / "occurrences.zip", basis="HumanObservation")
        self._sound = {
            "photo": originals.photos,
            "sidecar": originals.sidecars,
            "table": lambda: originals.tables() | _contents(work / "backup.csv", work / "occurrences.zip"),
            "vocabulary": originals.vocabularies,
            "recipe": originals.recipes,
            "model": lambda: _contents(*sorted(work.glob("*.model"))),
        }

    def run(self, kind: str, count: int, rng: Random) -> Iterator[tuple[str, Path]]:
        """Each file with its outcome, which starts with `FAULT` if it is not acceptable."""
        sound = list(self._sound[kind]().items())
        for _ in range(count):
            name, data = rng.choice(sound)
            with tempfile.TemporaryDirectory(dir=self._work) as place:
                (file := Path(place, name)).write_bytes(data := damaged(data, rng, text=kind not in ("photo", "model")))
                outcome = self.outcome(kind, file)
                file.write_bytes(data)  # an export may have changed it
                yield outcome, file

    def outcome(self, kind: str, file: Path) -> str:
        try:
            with _limited():
                return getattr(self, f"_{kind}")(file) or "used"
        except PictaxaError:
            return "refused"
        except (Exception, Hang) as error:
            ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "pictaxa" in frame.filename]
            return f"FAULT {type(error).__name__} in {Path(ours[-1].filename).name}:{ours[-1].lineno}"

    def _photo(self, file: Path) -> str | None:
        shutil.copy(self._photos[0], file.with_name("sound.jpg"))
        with Collection(file.parent, ":memory:") as collection:
            indexed = collection.index(self._quick)
            _written(collection.list())
            causes = [skip.cause for skip in collection.skipped]
        if indexed + len(causes) != 2:
            return "FAULT: neither used nor skipped"
        return next((cause if cause in (CRASHED, HUNG) else "refused" for cause in causes), None)

    def _sidecar(self, file: Path) -> None:
        shutil.copy(self._photos[0], file.with_name(f"{file.name.partition('.')[0]}.jpg"))
        with Collection(file.parent, ":memory:", labels="imageclef" if file.suffix == ".xml" else None) as collection:
            _written(collection.list())
            collection.export("xmp", model=self._work / "plain.model", precision=0.01)
            collection.export("xmp", undo=True)

    def _table(self, file: Path) -> None:
        with self._collection(file, labels=file) as collection:
            _written(collection.list())
            collection.learn(recipe=self._quick)

    def _vocabulary(self, file: Path) -> None:
        with self._collection(file, vocabulary=file) as collection:
            _written(collection.tag(recipe=self._quick))

    def _recipe(self, file: Path) -> None:
        with self._collection(file) as collection:
            _written(collection.tag(recipe=file))

    def _model(self, file: Path) -> None:
        with self._collection(file) as collection:
            _written(collection.tag(file, all_scores=True))
        _written(identify(self._photos[0], file))

    def _collection(self, file: Path, **options: Path) -> Collection:
        return Collection(self._root, shutil.copy(self._work / "learned.sqlite", file.parent), **options)


def _contents(*paths: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in paths}


def _written(table: Table) -> None:
    for format in ("csv", "json", "table"):
        table.write(io.TextIOWrapper(io.BytesIO(), "utf-8"), format)


@contextmanager
def _limited() -> Iterator[None]:
    def hang(*_: object) -> None:
        raise Hang

    earlier = signal.signal(signal.SIGPROF, hang)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=SHARES, action="append")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    kept, faults = WORK / "fuzz", 0
    kept.mkdir(parents=True, exist_ok=True)
    print("| Kind | Outcome | Files |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        fuzzer = Fuzzer(Path(work))
        for kind in arguments.kind or SHARES:
            tally: Counter[str] = Counter()
            outcomes = fuzzer.run(kind, round(SHARES[kind] * arguments.files), Random(arguments.seed))
            for number, (outcome, file) in enumerate(outcomes):
                if outcome not in ("used", "refused", *tally):
                    print(outcome, shutil.copy(file, kept / f"{kind}-{number}-{file.name}"), file=sys.stderr)
                tally[outcome] += 1
                faults += outcome.startswith("FAULT")
            print(*(f"| {kind} | {outcome} | {count:,} |" for outcome, count in tally.items()), sep="\n", flush=True)
    dismiss_workers()
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    peak = sum(usage.ru_maxrss for usage in usages) * (1 if sys.platform == "darwin" else 1024)
    print(f"\nThe peaks of this process and of its largest worker add up to {peak / 1e6:,.0f} MB.")
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
