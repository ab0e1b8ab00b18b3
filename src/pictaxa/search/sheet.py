"""The contact sheet. Its pictures are embedded without their metadata, and it names no folder above the collection."""

import base64
import io
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined
from PIL import Image

from pictaxa.errors import PictaxaError, UnreadablePhoto
from pictaxa.indexing.work import local_workers
from pictaxa.photos.read import open_picture
from pictaxa.progress import count, log, task
from pictaxa.storage import check_writable, replacing

if TYPE_CHECKING:
    from pictaxa.search.hits import Hits

MOST_PHOTOS = 500
_SIDE = 320


def check_sheet(path: Path) -> None:
    """Asking for the extension also keeps a slip from overwriting a photo."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise PictaxaError(f"A contact sheet is a web page, so it cannot be {path}. End its name in .html.")
    check_writable(path)


def write_sheet(hits: "Hits", path: Path) -> None:
    check_sheet(path)
    shown, pictures = hits.files[:MOST_PHOTOS], []
    with local_workers() as workers, task("Shrinking", len(shown)) as advance:
        for _, picture in workers.map(_embedded, shown):
            pictures.append(picture)
            advance(1)
    total = count(len(hits), "photo")
    if len(hits) > len(shown):
        total = f"The best {len(shown)} of {total}"
        log.info(f"{total} are on the sheet.")
    source = files(__package__).joinpath("sheet.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    with replacing(path) as draft:
        draft.write_text(template.render(hits=hits, pictures=pictures, total=total), "utf-8", "backslashreplace")


def _embedded(path: Path) -> str:
    """A small JPEG in base 64; empty if the file cannot be read any more."""
    buffer = io.BytesIO()
    try:
        Image.fromarray(open_picture(path).within(_SIDE)).save(buffer, "JPEG", quality=80)
    except UnreadablePhoto as error:
        log.warning(f"The sheet has no picture of {path}: {error}")
    return base64.b64encode(buffer.getvalue()).decode()
