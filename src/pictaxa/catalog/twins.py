"""Makes one photo of each RAW file and the JPEG that was shot with it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pictaxa.catalog.database import Catalog
from pictaxa.catalog.statements import carry_answers
from pictaxa.photos.scan import Entry, is_raw, twin_key


def pair_twins(catalog: Catalog, entries: list[Entry]) -> None:
    if catalog.setting("paired at") == catalog.revision("files"):
        return
    with catalog.transaction():
        if any(is_raw(entry.path) for entry in entries) and (keepers := _keepers(_pairs(catalog))):
            _join(catalog, keepers)
        catalog.remember("paired at", catalog.revision("files"))


def _pairs(catalog: Catalog) -> Iterator[tuple[int, int]]:
    raws: dict[str | None, list[int]] = defaultdict(list)
    developed = []
    for name, photo, taken in catalog.stream(
        "SELECT path, photo, json_extract(metadata, '$.taken') FROM files JOIN images ON id = image "
        "WHERE NOT missing AND problem IS NULL"
    ):
        if key := twin_key(path := os.fsdecode(name), taken):
            if is_raw(path):
                raws[key].append(photo)
            else:
                developed.append((key, photo))
    return ((raw, photo) for key, photo in developed for raw in raws.get(key, ()) if raw != photo)


def _keepers(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each photo that gives up its id, the oldest of those that pairs link it to."""
    older: dict[int, int] = {}

    def oldest(photo: int) -> int:
        while photo in older:
            photo = older[photo]
        return photo

    for pair in pairs:
        first, second = sorted(map(oldest, pair))
        if first != second:
            older[second] = first
    return {photo: oldest(photo) for photo in older}


def _join(catalog: Catalog, keepers: dict[int, int]) -> None:
    """All that is known of a photo goes to its keeper: a table that labelled it may no longer be there to ask."""
    for photo, keeper in keepers.items():
        carry_answers(catalog, photo, keeper)
    for table, key in (("images", "id"), ("statements", "source"), ("written", "place")):
        rows = catalog.stream(f"SELECT {key}, photo FROM {table}")
        moves = [(keepers[photo], name, photo) for name, photo in rows if photo in keepers]
        catalog.run_many(f"UPDATE OR IGNORE {table} SET photo = ? WHERE {key} = ? AND photo = ?", moves)
    catalog.revise("files")
    catalog.revise("statements")
