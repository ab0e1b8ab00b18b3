"""Runs that stop half-way, files that cannot be used, and memory."""

import shutil
import time
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest

from pictaxa import Collection
from pictaxa.catalog import files
from pictaxa.descriptors.base import HandMade
from pictaxa.indexing import update
from pictaxa.indexing.answers import Answers
from pictaxa.photos import read
from tests.painting import paint, paint_loose
from tests.photos.files import bag, noise, save, xmp


@dataclass(frozen=True)
class Bulky(HandMade):
    """It cannot cope with a picture that is not square."""

    name = "bulky"
    size = 50_000

    def describe(self, picture):
        return np.full(self.size, 1 / (picture.size[0] == picture.size[1]), np.float32)

    def distance(self, a, b):
        raise NotImplementedError


def test_an_interrupted_run_resumes(tmp_path, quick, reads, monkeypatch):
    paint_loose(tmp_path, ["red"], 40)
    counting = read.open_picture

    def interrupted(path):
        if len(reads.decoded) == 25:
            raise KeyboardInterrupt
        return counting(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(read, "open_picture", interrupted)
        Collection(tmp_path).index(quick)
    assert Collection(tmp_path).index(quick) == 40
    assert len(reads.decoded) == len(reads.inspected) == 40


def test_memory_stays_flat(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "BLOCK_SECONDS", 1000)
    peaks = []
    for count in (1, 12, 120):  # the first pays for the imports
        folder = Collection(paint_loose(tmp_path / str(count), ["red"], count)).folder
        tracemalloc.start()
        folder.update([Bulky()])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert folder.vectors.has(Bulky().key, folder.photos().listing.images).all()
    assert peaks[2] < 1.5 * peaks[1]


def test_bad_files_are_named_each_time_and_read_once(tmp_path, quick, reads, caplog):
    paint_loose(tmp_path, ["red"])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("no picture")
    whole = save(tmp_path / "holed.png", noise()).read_bytes()
    (tmp_path / "holed.png").write_bytes(whole[:60] + bytes(2000) + whole[2060:])
    shutil.copy(tmp_path / "holed.png", tmp_path / "holed too.png")
    for _ in range(2):
        caplog.clear()
        reads.take()
        assert Collection(tmp_path).index(quick) == 2
        assert sorted(message.partition(":")[0] for message in caplog.messages) == [
            f"Skipped {name}" for name in ("empty.jpg", "holed too.png", "holed.png", "text.jpg")
        ]
    assert reads.take() == ([], [])


def test_skipped_files_get_another_try_after_a_week(tmp_path, reads, monkeypatch):
    paint_loose(tmp_path, ["red"])
    (tmp_path / "empty.jpg").touch()
    Collection(tmp_path).list()
    reads.take()
    later = time.time() + files.RECONSIDER_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    for _ in range(2):
        Collection(tmp_path).list()
    assert reads.inspected == ["empty.jpg"]


def test_labels_return_with_a_good_copy(tmp_path):
    collection = Collection(paint_loose(tmp_path, ["red"]))
    collection.list()
    Answers(collection.folder).say_of("red-0.jpg", "rose")
    (tmp_path / "red-0.jpg").write_text("ruined")
    assert len(collection.list()) == 1
    paint(tmp_path / "red-0.jpg", "red")
    assert list(collection.list()["labels"]) == ["rose", ""]
    assert not collection.skipped


def test_a_sidecar_that_breaks_keeps_its_keywords(tmp_path):
    collection = Collection(paint_loose(tmp_path, ["red"], 1))
    for content, labels in ((xmp(bag("dc:subject", "rose")), "rose"), (b"<half", "rose"), (xmp(), "")):
        (tmp_path / "red-0.xmp").write_bytes(content)
        assert list(collection.list()["labels"]) == [labels]


def test_a_descriptor_that_fails_skips_the_photo_for_itself_only(tmp_path, quick):
    collection = Collection(paint_loose(tmp_path, ["red"]))
    save(tmp_path / "wide.jpg")
    photos = collection.lesson([Bulky()]).photos
    assert photos.ensure([Bulky()], photos.rows).tolist() == [0, 1]
    assert "bulky cannot be computed" in collection.skipped[0].cause
    assert collection.index(quick) == 3


def test_a_copy_stands_in_for_a_file_that_has_gone(tmp_path):
    shutil.copy(paint(tmp_path / "a.jpg", "red"), tmp_path / "b.jpg")
    photos = Collection(tmp_path).lesson().photos
    (tmp_path / "a.jpg").unlink()
    assert photos.ensure([Bulky()], photos.rows).tolist() == [1]
    assert photos.column(Bulky(), photos.rows).all()
