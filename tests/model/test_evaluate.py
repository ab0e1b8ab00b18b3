import json

import pytest

from pictaxa import Collection, PictaxaError
from tests.painting import paint, paint_folders, paint_loose

PRIMARY = ["red", "green", "blue"]


def test_mistakes_and_untaught_labels_count_against_a_model(tmp_path, quick):
    model = Collection(paint_folders(tmp_path / "train", PRIMARY)).learn(recipe=quick)
    test = paint_folders(tmp_path / "test", [*PRIMARY, "yellow"], count=2)
    paint(test / "red" / "wrong.jpg", "blue")
    paint(test / "red" / "right.jpg", "red")
    evaluation = Collection(test).evaluate(model)
    assert evaluation.overall["photos"] == 10
    assert evaluation.overall["top1"] == pytest.approx(0.7)
    top1 = {row.label: row.top1 for row in evaluation}
    assert top1 == pytest.approx({"(all)": 0.7, "red": 0.75, "green": 1, "blue": 1, "yellow": 0})


def test_its_labels_are_not_stored(tmp_path, quick):
    test = paint_folders(tmp_path / "test", PRIMARY, count=2)
    Collection(test).evaluate(recipe=quick, train=paint_folders(tmp_path / "train", PRIMARY), labels="folders")
    assert set(Collection(test).list()["labels"]) == {""}


def test_the_training_folders_table_is_found_beside_it(tmp_path, quick):
    for split in ("train", "test"):
        photos = sorted(paint_loose(tmp_path / split, PRIMARY).iterdir())
        (tmp_path / f"{split}.csv").write_text("path,label\n" + "".join(f"{p.name},{p.name[:-6]}\n" for p in photos))
    found = Collection(tmp_path / "test").evaluate(recipe=quick, train=tmp_path / "train", labels=tmp_path / "test.csv")
    assert found.overall["top1"] == 1


def test_cross_validation_keeps_an_observation_together(tmp_path, quick):
    """Each plant has a colour of its own, so only a leak between folds could tell its label."""
    lines = ["path,label,plant"]
    for colour, label in {"red": "a", "green": "a", "blue": "b", "yellow": "b"}.items():
        lines += [f"{paint(tmp_path / f'{colour}{number}.jpg', colour).name},{label},{colour}" for number in range(8)]
    (tmp_path / "grouped.csv").write_text("\n".join(lines))
    (tmp_path / "loose.csv").write_text("\n".join([lines[0], *(f"{line} {at}" for at, line in enumerate(lines[1:]))]))
    assert Collection(tmp_path).evaluate(recipe=quick, labels=tmp_path / "loose.csv").overall["top1"] == 1
    assert Collection(tmp_path).evaluate(recipe=quick, labels=tmp_path / "grouped.csv").overall["top1"] < 0.7


def test_a_model_of_other_labels_is_refused(tmp_path, quick):
    model = Collection(paint_folders(tmp_path / "train", ["red", "green"])).learn(recipe=quick)
    with pytest.raises(PictaxaError, match="knows none of these labels"):
        Collection(paint_folders(tmp_path / "test", ["blue", "yellow"])).evaluate(model)


def test_scoring_a_model_on_its_own_examples_is_pointed_out(tmp_path, quick, caplog):
    photos = Collection(paint_folders(tmp_path, PRIMARY))
    photos.evaluate(photos.learn(recipe=quick))
    assert "learned from 18 of these 18 photos" in caplog.text


def test_json_has_the_measures_and_the_labels(tmp_path, quick, pictaxa_cli):
    ran = pictaxa_cli("evaluate", paint_folders(tmp_path, PRIMARY), "--recipe", quick, "--format", "json")
    document = json.loads(ran.out)
    assert [document[name] for name in ("top1", "top5", "mrr", "map", "auc")] == [1] * 5
    assert 0 <= document["calibration_error"] < 0.3
    assert sorted(row["label"] for row in document["labels"]) == sorted(PRIMARY)
