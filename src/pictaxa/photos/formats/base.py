"""What the formats have in common: the file that they read, and the layout that they find in it."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.exif import Exif
from pictaxa.photos.scan import display
from pictaxa.progress import log

MAX_BYTES = 500_000_000
"""The most that is read from a file in one piece."""

Span = tuple[int, int]
"""The start and the end of a run of bytes."""

_warnings_lock = threading.Lock()


class Source:
    """An open file that can be sliced like `bytes`, and reads only what is asked for."""

    def __init__(self, file: BinaryIO, path: Path, name: str) -> None:
        self.file = file
        self.path = path
        self._name = name
        self._size = os.fstat(file.fileno()).st_size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(self._size)
        if stop - start > MAX_BYTES:
            raise UnreadablePhoto(
                f"it is too large: {self._size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}"
            )
        self.file.seek(start)
        return self.file.read(max(0, stop - start))

    def warn(self, message: str) -> None:
        """Note, under the file's name, a fault that does not cost the photo."""
        log.warning("%s: %s", display(self._name), message)

    @contextmanager
    def pillow_warnings(self) -> Iterator[None]:
        """Turn Pillow's warnings into notes. Python's filters are global, so threads take turns: keep it brief."""
        with _warnings_lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # each format has its own limit
            yield
        for message in dict.fromkeys(str(warning.message).strip() for warning in caught):
            self.warn(message)


@dataclass
class Pixels:
    """The way to a file's pixels."""

    size: tuple[int, int]
    """As displayed."""
    decode: Callable[[int], Image.Image]
    """Given a reduction, an image in any mode, at least that large. Most formats can only give the full size."""
    turn: int = 1
    """The EXIF orientation that `decode` leaves to be applied."""
    profile: bytes = b""
    """The ICC profile, unless the decoded image carries it."""
    shortcuts: Sequence[int] = ()
    """The reductions at which `decode` does less work."""
    streams: bool = False
    """Whether a reduced decode needs no memory for the full size."""
    bits: int = 8
    """Per channel in the file, of which Pillow keeps the upper 8 in a colour image."""


@dataclass
class Layout:
    """What a file holds. The callables need the source to be open; `Pixels.decode` does not."""

    size: tuple[int, int]
    """As displayed."""
    orientation: int
    content: Callable[[], Iterable[bytes | memoryview]]
    """The bytes that make the picture, and none that a metadata editor rewrites."""
    pixels: Callable[[], Pixels]
    exif: Exif = field(default_factory=Exif)
    xmp: Sequence[bytes] = ()
    iptc: bytes = b""


def upright(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """The size after the turn that an EXIF orientation asks for."""
    return (size[1], size[0]) if orientation > 4 else size


def check_size(size: tuple[int, int], megapixels: int, kind: str) -> None:
    """Refuse a picture with no pixels, or more than its decoder can hold in about a gigabyte."""
    if min(size) < 1:
        raise UnreadablePhoto("it is damaged: it has no pixels")
    if size[0] * size[1] > megapixels * 1e6:
        raise UnreadablePhoto(
            f"it is too large: {size[0]:,} x {size[1]:,} pixels, and the limit for {kind} is {megapixels:,} megapixels"
        )
