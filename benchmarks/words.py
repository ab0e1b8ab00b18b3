"""Labels from words alone.

fit     the calibration's slope and offset, from 1,000 training photos of MIRFLICKR
check   ranking and calibration on the test photos of MIRFLICKR and of the landscapes
peer    accuracy and wall-clock speed beside the same model in PyTorch, on 600 test photos
"""

import argparse
import csv
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.datasets import lesson
from benchmarks.processes import PEER_PYTHON, PICTAXA, timed
from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.indexing.photos import Photos
from pictaxa.learning.batch import Batch
from pictaxa.learning.scorers.label_names import EVERYDAY, directions
from pictaxa.metrics.classification import average_precision, calibration_error, defined_mean
from pictaxa.search import words


def labelled(name: str, split: str, most: int | None = None) -> tuple[Photos, np.ndarray, list[str], np.ndarray]:
    """The photos, a seeded draw of their rows, the labels, and the truth [rows, labels]."""
    photos, given = lesson(name, split)
    rows, labels = np.sort(np.random.default_rng(0).permutation(photos.rows)[:most]), list(given.vocabulary)
    return photos, rows, labels, given.values(photos.listing.photos[rows], labels)


def fit() -> None:
    from sklearn.linear_model import LogisticRegression

    photos, rows, labels, truth = labelled("flickr", "train", 1_000)
    percent = 100 * Batch(photos, rows).features(Siglip2()) @ directions(labels).T
    curve = LogisticRegression(C=np.inf).fit(percent.reshape(-1, 1), truth.ravel())
    print(f"SLOPE, OFFSET = {100 * curve.coef_.item():.0f}.0, {curve.intercept_.item():.1f}")


def check() -> None:
    print(f"| Photos | mAP | Precision | Recall | Calibration error | Right, of rows above 0.9 |\n{'|---' * 6}|")
    for name in ("flickr", "scenes"):
        photos, rows, labels, truth = labelled(name, "test")
        stated = words.word_probabilities(photos, rows, labels)
        figures = (
            defined_mean(average_precision(truth, stated)),
            truth[stated > 0.5].mean(),
            (stated > 0.5)[truth == 1].mean(),
            calibration_error(truth, stated, 10),
            truth[stated > 0.9].mean(),
        )
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


def peer(most: int) -> None:
    """Both run as whole processes on photos that are new to them. Ours finds the words' vectors cached."""
    photos, rows, labels, truth = labelled("flickr", "test", most)
    paths = photos.listing.paths[rows].tolist()
    if not PEER_PYTHON.exists():
        raise SystemExit(f"There is no {PEER_PYTHON}. Make the peer's environment with: make peer")
    words.word_probabilities(photos, rows[:1], labels)
    with TemporaryDirectory() as scratch:
        folder, table = Path(scratch, "photos"), Path(scratch, "scores.csv")
        folder.mkdir()
        for path in paths:
            shutil.copy(photos.folder.root / path, folder)
        ours = [*PICTAXA, "tag", folder, "--all-scores", "-o", table, "--words"]
        theirs = [PEER_PYTHON, Path(__file__).with_name("words_peer.py"), folder, table, EVERYDAY]
        print(f"| On {len(paths)} photos | mAP | Seconds | CPU seconds |\n|---|---|---|---|")
        for name, command in (("pictaxa", ours), ("PyTorch", theirs)):
            before = sum(os.times()[2:4])
            seconds, spent = timed(*command, ",".join(labels)).seconds, sum(os.times()[2:4]) - before
            with table.open(encoding="utf-8") as stream:
                found = {(row["path"], row["label"]): row for row in csv.DictReader(stream)}
            for column in ("probability", "plain") if name == "PyTorch" else ("probability",):
                scores = np.array([[float(found[path, label][column]) for label in labels] for path in paths])
                title = f"{name}, with its usual prompt" if column == "plain" else name
                print(
                    f"| {title} | {defined_mean(average_precision(truth, scores)):.3f} | {seconds:.1f} | {spent:.1f} |"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("verb", choices=["fit", "check", "peer"])
    parser.add_argument("--photos", type=int, default=600)
    arguments = parser.parse_args()
    {"fit": fit, "check": check, "peer": lambda: peer(arguments.photos)}[arguments.verb]()


if __name__ == "__main__":
    main()
