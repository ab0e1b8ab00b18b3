"""What a selection wants each photo's keywords to be."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from pictaxa.export.selection import Selection
from pictaxa.labels.targets import ABSENT, PRESENT
from pictaxa.photos.metadata import LabelPath
from pictaxa.photos.note import keys, leaf

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Wish(NamedTuple):
    """For one photo. The sets hold each keyword's `leaf`."""

    keywords: dict[LabelPath, bool]
    """True for one that a person gave."""
    affirmed: set[str]
    """All that a person's labels imply."""
    denied: set[str]
    judged: set[str]
    """All that the model was asked about. A guess among them that is no longer sure is taken back."""


class Wishes:
    """What lies outside the selection is neither wished for nor taken back."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._path = selection, cache(self._spelled)
        model, given = selection.model, selection.given
        self._labels = [label for label in given.vocabulary if selection.vocabulary.find(label)]
        self._leaves = np.array([leaf(self._path(selection.vocabulary.find(one))) for one in self._labels], object)
        self._judged = {leaf(self._path(one)) for one in selection.vocabulary if model and one in model.vocabulary}
        self._said: dict[int, tuple[set[str], set[str]]] = {}
        self._accepted = selection.accepted

    def of(self, photo: int, row: int) -> Wish:
        keywords = {self._path(one.label): one.given for one in self._accepted.get(row, ())}
        given = self._selection.given
        if (saying := int(given.saying_of.take(photo, mode="clip"))) not in self._said:
            values = given.values(np.array([photo]), self._labels)[0]
            self._said[saying] = set(self._leaves[values == PRESENT]), set(self._leaves[values == ABSENT])
        return Wish(keywords, *self._said[saying], self._judged)

    def _spelled(self, label: str) -> LabelPath:
        """`Leaf (Oak)` is only our name for the keyword `Oak|Leaf`."""
        path = self._selection.path_of(label)
        names = (name.removesuffix(f" ({parent})") for parent, name in zip(("", *path), path, strict=False))
        return tuple(_NOT_IN_XML.sub(" ", name).strip() for name in names)


def within(path: LabelPath, only: tuple[str, ...], skip: tuple[str, ...]) -> bool:
    """Whether --only and --skip leave a keyword in. This needs no vocabulary, which an undo may lack."""
    names = set(keys(path))
    return (not only or not names.isdisjoint(map(leaf, only))) and names.isdisjoint(map(leaf, skip))
