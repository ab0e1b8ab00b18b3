import os
import subprocess
import sys
from pathlib import Path

import pytest

from pictaxa.errors import PictaxaError, UnreadablePhoto
from pictaxa.photos.read import inspect, open_picture
from pictaxa.photos.scan import display, entry, is_raw, matches, scan, twin_key
from tests.photos.files import save


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x")


def paths(root, exclude=()):
    return [found.path for found in scan(root, exclude).entries]


def test_photos_are_found_by_extension_in_any_case_and_sorted(tmp_path):
    touch(tmp_path, "b/z.JPG", "b/c/y.heic", "a.NEF", "notes.txt", "clip.mov", "jpg", "d.jpg/x.png", "e.xml/w.tif")
    assert paths(tmp_path) == ["a.NEF", "b/c/y.heic", "b/z.JPG", "d.jpg/x.png", "e.xml/w.tif"]


def test_dot_files_and_system_folders_are_skipped_and_excludes_add_to_them(tmp_path):
    touch(tmp_path, "a.jpg", "._a.jpg", ".cache/b.jpg", "@eaDir/a.jpg/t.jpg", "$RECYCLE.BIN/c.jpg", "old/d.jpg")
    touch(tmp_path, "Catalog Previews.lrdata/e.dng")
    assert paths(tmp_path) == ["a.jpg", "old/d.jpg"]
    assert paths(tmp_path, ["OLD"]) == ["a.jpg"]


def test_a_root_that_is_itself_hidden_is_scanned(tmp_path):
    touch(tmp_path, ".photos/a.jpg")
    assert paths(tmp_path / ".photos") == ["a.jpg"]


def test_links_to_ancestors_do_not_loop_or_reach_neighbours(tmp_path):
    touch(tmp_path, "root/sub/a.jpg", "neighbour/b.jpg")
    (tmp_path / "root/sub/up").symlink_to(tmp_path / "root")
    (tmp_path / "root/sub/further").symlink_to(tmp_path)
    assert paths(tmp_path / "root") == ["sub/a.jpg"]


def test_links_are_followed_and_a_real_name_wins(tmp_path):
    touch(tmp_path, "root/z/deep/a.jpg", "root/.git/annex/key", "outside/b.jpg")
    root = tmp_path / "root"
    (root / "alias").symlink_to(root / "z/deep")
    (root / "more").symlink_to(tmp_path / "outside")
    (root / "annexed.jpg").symlink_to(root / ".git/annex/key")
    assert paths(root) == ["annexed.jpg", "more/b.jpg", "z/deep/a.jpg"]


def test_dead_links_are_unreadable_and_not_gone(tmp_path):
    for name in ("a.jpg", "drive"):
        (tmp_path / name).symlink_to(tmp_path / "unplugged")
    assert scan(tmp_path).unreadable == dict.fromkeys(["a.jpg", "drive"], "no such file or directory")


def test_a_folder_that_cannot_be_listed_is_named(tmp_path, monkeypatch):
    touch(tmp_path, "a.jpg", "locked/b.jpg")
    scandir = os.scandir

    def refusing(folder):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert paths(tmp_path) == ["a.jpg"]
    assert scan(tmp_path).unreadable == {"locked": "permission denied"}


def test_a_missing_root_or_file_is_an_error(tmp_path):
    with pytest.raises(PictaxaError, match="absent: no such file"):
        scan(tmp_path / "absent")
    with pytest.raises(UnreadablePhoto, match="no such file"):
        entry(tmp_path / "absent.jpg")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipes_are_neither_photos_nor_sidecars(tmp_path):
    touch(tmp_path, "a.jpg")
    os.mkfifo(tmp_path / "b.jpg")
    os.mkfifo(tmp_path / "a.xmp")
    assert [(found.path, found.sidecars) for found in scan(tmp_path).entries] == [("a.jpg", ())]
    with pytest.raises(UnreadablePhoto, match="not a file"):
        entry(tmp_path / "b.jpg")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("extension", ["jpg", "tif", "dng"])
def test_a_name_that_is_not_utf8_is_kept_and_escaped_only_for_display(tmp_path, extension):
    save(tmp_path / os.fsdecode(b"caf\xe9." + extension.encode()))
    (found,) = scan(tmp_path).entries
    assert display(found.path) == f"caf\\xe9.{extension}"
    assert inspect(tmp_path, found).metadata.width == 96
    assert open_picture(tmp_path / found.path).within(48).shape == (32, 48, 3)


