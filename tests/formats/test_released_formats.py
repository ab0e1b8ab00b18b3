"""What a release stored opens whole. Each folder here was written by one release, and never changes.

For a new format, `python -m tests.formats.test_released_formats NAME` writes a new folder.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

from pictaxa import Collection, Model
from tests.painting import paint, paint_folders, paint_loose

HERE = Path(__file__).parent
SPECIES = {"Quercus ilex": "red", "Quercus robur": "yellow", "Acer campestre": "blue"}
MODELS = ("species.model", "tags.model")


def content(folder):
    """All that a user can get back from the stored files."""
    with Collection(folder / "photos", folder / "catalog.sqlite") as photos:
        found = {"list": list(photos.list()), "answers": list(photos.answers.table())}
        found["search"] = [row.path for row in photos.search('Quercus and habitat = "wood"')]
        for name in MODELS:
            model = Model.load(folder / name)
            examples = [(model.examples.names(at), len(model.examples.thumbnail(at))) for at in range(9)]
            scores = {f"{row.path} {row.label}": row.probability for row in photos.tag(model, all_scores=True)}
            found[name] = {"examples": examples, "labels": model.to_pandas().photos.tolist(), "scores": scores}
        found["undo"] = [(row.path, row.keyword) for row in photos.export("xmp", undo=True, dry_run=True)]
    return json.loads(json.dumps(found))


@pytest.mark.parametrize("release", sorted(path.parent.name for path in HERE.glob("*/expected.json")))
def test_a_catalog_and_its_models_open_whole(release, tmp_path, monkeypatch):
    def encode(*_):
        raise AssertionError("the stored vectors were not found")

    monkeypatch.setattr("pictaxa.descriptors.neural.encoders.Encoder.compute", encode)
    expected = json.loads((HERE / release / "expected.json").read_text())
    for name in MODELS:
        expected[name]["scores"] = pytest.approx(expected[name]["scores"], abs=1e-3)
    assert content(shutil.copytree(HERE / release, tmp_path / "copy")) == expected


def write(folder):
    root = paint_loose(paint_folders(folder / "photos", SPECIES, count=3), ["red", "blue"], count=1)
    paint(root / "answered.jpg", "yellow", keywords=["holiday"])
    (root / "facts.csv").write_text("path,habitat\nred-0.jpg,wood\nblue-0.jpg,wood\nanswered.jpg,wood\n")
    with Collection(root, folder / "spare.sqlite", labels="folders", one_of=False) as photos:
        photos.learn().save(folder / "tags.model")
    (folder / "spare.sqlite").unlink()
    with Collection(root, folder / "catalog.sqlite", labels="folders", facts=root / "facts.csv") as photos:
        photos.index()
        photos.answers.say_of("answered.jpg", "Quercus robur")
        photos.learn().save(folder / "species.model")
        photos.export("xmp", given_only=True, where='path = "answered.jpg"')
    copy = shutil.copytree(folder, folder.with_suffix(".copy"))
    (folder / "expected.json").write_text(json.dumps(content(copy), indent=1))
    shutil.rmtree(copy)


if __name__ == "__main__":
    write(HERE / sys.argv[1])
