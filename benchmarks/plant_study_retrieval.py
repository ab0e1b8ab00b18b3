"""The plant paper's preparatory study, and the experiments that answer its open questions."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from pictaxa.export.trec import write_qrels, write_run
from pictaxa.labels.targets import PRESENT
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.likeness import GPS, Likeness, Matrices, similarities
from pictaxa.learning.scorers.by_example import nearest_per_label
from pictaxa.metrics.classification import defined_mean, true_ranks
from pictaxa.metrics.plant_score import official_scores
from pictaxa.metrics.retrieval import retrieval_measures
from pictaxa.model.examples import Lesson, gather
from pictaxa.model.recipe import Recipe
from pictaxa.query import Query

SHORT = {
    "color_structure": "CS",
    "color_layout": "CL",
    "scalable_color": "SC",
    "dominant_color": "DC",
    "correlogram": "ACC",
    "color_histogram": "CH",
    "region_color_histogram": "RCH",
    "bic": "BIC",
    "edge_histogram": "EH",
    "cedd": "CEDD",
    "fcth": "FCTH",
    "tamura": "TAM",
    "gabor": "GAB",
    "region_shape": "RS",
    "contour_shape": "CSS",
    GPS: "GPS",
}
FIFTEEN = tuple(name for name in SHORT if name != GPS)
VISUAL = (
    "CS and CL and SC and DC",
    "CS and EH",
    "CS and ACC and GAB",
    "CEDD and FCTH and TAM",
    "RS and CSS",
    "RS or CSS",
    "RS and CSS and EH",
    "RS and CSS and GAB",
    "CS and RS and CSS",
    "CS and EH and RS and CSS",
    "CS and GAB and RS and CSS",
    "CS and EH and GAB and TAM and RS and CSS",
    "(CS or ACC) and (EH or GAB) and (RS or CSS)",
    " and ".join(SHORT[name] for name in FIFTEEN),
)
QUERIES, EXAMPLES, DRAWS = 1000, 100, 60
SAME, OTHER, AUTHOR, TEST = "same plants", "plants held out", "authors held out", "test"
Row = dict[str, str | float]


@dataclass(frozen=True)
class Queries:
    """Query photos against the training photos."""

    values: Matrices
    species: np.ndarray
    """bool[queries, labels]."""
    facts: tuple[np.ndarray, ...]
    """Type, author and plant."""
    paths: list[str]


class Retrieval:
    """Every distance is computed once. The training queries are taken by turns from each plant."""

    def __init__(self, train: Lesson, test: Lesson) -> None:
        everything = " and ".join((*FIFTEEN, GPS))
        examples, [rows] = gather(
            Recipe("all", {"step": "query_by_example", "query": everything}), [train], thumbnails=False
        )
        likeness, targets = Likeness(Query(everything)), examples.targets
        gallery, self.present = likeness.columns(examples.batch), targets.values == PRESENT
        self.paths, self.fold = [train.photos.listing.paths[row] for row in rows], Folds.of(targets).fold

        def queries(lesson: Lesson, rows: np.ndarray) -> Queries:
            photos, given = lesson
            batch = Batch(photos, rows := photos.ensure(likeness.descriptors.values(), rows))
            said = given.under(given.vocabulary.merged(targets.vocabulary)).values(
                photos.listing.photos[rows], targets.labels
            )
            values = similarities(likeness.distances(likeness.columns(batch), gallery))
            facts = tuple(map(batch.fact, ("type", "author", "plant")))
            return Queries(values, said == PRESENT, facts, [photos.listing.paths[row] for row in rows])

        self.asked = _by_turns(targets.observations, QUERIES)
        self.train, self.test = queries(train, rows[self.asked]), queries(test, test.photos.rows)
        apart = {SAME: np.arange(len(rows)), OTHER: targets.observations, AUTHOR: train.photos.fact("author", rows)}
        self.allowed = {protocol: groups[self.asked, None] != groups for protocol, groups in apart.items()}
        self.allowed[TEST] = np.ones((len(self.test.paths), len(rows)), dtype=bool)
        self.places = gallery[GPS]
        self._learned: dict[tuple[Query, str, int], Query] = {}

    def queries(self, protocol: str) -> Queries:
        return self.test if protocol == TEST else self.train

    @cached_property
    def relevant(self) -> dict[str, np.ndarray]:
        return {protocol: self.queries(protocol).species @ self.present.T for protocol in self.allowed}

    def measures(self, scores: np.ndarray, protocol: str) -> dict[str, float]:
        found = retrieval_measures(scores, self.relevant[protocol], self.allowed[protocol])
        return {name.replace("AP", "MAP"): defined_mean(values) for name, values in found.items()}

    def official(self, scores: np.ndarray, protocol: str, by_author: bool = True) -> dict[str, float]:
        """Of the queries whose species is in their gallery."""
        queries, allowed = self.queries(protocol), self.allowed[protocol]
        truth = queries.species & (self.relevant[protocol] & allowed).any(axis=1, keepdims=True)
        ranks, (types, authors, plants) = (
            true_ranks(truth, nearest_per_label(scores * allowed, self.present)),
            queries.facts,
        )
        return official_scores(ranks, types, authors if by_author else np.full(len(plants), "all"), plants)

    def learned(self, query: Query, protocol: str, without: int = -1) -> Query:
        """The paper's procedure on the plants outside the fold `without`."""
        if (query, protocol, without) not in self._learned:
            taught = np.flatnonzero(self.fold[self.asked] != without)[:EXAMPLES]
            galleries = self.allowed[protocol][taught] & (self.fold != without)
            names = [str(atom) for atom in query.atoms]
            examples = (
                ({name: self.train.values[name][at, gallery] for name in names}, self.relevant[protocol][at, gallery])
                for at, gallery in zip(taught, galleries, strict=True)
            )
            self._learned[query, protocol, without] = query.learn_by_example(examples, wrong_only=True)
        return self._learned[query, protocol, without]

    def scores(self, query: Query, taught: str, protocol: str) -> np.ndarray:
        """With weights that were learned under the protocol `taught`, and never from a query's own plant."""
        if protocol == TEST:
            return self.learned(query, taught).evaluate(self.test.values)
        weights = np.array(
            [self.learned(query, taught, fold).weights for fold in range(self.fold.max() + 1)], np.float32
        )
        return query.evaluate(self.train.values, weights=weights[self.fold[self.asked]].T[..., None])


