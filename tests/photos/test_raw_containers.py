"""The makers' own containers, around made-up sensor data. ExifTool writes the metadata, and so vouches for them."""

import struct
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from pictaxa.photos.formats import raw
from tests.photos.files import dng, exif, exiftool, inspected, jpeg, needs_exiftool, quarters


def box(kind, *contents):
    return struct.pack(">I4s", 8 + sum(map(len, contents)), kind) + b"".join(contents)


def raf(sensor):
    preview = jpeg(quarters(), exif=exif({271: "Acme", 272: "One"}))
    preview += bytes(4 - len(preview) % 4)
    records = 148 + len(preview)
    header = b"FUJIFILMCCD-RAW 0201FF383501".ljust(60, b"\0") + b"0100".ljust(24, b"\0")
    header += struct.pack(">6I", 148, len(preview), records, 4, records + 4, len(sensor))
    return header.ljust(148, b"\0") + preview + bytes(4) + sensor


def cr3(sensor):
    blocks = {b"CMT1": {271: "Acme", 272: "One"}, b"CMT2": {36864: b"0231"}, b"CMT4": {0: b"\2\3\0\0"}}
    notes = [box(b"CNCV", b"CanonCR3_001/00.09.00/00.00.00"), *(box(k, exif(tags)[6:]) for k, tags in blocks.items())]
    start = box(b"ftyp", b"crx \0\0\0\1crx isom")

    def movie(offset):
        tables = box(b"stsz", struct.pack(">3I", 0, len(sensor), 1)), box(b"co64", struct.pack(">IIQ", 0, 1, offset))
        one = struct.pack(">II", 0, 1)
        where = box(b"dinf", box(b"dref", one, box(b"url ", b"\0\0\0\1")))
        what = box(b"stsd", one, box(b"CRAW", one, bytes(74)))
        track = box(b"trak", box(b"mdia", box(b"minf", where, box(b"stbl", what, *tables))))
        return box(b"moov", box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"), *notes), track)

    return start + movie(len(start + movie(0)) + 8) + box(b"mdat", sensor)


def orf(sensor):
    return b"IIRO" + dng(quarters(), preview=False, sensor=sensor)[4:]


@needs_exiftool
@pytest.mark.parametrize("make", [raf, cr3, orf])
def test_metadata_and_hash(tmp_path, monkeypatch, make):
    sizes = SimpleNamespace(width=96, height=64, crop_width=0, crop_height=0, flip=0)
    monkeypatch.setattr(raw, "_libraw", lambda _: nullcontext(SimpleNamespace(sizes=sizes)))  # it knows no Acme
    path, other = (tmp_path / f"{name}.{make.__name__}" for name in "ab")
    path.write_bytes(make(np.random.default_rng(0).bytes(400_000)))
    other.write_bytes(make(np.random.default_rng(1).bytes(400_000)))
    before = inspected(path).image_hash
    position = ["-GPSLatitude=1.5", "-GPSLatitudeRef=S", "-GPSLongitude=2", "-GPSLongitudeRef=E"]
    exiftool("-XMP:Subject=oak", "-EXIF:DateTimeOriginal=2020:05:01 12:00:00", *position, path)
    image_hash, _, found = inspected(path)
    assert (found.camera, found.taken, found.keywords) == ("Acme One", "2020-05-01T12:00:00", (("oak",),))
    assert (found.latitude, found.longitude) == (-1.5, 2)
    assert image_hash == before != inspected(other).image_hash
