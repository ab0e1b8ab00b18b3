"""Decoders that crash or hang, drives that stall, and workers that are killed."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

from pictaxa import Collection, PictaxaError
from pictaxa.catalog import files
from pictaxa.catalog.skip import CRASHED, HUNG
from pictaxa.descriptors import descriptor
from pictaxa.indexing import work
from pictaxa.indexing.work import local_workers
from pictaxa.photos.read import open_picture
from tests.faults.rig import posix_only, start, until
from tests.painting import paint, paint_loose

pytestmark = [posix_only, pytest.mark.usefixtures("sabotaged")]


@pytest.fixture
def root(tmp_path):
    return paint_loose(tmp_path / "photos", ["blue", "red"], 6)


@pytest.fixture
def started(monkeypatch):
    """The worker processes that were started."""
    processes, original = [], work.Process
    monkeypatch.setattr(work, "Process", lambda threads: processes.append(original(threads)) or processes[-1])
    return processes


def causes(collection):
    return {skip.path: skip.cause for skip in collection.skipped}


def values(collection):
    photos = collection.folder.photos()
    return photos.column(descriptor("color_histogram"), photos.rows)


def test_a_crash_costs_one_photo_and_is_remembered(root, quick, started, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setenv("PICTAXA_WORKERS", "0")
        (calm := Collection(root, root.parent / "calm.sqlite")).index(quick)
    paint(root / "crash.jpg", "green")
    collection = Collection(root)
    assert collection.index(quick) == 12
    assert f"Skipped crash.jpg: {CRASHED}" in caplog.text
    np.testing.assert_array_equal(values(collection), values(calm))

    work.dismiss_workers()
    started.clear()
    assert (again := Collection(root)).index(quick) == 12
    assert causes(again) == {"crash.jpg": CRASHED}
    assert not started


@pytest.mark.parametrize("name", ["hang.jpg", "freeze.jpg"])
def test_a_hang_costs_one_photo(root, name, monkeypatch):
    monkeypatch.setenv("PICTAXA_PATIENCE", "2")
    paint(root / name, "green")
    collection = Collection(root)
    assert len(collection.list()) == 12
    assert causes(collection) == {name: HUNG}


def test_a_worker_that_is_killed_once_costs_nothing(root):
    paint(root / "once.jpg", "green")
    collection = Collection(root)
    assert len(collection.list()) == 13
    assert (root / "once.seen").exists()
    assert not collection.skipped


@pytest.mark.parametrize(("name", "cause"), [("killed", "killed"), ("fail", "input/output"), ("stall", "in time")])
def test_trouble_from_outside_is_not_held_against_a_photo(root, name, cause, monkeypatch):
    monkeypatch.setenv("PICTAXA_PATIENCE", "2" if name == "stall" else "60")
    paint(root / f"{name}.jpg", "green")
    collection = Collection(root)
    assert len(collection.list()) == 12
    assert cause in causes(collection)[f"{name}.jpg"]
    assert not files.skips(collection.folder.catalog)

    monkeypatch.setenv("PICTAXA_WORKERS", "0")
    assert len(collection.list()) == 13
    assert not collection.skipped


def test_a_drive_that_hangs_ends_the_run_and_marks_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PICTAXA_WORKERS", "0")
    collection = Collection(tmp_path)
    paths = [paint(tmp_path / f"stall-{number}.jpg", "red") for number in range(20)]
    collection.list()
    for path in paths:
        os.utime(path, (1, 1))
    monkeypatch.setenv("PICTAXA_WORKERS", "2")
    monkeypatch.setenv("PICTAXA_PATIENCE", "1")
    with pytest.raises(PictaxaError, match=r"The drive does not deliver .*stall-0\.jpg"):
        collection.list()
    assert len(Collection(tmp_path, scan=False).list()) == 20


def test_workers_that_cannot_start_blame_no_photo(root, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    collection = Collection(root)
    with pytest.raises(PictaxaError, match="PICTAXA_WORKERS=0"):
        collection.list()
    assert not collection.skipped


def test_notes_and_errors_of_workers_arrive(root, caplog):
    (root / "red-0.xmp").write_text("<broken")
    Collection(root).list()
    assert "red-0.jpg: its sidecar red-0.xmp was ignored" in caplog.text
    with local_workers() as workers:
        with pytest.raises(ZeroDivisionError):
            list(workers.map(partial(divmod, 1), [1, 0]))
        with pytest.raises(PictaxaError, match=CRASHED):
            list(workers.map(open_picture, [paint(root / "crash.jpg", "red")]))


def test_jobs_keep_their_order_and_few_are_taken_ahead(started, monkeypatch):
    monkeypatch.setenv("PICTAXA_WORKERS", "16")
    with local_workers() as workers:
        assert list(workers.map(abs, [-1])) == [(-1, 1)]
        assert len(started) == 1
    with local_workers() as workers:
        jobs = iter(range(1000))
        for number, (job, result) in enumerate(workers.map(str, jobs)):
            assert (job, result) == (number, str(number))
            assert jobs.__length_hint__() > 800 - number
    assert len(started) <= 3


def test_what_a_library_prints_does_not_disturb():
    with local_workers() as workers:
        assert [written for _, written in workers.map(partial(os.write, 1), [b"noise"] * 3)] == [5] * 3


@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_workers_end_with_their_parent(root, number):
    paint(root / "hang.jpg", "green")
    default_interrupt = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = start("list", root, process_group=0, preexec_fn=default_interrupt)
    until((root / "hang.seen").exists)
    [worker] = psutil.Process(command.pid).children()
    os.killpg(command.pid, number)
    assert "Traceback" not in command.communicate(timeout=30)[1]  # which a living worker would keep open
    assert command.returncode in (130, -number)
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_script_needs_no_guard(root, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import pictaxa\nprint('begun')\nprint(len(pictaxa.Collection('photos').list()))\n")
    ran = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (ran.stdout.split(), ran.stderr) == (["begun", "12"], "")


def test_idle_workers_go(started, monkeypatch):
    monkeypatch.setattr(work, "IDLE_SECONDS", 0)
    with local_workers() as workers:
        list(workers.map(time.sleep, [0]))
    until(lambda: started[0].status is not None)


def test_a_mistyped_setting_is_named(root, monkeypatch):
    monkeypatch.setenv("PICTAXA_WORKERS", "many")
    with pytest.raises(PictaxaError, match="PICTAXA_WORKERS is 'many'"):
        Collection(root).list()
