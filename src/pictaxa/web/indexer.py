"""Reads the folder while the page is open."""

from dataclasses import replace

import numpy as np

from pictaxa.indexing.folder import Folder
from pictaxa.indexing.labelling import LabelChoice, Labelling
from pictaxa.labels.sources import NoLabels, SeveralSources
from pictaxa.web.background import Background
from pictaxa.web.desk import Desk


class Indexer(Background):
    """Scans at the start, when asked, and when the drive comes back."""

    def __init__(self, desk: Desk, folder: Folder, choice: LabelChoice) -> None:
        super().__init__()
        self._desk, self._folder, self._choice = desk, folder, choice
        self._due = self.scanning = True
        """While `scanning`, the catalog's list of files is in flux."""
        self.describing = False
        self.rounds = 0
        """How often it has come to an end."""
        self.sources: list[str] = []
        """If the folder has several sources of labels, those among which the user must choose."""
        self.note = ""
        """What was passed over as a source of labels, and why."""
        self.detected = False
        """Whether the source was taken without the user naming it."""

    @property
    def busy(self) -> bool:
        return self._due or self.scanning or self.describing

    def look_again(self) -> None:
        self._due = True
        self.wake()

    def source_chosen(self) -> None:
        self._choice = replace(self._choice, labels=None)
        self.sources, self.note, self.detected = [], "", False

    def _turn(self) -> None:
        if self._desk.unplugged and self._desk.scans:
            self._due = True
            self._desk.close()
        elif self._due:
            self.scanning, self._due, self.trouble = True, False, None
            try:
                self._desk.require_catalog()
                self._scan()
                self.describing, self.scanning, self.progress = True, False, None
                self._describe()
            finally:
                self.rounds += 1
                self.scanning = self.describing = False
                self._folder.close()

    def _scan(self) -> None:
        self._folder.update()
        labelling = self._folder.labelling(self._choice)
        if not self._desk.base and not labelling.chosen:
            self._detect(labelling)
        labelling.follow()
        self._choice = LabelChoice()  # the catalog remembers it now, and the page may change it

    def _detect(self, labelling: Labelling) -> None:
        try:
            labelling.detect()
            self.detected = labelling.chosen
        except NoLabels as error:
            self.note = str(error).partition("\n")[2]
        except SeveralSources as error:
            self.sources, self.note = error.sources, str(error)

    def _describe(self) -> None:
        """The labelled photos first and the rest at random, so that the part that is done is like the whole."""
        photos = self._folder.photos()
        rows = np.random.default_rng(0).permutation(photos.rows)
        labelled = self._desk.given(self._folder).labelled(photos.listing.photos[rows])
        photos.ensure(self._desk.descriptors, rows[np.argsort(~labelled, kind="stable")])

    def _advanced(self, title: str, done: int, total: int) -> None:
        super()._advanced(title, done, total)
        self._desk.require_drive()  # or else each photo would be recorded as unreadable
