"""HEIC and AVIF, which share a container (ISO/IEC 23008-12). It says how to turn the picture; EXIF only repeats it."""

import io
import math
import struct
from collections.abc import Iterator

from PIL import Image

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.exif import Exif
from pictaxa.photos.formats.base import Layout, Pixels, Source, Span, check_size, upright
from pictaxa.photos.formats.boxes import Box, Cursor, boxes, by_kind

MAX_MEGAPIXELS = 120

_ORIENTATIONS = {None: (1, 8, 3, 6), 0: (4, 5, 2, 7), 1: (2, 7, 4, 5)}
"""By the axis of the mirroring, then by the quarter turns anticlockwise before it."""
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")
_MAX_EXTENTS = 100_000


def parse(source: Source) -> Layout:
    """The layout of a HEIC or AVIF file's primary image."""
    items = _Items(source[:])
    main = items.primary
    is_avif = any(items.kinds.get(item) == b"av01" for item in items.parts(main))
    stored, orientation = items.size(main), items.orientation(main)
    check_size(stored, MAX_MEGAPIXELS, "HEIC and AVIF")
    size = upright(stored if is_avif else items.cropped_size(main), orientation)  # Pillow does not crop an AVIF

    def decode_avif(_: int) -> Image.Image:
        from PIL.AvifImagePlugin import AvifImageFile

        return AvifImageFile(io.BytesIO(items.without_metadata()))

    def decode_heic(reduction: int) -> Image.Image:
        from pillow_heif import HeifImageFile

        image = HeifImageFile(io.BytesIO(items.without_metadata()))
        image.draft(None, (size[0] // reduction, size[1] // reduction))  # takes a thumbnail that shows the same
        return image

    def pixels() -> Pixels:
        if is_avif:
            return Pixels(size, decode_avif, orientation)
        sides = [max(items.cropped_size(item)) for item in items.referring(b"thmb", main)]
        return Pixels(size, decode_heic, shortcuts=[math.ceil(max(size) / side) for side in sides if side])

    block = next(iter(items.metadata(b"Exif")), b"")
    exif = Exif.parse(block[4 + int.from_bytes(block[:4]) :])
    xmp = [packet for packet in items.metadata(b"mime") if b"rdf:RDF" in packet]
    return Layout(size, orientation, items.content, pixels, exif, xmp)


class _Items:
    """The items that the `meta` box lists: pictures, tiles, thumbnails and blocks of metadata."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        meta = by_kind(data, 0, len(data)).get(b"meta")
        self._boxes = by_kind(data, meta.start + 4, meta.end) if meta else {}
        if not self._boxes.keys() >= {b"pitm", b"iinf", b"iloc", b"iprp"}:
            raise UnreadablePhoto("it is a video, or is damaged: it lists no picture")
        cursor, version = self._open(self._boxes[b"pitm"])
        self.primary = cursor.take(4 if version else 2)
        self._kind_offsets = dict(self._read_kinds())
        self.kinds = {item: data[at : at + 4] for item, at in self._kind_offsets.items()}
        self._extents = dict(self._read_extents())
        self._references = dict(self._read_references())
        self._properties = dict(self._read_properties())

    def parts(self, item: int) -> list[int]:
        """An item, and the tiles or other items that it is made of."""
        found, seen = [item], {item}
        for whole in found:
            new = [part for part in self._references.get((b"dimg", whole), ()) if part not in seen]
            seen.update(new)
            found += new
        return found

    def referring(self, kind: bytes, target: int) -> list[int]:
        """The items that are, say, thumbnails of `target`."""
        return [item for (how, item), targets in self._references.items() if how == kind and target in targets]

    def size(self, item: int) -> tuple[int, int]:
        """As coded."""
        extent = self._property(item, b"ispe")
        return int.from_bytes(extent[4:8]), int.from_bytes(extent[8:12])

    def cropped_size(self, item: int) -> tuple[int, int]:
        """Without the padding that the codec needed."""
        if aperture := self._property(item, b"clap"):
            width, width_unit, height, height_unit = struct.unpack_from(">4I", aperture)
            return round(width / width_unit), round(height / height_unit)
        return self.size(item)

    def orientation(self, item: int) -> int:
        """The item's turn and mirroring, as EXIF would put them."""
        turn, mirror = self._property(item, b"irot"), self._property(item, b"imir")
        return _ORIENTATIONS[mirror[0] & 1 if mirror else None][turn[0] & 3 if turn else 0]

    def content(self) -> Iterator[bytes]:
        """The coded primary picture and its transparency."""
        auxiliaries = self.referring(b"auxl", self.primary)
        alpha = [item for item in auxiliaries if self._property(item, b"auxC")[4:].partition(b"\0")[0] in _ALPHA]
        yield repr(self.cropped_size(self.primary)).encode()
        for whole in (self.primary, *alpha[:1]):
            for item in self.parts(whole):
                if not (coded := self._contents(item)):
                    raise UnreadablePhoto("it is cut short or damaged: a part of the picture is missing")
                yield coded

    def metadata(self, kind: bytes) -> list[bytes]:
        """The blocks of one type that describe the primary picture, or nothing in particular."""
        return [
            self._contents(item)
            for item, found in self.kinds.items()
            if found == kind and self.primary in self._references.get((b"cdsc", item), [self.primary])
        ]

    def without_metadata(self) -> bytes:
        """The file with its EXIF and XMP items given a type that decoders pass over, so none can trip them."""
        data = bytearray(self._data)
        for item, at in self._kind_offsets.items():
            if self.kinds[item] in (b"Exif", b"mime"):
                data[at : at + 4] = b"skip"
        return bytes(data)

    def _contents(self, item: int) -> bytes:
        extents = self._extents.get(item, [])
        if sum(end - start for start, end in extents) > len(self._data):
            return b""
        return b"".join(self._data[start:end] for start, end in extents)

    def _property(self, item: int, kind: bytes) -> bytes:
        return next(
            (self._data[box.start : box.end] for box in self._properties.get(item, ()) if box.kind == kind), b""
        )

    def _open(self, box: Box) -> tuple[Cursor, int]:
        """A cursor past a box's version and flags, and the version."""
        cursor = Cursor(self._data, box)
        return cursor, cursor.take(4) >> 24

    def _read_kinds(self) -> Iterator[tuple[int, int]]:
        listing = self._boxes[b"iinf"]
        cursor, version = self._open(listing)
        for box in boxes(self._data, cursor.at + (4 if version else 2), listing.end):
            cursor, version = self._open(box)
            item = cursor.take(4 if version > 2 else 2)
            yield item, cursor.at + 2

    def _read_extents(self) -> Iterator[tuple[int, list[Span]]]:
        cursor, version = self._open(self._boxes[b"iloc"])
        offset_size, length_size = divmod(cursor.take(1), 16)
        base_size, index_size = divmod(cursor.take(1), 16)
        id_size, total = 4 if version > 1 else 2, 0
        for _ in range(cursor.take(id_size)):
            item = cursor.take(id_size)
            inline = version > 0 and cursor.take(2) & 15 == 1
            cursor.take(2)
            base = cursor.take(base_size) + (self._boxes[b"idat"].start if inline else 0)
            count = cursor.take(2)
            if (total := total + count) > _MAX_EXTENTS:
                raise ValueError("too many extents")
            extents = []
            for _ in range(count):
                cursor.take(index_size if version else 0)
                start = base + cursor.take(offset_size)
                extents.append((start, start + cursor.take(length_size)))
            yield item, extents

    def _read_references(self) -> Iterator[tuple[tuple[bytes, int], list[int]]]:
        if listing := self._boxes.get(b"iref"):
            cursor, version = self._open(listing)
            id_size = 4 if version else 2
            for box in boxes(self._data, cursor.at, listing.end):
                cursor = Cursor(self._data, box)
                item = cursor.take(id_size)
                yield (box.kind, item), [cursor.take(id_size) for _ in range(cursor.take(2))]

    def _read_properties(self) -> Iterator[tuple[int, list[Box]]]:
        inner = list(boxes(self._data, *self._boxes[b"iprp"][1:]))
        listed = [box for container in inner if container.kind == b"ipco" for box in boxes(self._data, *container[1:])]
        for table in (box for box in inner if box.kind == b"ipma"):
            cursor, version = self._open(table)
            size, mask = (2, 0x7FFF) if self._data[cursor.at - 1] & 1 else (1, 0x7F)
            for _ in range(cursor.take(4)):
                item = cursor.take(4 if version else 2)
                indices = [cursor.take(size) & mask for _ in range(cursor.take(1))]
                yield item, [listed[index - 1] for index in indices if 0 < index <= len(listed)]
