"""What the page knows of the folder at one moment."""

from dataclasses import dataclass, field

import numpy as np

from pictaxa.catalog.listing import Listing
from pictaxa.errors import PictaxaError
from pictaxa.indexing.folder import Folder
from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.model.model import Model
from pictaxa.model.tags import Tags
from pictaxa.trust import Trust


@dataclass(frozen=True, eq=False)
class Knowledge:
    """It never changes: the learner puts a new one in its place. Requests use it without waiting for anything."""

    listing: Listing
    described: np.ndarray
    """bool[rows]: the photos that the indexer has reached."""
    model: Model | None = None
    queue: np.ndarray = field(default_factory=lambda: np.zeros(0, np.intp))
    """The rows most worth an answer, best first."""
    proposals: Tags | None = None
    """For the queue."""
    tags: Tags | None = None
    """For all rows. It and `trust` take longer, so they may be those of the model before."""
    trust: Trust | None = None

    def photos(self, folder: Folder) -> Photos:
        """The described ones."""
        photos = Photos(folder, self.listing)
        photos.usable &= self.described
        return photos

    def required_model(self) -> Model:
        if not self.model:
            raise PictaxaError("There is no model yet. Name a group of photos first.")
        return self.model

    def row(self, photo: int) -> int:
        if not len(rows := np.flatnonzero(self.listing.photos == photo)):
            raise PictaxaError("That photo is no longer in the folder. Reload the page.")
        return int(rows[0])


def settled(given: Given) -> Given:
    """Without the photos of which we know only what they are not, if each must have a label. Those are still open."""
    if not given.vocabulary.one_of:
        return given
    named = np.array([any(saying.said.values()) for saying in given.sayings])
    return Given(given.vocabulary, given.sayings, np.where(named[given.saying_of], given.saying_of, 0), given.covered)
