"""The keywords that we wrote to sidecars and files. It serves where another program has dropped our note there."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from pictaxa.catalog.database import Catalog
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.metadata import LabelPath
from pictaxa.photos.note import Note, without


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """What we know of one sidecar, or of one file's own XMP."""

    note: Note = Note()
    """As it was last written."""
    loose: tuple[LabelPath, ...] = ()
    """Guesses beyond the note: those about to be written, and those that a program has copied into the photo."""
    readers: tuple[bytes, ...] = ()
    """The paths of the files whose keywords come from here. They outlast an edit that makes a new photo of a file."""


_decode = msgspec.json.Decoder(Record).decode


def records(catalog: Catalog) -> Iterator[tuple[str, int, Record]]:
    """Each with the relative path of its place, and its photo."""
    for place, photo, record in catalog.stream("SELECT place, photo, record FROM written"):
        yield os.fsdecode(place), photo, _decode(record)


def store(catalog: Catalog, rows: Iterable[tuple[str, int, Record]]) -> None:
    """A record that has nothing left to tell is forgotten."""
    with catalog.transaction():
        for place, photo, record in rows:
            if record.note != Note() or record.loose:
                text = msgspec.json.encode(record).decode()
                catalog.run("INSERT OR REPLACE INTO written VALUES (?, ?, ?)", os.fsencode(place), photo, text)
            else:
                catalog.run("DELETE FROM written WHERE place = ? AND photo = ?", os.fsencode(place), photo)


def without_guesses(catalog: Catalog, files: Iterable[KnownFile]) -> Iterator[KnownFile]:
    """The files with only those keywords that are not our own guesses."""
    guesses: dict[int | str, list[tuple[tuple[LabelPath, ...], tuple[str, ...]]]] = defaultdict(list)
    for _, photo, record in records(catalog):
        if guessed := record.note.guessed + record.loose:
            for key in (photo, *map(os.fsdecode, record.readers)):
                guesses[key].append((guessed, record.note.own))  # type: ignore[index]
    for file in files:
        if guesses and file.metadata.keywords and (found := guesses.get(file.photo, []) + guesses.get(file.path, [])):
            ours, own = [path for paths, _ in found for path in paths], {name for _, names in found for name in names}
            keywords = without(file.metadata.keywords, ours, own)
            file = file._replace(metadata=msgspec.structs.replace(file.metadata, keywords=keywords))
        yield file
