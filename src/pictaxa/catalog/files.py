"""The files that a catalog knows, and the photos that they show."""

import os
from collections.abc import Iterable, Iterator

import msgspec

from pictaxa.catalog.database import Catalog
from pictaxa.catalog.skip import Skip
from pictaxa.catalog.statements import carry_answers
from pictaxa.catalog.written import without_guesses
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.metadata import Metadata
from pictaxa.photos.scan import Entry, is_raw, twin_key

TRY_AGAIN = -1
"""The size on record for a file that must be read again, so that the next scan sees it as changed."""

decode_metadata = msgspec.json.Decoder(Metadata).decode


def compare(catalog: Catalog, entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The entries that are new or changed, and the paths that are no longer there."""
    changed, gone = {entry.path: entry for entry in entries}, []
    for name, size, mtime, stamp in catalog.stream("SELECT path, size, mtime, sidecars FROM files WHERE NOT missing"):
        entry = changed.get(path := os.fsdecode(name))
        if entry is None:
            gone.append(path)
        elif (entry.size, entry.mtime_ns, entry.stamp) == (size, mtime, stamp):
            del changed[path]
    return list(changed.values()), gone


def record(catalog: Catalog, entry: Entry, image_hash: bytes, orientation: int, metadata: Metadata) -> int:
    """Store a readable file, inside a transaction that also revises `files`. Returns the id of its image."""
    path = os.fsencode(entry.path)
    seen = catalog.run("SELECT orientation, id, photo FROM images WHERE hash = ?", image_hash)
    image = next((image for way_up, image, _ in seen if way_up == orientation), None)
    earlier = catalog.run("SELECT photo, metadata FROM files JOIN images ON id = image WHERE path = ?", path)
    before = decode_metadata(earlier[0][1]) if earlier else None
    if image is None:
        image = catalog.value("SELECT coalesce(max(id), 0) + 1 FROM images")
        photo = seen[0][2] if seen else image
        catalog.run("INSERT INTO images VALUES (?, ?, ?, ?, ?)", image, image_hash, orientation, photo, path)
        if before and "T" in (metadata.taken or "") and before.taken == metadata.taken:
            carry_answers(catalog, earlier[0][0], photo)  # new pixels, but the same name and second: an edit
    if metadata.partial:  # a sidecar cannot be read: what it said stands, and the next scan tries again
        entry = entry._replace(stamp=f"{entry.stamp}?")
        if before:
            metadata = msgspec.structs.replace(
                metadata, keywords=before.keywords or metadata.keywords, faces=before.faces or metadata.faces
            )
    described = msgspec.json.encode(metadata).decode()
    catalog.run(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, NULL, 0)",
        *(path, entry.size, entry.mtime_ns, entry.stamp, image, described),
    )
    return image


def record_skip(catalog: Catalog, skip: Skip, entry: Entry | None = None) -> None:
    """Mark a file as unusable. What was known of it stays, so its labels return with a good copy."""
    path = os.fsencode(skip.path)
    with catalog.transaction():
        if catalog.value("SELECT problem FROM files WHERE path = ?", path) is None:
            catalog.revise("files")
        if entry:
            catalog.run(
                "INSERT INTO files (path, size, mtime, sidecars) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET size = excluded.size, mtime = excluded.mtime, sidecars = excluded.sidecars",
                *(path, entry.size, entry.mtime_ns, entry.stamp),
            )
        cause = skip.cause.encode(errors="backslashreplace").decode()
        catalog.run("UPDATE files SET problem = ?, missing = 0 WHERE path = ?", cause, path)


def mark_missing(catalog: Catalog, paths: Iterable[str]) -> None:
    """Missing is not deleted: the rows stay, and so does all that was said of their photos."""
    if names := [(os.fsencode(path),) for path in paths]:
        with catalog.transaction():
            catalog.run_many("UPDATE files SET missing = 1 WHERE path = ?", names)
            catalog.revise("files")


def pair_twins(catalog: Catalog, entries: list[Entry]) -> None:
    """Make one photo of each RAW file and the JPEG that was shot with it."""
    if catalog.setting("paired at") == catalog.revision("files"):
        return
    with catalog.transaction():
        if any(is_raw(entry.path) for entry in entries):
            exposures: dict[str | None, dict[bool, int]] = {}
            for file in known_files(catalog):
                if not file.missing:
                    exposures.setdefault(twin_key(file.path, file.metadata.taken), {})[is_raw(file.path)] = file.photo
            _join(catalog, (sorted(pair.values()) for key, pair in exposures.items() if key and len(pair) == 2))
        catalog.remember("paired at", catalog.revision("files"))


def known_files(catalog: Catalog) -> Iterator[KnownFile]:
    """Every file that was ever readable, by path. One that no longer is counts as missing."""
    return without_guesses(catalog, _as_recorded(catalog))


def _as_recorded(catalog: Catalog) -> Iterator[KnownFile]:
    for photo, path, metadata, missing, sidecars in catalog.stream(
        "SELECT photo, path, metadata, missing OR problem NOT NULL, sidecars "
        "FROM files JOIN images ON id = image ORDER BY path"
    ):
        yield KnownFile(photo, os.fsdecode(path), decode_metadata(metadata), bool(missing), bool(sidecars))


def identity(catalog: Catalog, image: int, path: str) -> tuple[tuple[bytes, int], tuple[int, int] | None]:
    """An image's hash and orientation; and the file's size and time, if it held that image when it was last read."""
    [(image_hash, orientation, size, mtime)] = catalog.run(
        "SELECT hash, orientation, size, mtime FROM images "
        "LEFT JOIN files ON path = ? AND image = id AND problem IS NULL WHERE id = ?",
        *(os.fsencode(path), image),
    )
    return (image_hash, orientation), None if size is None else (size, mtime)


def image_hashes(catalog: Catalog, photos: list[int]) -> list[bytes]:
    """The hash of each photo's first image, whose id it bears."""
    query = "SELECT hash FROM json_each(?) JOIN images ON images.id = value ORDER BY key"
    return [found for (found,) in catalog.stream(query, msgspec.json.encode(photos).decode())]


def skips(catalog: Catalog) -> list[Skip]:
    rows = catalog.run("SELECT path, problem FROM files WHERE problem NOT NULL AND NOT missing ORDER BY path")
    return [Skip(os.fsdecode(path), problem) for path, problem in rows]


def _join(catalog: Catalog, pairs: Iterable[list[int]]) -> None:
    """The older photo of each pair takes over the images and the answers of the newer."""
    keeper = {newer: older for older, newer in pairs if older != newer}
    if not keeper:
        return
    moves = []
    for image, photo in catalog.run("SELECT id, photo FROM images"):
        if photo in keeper:
            older = keeper[photo]
            while older in keeper:
                older = keeper[older]
            carry_answers(catalog, photo, older)
            moves.append((older, image))
    catalog.run_many("UPDATE images SET photo = ? WHERE id = ?", moves)
    catalog.revise("files")
