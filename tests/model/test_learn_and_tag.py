"""The main job, through the Python API."""

import shutil

import numpy as np
import pytest

import pictaxa
from pictaxa import Collection, PictaxaError
from tests.painting import paint, paint_folders, paint_loose

PRIMARY = ["red", "green", "blue"]
OAKS = {"Quercus ilex": "red", "Quercus robur": "yellow", "Acer campestre": "blue"}


@pytest.fixture
def model(tmp_path, quick):
    return Collection(paint_folders(tmp_path / "examples", PRIMARY)).learn(recipe=quick)


def best(tags):
    found = {}
    for row in tags:
        found.setdefault(row.path, row.label)
    return found


def test_new_photos_get_the_label_of_their_kind(tmp_path, model):
    tags = Collection(paint_loose(tmp_path / "new", PRIMARY)).tag(model)
    assert list(tags.columns) == ["path", "label", "probability", "status"]
    assert best(tags) == {f"{colour}-{number}.jpg": colour for colour in PRIMARY for number in range(2)}
    assert "given" not in set(tags["status"])


@pytest.mark.parametrize("one_of", [True, False])
def test_one_example_of_each_label_is_enough_to_guess_but_not_to_be_sure(tmp_path, quick, one_of):
    model = Collection(paint_folders(tmp_path / "examples", PRIMARY, count=1), one_of=one_of).learn(recipe=quick)
    tags = Collection(paint_loose(tmp_path / "new", PRIMARY)).tag(model)
    assert all(path.split("-")[0] == label for path, label in best(tags).items())
    assert "sure" not in set(tags["status"])


def test_all_scores_has_each_label_once_and_they_add_up(tmp_path, model):
    frame = Collection(paint_loose(tmp_path / "new", PRIMARY)).tag(model, all_scores=True).to_pandas()
    assert frame.groupby("path").label.apply(sorted).tolist() == [sorted(PRIMARY)] * 6
    assert np.allclose(frame.groupby("path").probability.sum(), 1, atol=1e-5)
    assert (frame.status == "no").sum() == 12


def test_a_photos_result_does_not_depend_on_its_folder(tmp_path, model):
    crowd = paint_loose(tmp_path / "crowd", PRIMARY)
    (tmp_path / "alone").mkdir()
    shutil.copy(crowd / "red-0.jpg", tmp_path / "alone")
    alone, among = (Collection(folder).tag(model, all_scores=True) for folder in (tmp_path / "alone", crowd))
    expected = [row.probability for row in among if row.path == "red-0.jpg"]
    assert alone["probability"] == pytest.approx(expected, rel=1e-4)


def test_without_a_model_the_folders_own_labels_teach_and_stay_given(tmp_path, quick):
    root = paint_loose(paint_folders(tmp_path, PRIMARY), PRIMARY)
    for _ in range(2):  # the second run must not have taken the guesses for labels
        tags = Collection(root).tag(recipe=quick, best=True)
        assert all(row.path.startswith(row.label) for row in tags)
        assert all((row.status == "given") == ("/" in row.path) for row in tags)
        assert len(tags) == 24


def test_a_given_label_stands_even_where_the_model_disagrees(tmp_path, model):
    paint(tmp_path / "new" / "odd.jpg", "red", keywords=["BLUE", "holiday"])
    assert list(Collection(tmp_path / "new").tag(model)) == [("odd.jpg", "blue", 1.0, "given")]


def test_a_given_genus_narrows_the_guess_to_its_species(tmp_path, quick):
    root = paint_folders(tmp_path, OAKS)
    paint(root / "Quercus sp." / "blue.jpg", "blue")
    rows = [row for row in Collection(root).tag(recipe=quick) if row.path.endswith("blue.jpg")]
    assert (rows[0].label, rows[0].status) == ("Quercus", "given")
    assert rows[1].label in ("Quercus ilex", "Quercus robur")
    assert rows[1].probability >= 0.5


