"""Drives that fill up or go away, files that change under us, and commands that meet."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from pictaxa import Collection, PictaxaError
from pictaxa.descriptors import descriptor
from pictaxa.indexing import folder
from pictaxa.indexing.answers import Answers
from pictaxa.photos import read
from pictaxa.storage import replacing
from tests.faults.rig import posix_only, start
from tests.painting import paint, paint_folders, paint_loose

COLOURS = descriptor("color_histogram")


def after(monkeypatch, module, name, mishap):
    """The mishap follows the next call of a function."""
    original = getattr(module, name)

    def call(*arguments):
        monkeypatch.setattr(module, name, original)
        result = original(*arguments)
        mishap()
        return result

    monkeypatch.setattr(module, name, call)


def stored(collection):
    photos = collection.lesson([COLOURS]).photos
    return dict(zip(photos.listing.paths, photos.column(COLOURS, photos.rows).tolist(), strict=True))


@pytest.mark.parametrize("moment", [(folder, "scan"), (read, "inspect"), (read, "open_picture")])
def test_an_unplugged_drive_marks_nothing(tmp_path, quick, monkeypatch, moment):
    root = paint_folders(tmp_path / "drive", ["red", "blue"], 3)
    collection = Collection(root, tmp_path / "catalog.sqlite", labels="folders")
    known = set(collection.list())
    paint_folders(root, ["green"], 3)
    after(monkeypatch, *moment, partial(root.rename, tmp_path / "away"))
    with pytest.raises(PictaxaError, match="Connect its drive"):
        collection.index(quick)
    offline = Collection(root, tmp_path / "catalog.sqlite", scan=False)
    assert set(offline.list()) >= known
    assert not offline.skipped

    (tmp_path / "away").rename(root)
    assert collection.index(quick) == 9


def test_an_empty_mount_point_marks_nothing(tmp_path):
    root = paint_loose(tmp_path / "drive", ["red"])
    Collection(root, tmp_path / "catalog.sqlite").list()
    root.rename(tmp_path / "away")
    root.mkdir()
    with pytest.raises(PictaxaError, match="its drive"):
        Collection(root, tmp_path / "catalog.sqlite").list()
    assert len(Collection(root, tmp_path / "catalog.sqlite", scan=False).list()) == 2


@posix_only
def test_photos_behind_a_dead_link_are_not_missing(tmp_path):
    root = paint_loose(tmp_path / "photos", ["red"])
    (root / "archive").symlink_to(paint_loose(tmp_path / "drive", ["blue"]))
    collection = Collection(root)
    before = list(collection.list())
    (tmp_path / "drive").rename(tmp_path / "away")
    assert list(collection.list()) == before
    assert [skip.path for skip in collection.skipped] == ["archive"]


@pytest.mark.parametrize(
    "moment", [(folder, "scan"), (read, "inspect"), (folder.files, "record"), (read, "open_picture")]
)
def test_a_file_that_is_swapped_never_gets_the_other_pictures_values(tmp_path, monkeypatch, moment):
    root = tmp_path / "photos"
    photo, other = paint(root / "a.jpg", "red"), paint(tmp_path / "other.jpg", "blue", "green")
    paint(root / "b.jpg", "grey")
    original = shutil.copy2(photo, tmp_path / "original.jpg")
    right = stored(Collection(root, tmp_path / "calm.sqlite"))

    after(monkeypatch, *moment, partial(shutil.copy2, other, photo))
    collection = Collection(root)
    collection.folder.update([COLOURS])
    shutil.copy2(original, photo)
    assert stored(collection) == right
    shutil.copy2(other, photo)
    assert stored(collection) == stored(Collection(root, tmp_path / "calm.sqlite"))


def test_without_a_scan_a_replaced_file_is_skipped_and_a_touched_one_is_not(tmp_path):
    paint_loose(tmp_path, ["red"])
    Collection(tmp_path).list()
    os.utime(tmp_path / "red-0.jpg", (1, 1))
    paint(tmp_path / "red-1.jpg", "blue", "green")
    collection = Collection(tmp_path, scan=False)
    photos = collection.lesson().photos
    assert photos.ensure([COLOURS], photos.rows).tolist() == [0]
    assert collection.skipped[0][:2] == ("red-1.jpg", "it has changed since the folder was scanned")


def test_a_full_disk_keeps_the_answers_and_the_work_so_far(tmp_path, quick):
    collection = Collection(paint_loose(tmp_path, ["red"]))
    collection.list()
    Answers(collection.folder).say_of("red-0.jpg", "rose")
    paint_loose(tmp_path, ["blue"], 60)
    catalog = collection.folder.catalog
    catalog.run(f"PRAGMA max_page_count = {catalog.value('PRAGMA page_count') + 3}")
    with pytest.raises(PictaxaError, match="Free some space"):
        collection.index(quick)
    collection.close()
    assert collection.index(quick) == 62
    assert {row.path: row.labels for row in collection.list()}["red-0.jpg"] == "rose"


@posix_only
@pytest.mark.parametrize("room", [0, 60_000])
def test_a_process_that_runs_out_of_room_says_so_and_damages_nothing(tmp_path, quick, room):
    import resource

    root, model = paint_folders(tmp_path / "photos", ["red", "blue"], 20), tmp_path / "colours.model"
    model.write_text("the earlier model")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    command = start("learn", root, "--recipe", quick, "-o", model, preexec_fn=limit)
    said = command.communicate()[1]
    assert (command.returncode, "Traceback" in said) == (1, False)
    assert "full" in said or "space" in said
    assert model.read_text() == "the earlier model"
    assert stored(Collection(root)) == stored(Collection(root, tmp_path / "calm.sqlite"))


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "tags.csv").write_text("old")
    with pytest.raises(PictaxaError, match=r"tags\.csv: No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@posix_only
def test_the_next_write_removes_the_drafts_of_the_dead_only(tmp_path):
    script = (
        "import os, pathlib, sys\nfrom pictaxa.storage import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft:\n"
        "    draft.write_text(sys.argv[2])\n    if sys.argv[2] == 'dies': os._exit(0)"
    )
    with replacing(tmp_path / "mine") as draft:
        draft.write_text("mine")
        subprocess.run([sys.executable, "-c", script, tmp_path / "theirs", "dies"], check=True)
        assert len(list(tmp_path.iterdir())) == 2
        subprocess.run([sys.executable, "-c", script, tmp_path / "theirs", "lives"], check=True)
    assert sorted(file.read_text() for file in tmp_path.iterdir()) == ["lives", "mine"]


def test_commands_at_once_each_give_what_they_would_alone(tmp_path, quick):
    root = paint_loose(tmp_path / "photos", ["red", "green", "blue"], 40)
    models, alone = [], []
    for name, colours in {"one": ["red", "blue"], "other": ["red", "green"]}.items():
        model = Collection(paint_folders(tmp_path / name, colours)).learn(recipe=quick)
        model.save(path := tmp_path / f"{name}.model")
        models.append(path)
        alone.append(Collection(root, tmp_path / "calm.sqlite").tag(path))
    commands = [start("tag", root, "--model", model) for model in models * 2]
    for command, tags in zip(commands, alone * 2, strict=True):
        out, said = command.communicate()
        assert command.returncode == 0, said
        rows = [line.split(",") for line in out.splitlines()[1:]]
        assert [(path, label, status) for path, label, _, status in rows] == [(*tag[:2], tag.status) for tag in tags]
        np.testing.assert_allclose([float(row[2]) for row in rows], tags["probability"], atol=1e-5)
    with closing(Collection(root).folder.catalog) as catalog:
        assert catalog.value("PRAGMA integrity_check") == "ok"
        assert catalog.value("SELECT count(*) FROM images") == 120
