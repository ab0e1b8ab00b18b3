"""Photos that a person names: in `like(...)`, `near(...)` and `gps(...)`, or as good and bad results."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictaxa.descriptors import Column, Descriptor
from pictaxa.errors import PictaxaError, UnreadablePhoto, did_you_mean
from pictaxa.indexing.photos import Photos
from pictaxa.labels.vocabulary import fold
from pictaxa.photos.scan import display, entry

_MOST_COMPARED = 2_000


@dataclass(frozen=True)
class Example:
    """A row of the collection, or else a file outside it."""

    photos: Photos
    name: str
    row: int | None = None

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
                return cls(photos, name, files.index(spelling))
        for path in (root / name, own):
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                return cls(photos, str(path))
        return cls(photos, name, _row_as_meant(photos, name, inside))

    def value(self, descriptor: Descriptor) -> Column:
        """A column of one."""
        with self._reading():
            if self.row is not None:
                if not len(rows := self.photos.ensure([descriptor], np.array([self.row]))):
                    raise UnreadablePhoto("it cannot be read")
                return self.photos.column(descriptor, rows)
            from pictaxa.photos.read import open_picture

            picture = open_picture(Path(self.name))
            descriptor.prepare()
            return descriptor.column(descriptor.compute([picture]))

    def position(self) -> tuple[float, float]:
        """Latitude and longitude, which are NaN if the photo has none."""
        if self.row is not None:
            return self.photos.listing.fact("latitude")[self.row], self.photos.listing.fact("longitude")[self.row]
        from pictaxa.photos.read import inspect

        with self._reading():
            metadata = inspect(Path(self.name).parent, entry(Path(self.name))).metadata
        if metadata.latitude is None or metadata.longitude is None:
            return np.nan, np.nan
        return metadata.latitude, metadata.longitude

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UnreadablePhoto as error:
            raise PictaxaError(f"Cannot use {display(self.name)} as an example: {error}. Name another photo.") from None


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
