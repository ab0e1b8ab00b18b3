"""Answers and edits of the tree, as later commands see them."""

import pytest

from pictaxa import Collection, PictaxaError
from tests.painting import paint, paint_folders, paint_loose

SPECIES = {"Quercus ilex": "red", "Quercus robur": "green", "Acer campestre": "blue"}


@pytest.fixture
def bare(tmp_path):
    with Collection(paint_loose(tmp_path, ["red", "green"])) as photos:
        yield photos


@pytest.fixture
def herbarium(tmp_path):
    with Collection(paint_loose(paint_folders(tmp_path, SPECIES, 2), ["grey"]), labels="folders") as photos:
        yield photos


def labels(photos):
    return {row.path: row.labels for row in photos.list()}


def tree(photos):
    return photos.lesson().given.vocabulary


def groups(photos):
    return [set(group) for group in tree(photos).one_of]


def test_an_answer_outranks_the_import_and_survives_the_next(herbarium, tmp_path):
    herbarium.answers.say_of("Quercus ilex/0.jpg", "acer  CAMPESTRE")
    paint(tmp_path / "Quercus ilex" / "new.jpg", "red")
    assert labels(herbarium)["Quercus ilex/0.jpg"] == "Acer campestre"
    assert labels(herbarium)["Quercus ilex/new.jpg"] == "Quercus ilex"


def test_a_new_species_joins_the_group_under_its_genus(herbarium):
    herbarium.answers.say_of("grey-0.jpg", "Salix alba")
    herbarium.answers.say_of("grey-1.jpg", "Quercus sp.")
    assert groups(herbarium) == [{*SPECIES, "Salix alba"}]
    assert tree(herbarium).parents["Salix alba"] == "Salix"
    assert labels(herbarium)["grey-1.jpg"] == "Quercus"


def test_first_labels_exclude_each_other_until_the_person_says_otherwise(bare):
    bare.answers.say_of("red-0.jpg", "oak")
    bare.answers.say_of("red-0.jpg", "ash")
    bare.answers.say_of("green-0.jpg", "elm")
    assert (labels(bare)["red-0.jpg"], groups(bare)) == ("ash", [{"ash", "elm"}])
    bare.answers.set_one_of(False)
    bare.answers.say_of("red-0.jpg", "elm")
    assert (set(labels(bare)["red-0.jpg"].split(";")), groups(bare)) == ({"ash", "elm"}, [])
    with Collection(bare.folder.root, one_of=True) as again:
        assert groups(again) == [{"ash", "elm"}]


def test_two_labels_at_once_or_beside_keywords_are_tags(bare, tmp_path):
    bare.answers.say_of("red-0.jpg", ["dog", "beach"])
    assert groups(bare) == []
    paint(tmp_path / "album" / "a.jpg", "red", keywords=["dog"])
    with Collection(tmp_path / "album") as album:
        album.answers.say_of("a.jpg", "beach")
        assert set(labels(album)["a.jpg"].split(";")) == {"dog", "beach"}


def test_undo_spares_what_was_answered_since(herbarium):
    answers = herbarium.answers
    change = answers.say_of(["grey-0.jpg", "grey-1.jpg"], "Slaix alba")
    answers.say_of("grey-1.jpg", absent=["Slaix alba"])
    assert answers.undo(change) == 1
    assert list(answers.table()) == [("grey-1.jpg", "", "Slaix alba")]


def test_a_rename_holds_for_answers_and_later_imports(herbarium, tmp_path):
    herbarium.answers.say_of("grey-0.jpg", "Quercus ilex")
    herbarium.answers.rename("Quercus ilex", "holm oak")
    paint(tmp_path / "Quercus ilex" / "new.jpg", "red")
    assert list(labels(herbarium).values()).count("holm oak") == 4
    assert tree(herbarium).parents["holm oak"] == "Quercus"
    assert groups(herbarium) == [{"holm oak", "Quercus robur", "Acer campestre"}]