def test_independent_labels_come_in_any_number(tmp_path, quick):
    mixes = [("red",), ("blue",), ("red", "blue"), ("grey",)]
    lines = ["path,red,blue"]
    for number in range(40):
        colours = mixes[number % 4]
        paint(tmp_path / "examples" / f"{number}.jpg", *colours)
        lines.append(f"{number}.jpg,{int('red' in colours)},{int('blue' in colours)}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    model = Collection(tmp_path / "examples").learn(recipe=quick, labels=tmp_path / "labels.csv")
    for colours in mixes:
        paint(tmp_path / "new" / f"{'+'.join(colours)}.jpg", *colours)
    tags = Collection(tmp_path / "new").tag(model)
    assert {(row.path, row.label) for row in tags} == {
        ("red.jpg", "red"),
        ("blue.jpg", "blue"),
        ("red+blue.jpg", "red"),
        ("red+blue.jpg", "blue"),
        ("grey.jpg", ""),
    }
    assert [row.status for row in tags if row.path == "grey.jpg"] == ["no"]


def test_a_missing_keyword_is_not_taken_for_a_no(tmp_path, quick):
    for number in range(150):
        colour = PRIMARY[number % 3]
        paint(tmp_path / f"{colour}-{number}.jpg", colour, keywords=["rose"] if number % 15 == 0 else ())
    tags = Collection(tmp_path).tag(recipe=quick)
    proposed = [row.path for row in tags if row.label == "rose" and row.status != "given"]
    assert sum(path.startswith("red") for path in proposed) >= 30
    assert all(path.startswith("red") for path in proposed)


def test_two_species_lists_become_one(tmp_path, quick):
    first, second = paint_folders(tmp_path / "a", ["red", "green"]), paint_folders(tmp_path / "b", ["blue", "yellow"])
    model = Collection(first).learn(second, recipe=quick)
    assert [sorted(group) for group in model.vocabulary.one_of] == [["blue", "green", "red", "yellow"]]
    assert len(Collection(paint_loose(tmp_path / "new", ["blue"], count=1)).tag(model)) == 1


def test_a_later_collection_corrects_an_earlier_one(tmp_path, quick):
    first = paint_folders(tmp_path / "a", ["red", "green"])
    (tmp_path / "b" / "green").mkdir(parents=True)
    shutil.copy(paint(first / "red" / "mistake.jpg", "green"), tmp_path / "b" / "green")
    counts = Collection(first).learn(tmp_path / "b", recipe=quick).to_pandas().set_index("label").photos
    assert counts.to_dict() == {"green": 7, "red": 6}


def test_labels_follow_their_source(tmp_path, quick):
    root = paint_folders(tmp_path, PRIMARY)
    Collection(root).learn(recipe=quick)
    (root / "red").rename(root / "crimson")
    assert set(Collection(root).list()["labels"]) == {"crimson", "green", "blue"}
    assert sorted(Collection(root).learn(recipe=quick).labels) == ["blue", "crimson", "green"]


def test_only_and_skip_narrow_learning_and_tagging(tmp_path, quick):
    examples = Collection(paint_folders(tmp_path / "examples", OAKS))
    oaks = examples.learn(recipe=quick, only="quercus")
    assert (sorted(oaks.labels), len(oaks.examples)) == (["Quercus ilex", "Quercus robur"], 12)
    tags = Collection(paint_loose(tmp_path / "new", ["red", "blue"], 1)).tag(examples.learn(recipe=quick), skip="Acer")
    assert best(tags) == {"blue-0.jpg": "", "red-0.jpg": "Quercus ilex"}
    with pytest.raises(PictaxaError, match="Did you mean 'Quercus'"):
        examples.learn(recipe=quick, only="Qercus")


def test_tags_keep_to_the_vocabulary(tmp_path, quick):
    lines = ["path,day,night,sky,clouds"]
    for number in range(32):
        colour = ["yellow", "blue", "grey", "red"][number % 4]
        paint(tmp_path / "examples" / f"{number}.jpg", colour)
        lines.append(
            f"{number}.jpg," + {"yellow": "1,0,1,0", "blue": "0,1,0,0", "grey": "0,0,1,1"}.get(colour, "0,0,0,0")
        )
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (tmp_path / "rules.toml").write_text('one_of = [["day", "night"]]\n[tree]\nsky = ["clouds"]\n')
    examples = Collection(tmp_path / "examples", labels=tmp_path / "labels.csv", vocabulary=tmp_path / "rules.toml")
    for colours in (("yellow", "blue"), ("grey", "red"), ("grey", "blue"), ("red",)):
        paint(tmp_path / "new" / f"{'+'.join(colours)}.jpg", *colours)
    tags = Collection(tmp_path / "new").tag(examples.learn(recipe=quick), all_scores=True).to_pandas()
    scores = tags[tags.label != ""].pivot(index="path", columns="label", values="probability")
    assert (scores.day + scores.night <= 1 + 1e-6).all()
    assert (scores.clouds <= scores.sky).all()
    assert scores.loc["red.jpg"].max() < 0.5  # a group that some examples lack forces no choice


def test_labels_that_break_a_rule_are_named(tmp_path, quick, caplog):
    root = paint_folders(tmp_path / "examples", ["red", "blue"])
    rows = [f"{colour}/{number}.jpg,{colour}" for colour in ("red", "blue") for number in range(6)]
    (tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows, "red/0.jpg,blue"]))
    (tmp_path / "rules.toml").write_text('one_of = [["red", "blue"]]\n')
    Collection(root, labels=tmp_path / "labels.csv", vocabulary=tmp_path / "rules.toml").learn(recipe=quick)
    assert any("exclude each other" in message and "red/0.jpg" in message for message in caplog.messages)


def test_an_observation_gets_one_answer(tmp_path, model):
    for number, colour in enumerate(["red", "red", "red", "blue"]):
        paint(tmp_path / "new" / "tree 1" / f"{number}.jpg", colour)
    paint(tmp_path / "new" / "tree 2" / "0.jpg", "blue")
    tags = Collection(tmp_path / "new", observation="folder").tag(model, by_observation=True, best=True)
    assert tags["label"].tolist() == ["red"] * 4 + ["blue"]


def test_identify_pools_the_photos_and_shows_examples_of_each_candidate(tmp_path, model):
    photos = [paint(tmp_path / f"{number}.jpg", colour) for number, colour in enumerate(["green", "green", "blue"])]
    candidates = pictaxa.identify(photos, model, top=2)
    assert candidates["label"] == ["green", "blue"]
    for candidate in candidates.answers[0].candidates:
        assert [model.examples.names(row) for row in candidate.examples] == [(candidate.label,)] * 3
    assert pictaxa.identify(photos, model, top=1, each=True)["label"] == ["green", "green", "blue"]


def test_one_label_alone_cannot_be_learned(tmp_path, quick):
    with pytest.raises(PictaxaError, match="something else"):
        Collection(paint_folders(tmp_path, ["red"]), labels="folders").learn(recipe=quick)
