import csv
import json

import numpy as np
import pytest

from pictaxa.photos.read import inspect, open_picture
from pictaxa.photos.scan import scan
from tests.photos.files import metadata, save


@pytest.fixture(scope="module")
def reference(data):
    rows = json.loads((data / "cameras/exiftool.json").read_text(encoding="utf-8"))
    return {row["SourceFile"].removeprefix("./"): row for row in rows}


def assert_agreement(found, rows):
    """`rows` are ExifTool's readings of a file and then of its sidecars."""
    said = {name: value for row in rows for name, value in row.items()}
    position = (said.get("GPSLatitude") or None, said.get("GPSLongitude") or None)
    assert (found.latitude, found.longitude) == pytest.approx(position), said
    assert {name for path in found.keywords for name in path} == {
        str(name) for row in rows for name in row.get("Subject", ())
    }
    assert {tuple(path.split("|")) for path in said.get("HierarchicalSubject", ())} <= set(found.keywords)
    if time := said.get("DateTimeOriginal"):
        assert found.taken.startswith(time.replace(":", "-", 2).replace(" ", "T")), said


def test_the_cameras_agree_with_exiftool(data, reference, capfd, caplog):
    root = data / "cameras"
    entries = scan(root).entries
    assert {entry.path for entry in entries} == {path for path in reference if not path.endswith(".xmp")}
    for entry in entries:
        row, found = reference[entry.path], inspect(root, entry).metadata
        rows = [row, *(reference[sidecar] for sidecar in entry.sidecars)]
        assert_agreement(found, rows)
        assert (found.taken is None) == all("DateTimeOriginal" not in row for row in rows), entry
        size = (row["ImageWidth"], row["ImageHeight"])
        assert (found.width, found.height) == (size[::-1] if row.get("Orientation", 1) > 4 else size), entry
        image = open_picture(root / entry.path).at_least(64, 64)
        assert image.mode == "RGB"
        assert image.width / image.height == pytest.approx(found.width / found.height, rel=0.02), entry
    assert (capfd.readouterr().err, caplog.text) == ("", "")


def test_every_programs_sidecar_agrees_with_exiftool(data, reference, tmp_path):
    photo = save(tmp_path / "a.jpg")
    sidecars = [path for path in reference if path.endswith(".xmp")]
    assert sidecars
    for path in sidecars:
        (tmp_path / "a.xmp").write_bytes((data / "cameras" / path).read_bytes())
        assert_agreement(metadata(photo), [reference[path]])


def test_the_eight_orientations_show_one_landscape(data):
    paths = sorted((data / "cameras/orientation").glob("*.jpg"))
    views = np.array([open_picture(path).within(60) for path in paths], float)
    assert len(views) == 8
    assert np.abs(views - views[0]).mean(axis=(1, 2, 3)).max() < 2


def test_the_leaves_agree_with_their_table(data):
    root = data / "leaves/train"
    with (data / "leaves/train.csv").open(encoding="utf-8") as file:
        rows = {row["path"].rpartition("/")[2]: row for row in csv.DictReader(file)}
    entries = scan(root).entries
    assert len(entries) == len(rows)
    for entry in entries[::5]:
        row, found = rows[entry.path], inspect(root, entry).metadata
        assert found.taxon[-1] == row["label"]
        assert all(found.facts[name] == row[name] for name in ("type", "author", "plant"))
        assert found.taken and found.latitude