def test_two_labels_can_swap_their_names(herbarium):
    for label, name in (("Quercus ilex", "x"), ("Quercus robur", "Quercus ilex"), ("x", "Quercus robur")):
        herbarium.answers.rename(label, name)
    found = labels(herbarium)
    assert (found["Quercus ilex/0.jpg"], found["Quercus robur/0.jpg"]) == ("Quercus robur", "Quercus ilex")


def test_a_species_follows_its_new_genus_and_the_empty_one_goes(herbarium):
    herbarium.answers.rename("Acer campestre", "Negundo campestre")
    assert tree(herbarium).parents["Negundo campestre"] == "Negundo"
    assert "Acer" not in tree(herbarium)


def test_a_merge_can_be_undone(herbarium):
    herbarium.answers.say_of("grey-0.jpg", "Acer campestre")
    before = labels(herbarium), tree(herbarium)
    change = herbarium.answers.merge("Acer campestre", "Quercus ilex")
    assert list(labels(herbarium).values()).count("Quercus ilex") == 5
    assert set(tree(herbarium)) == {"Quercus", "Quercus ilex", "Quercus robur"}
    herbarium.answers.undo(change)
    assert (labels(herbarium), tree(herbarium)) == before


def test_species_merged_into_their_genus_make_it_a_member(herbarium):
    for species in ("Quercus ilex", "Quercus robur"):
        herbarium.answers.merge(species, "Quercus")
    assert groups(herbarium) == [{"Quercus", "Acer campestre"}]


def test_moves_build_a_tree_that_queries_use(herbarium):
    answers = herbarium.answers
    answers.move("Quercus", "Fagaceae")
    answers.move("Fagaceae", "Fagales")
    answers.rename("Fagaceae", "beech family")
    assert tree(herbarium).ancestors("Quercus ilex") == ("Quercus", "beech family", "Fagales")
    assert len(herbarium.search("Fagales")) == 4
    answers.move("Quercus", None)
    assert set(tree(herbarium)) == {*SPECIES, "Quercus", "Acer"}


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("rename", ("Quercus ilex", "quercus robur"), "Merge the two"),
        ("rename", ("Quercus ilex", "a;b"), "cannot be a label"),
        ("merge", ("Quercus", "Quercus ilex"), "below it"),
        ("move", ("Quercus", "Quercus ilex"), "below it"),
        ("move", ("Qercus", None), "Did you mean 'Quercus'"),
        ("say_of", ("nowhere.jpg", "oak"), "has no photo nowhere.jpg"),
    ],
)
def test_refusals(herbarium, verb, arguments, cause):
    with pytest.raises(PictaxaError, match=cause):
        getattr(herbarium.answers, verb)(*arguments)


def test_answers_are_a_source_but_do_not_hide_that_two_could_be_meant(bare, tmp_path):
    bare.answers.say_of("red-0.jpg", "oak")
    assert bare.lesson(detect=True).given.named == {"oak"}
    (tmp_path / "one.csv").write_text("path,label\nred-1.jpg,a\ngreen-0.jpg,b\n")
    (tmp_path / "two.csv").write_text("path,label\nred-1.jpg,c\ngreen-0.jpg,d\n")
    with pytest.raises(PictaxaError, match="more than one source"):
        bare.lesson(detect=True)
    with Collection(tmp_path, labels="none") as alone:
        assert alone.lesson(detect=True).given.named == {"oak"}


def test_a_mistyped_observation_column_does_not_pass_for_the_tables_own(bare, tmp_path, quick):
    (table := tmp_path / "t.csv").write_text("path,label,observation,tree\nred-0.jpg,a,1,x\ngreen-0.jpg,b,2,y\n")
    with Collection(tmp_path, labels=table, observation="tre") as photos:
        for verb in (photos.list, lambda: photos.evaluate(recipe=quick)):
            with pytest.raises(PictaxaError, match="--observation tre groups no photos"):
                verb()
    with Collection(tmp_path, labels=table, observation="Tree") as photos:
        listed = photos.lesson().photos
        assert set(listed.observations(listed.rows)) == {"", "x", "y"}
