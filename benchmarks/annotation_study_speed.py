"""Times the annotation paper's learners: the ROC-area SVM, CCA at the paper's size, and `aveir-2` from nothing."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks import processes
from benchmarks.datasets import folder
from pictaxa.descriptors.colour.color_histogram import ColorHistogram
from pictaxa.labels.targets import Targets
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.learning.batch import Batch
from pictaxa.learning.estimators import CcaRegressor, RocSvmClassifier
from pictaxa.learning.folds import Folds
from pictaxa.learning.threads import one_blas_pool
from pictaxa.model.recipe import Recipe

T = TypeVar("T")


def timed(work: Callable[[], T], runs: int = 5) -> tuple[T, float]:
    """The result, and the median seconds."""
    spans = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        spans.append(time.perf_counter() - start)
    return result, float(np.median(spans))


def roc_svm() -> None:
    vectors, positive, c = np.random.default_rng(0).normal(size=(1000, 51)), np.arange(1000) < 500, 100
    vectors[positive] += 51**-0.5
    pairs = (vectors[positive, None] - vectors[~positive]).reshape(-1, 51)
    signs = np.resize([1, -1], len(pairs))  # LinearSVC needs two classes, and a negated pair has the same loss
    signed = pairs * signs[:, None]
    ours, quick = timed(lambda: RocSvmClassifier(C=c).fit(vectors, positive))
    theirs, slow = timed(lambda: LinearSVC(loss="hinge", C=c / len(pairs), fit_intercept=False).fit(signed, signs), 3)
    first, second = (w @ w / 2 + c * np.maximum(0, 1 - pairs @ w).mean() for w in (ours.coef_[0], theirs.coef_[0]))
    print(f"| ROC-area SVM, 500 + 500 vectors of 51 values | {1000 * quick:.1f} ms; objective {first:.2f} |")
    print(f"| `LinearSVC` on their 250,000 pairs | {slow:.2f} s ({slow / quick:.0f}x); objective {second:.2f} |")


@one_blas_pool()  # as `learn` does
def cca() -> None:
    random = np.random.default_rng(0)
    vectors = random.random((18_000, 1000), dtype=np.float32)
    values = ((vectors[:5000] - 0.5) @ random.normal(size=(1000, 53)) > 10).astype(np.int8)
    labels = tuple(map(str, range(53)))
    targets = Targets(labels, values, np.arange(5000), Vocabulary(dict.fromkeys(labels)))
    thousand = ColorHistogram(levels=10)
    step = replace(Recipe.named("aveir-4").step("many"), descriptors=(thousand,))
    training, test = Batch.of({thousand: vectors[:5000]}), Batch.of({thousand: vectors[5000:]})
    folds = Folds.of(targets)
    _, alone = timed(lambda: CcaRegressor().fit(vectors[:5000], values).predict(vectors[5000:]))
    _, whole = timed(lambda: step.apply(step.learn(training, targets, folds).state, test))
    print(f"| CCA, 5,000 + 13,000 vectors of 1,000 values, 53 concepts: learn and predict | {alone:.2f} s |")
    print(f"| The same as the step of `aveir-4`, with five more fits for its held-out scores | {whole:.2f} s |")


def aveir_2() -> None:
    data = folder("flickr")
    with TemporaryDirectory() as empty:
        command = [*processes.PICTAXA, "evaluate", data / "test", "--recipe", "aveir-2"]
        command += ["--labels", data / "test.csv", "--train", data / "train", "--train-labels", data / "train.csv"]
        command += ["--catalog", Path(empty, "test.sqlite"), "--train-catalog", Path(empty, "train.sqlite")]
        run = processes.timed(*command)
    cost = f"{run.seconds:.0f} s, {run.megabytes / 1000:.1f} GB"
    print(f"| `aveir-2` on `flickr` from empty catalogs: describe 7,000 photos, learn, predict | {cost} |")


def main() -> None:
    cases = {"roc-svm": roc_svm, "cca": cca, "aveir-2": aveir_2}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    asked = parser.parse_args().only
    print("| What | Result |\n|---|---|")
    for name in asked:
        cases[name]()


if __name__ == "__main__":
    main()
