"""Finding the photo that a cell names."""

import os
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from pictaxa.labels.reading import Reading
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.scan import display

_Index = dict[str, KnownFile | None]
"""None stands for a name that fits several photos."""


def _plain(path: str) -> str:
    """The form in which paths are compared, where they do not match as they are."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).casefold().replace("\\", "/"))


class PhotoFinder:
    """Matches the paths in one table to files, missing ones too: a photo that was moved keeps its rows."""

    def __init__(self, table: Path, reading: Reading) -> None:
        self._files, self._root, self._beside = reading.included, reading.root, table.absolute().parent
        self._exact = {display(file.path): file for file in sorted(self._files, key=lambda file: not file.missing)}
        self._tails: dict[tuple[int, bool], _Index] = {}

    def find(self, cells: Collection[str]) -> _Index:
        """The file of each cell that names one, or None if it could be several photos."""
        found: _Index = {cell: file for cell in cells if (file := self._exact.get(cell))}
        if len(found) == len(cells):
            return found
        plain = {cell: _plain(cell) for cell in cells if cell}
        beside = self._beside_table(plain)
        found |= {cell: self._whole[path] for cell, path in plain.items() if cell not in found and path in self._whole}
        found = found | beside if len(beside) > len(found) else beside | found
        rest = {cell: path for cell, path in plain.items() if cell not in found}
        for cell, path in rest.items():
            for stem in (False, True):
                if path in (tails := self._tail_index(path.count("/") + 1, stem)):
                    found[cell] = tails[path]
                    break
        return found | self._from_elsewhere({cell: path for cell, path in rest.items() if cell not in found}, not found)

    @cached_property
    def _whole(self) -> _Index:
        index: _Index = {}
        for path, file in self._exact.items():
            _enter(index, _plain(path), file)
        return index

    def _tail_index(self, depth: int, stem: bool) -> _Index:
        """The files by the last `depth` names of their paths, with or without the extension."""
        if depth > self._deepest:
            return {}
        if (depth, stem) not in self._tails:
            index = self._tails[depth, stem] = {}
            for path, file in self._whole.items():
                tail = "/".join(path.split("/")[-depth:])
                _enter(index, tail.rpartition(".")[0] if stem else tail, file)
        return self._tails[depth, stem]

    @cached_property
    def _deepest(self) -> int:
        return max((path.count("/") + 1 for path in self._whole), default=0)

    def _beside_table(self, plain: dict[str, str]) -> _Index:
        """Absolute paths, and paths from the table's own folder."""
        found: _Index = {}
        spellings = (self._beside, self._root.absolute()), (self._beside.resolve(), self._root.resolve())
        for base, root in dict.fromkeys(spellings):
            start, prefix = _plain(str(base)), _plain(str(root)).rstrip("/") + "/"
            for cell, path in plain.items():
                full = path if path[1:3] == ":/" else posixpath.normpath(posixpath.join(start, path))
                if full.startswith(prefix) and (inside := full[len(prefix) :]) in self._whole:
                    found[cell] = self._exact.get(cell[-len(inside) :].replace("\\", "/")) or self._whole[inside]
        return found

    def _from_elsewhere(self, plain: dict[str, str], nothing_else: bool) -> _Index:
        """Paths that were written when the folder was in another place, or on another machine.

        `train/1.jpg` must never label `test/1.jpg`. So the former place has to be the only one, and has to bear the
        folder's name or else be gone.
        """
        split = {}
        for cell, path in plain.items():
            names = path.split("/")
            for start in range(max(1, len(names) - self._deepest), len(names)):
                if (inside := "/".join(names[start:])) in self._whole:
                    split[cell] = "/".join(names[:start]), inside
                    break
        places = Counter(place for place, _ in split.values())
        name = _plain(self._root.resolve().name)
        former = [place for place in places if posixpath.basename(place) == name] or list(places)
        if len(former) != 1:
            return {}
        chosen = {cell: inside for cell, (place, inside) in split.items() if place == former[0]}
        example = next(iter(chosen)).replace("\\", "/")
        is_there = any(os.path.exists(base / example) for base in (self._beside, self._root.absolute().parent))  # noqa: PTH110
        if posixpath.basename(former[0]) == name:
            trusted = nothing_else or not is_there
        else:
            trusted = nothing_else and not is_there and len(chosen) > len(plain) / 2
        return {cell: self._whole[inside] for cell, inside in chosen.items()} if trusted else {}


def _enter(index: _Index, key: str, file: KnownFile | None) -> None:
    known = index.setdefault(key, file)
    if known and (file is None or known.photo != file.photo):
        index[key] = None
