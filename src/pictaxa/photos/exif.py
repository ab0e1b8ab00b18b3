"""TIFF directories, which hold the EXIF data of every format and the structure of TIFF and most RAW files.

Pillow's reader is not used: it refuses the headers of Olympus and Panasonic files, and warns through Python's
global filters, which threads cannot share. Here, whatever is damaged is simply absent.
"""

import struct
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from pictaxa.photos import values
from pictaxa.photos.values import Fields


class Sliceable(Protocol):
    """Bytes in memory, or a file."""

    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> bytes: ...


class Tag(IntEnum):
    """Numbers from TIFF 6.0 and Exif 2.31; the last four are those of the GPS directory."""

    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    PHOTOMETRIC = 262
    MAKE = 271
    MODEL = 272
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    STRIP_LENGTHS = 279
    COLOUR_MAP = 320
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_LENGTHS = 325
    SUBDIRECTORIES = 330
    JPEG_TABLES = 347
    XMP = 700
    RATING = 18246
    IPTC = 33723
    EXIF = 34665
    GPS = 34853
    TIME_ORIGINAL = 36867
    OFFSET_ORIGINAL = 36881
    WINDOWS_KEYWORDS = 40094
    LATITUDE_REF = 1
    LATITUDE = 2
    LONGITUDE_REF = 3
    LONGITUDE = 4


_INTEGERS = {1: "B", 3: "H", 4: "I", 6: "b", 8: "h", 9: "i", 13: "I", 16: "Q", 17: "q", 18: "Q"}
_RATIONALS = {5: "II", 10: "ii"}
_REALS = {11: "f", 12: "d"}
_WIDTHS = {kind: struct.calcsize(f"<{code}") for kind, code in (_INTEGERS | _RATIONALS | _REALS).items()}
_BYTE_ORDERS = {b"II": "<", b"MM": ">"}
_BIGTIFF = (b"+\0", b"\0+")
_MAX_ENTRIES = 4096
_MAX_VALUE_BYTES = 32_000_000


class Directory:
    """One directory's tags. A value is fetched when it is asked for."""

    def __init__(self, data: Sliceable = b"", offset: int | None = None) -> None:
        """The directory at `offset` of a block that starts with a TIFF header; by default the first one."""
        self._data = data
        self._entries: dict[int, tuple[int, int, bytes]] = {}
        self.next_offset = 0
        header = data[:16]
        if len(header) < 16 or header[:2] not in _BYTE_ORDERS:
            return
        self._order = order = _BYTE_ORDERS[header[:2]]
        word, counter, entry = (8, 8, "HHQ8s") if header[2:4] in _BIGTIFF else (4, 2, "HHI4s")
        start = self._unsigned(header[word : 2 * word]) if offset is None else offset
        if start < 8:
            return
        step = struct.calcsize(order + entry)
        length = step * min(self._unsigned(data[start : start + counter]), _MAX_ENTRIES)
        table = data[start + counter : start + counter + length + word]
        rows = struct.iter_unpack(order + entry, table[: min(length, len(table) // step * step)])
        self._entries = {row[0]: row[1:] for row in rows}
        self.next_offset = self._unsigned(table[length:])

    def __bool__(self) -> bool:
        return bool(self._entries)

    def at(self, offset: int) -> "Directory":
        """Another directory of the same block."""
        return Directory(self._data, offset)

    def raw(self, tag: int) -> bytes:
        """A value's bytes, whatever its type."""
        if tag not in self._entries:
            return b""
        kind, count, inline = self._entries[tag]
        length = count * _WIDTHS.get(kind, 1)
        if length <= len(inline):
            return inline[:length]
        start = self._unsigned(inline)
        return self._data[start : start + length] if length <= min(_MAX_VALUE_BYTES, len(self._data) - start) else b""

    def text(self, tag: int) -> str:
        """A string, up to its terminator."""
        return self.raw(tag).partition(b"\0")[0].decode("utf-8", "replace").strip()

    def integers(self, tag: int) -> list[int]:
        """Empty if the value is of another type."""
        return [number for (number,) in self._unpack(tag, _INTEGERS)]

    def integer(self, tag: int) -> int:
        """The first of `integers`, or 0."""
        return next(iter(self.integers(tag)), 0)

    def reals(self, tag: int) -> list[float]:
        """Numbers of any type. A fraction over zero is NaN."""
        fractions = [top / bottom if bottom else float("nan") for top, bottom in self._unpack(tag, _RATIONALS)]
        return fractions or [number for (number,) in self._unpack(tag, _INTEGERS | _REALS)]

    def _unpack(self, tag: int, codes: dict[int, str]) -> list[tuple]:
        code = codes.get(self._entries[tag][0]) if tag in self._entries else None
        return list(struct.iter_unpack(self._order + code, self.raw(tag))) if code else []

    def _unsigned(self, data: bytes) -> int:
        return int.from_bytes(data, "little" if self._order == "<" else "big")


@dataclass
class Exif:
    """The three directories that describe a photo."""

    image: Directory = field(default_factory=Directory)
    photo: Directory = field(default_factory=Directory)
    gps: Directory = field(default_factory=Directory)

    @classmethod
    def parse(cls, data: Sliceable) -> "Exif":
        """From a block that starts with a TIFF header, or with the marker that JPEG puts before one."""
        image = Directory(data[6:] if data[:5] == b"Exif\0" else data)
        return cls(image, image.at(image.integer(Tag.EXIF)), image.at(image.integer(Tag.GPS)))

    @property
    def orientation(self) -> int:
        """From 1 to 8."""
        value = self.image.integer(Tag.ORIENTATION)
        return value if 1 <= value <= 8 else 1

    def fields(self) -> Fields:
        """Time, place, camera and rating."""
        time = self.photo.text(Tag.TIME_ORIGINAL) or self.image.text(Tag.TIME_ORIGINAL)
        latitude = values.degrees(self.gps.reals(Tag.LATITUDE), self.gps.text(Tag.LATITUDE_REF))
        longitude = values.degrees(self.gps.reals(Tag.LONGITUDE), self.gps.text(Tag.LONGITUDE_REF))
        return {
            "taken": values.moment(time, self.photo.text(Tag.OFFSET_ORIGINAL)),
            "camera": values.camera(self.image.text(Tag.MAKE), self.image.text(Tag.MODEL)),
            "rating": values.rating(next(map(str, self.image.integers(Tag.RATING)), "")),
            **values.place(latitude, longitude),
        }

    def keywords(self) -> list[str]:
        """The tags of Windows Explorer."""
        return self.image.raw(Tag.WINDOWS_KEYWORDS).decode("utf-16-le", "replace").partition("\0")[0].split(";")
