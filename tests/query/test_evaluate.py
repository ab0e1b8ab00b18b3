import numpy as np
import pytest

from pictaxa.errors import PictaxaError
from pictaxa.query import Query
from pictaxa.query.syntax import Label
from tests.query.formulas import by_truth_table, random_formula

ABC = {"a": 0.6, "b": 0.5, "c": 0.3}


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("a and a", 0.6),
        ("a and not A", 0),
        ("a or not a", 1),
        ("(a and b) or (a and c)", 0.39),
        ("a AND b Or NOT a and c", 0.42),
        ("a and b or b and c or a and c", 0.45),
        ("a^0.8 and b^0.4", 0.544),
        ("a^0.8 or b^0.4", 0.584),
        ("a^0 and b", 0.5),
        ("a^0 or b", 0.5),
        ("not a^0.5 and b", 0.35),
        ("a^? and b^?", 0.3),
    ],
)
def test_worked_values(text, score):
    assert Query(text).evaluate(ABC) == pytest.approx(score, abs=1e-12)


@pytest.mark.parametrize("seed", range(150))
def test_random_formulas_equal_the_truth_table_and_survive_printing(seed):
    rng, weights = np.random.default_rng(seed), {}
    text, holds = random_formula(rng, list("abcde"), 4, weights)
    values = {name: np.append(rng.random(5), rng.integers(0, 2, 2)) for name in "abcde"}
    query = Query(text)
    assert np.abs(query.evaluate(values) - by_truth_table(holds, values | weights)).max() < 1e-12
    assert Query(str(query)) == query


def test_matrices_broadcast_with_a_weight_per_row_and_stay_float32():
    rng = np.random.default_rng(0)
    a, b, weight = rng.random((70, 900), np.float32), rng.random(900, np.float32), rng.random((70, 1))
    scores = Query("a^? and b").evaluate({"a": a, "b": b}, weights=[weight])
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores, (1 - weight * (1 - a)) * b, atol=1e-6)


def test_booleans_empty_arrays_and_other_atoms_by_their_text():
    query = Query('year >= 2020 or text("Dog")')
    assert query.evaluate({"year >= 2020": [True, False], 'text("dog")': [True, False]}).tolist() == [1, 0]
    assert query.evaluate({"year >= 2020": [], 'text("dog")': []}).shape == (0,)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dog": [0.1], "cats": [0.2]}, "Did you mean 'cats'"),
        ({"dog": [0.1], "cat": [1.2]}, "from 0 to 1"),
        ({"dog": [0.1], "cat": [np.nan]}, "from 0 to 1"),
        ({"dog": [0.1], "cat": ["x"]}, "from 0 to 1"),
        ({"dog": [0.1, 0.2], "cat": [0.1, 0.2, 0.3]}, "shapes"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(PictaxaError, match=message):
        Query("dog and cat").evaluate(values)


def test_a_long_plain_query_is_fine():
    names = [f"a{number}" for number in range(3000)]
    assert Query(" or ".join(names)).evaluate(dict.fromkeys(names, 1e-4)) == pytest.approx(1 - (1 - 1e-4) ** 3000)


def test_a_condition_may_be_repeated_in_every_part():
    query = Query(" or ".join(f"x and a{number}" for number in range(2000)))
    assert query.evaluate(dict.fromkeys(query.atoms, 0.5)) == pytest.approx(0.5)


def test_a_diagram_that_explodes_is_refused():
    first = " or ".join(f"a{number}" for number in range(40))
    crossed = " or ".join(f"a{number} and b{number}" for number in range(40))
    with pytest.raises(PictaxaError, match="too complex"):
        Query(f"({first}) and ({crossed})")


def test_an_effect_is_the_swing_between_true_and_false():
    reasons = Query("a and not b and (c or not c)").explain(ABC)
    assert [(str(reason.atom), reason.value) for reason in reasons] == list(ABC.items())
    assert [reason.effect for reason in reasons] == pytest.approx([0.5, -0.6, 0])


def test_what_can_still_match():
    formula = Query("(year = 1 or month = 2^0) and (a or width = 3) and not height = 4").formula()
    year, month, _, width, height = formula.atoms
    known = {year: [1, 0, 1, 1], month: [1, 1, 1, 1], width: [0, 0, 0, 1], height: [0, 0, 1, 0]}
    assert formula.bound(known).tolist() == [1, 0, 0, 1]
    assert formula.bound(known, np.minimum).tolist() == [0, 0, 0, 1]
    assert formula.bound(known | {Label("a"): [0.2, np.nan, np.nan, 0]}).tolist() == [0.2, 0, 0, 1]
