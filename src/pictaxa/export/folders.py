"""A folder for each label, with links to its photos or copies of them. No original is moved, and no file replaced."""

import filecmp
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count as numbers
from pathlib import Path

from pictaxa.errors import PictaxaError
from pictaxa.export import needed
from pictaxa.export.selection import Selection
from pictaxa.labels.sorting import Sorted, read_sorting, write_sorting
from pictaxa.photos.scan import display, fold_name
from pictaxa.progress import count, log, task
from pictaxa.results import Table
from pictaxa.storage import replacing

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|(?<=^(?:con|prn|aux|nul))$|(?<=^(?:com|lpt)\d)$', re.I)
_LONGEST_NAME = 200

_Change = tuple[str, str, str, str]


@dataclass(frozen=True)
class Folders:
    """Gives the changes as `path`, `file`, `change` and `status`."""

    copy: bool = False
    dry_run: bool = False

    def write(self, selection: Selection, output: Path | None) -> Table:
        output = needed(output, "sorted")
        if output.exists() and not output.is_dir():
            raise PictaxaError(f"{output} is a file. Give -o the name of a folder.")
        root, listing = selection.folder.root.resolve(), selection.photos.listing
        _check_apart(output, root)
        originals = {listing.paths[row]: root / listing.files[row] for row in selection.rows.tolist()}
        wanted: dict[str, dict[str, bool]] = defaultdict(dict)
        for row in selection.photos.distinct(selection.rows).tolist():
            for label, given, _ in selection.accepted.get(row, ()):
                wanted[label][listing.paths[row]] = not given
        changes: list[_Change] = []
        with task("Sorting", len(selection.vocabulary), "labels") as advance:
            for label, name in _folder_names(selection).items():
                folder = _Folder(output / name, originals, self)
                if label in wanted or folder.entries:
                    _check_apart(folder.path, root)
                    changes += folder.drop_all_but(wanted[label], guesses_too=selection.model is not None)
                    changes += folder.fill(wanted[label])
                advance(1)
        added = sum(change[2] == "add" for change in changes)
        log.info(
            f"{'Would put' if self.dry_run else 'Put'} {count(added, 'photo')} into {output}"
            + f", and {'take' if self.dry_run else 'took'} {len(changes) - added:,} out" * (len(changes) > added)
            + "."
        )
        return Table.from_rows(("path", "file", "change", "status"), changes)


class _Folder:
    """The folder of one label. Its list of guesses is written before any of them is put there."""

    def __init__(self, path: Path, originals: dict[str, Path], options: Folders) -> None:
        self.path, self._originals, self._options = path, originals, options
        self.entries = read_sorting(path)

    def drop_all_but(self, wanted: dict[str, bool], *, guesses_too: bool) -> Iterator[_Change]:
        """Of the selected photos, take out those that no longer have the label. A copy that was edited stays."""
        files = self._files()
        for name, entry in list(self.entries.items()):
            original, file = self._originals.get(entry.original), files.get(name)
            outdated = entry.original not in wanted and (guesses_too or not entry.guess)
            if outdated and original and file and _stands_for(file, original):
                if not self._options.dry_run:
                    file.unlink()
                del self.entries[name]
                yield self._change(name, entry, "remove")

    def fill(self, wanted: dict[str, bool]) -> Iterator[_Change]:
        """`wanted` tells by path whether the label is a guess."""
        files, names = self._files(), {entry.original: name for name, entry in self.entries.items()}
        taken = set(map(fold_name, {*files, *self.entries}))
        for path, guess in wanted.items():
            name = names.get(path) or _free_name(path.rpartition("/")[2], taken)
            made = name in files or (name in self.entries and self.entries[name].made)
            self.entries[name] = Sorted(path, guess, made)
        lacking = {name: entry for name, entry in self.entries.items() if not entry.made and entry.original in wanted}
        self._save()
        for name, entry in lacking.items():
            if not self._options.dry_run:
                self._make(self._originals[entry.original], self.path / name)
            self.entries[name] = Sorted(entry.original, entry.guess, made=True)
            yield self._change(name, entry, "add")
        if lacking:
            self._save()

    def _make(self, original: Path, file: Path) -> None:
        if self._options.copy:
            with replacing(file) as draft:
                shutil.copyfile(original, draft)
                os.utime(draft, ns=(original.stat().st_atime_ns, original.stat().st_mtime_ns))
            return
        try:
            file.symlink_to(original)
        except OSError as error:
            raise PictaxaError(f"Cannot make a link in {self.path}: {error.strerror}. Try --copy.") from None

    def _files(self) -> dict[str, Path]:
        return {display(file.name): file for file in self.path.iterdir()} if self.path.is_dir() else {}

    def _save(self) -> None:
        if not self._options.dry_run:
            self.path.mkdir(parents=True, exist_ok=True)
            write_sorting(self.path, self.entries)

    def _change(self, name: str, entry: Sorted, change: str) -> _Change:
        return entry.original, f"{self.path.name}/{name}", change, "sure" if entry.guess else "given"


def _check_apart(folder: Path, root: Path) -> None:
    if folder.resolve().is_relative_to(root):
        raise PictaxaError(f"{folder} lies in the collection, whose photos would then be there twice. Name another -o.")


def _stands_for(file: Path, original: Path) -> bool:
    """Whether nothing is lost with this file."""
    if file.is_symlink():
        return file.resolve() == original.resolve()
    return original.exists() and not file.samefile(original) and filecmp.cmp(file, original, shallow=False)


def _folder_names(selection: Selection) -> dict[str, str]:
    """Names that every system allows, and that differ in more than letter case."""
    taken: set[str] = set()
    names = {
        label: _FORBIDDEN.sub("_", label.encode()[:_LONGEST_NAME].decode(errors="ignore"))
        for label in selection.vocabulary
    }
    unchanged_first = sorted(names, key=lambda label: (names[label] != label, label))
    return {label: _free_name(names[label], taken, extension=False) for label in unchanged_first}


def _free_name(name: str, taken: set[str], *, extension: bool = True) -> str:
    """`name`, or else `name (2)` and so on. It is added to the folded names in `taken`."""
    name = name.replace("\\", "_")
    stem, dot, suffix = name.rpartition(".") if extension else (name, "", "")
    choices = (f"{stem} ({number}){dot}{suffix}" if number > 1 else name for number in numbers(1))
    taken.add(fold_name(free := next(choice for choice in choices if fold_name(choice) not in taken)))
    return free
