import json
import zipfile

import numpy as np
import pytest

from pictaxa import Collection, Model, PictaxaError
from pictaxa.descriptors.colour.color_histogram import ColorHistogram
from pictaxa.model import archive
from tests.painting import paint, paint_folders, paint_loose


@pytest.fixture
def saved(tmp_path, quick):
    model = Collection(paint_folders(tmp_path / "secret-place", ["red", "blue"])).learn(recipe=quick)
    model.save(tmp_path / "colours.model")
    return model, tmp_path / "colours.model"


def rewrite(path, change):
    with zipfile.ZipFile(path) as original:
        members = {name: original.read(name) for name in original.namelist()}
    document = json.loads(members["pictaxa-model.json"])
    change(document)
    with zipfile.ZipFile(path, "w") as changed:
        for name, data in (members | {"pictaxa-model.json": json.dumps(document)}).items():
            changed.writestr(name, data)


def test_a_model_comes_back_whole(tmp_path, saved):
    model, path = saved
    loaded = Model.load(path)
    assert (loaded.identity, repr(loaded)) == (model.identity, repr(model))
    assert loaded.examples.thumbnail(0) == model.examples.thumbnail(0) != b""
    new = paint_loose(tmp_path / "new", ["red", "blue"])
    after, before = Collection(new, tmp_path / "a.sqlite").tag(loaded), Collection(new).tag(model)
    assert [tuple(row) for row in after] == [pytest.approx(tuple(row)) for row in before]


def test_it_holds_no_paths(saved):
    content = saved[1].read_bytes()
    assert b"secret-place" not in content
    assert b".jpg" not in content


def test_it_holds_no_picture_of_an_unlabelled_photo(tmp_path, quick):
    for number in range(8):
        paint(tmp_path / f"{number}.jpg", ["red", "blue"][number % 2], keywords=["rose"] * (number in (0, 2)))
    examples = Collection(tmp_path).learn(recipe=quick).examples
    assert sorted((examples.names(row), bool(examples.thumbnail(row))) for row in range(8)) == [
        *[((), False)] * 6,
        *[(("rose",), True)] * 2,
    ]


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved[1], lambda document: document.update(format=archive.FORMAT + 1))
    with pytest.raises(PictaxaError, match=r"newer pictaxa.*Upgrade"):
        Model.load(saved[1])


def test_an_altered_model_is_refused(saved):
    rewrite(saved[1], lambda document: document["labels"].reverse())
    with pytest.raises(PictaxaError, match="checksum"):
        Model.load(saved[1])


def test_another_version_of_a_descriptor_is_refused_by_name(saved, monkeypatch):
    monkeypatch.setattr(ColorHistogram, "version", 99)
    with pytest.raises(PictaxaError, match=r"color_histogram.*Upgrade"):
        Model.load(saved[1])


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: b"path,label\n", lambda data: data[:-200]])
def test_a_file_that_is_no_model_is_refused(saved, damage):
    saved[1].write_bytes(damage(saved[1].read_bytes()))
    with pytest.raises(PictaxaError, match="not a pictaxa model"):
        Model.load(saved[1])


def test_any_state_survives(tmp_path):
    ragged = np.fromiter([np.ones((2, 3)), np.zeros((0, 3))], object)
    state = {"$array": "a label", "nested": {3: [np.float32(0.5), None, float("inf")]}, "rows": ragged}
    with (tmp_path / "file").open("w+b") as stream:
        archive.write(stream, {"state": state})
        with archive.reading(stream, "file") as content:
            restored = content["state"]
    assert [row.tolist() for row in restored.pop("rows")] == [[[1, 1, 1]] * 2, []]
    assert restored == {"$array": "a label", "nested": {3: [0.5, None, float("inf")]}}
