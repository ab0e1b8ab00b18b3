"""Photos that a person names: in `like(...)`, `near(...)` and `gps(...)`, or as good and bad results."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictaxa.descriptors import Column, Descriptor
from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.indexing.loose import Loose
from pictaxa.indexing.photos import Photos
from pictaxa.labels.vocabulary import fold
from pictaxa.photos.scan import display

_MOST_COMPARED = 2_000


@dataclass(frozen=True)
class Example:
    """A row of the collection, or for a file outside it the only row of a collection of its own."""

    photos: Photos
    row: int

    @classmethod
    def named(cls, photos: Photos, name: str | Path) -> "Example":
        """A path as results show it comes first, then one from the working folder, then a file's name alone."""
        name, files, root = os.fspath(name), photos.listing.files, photos.folder.root
        inside = Path(os.path.normpath(name)).as_posix()
        own = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises on a name like ~draft.jpg
        spellings = [inside]
        for path, base in ((own.absolute(), root.absolute()), (Path(os.path.realpath(own)), root.resolve())):
            if path.is_relative_to(base):
                spellings.append(path.relative_to(base).as_posix())
        for spelling in spellings:
            with suppress(ValueError):
                return cls(photos, files.index(spelling))
        for path in (root / name, own):
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                return cls(Loose([path]).described([]), 0)
        return cls(photos, _row_as_meant(photos, name, inside))

    def value(self, descriptor: Descriptor) -> Column:
        """A column of one."""
        if not len(rows := self.photos.ensure([descriptor], np.array([self.row]))):
            raise PictaxaError(f"The example {self.photos.listing.paths[self.row]} cannot be read. Name another photo.")
        return self.photos.column(descriptor, rows)

    def position(self) -> tuple[float, float]:
        """Latitude and longitude, which are NaN if the photo has none."""
        return self.photos.listing.fact("latitude")[self.row], self.photos.listing.fact("longitude")[self.row]


def sample(photos: Photos, rows: np.ndarray, size: int) -> np.ndarray:
    """Some of `rows`, spread evenly. It is the same draw each time, and mostly stays as the collection grows."""
    if len(rows) <= size:
        return rows
    scattered = photos.listing.images[rows].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
    return rows[np.sort(np.argpartition(scattered, size)[:size])]


def _row_as_meant(photos: Photos, name: str, inside: str) -> int:
    """Letter case and leading folders do not count, if that leaves one photo."""
    paths, wanted = photos.listing.paths, "/" + fold(display(inside).replace("\\", "/"))
    rows = [row for row, path in enumerate(paths) if f"/{fold(path)}".endswith(wanted)]
    rows = [row for row in rows if f"/{fold(paths[row])}" == wanted] or rows
    if len(rows) == 1:
        return rows[0]
    if rows:
        raise PictaxaError(f"{name} could be {paths[rows[0]]} or {paths[rows[1]]}. Give its whole path.")
    place = int(np.searchsorted(paths, inside))
    hint = did_you_mean(inside, paths[max(0, place - _MOST_COMPARED // 2) :][:_MOST_COMPARED])
    raise PictaxaError(
        f"There is no photo {display(name)}, neither in {photos.folder.root} nor in the working folder."
        + (hint or " Give its path as results show it, or its full path.")
    )
