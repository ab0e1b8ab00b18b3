"""The boxes of the ISO base media file format (ISO/IEC 14496-12), in which HEIC, AVIF and CR3 files are packed."""

from collections.abc import Iterator
from typing import NamedTuple

from pictaxa.photos.exif import Sliceable

_MAX_BOXES = 100_000


class Box(NamedTuple):
    """A box's type, and where its contents are."""

    kind: bytes
    """Four letters, or the 16 bytes of a `uuid` box's own type."""
    start: int
    end: int


class Cursor:
    """Reads big-endian numbers, one after another."""

    def __init__(self, data: bytes, box: Box) -> None:
        self._data, self.at, self._end = data, box.start, box.end

    def take(self, size: int) -> int:
        """The next `size` bytes as a number."""
        self.at += size
        if self.at > self._end:
            raise ValueError("a box ends too soon")
        return int.from_bytes(self._data[self.at - size : self.at])


def boxes(data: Sliceable, at: int, end: int) -> Iterator[Box]:
    """The boxes that follow one another from `at` to `end`."""
    for _ in range(_MAX_BOXES):
        if at + 8 > end:
            return
        header = data[at : at + 32]
        size, kind, used = int.from_bytes(header[:4]) or end - at, header[4:8], 8
        if size == 1:
            size, used = int.from_bytes(header[8:16]), 16
        if kind == b"uuid":
            kind, used = header[used : used + 16], used + 16
        if size < used:
            return
        yield Box(kind, at + used, min(end, at + size))
        at += size


def by_kind(data: Sliceable, at: int, end: int) -> dict[bytes, Box]:
    """The first box of each type."""
    return {box.kind: box for box in reversed(list(boxes(data, at, end)))}
