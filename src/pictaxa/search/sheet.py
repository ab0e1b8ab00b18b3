"""The contact sheet. Its pictures are embedded without their metadata."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pictaxa.catalog.skip import Skip
from pictaxa.indexing.previews import preview
from pictaxa.indexing.work import local_workers
from pictaxa.pages import check_page, embedded, render, write_page
from pictaxa.progress import count, log, task

if TYPE_CHECKING:
    from pictaxa.search.hits import Hits

MOST_PHOTOS = 500
_SIDE = 320


def write_sheet(hits: "Hits", path: Path) -> None:
    check_page(path)
    shown = hits.files[:MOST_PHOTOS]
    pictures: list[str | None] = []
    with local_workers() as workers, task("Shrinking", len(shown)) as advance:
        for file, jpeg in workers.map(partial(preview, _SIDE), shown, file=Path):
            if isinstance(jpeg, Skip):
                log.warning(f"The sheet has no picture of {file}: {jpeg.cause}")
            pictures.append(None if isinstance(jpeg, Skip) else embedded(jpeg))
            advance(1)
    total = count(len(hits), "photo")
    if len(hits) > len(shown):
        total = f"The best {len(shown)} of {total}"
        log.info(f"{total} are on the sheet.")
    write_page(path, render(__package__, "sheet.html", hits=hits, pictures=pictures, total=total))
