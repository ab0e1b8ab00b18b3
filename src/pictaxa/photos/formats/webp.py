"""WebP (RFC 9649). Of an animation, the first frame is the picture."""

import io
import struct

from PIL import Image
from PIL.WebPImagePlugin import WebPImageFile

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.exif import Exif
from pictaxa.photos.formats.base import Layout, Pixels, Source, check_size, upright

MAX_MEGAPIXELS = 65  # on its way through Pillow, the picture is in memory four times

_PICTURE = (b"ALPH", b"VP8 ", b"VP8L", b"ANMF")


def parse(source: Source) -> Layout:
    """The layout of a WebP file."""
    data = source[:]
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, at)
        if not kind.strip().isalnum():
            break
        chunks.setdefault(kind, data[at + 8 : at + 8 + length])
        at += 8 + length + length % 2
    if not chunks.keys() & _PICTURE:
        raise UnreadablePhoto("it is cut short or damaged: there is no picture after its header")
    stored = _size(chunks)
    check_size(stored, MAX_MEGAPIXELS, "WebP")
    exif = Exif.parse(chunks.get(b"EXIF", b""))
    size = upright(stored, exif.orientation)

    def decode(_: int) -> Image.Image:
        kept = [(kind, chunks[kind]) for kind in (b"VP8X", b"ANIM", *_PICTURE) if kind in chunks]
        body = b"".join(struct.pack("<4sI", kind, len(part)) + part + bytes(len(part) % 2) for kind, part in kept)
        return WebPImageFile(io.BytesIO(struct.pack("<4sI4s", b"RIFF", len(body) + 4, b"WEBP") + body))

    return Layout(
        size,
        exif.orientation,
        lambda: (chunks.get(kind, b"") for kind in _PICTURE),
        lambda: Pixels(size, decode, exif.orientation, chunks.get(b"ICCP", b"")),
        exif,
        [chunks.get(b"XMP ", b"")],
    )


def _size(chunks: dict[bytes, bytes]) -> tuple[int, int]:
    if canvas := chunks.get(b"VP8X"):
        return int.from_bytes(canvas[4:7], "little") + 1, int.from_bytes(canvas[7:10], "little") + 1
    if lossless := chunks.get(b"VP8L"):
        bits = int.from_bytes(lossless[1:5], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", chunks[b"VP8 "], 6)
    return width & 0x3FFF, height & 0x3FFF
