import numpy as np

from pictaxa.labels.given import Given
from pictaxa.labels.statements import Statements
from pictaxa.labels.targets import Targets
from pictaxa.labels.vocabulary import Vocabulary

TREES = Vocabulary(
    {"Quercus": None, "ilex": "Quercus", "robur": "Quercus", "Acer": None, "campestre": "Acer", "blurred": None},
    one_of=(("ilex", "robur", "campestre"),),
)


def given(*sayings, complete=()):
    return Given.of(Statements(TREES, dict(enumerate(sayings, 1)), set(complete)))


def spelled(known, photo=1):
    return "".join("?-+"[value + 1] for value in known.values(np.array([photo]))[0])


def test_what_follows_from_a_saying():
    assert spelled(given({"ilex": True})) == "++---?"
    assert spelled(given({"Quercus": True})) == "+??--?"
    assert spelled(given({"Quercus": False})) == "---???"
    assert spelled(given({"blurred": True})) == "?????+"
    assert spelled(given({"ilex": True}, complete=[1])) == "++----"
    assert spelled(given({"ilex": True}), photo=99) == "??????"


def test_an_answer_cancels_what_it_contradicts_and_no_more():
    imported = given({"ilex": True, "blurred": True})
    assert spelled(imported.overruled({1: {"campestre": True}})) == "---+++"
    assert spelled(imported.overruled({1: {"ilex": False}})) == "?-???+"
    assert spelled(imported.overruled({1: {"Quercus": True}})) == "++---+"


def test_another_vocabulary_brings_its_spelling_and_its_logic():
    keywords = Given.of(Statements(Vocabulary({"ILEX": None, "holiday": None}), {1: {"ILEX": True, "holiday": True}}))
    assert spelled(keywords.under(TREES)) == "++---?"


def targets(known, count):
    return Targets.of(known.values(np.arange(1, count + 1)), np.arange(count), TREES)


def test_the_ancestors_of_a_group_are_not_taught_and_a_keyword_is_presumed_absent():
    found = targets(given({"ilex": True, "blurred": True}, {"campestre": True}, {"Quercus": True}), 3)
    assert found.labels == ("ilex", "campestre", "blurred")
    assert found.values.tolist() == [[1, 0, 1], [0, 1, 0], [-1, 0, 0]]
    assert (found.presumed, [columns.tolist() for columns in found.one_of]) == ({"blurred"}, [[0, 1]])


def test_a_photo_with_two_rival_labels_teaches_neither():
    found = targets(given({"ilex": True}, {"robur": True}, {"ilex": True, "robur": True}), 3)
    assert found.values.tolist() == [[1, 0], [0, 1], [-1, -1]]
