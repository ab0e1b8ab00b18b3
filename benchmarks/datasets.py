"""Where the benchmarks find their photos, and where they keep what they have computed."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from pictaxa import Collection
from pictaxa.indexing.labelling import LabelChoice
from pictaxa.model.examples import Lesson

DATA = Path(os.environ.get("PICTAXA_DATA") or Path(__file__).parents[2] / "shared" / "data")
"""Holds `leaves`, `flickr` and `scenes`, each with train/, test/, train.csv and test.csv; `silhouettes`; `cameras`."""
WORK = Path(os.environ.get("PICTAXA_BENCH") or user_cache_path("pictaxa-benchmarks"))


def folder(name: str, split: str = "") -> Path:
    if not (DATA / name / split).is_dir():
        raise SystemExit(f"There is no {DATA / name / split}. Set PICTAXA_DATA: docs/benchmarks.md says to what.")
    WORK.mkdir(parents=True, exist_ok=True)
    return DATA / name / split


def collection(name: str, split: str = "") -> Collection:
    """With a catalog that keeps its descriptors from one run to the next."""
    return Collection(folder(name, split), WORK / f"{name}-{split}.sqlite".replace("-.", "."))


def lesson(name: str, split: str = "") -> Lesson:
    """The photos with their true labels, which are not stored in the catalog."""
    opened = collection(name, split).folder
    opened.update()
    return Lesson(*opened.unstored(LabelChoice(DATA / name / f"{split}.csv" if split else "folders")))
