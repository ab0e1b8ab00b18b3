import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictaxa.errors import PictaxaError
from pictaxa.query import Query, QuerySyntaxError, quote, spell
from pictaxa.query.syntax import Comparison, Label, Like, Place, Text


@pytest.mark.parametrize(
    ("text", "atom"),
    [
        ("android", Label("android")),
        ("Notre-Dame", Label("notre-dame")),
        ("B&W", Label("b&w")),
        ("O'Brien", Label("o'brien")),
        ("2019", Label("2019")),
        ("like", Label("like")),
        ("'not'", Label("not")),
        ("“Chêne  VERT”", Label("che\u0302ne vert")),
        ("猫", Label("猫")),
        ("बिल्ली", Label("बिल्ली")),
        (r'LIKE("C:\new\a.jpg", BY=Gabor)', Like(r"C:\new\a.jpg", "gabor")),
        ("like(2019/a.jpg)", Like("2019/a.jpg")),
        ("near(-43.61,3.88, km=30)", Place((-43.61, 3.88), 30, graded=False)),
        ('gps("a.jpg")', Place("a.jpg", 10, graded=True)),
        ('text("Dog on a beach")', Text("dog on a beach")),
        ("Year>=2020", Comparison("year", ">=", "2020")),
        ("rating!=3", Comparison("rating", "!=", "3")),
        ("taken<2020-05-01T10:30", Comparison("taken", "<", "2020-05-01T10:30")),
        ('"Leaf type" == ""', Comparison("leaf type", "=", "")),
    ],
)
def test_atoms(text, atom):
    assert Query(text).atoms == (atom,)
    assert Query(str(atom)).atoms == (atom,)


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("dog and|", "missing"),
        ("dog and |or cat", "missing"),
        ("(dog or cat|", "closing bracket"),
        ("dog|)", "closes nothing"),
        ("Quercus |ilex", "quotes around a name"),
        ("dog |not cat", "Expected `and` or `or`"),
        ('dog and |"cat', "quotation mark"),
        ("dog^|1.5 and cat", "from 0 to 1"),
        ("dog^|nan and cat", "from 0 to 1"),
        ("dog^ |and cat", "must follow"),
        ("dog|^0.5", "operand of"),
        ("not (dog|^0.5) and cat", "operand of"),
        ("year >|", "value is missing"),
        ("|lik(a.jpg)", "Did you mean 'like'"),
        ("|like()", "Write it as"),
        ("like(a.jpg, |km=3)", "does not take"),
        ("text(a |dog)", "quotes around text"),
        ('text(|"")', "empty"),
        ("near(|91, 3)", "latitude"),
        ("near(43, 3, km=|-1)", "kilometres"),
        ("(" * 64 + "|" + "(" * 5000 + "a", "nested too deeply"),
        ("not " * 64 + "|not a", "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_points_at_its_place(marked, message):
    with pytest.raises(QuerySyntaxError, match=message) as caught:
        Query(marked.replace("|", ""))
    assert caught.value.position == marked.index("|")


def test_the_mark_stands_under_wide_characters():
    with pytest.raises(QuerySyntaxError) as caught:
        Query("猫 dog")
    assert str(caught.value).splitlines()[1:] == ["  猫 dog", "     ^"]


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("a or " * 30_000 + "a", "limit")], ids=["0", "long"])
def test_sizes_out_of_range(text, message):
    with pytest.raises(PictaxaError, match=message):
        Query(text)


def test_the_deepest_query_allowed_works_and_prints():
    query = Query(
        "".join(f"(a{level}^? {'and' if level % 2 else 'or'} " for level in range(63)) + "b" + ")^1" * 62 + ")"
    )
    assert Query(str(query.with_weights([0.5] * 63))).weights.count(0.5) == 63


@given(st.text(min_size=1).filter(str.strip) | st.sampled_from(['a" or "b', "x\\", "OR", "a^0", "like(x)"]))
def test_any_name_stays_one_label(name):
    assert Query(spell(name)).atoms == Query(quote(name)).atoms == (Label(name),)


@given(st.lists(st.sampled_from([*"a()^?,=\"'!\\ ", " and ", " not ", "0.5", "near", "like"]), max_size=12))
def test_any_text_parses_or_gives_a_message(pieces):
    try:
        query = Query("".join(pieces))
    except PictaxaError as error:
        assert "." in str(error)
    else:
        assert Query(str(query)) == query


def test_weights_open_on_graded_operands_only():
    query = Query("dog^0.5 and year > 2020 and not (cat or near(1, 2)) and gps(1, 2)").with_open_weights()
    assert query == Query("dog^? and year > 2020 and (not (cat or near(1, 2)))^? and gps(1, 2)^?")
    assert Query("dog").with_open_weights() == Query("dog")
