"""PNG, with the metadata chunks of its third edition and the text chunks that ImageMagick and Exiv2 use instead."""

import io
import struct
import zlib
from collections.abc import Iterator

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos import iptc
from pictaxa.photos.exif import Exif
from pictaxa.photos.formats.base import Layout, Pixels, Source, check_size, upright

MAX_MEGAPIXELS = 150

_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_NAMED = (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
_HEX = b"Raw profile type "
_XMP = b"XML:com.adobe.xmp"
_END = b"\0\0\0\0IEND\xaeB`\x82"
_MAX_INFLATED_BYTES = 16_000_000


def parse(source: Source) -> Layout:
    """The layout of a PNG file."""
    data = source[:]
    picture = []
    blocks: dict[bytes, bytes] = {}
    for kind, chunk in _chunks(data):
        if kind in _PICTURE:
            picture.append(chunk)
        elif kind == b"eXIf":
            blocks[b"exif"] = bytes(chunk[8:-4])
        elif kind in _NAMED and len(blocks) < 8:
            try:
                blocks = _block(kind, bytes(chunk[8:-4])) | blocks
            except (zlib.error, ValueError, IndexError):
                source.warn(f"its damaged {kind.decode()} chunk was ignored")
    if len(picture) < 2 or picture[0][4:8] != b"IHDR":
        raise UnreadablePhoto("it is cut short or damaged: there is no picture after its header")
    width, height, bits = struct.unpack_from(">IIB", picture[0], 8)
    check_size((width, height), MAX_MEGAPIXELS, "PNG")
    exif = Exif.parse(blocks.get(b"exif") or blocks.get(b"app1", b""))
    size = upright((width, height), exif.orientation)
    old = blocks.get(b"iptc") or blocks.get(b"8bim", b"")

    def decode(_: int) -> Image.Image:
        return PngImageFile(io.BytesIO(b"".join((data[:8], *picture, _END))))  # with no metadata to trip over

    return Layout(
        size,
        exif.orientation,
        lambda: (chunk[8:-4] for chunk in picture),
        lambda: Pixels(size, decode, exif.orientation, blocks.get(b"icc", b""), bits=bits),
        exif,
        [blocks.get(b"xmp", b"")],
        iptc.from_photoshop(old) if old.startswith(b"8BIM") else old,
    )


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's type, and the chunk with its length, type and checksum."""
    view, at = memoryview(data), 8
    while at + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IEND" or not kind.isalpha():
            return
        yield kind, view[at : at + length + 12]
        at += length + 12


def _block(kind: bytes, body: bytes) -> dict[bytes, bytes]:
    """The metadata in a chunk that starts with a name, under `xmp`, `icc`, `exif` and the like."""
    name, _, text = body.partition(b"\0")
    if kind == b"iCCP":
        return {b"icc": _inflate(text[1:])}
    if name != _XMP and not name.startswith(_HEX):
        return {}
    if kind == b"zTXt":
        text = _inflate(text[1:])
    elif kind == b"iTXt":
        compressed, text = text[0], text[2:].split(b"\0", 2)[2]  # past the language and the translated name
        text = _inflate(text) if compressed else text
    if name == _XMP:
        return {b"xmp": text}
    return {name.removeprefix(_HEX).lower(): bytes.fromhex(text.split(b"\n", 3)[3].decode("ascii"))}


def _inflate(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _MAX_INFLATED_BYTES)
