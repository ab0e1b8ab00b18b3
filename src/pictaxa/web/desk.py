"""The folder as the page's threads share it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pictaxa.descriptors import Descriptor
from pictaxa.errors import PictaxaError
from pictaxa.indexing.answers import Answers
from pictaxa.indexing.folder import Folder
from pictaxa.labels.edits import Edits
from pictaxa.labels.given import Given
from pictaxa.model.examples import Lesson
from pictaxa.model.extending import extend
from pictaxa.model.fitting import learn_from
from pictaxa.model.model import Model
from pictaxa.model.recipe import Recipe
from pictaxa.photos.scan import display


class Desk:
    """Lends each thread a connection of its own. They meet only in the catalog, as separate commands would."""

    def __init__(self, folder: Folder, base: Model | None, recipe: Recipe, precision: float) -> None:
        """`base` is the model that the answers extend, if one was given."""
        self.root, self.scans, self._place = folder.root, folder.scans, folder.catalog.path
        self.base, self.recipe, self.precision = base, recipe, precision
        self.name = display(self.root.resolve().name or str(self.root))
        self._taught = base.vocabulary if base else None
        self._was_filled = False
        self._idle: list[tuple[Folder, os.stat_result]] = []
        self._given: tuple[object, Given] = (None, Given())

    @property
    def descriptors(self) -> tuple[Descriptor, ...]:
        """Those that every photo gets at the start. The first judges which photos look alike."""
        return self.base.descriptors if self.base else self.recipe.descriptors("one_of")[:1]

    @property
    def unplugged(self) -> str | None:
        """What to tell the user if the folder has gone. A drive often leaves an empty mount point behind."""
        try:
            with os.scandir(self.root) as entries:
                filled = next(entries, None) is not None
        except OSError:
            return self._gone
        self._was_filled |= filled
        return self._gone if self._was_filled and not filled else None

    def require_drive(self) -> None:
        if message := self.unplugged:
            raise PictaxaError(message)

    def require_catalog(self) -> os.stat_result:
        """SQLite would go on writing to a file that has gone, or start a new one on the empty mount point."""
        try:
            return self._place.stat()
        except OSError:
            lost = (
                f"The catalog {display(str(self._place))} cannot be reached, so nothing can be saved. Is its drive in?"
            )
            raise PictaxaError(self.unplugged or lost) from None

    @contextmanager
    def folder(self) -> Iterator[Folder]:
        """A connection that failed is not lent again, nor one from before the drive was last plugged in."""
        file = self.require_catalog()
        try:
            folder, opened = self._idle.pop()
        except IndexError:
            folder, opened = Folder(self.root, self._place, scans=False), file
        if not os.path.samestat(file, opened):
            folder.close()
        try:
            yield folder
        except BaseException:
            folder.close()
            raise
        self._idle.append((folder, file))

    def close(self) -> None:
        """The idle connections. Later work opens new ones."""
        with suppress(IndexError):
            while True:
                self._idle.pop()[0].close()

    def answers(self, folder: Folder) -> Answers:
        return Answers(folder, self._taught)

    def given(self, folder: Folder) -> Given:
        with folder.catalog.transaction(writes=False):
            stamp, known = self.stamp(folder), self._given
            if known[0] != stamp:
                known = self._given = stamp, folder.labelling().given(taught=self._taught)
        return known[1]

    def stamp(self, folder: Folder) -> str:
        """Changes with the labels, whoever changes them."""
        return f"{folder.catalog.revision('statements')} {folder.labelling().source}"

    def learn(self, lesson: Lesson, *, thumbnails: bool = False) -> Model:
        if not self.base:
            return learn_from(self.recipe, lesson, thumbnails=thumbnails)
        edits = lesson.photos.folder.labelling().edits
        if edits == Edits() and not lesson.given.labelled(lesson.photos.listing.photos).any():
            return self.base
        return extend(self.base, [lesson], edits=edits, thumbnails=thumbnails)

    @property
    def _gone(self) -> str:
        return f"The folder {self.name} cannot be reached. Plug its drive in again, and the page will go on."