def weighted(formula: str) -> Query:
    """A formula of short names as a query, with an open weight on each operand of its outermost connective."""
    full = {short: name for name, short in SHORT.items()}
    words = formula.replace("(", "( ").replace(")", " )").split()
    return Query(" ".join(full.get(word, word) for word in words)).with_open_weights()


def stand_in(recipe: str) -> Query:
    return Query(Recipe.named(recipe).table["query"])


def singles(study: Retrieval) -> list[Row]:
    """Figure 1."""
    rows: list[Row] = []
    for name, scores in study.train.values.items():
        held_out = {f"{measure}, {OTHER}": value for measure, value in study.measures(scores, OTHER).items()}
        kept = {measure: held_out[measure] for measure in (f"P@5, {OTHER}", f"MAP, {OTHER}")}
        rows.append({"descriptor": f"{name} ({SHORT[name]})", **study.measures(scores, SAME), **kept})
    return sorted(rows, key=lambda row: -float(row["MAP"]))


def combinations(study: Retrieval) -> list[Row]:
    """Figure 2: 14 visual formulas and 2 with GPS, as in the paper."""
    marks = {stand_in("dbis-2"): " (stand-in for UCC06)", stand_in("dbis-1"): " (stand-in for UCC08)"}
    rows: list[Row] = []
    for formula in (*VISUAL, "CS and GPS", "CS and EH and RS and CSS and GPS"):
        query = weighted(formula)
        ones = query.evaluate(study.train.values)
        rows.append(
            {
                "formula": ("all 15" if formula == VISUAL[-1] else formula) + marks.get(query, ""),
                **study.measures(study.scores(query, SAME, SAME), SAME),
                "MAP, all ones": study.measures(ones, SAME)["MAP"],
                f"MAP, {OTHER}": study.measures(study.scores(query, OTHER, OTHER), OTHER)["MAP"],
                f"MAP, {OTHER}, all ones": study.measures(ones, OTHER)["MAP"],
            }
        )
    return rows


