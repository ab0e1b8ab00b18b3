"""Errors of our recipes and of the peer: 1 - top-1 on leaves, 1 - mAP on flickr and scenes.

Both learn from the same photos: all examples, and 10 per label in five random draws. Descriptors are kept between runs.
"""

import sys
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import WORK, folder, lesson
from benchmarks.processes import peer
from pictaxa.labels.targets import PRESENT, Targets
from pictaxa.metrics.classification import average_precision
from pictaxa.model.evaluation import Outcome, score
from pictaxa.model.examples import gather
from pictaxa.model.fitting import fit
from pictaxa.model.recipe import Recipe
from pictaxa.results import Table

SETS = ("leaves", "flickr", "scenes")
RECIPES = ("default", "fast", "best")
FEW, DRAWS = 10, 5


def errors(recipes: Sequence[str] = RECIPES, sets: Sequence[str] = SETS) -> dict[str, dict[str, float]]:
    """By contestant, and then by data set and number of examples."""
    found: dict[str, dict[str, float]] = {name: {} for name in ("peer", *recipes)}
    for name in sets:
        training, test = lesson(name, "train"), lesson(name, "test")
        for recipe in map(Recipe.named, recipes):
            examples, [rows] = gather(recipe, [training], thumbnails=False)
            for title, draws in _draws(examples.targets).items():
                outcomes = [score(fit(recipe, examples.take(draw)), test) for draw in draws]
                measure = "top1" if examples.targets.one_of else "map"
                found[recipe.name][f"{name} {title}"] = 1 - np.mean([one.overall[measure] for one in outcomes])
                if f"{name} {title}" not in found["peer"]:
                    known = _peer_vectors(name, "train", training.photos.listing.paths[rows])
                    new = _peer_vectors(name, "test", test.photos.listing.paths[outcomes[0].rows])
                    theirs = [_peer_error(known[draw], examples.targets.take(draw), new, outcomes[0]) for draw in draws]
                    found["peer"][f"{name} {title}"] = np.mean(theirs)
    return found


def table(found: dict[str, dict[str, float]]) -> Table:
    """Errors, each with its ratio to the peer's."""
    return Table(
        {"errors": list(found)}
        | {
            case: [f"{own[case]:.3f} ({own[case] / theirs:.2f}x)" for own in found.values()]
            for case, theirs in found["peer"].items()
        }
    )


def _draws(targets: Targets) -> dict[str, list[np.ndarray]]:
    def few(rng: np.random.Generator) -> np.ndarray:
        return np.unique(np.concatenate([rng.permutation(np.flatnonzero(has))[:FEW] for has in present.T]))

    present = targets.values == PRESENT
    return {"all": [np.arange(len(targets))], str(FEW): [few(np.random.default_rng(seed)) for seed in range(DRAWS)]}


def _peer_vectors(name: str, split: str, paths: np.ndarray) -> np.ndarray:
    stored = WORK / f"peer-{name}-{split}.npz"
    if not stored.exists():
        peer("embed", folder(name, split), stored)
    with np.load(stored) as kept:
        return kept["vectors"][np.searchsorted(kept["names"], paths.astype(str))]


def _peer_error(known: np.ndarray, targets: Targets, new: np.ndarray, ours: Outcome) -> float:
    truth = ours.targets.values
    if targets.one_of:
        guesses = LogisticRegression(max_iter=1000).fit(known, targets.values.argmax(axis=1)).predict(new)
        return float((guesses != truth.argmax(axis=1)).mean())
    each = (LogisticRegression(C=0.003, max_iter=1000).fit(known, column) for column in targets.values.T)
    return 1 - float(average_precision(truth, np.column_stack([one.decision_function(new) for one in each])).mean())


if __name__ == "__main__":
    table(errors(sys.argv[1:] or RECIPES)).write(sys.stdout, "table")
