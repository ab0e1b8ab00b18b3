"""Reruns the plant paper's study on `leaves` or on an ImageCLEF package: prints its tables and draws its figures."""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xxhash import xxh32_hexdigest

from benchmarks import plant_study_retrieval as retrieval
from benchmarks.datasets import WORK, lesson
from benchmarks.plant_study_plots import draw_retrieval, draw_runs
from benchmarks.plant_study_retrieval import FIFTEEN, Row, by_type
from pictaxa import Collection, PictaxaError
from pictaxa.descriptors import descriptor
from pictaxa.indexing.labelling import LabelChoice
from pictaxa.learning.folds import Folds
from pictaxa.metrics.classification import Ranks, true_ranks
from pictaxa.metrics.plant_score import official_scores
from pictaxa.model.evaluation import Outcome, cross_validate, score
from pictaxa.model.examples import Lesson, gather
from pictaxa.model.fitting import fit
from pictaxa.model.recipe import Recipe
from pictaxa.photos.read import open_picture

SHAPES = ("region_shape", "contour_shape", "leaf_shape", "leaf_margin")


@dataclass(frozen=True)
class Study:
    train: Lesson
    test: Lesson
    output: Path


def preparation(study: Study) -> None:
    found = retrieval.Retrieval(study.train, study.test)
    show("Figure 1: each descriptor alone", singles := retrieval.singles(found))
    draw_retrieval(singles, study.output / "plant-descriptors.png")
    show("Figure 2: combinations", combinations := retrieval.combinations(found))
    draw_retrieval(combinations, study.output / "plant-combinations.png")
    show("GPS, by MAP", retrieval.gps(found))
    show("Overfitting, by top-1 with each plant counting once", retrieval.overfitting(found))
    show("Tuning on MAP, by the 2011 score on the test photos", retrieval.tuning(found))
    retrieval.save_runs(found, study.output)


def runs(study: Study) -> None:
    four = [str(atom) for atom in retrieval.stand_in("dbis-2").atoms]
    svms = {"SVM, the stand-in's descriptors": four, "SVM, all 15": list(FIFTEEN)}
    recipes = [Recipe.named(f"dbis-{run}") for run in range(1, 5)]
    recipes += [
        Recipe(name, {"step": "svm", "descriptors": used, "c": 10, "balanced": True}) for name, used in svms.items()
    ]
    years: dict[int, list[Row]] = {2011: [], 2012: []}
    for recipe in [*recipes, Recipe.named("classic"), Recipe.named("default")]:
        examples = gather(recipe, [study.train], thumbnails=False).examples
        study.test.photos.ensure(recipe.descriptors(examples.kind), study.test.photos.rows)
        start = time.process_time()
        outcome = score(model := fit(recipe, examples), study.test)
        seconds = f"{time.process_time() - start:.0f}"
        print(recipe.name, *model.summary.notes, sep="\n  ", flush=True)
        years[2011].append({"run": recipe.name, **by_type(outcome.overall), "±": _deviation(outcome)})
        years[2012].append({"run": recipe.name, **by_type(outcome.overall, 2012), "CPU s": seconds})
    for year, rows in years.items():
        show(f"Figure 3: the {year} score", rows)
    draw_runs(years, study.output / "plant-runs.png")


def future_work(study: Study) -> None:
    """What each part of `classic` adds, on the training folds."""
    classic = Recipe.named("classic-one-of").table
    leaf, picture = classic["parts"]
    tables = {"whole picture": picture, **{name: leaf | {"descriptors": [name]} for name in leaf["descriptors"]}}
    tables |= {"all three, with an SVM": leaf | {"step": "svm", "c": 10, "balanced": True}, "all three": leaf}
    tables |= {
        "leaf and picture, weighed per type (classic)": classic,
        "also refitted per type": classic | {"refit": True},
    }
    rows: list[Row] = []
    for name, table in tables.items():
        recipe = Recipe(name, table)
        examples, [taken] = gather(recipe, [study.train], thumbnails=False)
        folds = Folds.of(examples.targets)
        scores = recipe.step("one_of").learn(examples.batch, examples.targets, folds).held_out
        ranks = true_ranks(folds.fair_targets(examples.targets).values, scores)
        types, plants = (study.train.photos.fact(fact, taken) for fact in ("type", "plant"))
        rows.append(
            {"learned from": name, **by_type(official_scores(ranks, types, np.full(len(taken), "all"), plants))}
        )
    show("Top-1 on held-out plants, each plant counting once", rows)


