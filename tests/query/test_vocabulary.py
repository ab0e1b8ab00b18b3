import numpy as np
import pytest

from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.query import Query
from pictaxa.query.syntax import Label
from tests.query.formulas import all_worlds, random_formula

TREES = Vocabulary(
    {"Quercus": None, "Quercus ilex": "Quercus", "Quercus robur": "Quercus", "Acer": None, "Acer opalus": "Acer"},
    one_of=(("Quercus ilex", "Quercus robur", "Acer opalus"),),
)
LEAF = {"Quercus": 0.7, "Quercus ilex": 0.4, "Quercus robur": 0.2, "Acer": 0.25, "Acer opalus": 0.25}

SCENES = Vocabulary(
    {"people": None, "man": "people", "woman": "people", "alone": "people", "crowd": "people", "dog": None},
    one_of=(("alone", "crowd"),),
)
SCENE = {"people": 0.5, "man": 0.4, "woman": 0.3, "alone": 0.1, "crowd": 0.3, "dog": 0.2}

MIXED = Vocabulary(
    {"wild": None, "animal": "wild", "fox": "animal", "hare": "animal", "tracks": "animal", "oak": "wild", "car": None},
    one_of=(("fox", "hare", "oak", "car"),),
)
FIELD = {"wild": 0.9, "animal": 0.8, "fox": 0.2, "hare": 0.1, "tracks": 0.6, "oak": 0.4, "car": 0.25}

CASES = [(TREES, LEAF), (SCENES, SCENE), (MIXED, FIELD)]


@pytest.mark.parametrize(
    ("case", "text", "score"),
    [
        (0, 'Quercus and "quercus ILEX"', 0.4),
        (0, 'Quercus or "Quercus ilex"', 0.7),
        (0, 'Quercus and not "Quercus ilex"', 0.3),
        (0, 'Quercus and not ("Quercus ilex" or "Quercus robur")', 0.1),
        (0, '"Quercus ilex" or "Acer opalus"', 0.65),
        (0, '"Quercus ilex" and "Quercus robur"', 0),
        (0, "Quercus or Acer", 0.95),
        (0, 'Quercus and "Acer opalus"', 0),
        (1, "man and woman", 0.4 * 0.3 / 0.5),
        (1, "man and dog", 0.4 * 0.2),
        (1, "alone or crowd", 0.4),
        (1, "man and not people", 0),
        (2, "animal and fox", 0.2),
        (2, "animal and not fox", 0.6),
        (2, "fox or oak", 0.6),
        (2, "tracks and not wild", 0),
    ],
)
def test_worked_values(case, text, score):
    vocabulary, values = CASES[case]
    assert Query(text).evaluate(values, vocabulary) == pytest.approx(score, abs=1e-12)


@pytest.mark.parametrize(("vocabulary", "values"), CASES)
def test_every_label_keeps_its_probability(vocabulary, values):
    others = " or ".join(f'"{label}"' for label in vocabulary)
    for label, value in values.items():
        assert Query(f'"{label}"').evaluate(values, vocabulary) == pytest.approx(value)
        assert Query(f'({others}) and "{label}"').evaluate(values, vocabulary) == pytest.approx(value)


@pytest.mark.parametrize(("vocabulary", "values"), CASES)
def test_a_formula_scores_the_sum_of_the_worlds_that_the_vocabulary_allows(vocabulary, values):
    worlds = all_worlds(list(vocabulary))
    rules = [~worlds[label] | worlds[parent] for label, parent in vocabulary.parents.items() if parent]
    rules += [sum(worlds[label].astype(int) for label in group) <= 1 for group in vocabulary.one_of]
    worlds = {label: column[np.all(rules, axis=0)] for label, column in worlds.items()}
    rows = [dict(zip(worlds, row, strict=True)) for row in zip(*worlds.values(), strict=True)]
    texts = [" and ".join(f'{"" if true else "not"} "{label}"' for label, true in row.items()) for row in rows]
    mass = np.array([Query(text).evaluate(values, vocabulary) for text in texts])
    assert mass.sum() == pytest.approx(1)
    for seed in range(60):
        text, holds = random_formula(np.random.default_rng(seed), list(vocabulary), 2)
        assert Query(text).evaluate(values, vocabulary) == pytest.approx(mass[holds(worlds)].sum(), abs=1e-12)


def test_only_labels_that_matter_are_asked_for():
    assert len(Query('"Quercus ilex" or "Quercus robur" or "Acer opalus"').formula(TREES).atoms) == 3
    assert [str(atom) for atom in Query("man and woman").formula(SCENES).atoms] == ["man", "woman", "people"]


def test_a_synonym_is_its_label():
    vocabulary = Vocabulary({"Quercus ilex": None}, synonyms={"holm oak": "Quercus ilex"})
    assert Query('"Holm oak" and quercus_ilex').evaluate({"Quercus ilex": 0.4}, vocabulary) == 0.4


def test_values_that_break_the_rules_are_mended():
    assert Query("people and man").evaluate({"people": 0.1, "man": 0.4}, SCENES) == pytest.approx(0.4)
    assert Query("alone or crowd").evaluate({"alone": 0.9, "crowd": 0.6}, SCENES) == pytest.approx(1)
    assert Query("man and woman").evaluate({"people": 0, "man": 0, "woman": 0}, SCENES) == 0


def test_effects_follow_the_vocabulary():
    genus, species = Query('Quercus and not "Quercus ilex"').explain(LEAF, TREES)
    assert (genus.effect, species.effect) == pytest.approx((0.3 / 0.7, -0.7))


@pytest.mark.parametrize(("vocabulary", "values"), CASES)
def test_a_score_lies_within_its_bounds_whichever_labels_are_unknown(vocabulary, values):
    rng = np.random.default_rng(0)
    known = {Label(label): np.where(rng.random(40) < 0.4, np.nan, value) for label, value in values.items()}
    for _ in range(40):
        query = Query(random_formula(rng, list(vocabulary), 2, {})[0])
        formula, score = query.formula(vocabulary), query.evaluate(values, vocabulary)
        assert np.all(formula.bound(known, np.minimum) - 1e-12 <= score)
        assert np.all(score <= formula.bound(known) + 1e-12)


def test_a_thousand_species_add_up():
    names = [f"s{number}" for number in range(1000)]
    vocabulary = Vocabulary(dict.fromkeys(names), one_of=(tuple(names),))
    assert Query(" or ".join(names)).evaluate(dict.fromkeys(names, 5e-4), vocabulary) == pytest.approx(0.5)
