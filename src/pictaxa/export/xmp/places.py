"""Chooses the sidecars, or the files, into which a photo's keywords go."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pictaxa.export.xmp.stores import EMBEDDABLE
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.scan import EXTENSIONS, fold_name, is_raw, sidecar_keys


class Place(NamedTuple):
    """Where one packet lives, or is to live."""

    path: str
    """Relative to the folder. Unless it ends in .xmp, it is the photo's own file."""
    readers: tuple[str, ...]
    """The files that take their keywords from it."""
    owner: str = ""
    """The extension of the file that is meant, if other photos read it too."""

    @property
    def is_sidecar(self) -> bool:
        return is_sidecar(self.path)


def is_sidecar(path: str) -> bool:
    return path.lower().endswith(".xmp")


class _Directory(NamedTuple):
    """Both are by the folded name of a sidecar."""

    sidecars: dict[str, list[str]]
    readers: dict[str, list[str]]


class Places:
    """Goes by what is on the disk now. Raises OSError for a folder that cannot be listed."""

    def __init__(self, root: Path, files: Iterable[KnownFile]) -> None:
        self._root, self._photos = root, {file.path: file.photo for file in files}
        self._directory = lru_cache(maxsize=64)(self._list)

    def existing(self, file: KnownFile, inside: bool) -> list[Place]:
        """Every packet of this file that we may have written to. We remember writing `inside` a file of its photo."""
        directory, names = self._lookup(file.path)
        found = [Place(path, tuple(directory.readers[name])) for name in names for path in directory.sidecars[name]]
        return found + [Place(file.path, (file.path,))] * (inside or file.metadata.embedded_note)

    def chosen(self, file: KnownFile, naming: str, embed: bool) -> list[Place]:
        """The sidecars that the file has to itself, and the place where the program will look."""
        directory, (stem, full) = self._lookup(file.path)
        if not (own := [name for name in (stem, full) if self._is_own(directory.readers[name], file)]):
            raise OSError("another photo has the same name but for letter case, so they would share a sidecar")
        owner = ""
        # Lightroom gives IMG.xmp to the RAW file, whatever else bears that name.
        raws = [path for path in directory.readers[stem] if is_raw(path)]
        if naming == "stem" and stem not in own and raws == [file.path]:
            own, owner = [stem, full], file.path.rpartition(".")[2].lower()
        paths = {path: name for name in own for path in directory.sidecars[name]}
        inside = embed and file.path.lower().endswith(EMBEDDABLE)
        needed = stem if naming == "stem" and stem in own else full
        if not inside and not (paths if naming == "either" else directory.sidecars[needed]):
            paths[(file.path.rpartition(".")[0] if needed == stem else file.path) + ".xmp"] = needed
        found = [Place(path, tuple(directory.readers[name]), owner * (name == stem)) for path, name in paths.items()]
        return found + [Place(file.path, (file.path,))] * inside

    def _is_own(self, readers: list[str], file: KnownFile) -> bool:
        return all(self._photos.get(path) == file.photo for path in readers)

    def _lookup(self, path: str) -> tuple[_Directory, tuple[str, ...]]:
        name = path.rpartition("/")[2]
        directory, names = self._directory(path.removesuffix(name)), sidecar_keys(fold_name(name))[:2]
        if path not in directory.readers[names[1]]:
            raise OSError("it is no longer there")
        return directory, names

    def _list(self, prefix: str) -> _Directory:
        directory = _Directory(defaultdict(list), defaultdict(list))
        for name in sorted(path.name for path in (self._root / prefix).iterdir()):
            extension = (folded := fold_name(name)).rpartition(".")[2]
            if extension == "xmp":
                directory.sidecars[folded].append(prefix + name)
            elif extension in EXTENSIONS:
                for key in sidecar_keys(folded)[:2]:
                    directory.readers[key].append(prefix + name)
        return directory
