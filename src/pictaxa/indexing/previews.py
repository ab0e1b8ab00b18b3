"""Photos as JPEGs for people to look at: upright, in sRGB and without metadata, whatever the file's format."""

import io
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from queue import LifoQueue

from pictaxa.catalog.skip import Skip
from pictaxa.errors import UnreadablePhoto
from pictaxa.indexing.work import Workers, local_workers

AT_ONCE = 3


def preview(side: int, path: Path) -> bytes | Skip:
    """A job for workers. No side of the JPEG exceeds `side`."""
    from PIL import Image

    from pictaxa.photos.read import open_picture

    buffer = io.BytesIO()
    try:
        Image.fromarray(open_picture(path).within(side)).save(buffer, "JPEG", quality=85)
    except UnreadablePhoto as error:
        return Skip(str(path), str(error))
    return buffer.getvalue()


class Previews:
    """Serves any number of threads, one photo at a time each, from a few workers that stay until it is closed."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._free: LifoQueue[Workers] = LifoQueue()
        for _ in range(AT_ONCE):
            self._free.put(self._open.enter_context(local_workers()))

    def jpeg(self, path: Path, side: int) -> bytes:
        workers = self._free.get()
        try:
            [(_, made)] = workers.map(partial(preview, side), [path], file=Path)
        finally:
            self._free.put(workers)
        if isinstance(made, Skip):
            raise UnreadablePhoto(made.cause)
        return made

    def close(self) -> None:
        self._open.close()
