import os
import random
import struct

import numpy as np
import pytest

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.read import inspect, open_picture
from pictaxa.photos.scan import entry
from tests.photos.files import (
    FORMATS,
    bag,
    exif,
    inspected,
    jpeg,
    metadata,
    noise,
    pixels,
    quarters,
    save,
    segment,
    xmp,
)

COPIES = int(os.environ.get("PICTAXA_DAMAGED_COPIES", "40"))
"""Of each kind of file."""


def damaged(data, rng):
    """Cut short, or with a few bytes changed, zeroed or removed, mostly in the headers at either end."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 10])):
        if data:
            at = rng.choice([rng.randrange(len(data)), rng.randrange(800), -rng.randrange(300)]) % len(data)
            length, new = rng.choice(
                [(1, rng.randbytes(1))] * 6 + [(4, b"\xff" * 4), (8, bytes(8)), (5, b""), (10**9, b"")]
            )
            data[at : at + length] = new
    return data


@pytest.mark.parametrize("name", ["a.jpg", "a.dng"])
@pytest.mark.parametrize(("contents", "cause"), [(b"", "empty"), (b"<html>Not found</html>" * 9, "damaged")])
def test_a_file_that_is_no_picture(tmp_path, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    for read in (inspected, open_picture):
        with pytest.raises(UnreadablePhoto, match=cause):
            read(tmp_path / name)


def test_files_that_go_after_the_scan(tmp_path, caplog):
    path = save(tmp_path / "a.tif")
    (tmp_path / "a.xmp").write_bytes(xmp())
    found, picture = entry(path), open_picture(path)
    (tmp_path / "a.xmp").unlink()
    assert inspect(tmp_path, found).metadata.width == 96
    assert "a.tif: its sidecar a.xmp was ignored" in caplog.text
    path.unlink()
    for read in (lambda: inspect(tmp_path, found), lambda: picture.within(10)):
        with pytest.raises(UnreadablePhoto, match="no such file"):
            read()


@pytest.mark.parametrize(
    ("name", "options", "stored", "claimed"),
    [
        ("a.png", {}, struct.pack(">II", 96, 64), struct.pack(">II", 30_000, 20_000)),
        ("a.avif", {}, struct.pack(">II", 96, 64), struct.pack(">II", 30_000, 20_000)),
        ("a.jpg", {"progressive": True}, struct.pack(">HH", 64, 96), struct.pack(">HH", 20_000, 30_000)),
    ],
)
def test_a_picture_too_large_to_decode_is_refused_from_its_header(tmp_path, name, options, stored, claimed):
    path = save(tmp_path / name, **options)
    path.write_bytes(path.read_bytes().replace(stored, claimed))
    for read in (inspected, open_picture):
        with pytest.raises(UnreadablePhoto, match="too large: 30,000 x 20,000 pixels, and the limit"):
            read(path)


def test_a_jpeg_with_no_end_marker_is_used_with_a_warning(tmp_path, caplog):
    whole = save(tmp_path / "whole.jpg", noise())
    (tmp_path / "a.jpg").write_bytes(whole.read_bytes()[:-2])
    assert np.array_equal(pixels(tmp_path / "a.jpg"), pixels(whole))
    assert [message.rpartition(os.sep)[2] for message in caplog.messages] == ["a.jpg: it has no end marker"]


@pytest.mark.parametrize("padding", [0, 50_000])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_cut_short_is_used_unless_most_is_missing(tmp_path, caplog, mode, padding):
    whole = save(tmp_path / "whole.jpg", noise(256, 256).convert(mode))
    data, path = whole.read_bytes(), tmp_path / "a.jpg"
    path.write_bytes(data[: len(data) * 3 // 4] + bytes(padding))
    assert np.array_equal(pixels(path)[:150], pixels(whole)[:150])
    assert "a.jpg: it is cut short: 2" in caplog.text
    path.write_bytes(data[: len(data) // 4] + bytes(padding))
    with pytest.raises(UnreadablePhoto, match="most of the picture is missing"):
        pixels(path)


@pytest.mark.parametrize("extension", ["png", "tif", "webp", "heic", "avif"])
def test_other_formats_cut_short_are_skipped(tmp_path, extension):
    path = save(tmp_path / f"a.{extension}", noise())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadablePhoto, match="damaged"):
        pixels(path)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.xmp", b""),
        ("a.xmp", xmp()[:-9]),
        ("a.xmp", b"<a>" * 999),
        ("a.xmp", b" " * 16_000_001),
        ("a.xml", b"<Image><T"),
    ],
    ids=["empty", "cut", "deep", "huge", "imageclef"],
)
def test_a_broken_sidecar_costs_only_itself(tmp_path, caplog, name, contents):
    (tmp_path / name).write_bytes(contents)
    assert metadata(save(tmp_path / "a.jpg", xmp=xmp(bag("dc:subject", "oak")))).keywords == (("oak",),)
    assert f"a.jpg: its sidecar {name} was ignored" in caplog.text


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "heic", "avif"])
def test_broken_metadata_never_loses_the_photo(tmp_path, extension):
    block = exif(
        {271: "Acme", 272: "One"}, {36867: "2020:05:01 12:00:00"}, {1: "N", 2: (1, 2, 3), 3: "E", 4: (4, 5, 6)}
    )
    packet = xmp(bag("dc:subject", "oak"), attributes='exif:GPSLatitude="44,15N" xmp:Rating="3"')
    path = save(tmp_path / f"a.{extension}", exif=block, xmp=packet)
    data, image_hash, picture = path.read_bytes(), inspected(path).image_hash, pixels(path)
    assert block[6:] in data
    rng = random.Random(0)
    for _ in range(COPIES):
        broken = data
        for part in (block[6:], packet):
            broken = broken.replace(part, damaged(part, rng).ljust(len(part), b"\0")[: len(part)])
        path.write_bytes(broken)
        assert inspected(path).image_hash == image_hash
        assert np.array_equal(pixels(path), picture)


def test_a_tiff_with_broken_exif(tmp_path):
    path = save(tmp_path / "a.tif", tiffinfo={34664: 10**9, 700: b"<broken"})
    path.write_bytes(path.read_bytes().replace(struct.pack("<H", 34664), struct.pack("<H", 34665)))
    assert metadata(path).width == 96
    assert np.array_equal(pixels(path), quarters())


def test_stray_bytes_and_stunted_segments_in_a_jpeg_header(tmp_path):
    data = jpeg(noise())
    stunted = (
        segment(0xE0, b"JFIF\0") + segment(0xEE, b"Adobe") + segment(0xED, b"Photoshop 3.0\08BIM\4\4\xff" + bytes(9))
    )
    (tmp_path / "a.jpg").write_bytes(data[:2] + stunted + b"stray\xff\xff" + data[2:])
    assert inspected(tmp_path / "a.jpg") == inspected(save(tmp_path / "b.jpg", noise()))
    assert np.array_equal(pixels(tmp_path / "a.jpg"), pixels(tmp_path / "b.jpg"))


@pytest.mark.parametrize(
    ("extension", "options"),
    [(extension, {}) for extension in [*FORMATS, "gif", "bmp"]]
    + [("jpg", {"progressive": True}), ("tif", {"compression": "tiff_lzw"}), ("tif", {"compression": "jpeg"})],
)
def test_damaged_copies_are_read_or_skipped(tmp_path, capfd, recwarn, extension, options):
    path = save(tmp_path / f"a.{extension}", noise(), orientation=6, **options)
    data, rng, skipped = path.read_bytes(), random.Random(0), 0
    capfd.readouterr()
    for _ in range(COPIES):
        path.write_bytes(damaged(data, rng))
        for read in (inspected, lambda path: open_picture(path).within(32)):
            try:
                read(path)
            except UnreadablePhoto:
                skipped += 1
    assert 0 < skipped < 2 * COPIES
    if extension != "dng":  # LibRaw prints what it finds wrong, and has no switch for that
        assert capfd.readouterr() == ("", "")
    assert [str(warning.message) for warning in recwarn] == []