def silhouettes(_: Study) -> None:
    masks, rows = lesson("silhouettes"), []
    for used in (*([name] for name in SHAPES), list(SHAPES)):
        recipe = Recipe(" + ".join(used), {"step": "kernel_ridge", "descriptors": used})
        rows.append({"descriptors": recipe.name, "top-1": cross_validate(recipe, masks, seed=0).overall["top1"]})
    show("Silhouettes, cross-validated", rows)


def speed(study: Study) -> None:
    """Processor time from file to values, on a sample; and the rate at which all cores fill a new catalog."""
    root, files = study.test.photos.folder.root, study.test.photos.listing.files
    sample, rows = files[:: len(files) // 100 + 1], list[Row]()
    sets = {"all 15": tuple(map(descriptor, FIFTEEN)), "classic": Recipe.named("classic").descriptors("one_of")}
    for name, descriptors in sets.items():
        stamps = []
        for file in sample:
            picture = open_picture(root / file)
            for one in descriptors:
                one.compute([picture])
            stamps.append(time.process_time())
        start = time.perf_counter()
        with TemporaryDirectory() as scratch, Collection(root, Path(scratch, "new.sqlite")) as fresh:
            photos = fresh.lesson(descriptors).photos
            rate = len(photos.ensure(descriptors, photos.rows)) / (time.perf_counter() - start)
        cost = 1000 * np.diff(stamps).mean()
        rows.append({"descriptors": name, "CPU ms a photo": f"{cost:.0f}", "photos/s": f"{rate:.0f}"})
    show("Speed", rows)


def _deviation(outcome: Outcome, draws: int = 200) -> float:
    """The standard deviation of the mean 2011 score when the test plants are drawn again, with replacement."""
    types, authors, plants = (outcome.photos.fact(name, outcome.rows) for name in ("type", "author", "plant"))
    ranks, rng = true_ranks(outcome.targets.values, outcome.probabilities), np.random.default_rng(0)
    members, scores = [np.flatnonzero(plants == plant) for plant in np.unique(plants)], []
    for _ in range(draws):
        drawn = [members[at] for at in rng.integers(len(members), size=len(members))]
        rows, copies = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), list(map(len, drawn))).astype(str)
        again = Ranks(ranks.best[rows], ranks.worst[rows])
        scores.append(official_scores(again, types[rows], authors[rows], copies)["score_2011"])
    return float(np.std(scores))


def show(title: str, rows: list[Row]) -> None:
    """As a Markdown table."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in columns] for row in rows]
    print(f"\n### {title}\n")
    for line in (columns, ["---"] * len(columns), *cells):
        print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in line), "|", flush=True)


def package(folder: Path, labels: str) -> Lesson:
    """One half of an ImageCLEF package. Its catalog is kept elsewhere, so the folder may be read-only."""
    opened = Collection(folder, WORK / f"imageclef-{xxh32_hexdigest(bytes(folder.resolve()))}.sqlite").folder
    opened.update()
    photos, given = opened.unstored(LabelChoice(labels))
    for fact in ("type", "author", "plant"):
        if (photos.fact(fact, photos.rows) == "").all():
            raise PictaxaError(
                f"No photo in {folder} has its {fact}, which the official score needs. Use the XML files that hold "
                f"the ground truth, or give --truth a table with a column named {fact}."
            )
    return Lesson(photos, given)


PARTS = {part.__name__: part for part in (preparation, runs, future_work, silhouettes, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", nargs=2, type=Path, metavar=("TRAIN", "TEST"), help="folders of photos and XML")
    parser.add_argument("--truth", default="imageclef", help="a path,label,plant table, if the test XML lacks those")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="some parts of the study")
    parser.add_argument("--output", type=Path, default=WORK / "plant-study", help="for the figures and the TREC files")
    options = parser.parse_args()
    for folder in (WORK, options.output):
        folder.mkdir(parents=True, exist_ok=True)
    if options.package:
        train, test = map(package, options.package, ("imageclef", options.truth))
    else:
        train, test = lesson("leaves", "train"), lesson("leaves", "test")
    for name in options.only or [name for name in PARTS if not (options.package and name == "silhouettes")]:
        PARTS[name](Study(train, test, options.output))
    print(f"\nThe figures and the TREC files are in {options.output}.")


if __name__ == "__main__":
    try:
        main()
    except PictaxaError as error:
        raise SystemExit(str(error)) from None