def gps(study: Retrieval) -> list[Row]:
    """MAP as ever less of a query's own kin stays in its gallery. The weights are learned as the paper did."""
    rows: list[Row] = []
    for protocol, allowed in study.allowed.items():
        alone = study.measures(study.queries(protocol).values[GPS], protocol)["MAP"]
        visual, both = (
            study.measures(study.scores(stand_in(one), SAME, protocol), protocol)["MAP"] for one in ("dbis-2", "dbis-1")
        )
        row: Row = {
            "gallery": protocol,
            "GPS alone": alone,
            "visual": visual,
            "with GPS": both,
            "gain": f"{both / visual - 1:+.0%}",
        }
        if protocol != TEST:
            same_spot = (study.places[study.asked, None] == study.places).all(axis=2) & allowed
            row["same species at the same spot"] = f"{(same_spot & study.relevant[protocol]).any(axis=1).mean():.0%}"
        rows.append(row)
    return rows


def overfitting(study: Retrieval) -> list[Row]:
    """Does the fall from training to test come from the weights? The paper had no masks, so one formula has none."""
    rows: list[Row] = []
    for formula in ("CS and ACC and GAB", "CS and EH and RS and CSS"):
        query, columns = weighted(formula), {}
        for protocol in (SAME, OTHER, TEST):
            ones, learned = query.evaluate(study.queries(protocol).values), study.scores(query, SAME, protocol)
            for weights, scores in (("ones", ones), ("learned", learned)):
                columns[f"{protocol}, {weights}"] = by_type(study.official(scores, protocol, by_author=False))
        for kind in columns[f"{TEST}, ones"]:
            figures = {column: scores.get(kind, np.nan) for column, scores in columns.items()}
            rows.append({"formula": formula, "type": kind, **figures})
    return [row for row in rows if row["type"] != "mean"]


def tuning(study: Retrieval) -> list[Row]:
    """Of random weights for the formula with GPS, each rule picks its best on training; the test scores them."""
    query = stand_in("dbis-1")
    draws = np.random.default_rng(0).uniform(0, 1, (DRAWS, query.open_weights)).astype(np.float32)
    merits: dict[str, list[float]] = {}
    tested = []
    for weights in draws:
        scores = query.evaluate(study.train.values, weights=weights)
        for protocol in (SAME, OTHER):
            merits.setdefault(f"MAP, {protocol}", []).append(study.measures(scores, protocol)["MAP"])
            merits.setdefault(f"2011 score, {protocol}", []).append(study.official(scores, protocol)["score_2011"])
        tested.append(by_type(study.official(query.evaluate(study.test.values, weights=weights), TEST)))
    return [
        {
            "tuned on": rule,
            "GPS weight": float(draws[np.argmax(merit), -1]),
            **tested[np.argmax(merit)],
            "rank correlation with the test": float(spearmanr(merit, [one["mean"] for one in tested]).statistic),
        }
        for rule, merit in merits.items()
    ]


def save_runs(study: Retrieval, folder: Path) -> None:
    """The test photos' rankings by the two stand-ins, for trec_eval."""
    write_qrels(folder / "test.qrels", study.test.paths, study.paths, study.relevant[TEST])
    for name in ("dbis-1", "dbis-2"):
        write_run(
            folder / f"{name}.trec", study.test.paths, study.paths, study.scores(stand_in(name), OTHER, TEST), name
        )


def by_type(scores: dict[str, float], year: int = 2011) -> dict[str, float]:
    prefix = f"score_{year}_"
    types = {name.removeprefix(prefix): value for name, value in scores.items() if name.startswith(prefix)}
    return dict(reversed(types.items())) | {"mean": scores[f"score_{year}"]}


def _by_turns(groups: np.ndarray, most: int) -> np.ndarray:
    shuffled = np.random.default_rng(0).permutation(len(groups))
    turn = np.zeros(len(groups), dtype=int)
    for group in np.unique(groups):
        members = groups[shuffled] == group
        turn[members] = np.arange(members.sum())
    return shuffled[np.argsort(turn, kind="stable")[:most]]
