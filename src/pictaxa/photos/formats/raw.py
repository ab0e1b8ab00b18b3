"""Camera RAW files. The picture is the preview that the camera made, which LibRaw finds."""

import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import rawpy
from PIL import Image

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.exif import Directory, Exif, Tag
from pictaxa.photos.formats import tiff
from pictaxa.photos.formats.base import Layout, Pixels, Source, Span, check_size, upright
from pictaxa.photos.formats.boxes import by_kind
from pictaxa.photos.formats.jpeg import Jpeg

MAX_DEVELOPED_MEGAPIXELS = 65

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
"""By LibRaw's `flip`."""
_SAMPLES, _SAMPLE_BYTES = 16, 16_384
_MAX_DIRECTORIES = 32
_PANASONIC_DATA = 0x118
_CANON_METADATA = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


class _Container(NamedTuple):
    sensor: list[Span]
    exif: Exif
    xmp: list[bytes]


def parse(source: Source) -> Layout:
    """The layout of a RAW file, from its headers alone."""
    with _libraw(source.path) as raw:
        sizes = raw.sizes
    stored = (sizes.crop_width or sizes.width, sizes.crop_height or sizes.height)
    orientation = _ORIENTATIONS[sizes.flip & 7]
    head = source[:12]
    read = _fujifilm if head.startswith(b"FUJIFILM") else _canon if head.endswith(b"ftypcrx ") else _tiff_based
    sensor, exif, xmp = read(source)

    def content() -> Iterator[bytes | memoryview]:
        samples = list(_samples(source, sensor))
        if any(len(set(sample[:256])) > 4 for sample in samples):  # a copy that broke off has nothing there, or zeros
            return iter(samples)
        preview = _preview(source.path)
        return preview.content() if isinstance(preview, Jpeg) else _samples(source, [(0, len(source))])

    def pixels() -> Pixels:
        preview = _preview(source.path)
        if preview is None:
            return _developed(source.path, (sizes.width, sizes.height), orientation)
        already_turned = orientation > 4 and (preview.size[0] - preview.size[1]) * (stored[0] - stored[1]) < 0
        turn = 1 if already_turned else orientation
        if isinstance(preview, Jpeg):
            return preview.pixels(source, turn)
        return Pixels(upright(preview.size, turn), lambda _: preview, turn)

    return Layout(upright(stored, orientation), orientation, content, pixels, exif, xmp, exif.image.raw(Tag.IPTC))


def _tiff_based(source: Source) -> _Container:
    """Of all the images in the file, the sensor's is the one with the most bytes."""
    exif = Exif.parse(source)
    directories = [exif.image]
    for directory in directories:
        offsets = [*directory.integers(Tag.SUBDIRECTORIES), directory.next_offset]
        directories += filter(None, map(directory.at, offsets[: _MAX_DIRECTORIES - len(directories)]))
    images = [tiff.spans(directory, len(source)) for directory in directories]
    sensor = max(images, key=lambda spans: sum(end - start for start, end in spans))
    if source[:4] == b"IIU\0" and 0 < (start := exif.image.integer(_PANASONIC_DATA)) < len(source):
        sensor = [(start, len(source))]
    return _Container(sensor, exif, [exif.image.raw(Tag.XMP)])


def _fujifilm(source: Source) -> _Container:
    """A RAF file keeps its metadata in its preview."""
    preview_start, preview_length, _, _, start, length = struct.unpack(">6I", source[84:108])
    preview = Jpeg(source[preview_start : preview_start + preview_length])
    return _Container([(start, start + length)], preview.exif(), preview.xmp())


def _canon(source: Source) -> _Container:
    """A CR3 file keeps each EXIF directory in a box of its own."""
    top = by_kind(source, 0, len(source))
    notes = by_kind(source, *top[b"moov"][1:]).get(_CANON_METADATA)
    found = top | (by_kind(source, *notes[1:]) if notes else {})
    image, photo, gps, xmp = (
        source[found[kind].start : found[kind].end] if kind in found else b""
        for kind in (b"CMT1", b"CMT2", b"CMT4", _XMP_BOX)
    )
    return _Container([top[b"mdat"][1:]], Exif(Directory(image), Directory(photo), Directory(gps)), [xmp])


def _samples(source: Source, spans: list[Span]) -> Iterator[bytes]:
    """Evenly spaced pieces of the spans taken as one run. Sensor noise alone makes them differ between exposures."""
    ends = list(accumulate(end - start for start, end in spans))
    total = ends[-1] if ends else 0
    for at in range(0, total, max(_SAMPLE_BYTES, -(-total // _SAMPLES))):
        stop = min(total, at + _SAMPLE_BYTES)
        while at < stop:
            index = bisect_right(ends, at)
            shift, reach = spans[index][1] - ends[index], min(stop, ends[index])
            yield source[at + shift : reach + shift]
            at = reach


def _preview(path: Path) -> Jpeg | Image.Image | None:
    with _libraw(path) as raw:
        try:
            preview = raw.extract_thumb().data
        except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError, NotImplementedError):
            return None
    return Jpeg(preview) if isinstance(preview, bytes) else Image.fromarray(preview.squeeze())


def _developed(path: Path, size: tuple[int, int], orientation: int) -> Pixels:
    """For a file without a preview, the sensor's data at half size."""
    check_size(size, MAX_DEVELOPED_MEGAPIXELS, "RAW files without a preview")
    with _libraw(path) as raw:
        image = Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0).squeeze())
    return Pixels(upright(image.size, orientation), lambda _: image, orientation)


@contextmanager
def _libraw(path: Path) -> Iterator[rawpy.RawPy]:
    """rawpy reads a file object whole, and takes only names that are text: so it gets the open file's other name."""
    try:
        with path.open("rb") as file, rawpy.RawPy() as raw:
            alias = f"/dev/fd/{file.fileno()}"
            raw.open_file(alias if os.access(alias, os.R_OK) else str(path))
            yield raw
    except rawpy.LibRawError as error:
        raise UnreadablePhoto("it is damaged, or is a kind of RAW file that LibRaw does not know") from error
