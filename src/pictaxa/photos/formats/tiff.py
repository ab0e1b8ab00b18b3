"""TIFF and BigTIFF. Of several pages, the first is the picture."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from PIL import Image, ImageChops
from PIL.TiffImagePlugin import TiffImageFile

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos import colour
from pictaxa.photos.exif import Directory, Exif, Tag
from pictaxa.photos.formats.base import Layout, Pixels, Source, Span, check_size, upright

MAX_MEGAPIXELS = 150

_INTERPRETATION = (Tag.WIDTH, Tag.HEIGHT, Tag.BITS, Tag.PHOTOMETRIC, Tag.COLOUR_MAP)
_WHITE_IS_ZERO = [0]
_BLOCK_BYTES = 1 << 20


def parse(source: Source) -> Layout:
    """The layout of a TIFF file, which is never held in memory as a whole."""
    exif = Exif.parse(source)
    page = exif.image
    stored = (page.integer(Tag.WIDTH), page.integer(Tag.HEIGHT))
    parts = spans(page, len(source))
    if not parts:
        raise UnreadablePhoto("it is cut short or damaged: its first page has no picture")
    check_size(stored, MAX_MEGAPIXELS, "TIFF")
    check_size((page.integer(Tag.TILE_WIDTH) or 1, page.integer(Tag.TILE_HEIGHT) or 1), MAX_MEGAPIXELS, "a TIFF tile")
    size = upright(stored, exif.orientation)
    inverted = page.integers(Tag.PHOTOMETRIC) == _WHITE_IS_ZERO

    def content() -> Iterator[bytes]:
        yield repr([page.integers(tag) for tag in _INTERPRETATION]).encode()
        yield page.raw(Tag.JPEG_TABLES)
        for start, end in parts:
            for at in range(start, end, _BLOCK_BYTES):
                yield source[at : min(end, at + _BLOCK_BYTES)]

    def decode(_: int) -> Image.Image:
        _silence_libtiff()
        with source.path.open("rb") as file:
            with source.pillow_warnings():
                image = _Page(file)
                check_size(image.size, MAX_MEGAPIXELS, "TIFF")
                image.orientation = exif.orientation
                image.load_prepare()
            image.load()
        # Pillow inverts such grey only at 8 bits or fewer.
        return ImageChops.invert(colour.eight_bits(image)) if inverted and image.mode[0] in "IF" else image

    return Layout(
        size,
        exif.orientation,
        content,
        lambda: Pixels(size, decode, bits=page.integer(Tag.BITS)),
        exif,
        [page.raw(Tag.XMP)],
        page.raw(Tag.IPTC),
    )


def spans(directory: Directory, file_size: int) -> list[Span]:
    """Where a directory's strips or tiles are, as far as the file reaches. Shared ones are listed once."""
    offsets = directory.integers(Tag.TILE_OFFSETS) or directory.integers(Tag.STRIP_OFFSETS)
    lengths = directory.integers(Tag.TILE_LENGTHS) or directory.integers(Tag.STRIP_LENGTHS) or [file_size]
    pairs = dict.fromkeys(zip(offsets, lengths, strict=False))
    found = [(start, min(start + length, file_size)) for start, length in pairs if 0 < start < file_size and length > 0]
    if sum(end - start for start, end in found) > 4 * file_size:
        raise UnreadablePhoto("it is damaged: its strips overlap")
    return found


class _Page(TiffImageFile):
    """Pillow turns a TIFF upright as it loads, and to that end would parse all the EXIF data, however damaged."""

    orientation = 1

    def getexif(self) -> Image.Exif:
        exif = Image.Exif()
        exif[Tag.ORIENTATION] = self.orientation
        return exif


@cache
def _silence_libtiff() -> None:
    """libtiff prints its errors, which Pillow also raises. Where it is linked statically, it cannot be told not to."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)