def test_decomposed_umlauts_are_compared_in_nfc_and_opened_as_on_disk(tmp_path):
    touch(tmp_path, "Mu\u0308nchen.jpg", "M\u00fcnchen.xmp")
    (found,) = scan(tmp_path).entries
    assert (found.path, found.sidecars) == ("Mu\u0308nchen.jpg", ("M\u00fcnchen.xmp",))
    assert display(found.path) == "M\u00fcnchen.jpg"
    assert paths(tmp_path, ["m\u00dc*"]) == []


def test_sidecars_in_any_case_are_found_for_a_folder_and_for_one_file(tmp_path):
    touch(tmp_path, "s/IMG.jpg", "s/img.XMP", "s/IMG.JPG.xmp", "s/IMG.xml", "s/IMG.cr2.xmp", "s/IMG2.xmp")
    (found,) = scan(tmp_path).entries
    assert found.sidecars == ("s/img.XMP", "s/IMG.JPG.xmp", "s/IMG.xml")
    assert entry(tmp_path / "s/IMG.jpg") == scan(tmp_path / "s").entries[0]


def test_one_file_sees_a_new_sidecar_in_a_folder_listed_before(tmp_path):
    touch(tmp_path, "a.jpg")
    os.utime(tmp_path, (1, 1))
    assert entry(tmp_path / "a.jpg").sidecars == ()
    touch(tmp_path, "a.xmp")
    assert entry(tmp_path / "a.jpg").sidecars == ("a.xmp",)


def test_the_stamp_follows_the_sidecars(tmp_path):
    touch(tmp_path, "a.jpg")
    sidecar = tmp_path / "a.xmp"
    changes = [
        lambda: sidecar.write_text("one"),
        lambda: os.utime(sidecar, ns=(1, 1)),
        lambda: (sidecar.write_text("longer"), os.utime(sidecar, ns=(1, 1))),
        lambda: sidecar.rename(tmp_path / "a.jpg.xmp"),
        lambda: (tmp_path / "a.jpg.xmp").unlink(),
    ]
    stamps = []
    for change in changes:
        change()
        stamps.append(scan(tmp_path).entries[0].stamp)
    assert len(set(stamps)) == len(changes)
    assert stamps[-1] == ""


@pytest.mark.parametrize(
    ("glob", "expected"),
    [(glob, True) for glob in ["2019", "trip*", "2019/trip [old]", "2019/", "./2019", "*.jpg", "**/2019", "*/a.???"]]
    + [(glob, False) for glob in ["201", "trip", "*.png", "a", "", "trip [old]/2019"]],
)
def test_the_glob_rule(glob, expected):
    assert matches("2019/Trip [old]/a.JPG", [glob]) is expected


def test_twins_share_folder_stem_and_wall_clock_time():
    noon = "2020-05-01T12:00:00"
    key = twin_key("a/IMG_1.CR2", noon)
    assert key is not None
    assert key == twin_key("a/img_1.jpg", noon + "+02:00") == twin_key("a/IMG_1.HEIC", noon)
    others = [("b/IMG_1.jpg", noon), ("a/IMG_2.jpg", noon), ("a/IMG_1.jpg", "2020-05-01T12:00:01")]
    assert key not in [twin_key(*other) for other in others]
    assert twin_key("a/IMG_1.png", noon) is twin_key("a.jpg", None) is twin_key("a.jpg", "2020-05-01") is None
    assert is_raw("a/IMG_1.CR2")
    assert not is_raw("a.cr2/IMG_1.jpg")


def test_libraries_are_imported_only_for_files_that_need_them(tmp_path):
    script = """
import pathlib, sys
from pictaxa.photos.scan import scan
root = pathlib.Path(sys.argv[1])
(found,) = scan(root).entries
assert not {"numpy", "PIL"} & sys.modules.keys()
from pictaxa.photos.read import inspect, open_picture
inspect(root, found), open_picture(root / found.path).within(10)
assert not {"rawpy", "pillow_heif", "lxml", "PIL.ImageCms"} & sys.modules.keys()
"""
    save(tmp_path / "a.jpg")
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
