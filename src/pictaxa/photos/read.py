"""Reading one photo: what is known of it without decoding, and its pixels."""

import io
from pathlib import Path
from typing import NamedTuple

import xxhash
from PIL import Image, ImageOps

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos import imageclef, xmltree
from pictaxa.photos.metadata import Metadata
from pictaxa.photos.picture import Picture
from pictaxa.photos.scan import Entry


class Inspected(NamedTuple):
    """What a file and its sidecars tell without any pixel being decoded."""

    image_hash: bytes
    orientation: int
    metadata: Metadata


def inspect(root: Path, entry: Entry) -> Inspected:
    """Raises UnreadablePhoto."""
    data, orientation, size = _open(root / entry.path)
    fields = {}
    for sidecar in entry.sidecars:
        if sidecar.lower().endswith(".xml"):
            fields = imageclef.read(xmltree.parse((root / sidecar).read_bytes()))
    return Inspected(xxhash.xxh3_128_digest(data), orientation, Metadata(*size, **fields))


def open_picture(path: Path) -> Picture:
    """Raises UnreadablePhoto, now or when pixels are first asked for."""
    data, _, size = _open(path)

    def decode(reduction: int) -> Image.Image:
        try:
            image = Image.open(io.BytesIO(data))
            image.draft("RGB", (max(1, image.width // reduction), max(1, image.height // reduction)))
            return ImageOps.exif_transpose(image).convert("RGB")
        except Exception as error:
            raise UnreadablePhoto(str(error)) from error

    return Picture(size, decode, (1, 2, 4, 8) if data[:2] == b"\xff\xd8" else (1,))


def _open(path: Path) -> tuple[bytes, int, tuple[int, int]]:
    try:
        data = path.read_bytes()
        image = Image.open(io.BytesIO(data))
        orientation = image.getexif().get(274, 1)
    except Exception as error:
        raise UnreadablePhoto(str(error)) from error
    return data, orientation, (image.height, image.width) if orientation > 4 else image.size
