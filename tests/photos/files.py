"""Makers of awkward files, and short ways to read them."""

import io
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from pictaxa.photos.read import inspect, open_picture
from pictaxa.photos.scan import entry

FORMATS = ["jpg", "png", "tif", "webp", "heic", "avif", "dng"]
CORNERS = np.array([[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (230, 230, 40)]], np.uint8)
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "rs": "http://www.metadataworkinggroup.com/schemas/regions/",
}

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")


def exiftool(*arguments):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *map(str, arguments)], check=True)


def inspected(path):
    return inspect(path.parent, entry(path))


def metadata(path):
    return inspected(path).metadata


def pixels(path):
    return open_picture(path).within(10_000).astype(int)


def quarters(width=96, height=64):
    """Four colours, so that every turn and mirroring looks different."""
    return Image.fromarray(CORNERS).resize((width, height), Image.Resampling.NEAREST)


def noise(width=96, height=64, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def corners(array):
    height, width = array.shape[:2]
    return array[height // 4 :: height // 2, width // 4 :: width // 2][:2, :2].astype(int)


def exif(image=None, photo=None, gps=None):
    block = Image.Exif()
    block.update(image or {})
    block.update({tag: directory for tag, directory in ((34665, photo), (34853, gps)) if directory})
    return block.tobytes()


def jpeg(image, **options):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", **options)
    return buffer.getvalue()


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def save(path: Path, image=None, orientation=None, **options):
    """A file in the format of its extension, which asks to be turned in the way that the format has for it."""
    image = image or quarters()
    if orientation:
        options["exif"] = exif({274: orientation})
    if path.suffix == ".dng":
        path.write_bytes(dng(image, orientation or 1))
    elif path.suffix == ".heic":
        pillow_heif.from_bytes(image.mode, image.size, image.tobytes()).save(path, **options)
    else:
        image.save(path, **options)
    return path


def xmp(*blocks, attributes=""):
    spaces = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    body = "".join(f"<rdf:Description {attributes}>{block}</rdf:Description>" for block in blocks or [""])
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {spaces}>{body}</rdf:RDF></x:xmpmeta>'.encode()


def bag(name, *items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def dng(image, orientation=1, preview=True, sensor=None):
    """A DNG file with `image` as its JPEG preview, and as RGGB sensor data unless other bytes are given."""
    width, height = image.size
    rows, columns = np.indices((height, width))
    mosaic = np.asarray(image, "<u2")[rows, columns, rows % 2 + columns % 2] * 255
    sensor = sensor or (mosaic + np.random.default_rng(0).integers(0, 255, mosaic.shape, "<u2")).tobytes()
    small = jpeg(image)
    data = bytearray(8) + small + bytes(len(small) % 2)
    shape = {256: ("I", width), 257: ("I", height), 278: ("I", height), 284: ("H", 1)}
    main = {254: ("I", 0), 258: ("H", 16), 259: ("H", 1), 262: ("H", 32803), 277: ("H", 1), **shape}
    main |= {273: ("I", len(data)), 279: ("I", len(sensor)), 33421: ("H", 2, 2), 33422: ("B", 0, 1, 1, 2)}
    data += sensor
    first = {271: ("c", "Acme"), 272: ("c", "One"), 274: ("H", orientation), 50706: ("B", 1, 4, 0, 0)}
    if preview:
        first |= {254: ("I", 1), 258: ("H", 8, 8, 8), 259: ("H", 7), 262: ("H", 6), 277: ("H", 3), **shape}
        first |= {273: ("I", 8), 279: ("I", len(small)), 330: ("I", _directory(data, main))}
    else:
        first |= main
    data[:8] = struct.pack("<2sHI", b"II", 42, _directory(data, first))
    return bytes(data)


def _directory(data, tags):
    """Append a TIFF directory to `data`, and return its offset."""
    table = struct.pack("<H", len(tags))
    for tag, (code, *items) in sorted(tags.items()):
        value = items[0].encode() + b"\0" if code == "c" else struct.pack(f"<{len(items)}{code}", *items)
        count = len(value) // struct.calcsize(code)
        if len(value) > 4:
            offset = len(data)
            data += value + bytes(len(value) % 2)
            value = struct.pack("<I", offset)
        table += struct.pack("<HHI4s", tag, "BcHI".index(code) + 1, count, value)
    data += table + bytes(4)
    return len(data) - len(table) - 4
