"""Where pictaxa keeps files of its own, and how it replaces a file without ever leaving half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from pictaxa.errors import PictaxaError


def cache_folder() -> Path:
    """For what can be downloaded or built again."""
    folder = Path(os.environ.get("PICTAXA_CACHE") or user_cache_path("pictaxa"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_writable(path: Path) -> None:
    """Refuse now what would fail only after a long run."""
    if path.is_dir():
        raise PictaxaError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise PictaxaError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PictaxaError(f"Cannot write {path}: permission is denied. Choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` in one step if the block ends well."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a pipe or a device takes what it is given, and must stay what it is
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".pictaxa-{secrets.token_hex(4)}.part")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise PictaxaError(f"Cannot write {path}: {error.strerror}. Mend that, and run this again.") from None
    finally:
        draft.unlink(missing_ok=True)
