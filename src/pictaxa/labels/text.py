"""Opening the files that people hand us."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pictaxa.errors import PictaxaError
from pictaxa.photos.scan import display


@contextmanager
def opening(path: Path, most_bytes: int) -> Iterator[str]:
    """Check the file's size, and word the failures of reading it. Yields its name for messages."""
    name = display(str(path))
    try:
        check_bytes(name, path.stat().st_size, most_bytes)
        yield name
    except OSError as error:
        raise PictaxaError(f"{name} cannot be read: {error.strerror or error}. Check the path.") from None


def check_bytes(name: str, size: int, most_bytes: int) -> None:
    """Refuse a file that is past its limit."""
    if size > most_bytes:
        raise PictaxaError(f"{name} is over the limit of {most_bytes // 10**6:,} MB. Keep only the part that you need.")


def read_text(path: Path, encoding: str, most_bytes: int) -> str:
    """The file's text, with `\\n` for every kind of line end."""
    with opening(path, most_bytes) as name:
        return decoded(name, path.read_bytes(), encoding)


def decoded(name: str, data: bytes, encoding: str) -> str:
    """Like `read_text`, for a file that is already in memory."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        text = "\0"
    except LookupError:
        raise PictaxaError(f"There is no encoding {encoding!r}. Try --encoding cp1252 or utf-16.") from None
    if "\0" in text:
        raise PictaxaError(
            f"{name} is not text in the encoding {encoding.removesuffix('-sig')}. Save it as UTF-8, or name its "
            "encoding: --encoding cp1252 for Excel's plain CSV, --encoding utf-16 for its Unicode text."
        )
    return text.removeprefix("\ufeff")
