"""The jobs that workers do. They are pure: any executor can run them, and only the caller writes the catalog."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from pictaxa.catalog.files import Skip
from pictaxa.descriptors import Descriptor
from pictaxa.errors import UnreadablePhoto
from pictaxa.photos.scan import Entry

if TYPE_CHECKING:
    from pictaxa.photos.read import Inspected

Job = TypeVar("Job")
Result = TypeVar("Result")


class Wanted(NamedTuple):
    """Descriptors to compute from one file."""

    image: int
    path: str
    descriptors: Sequence[Descriptor]


def examine(root: Path, entry: Entry) -> "Inspected | Skip":
    from pictaxa.photos.read import inspect

    try:
        return inspect(root, entry)
    except UnreadablePhoto as error:
        return _skip(entry.path, error)


def describe(root: Path, wanted: Wanted) -> list[np.ndarray] | Skip:
    """One value per descriptor, from one reading of the file."""
    from pictaxa.photos.read import open_picture

    try:
        picture = open_picture(root / wanted.path)
        return [descriptor.compute([picture])[0] for descriptor in wanted.descriptors]
    except UnreadablePhoto as error:
        return _skip(wanted.path, error)


class Workers:
    """Runs jobs on every core. Decoders and encoders release the interpreter's lock, so threads are enough."""

    def __init__(self, executor: Executor, count: int) -> None:
        self._executor, self._count = executor, count

    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]:
        """Each job with its result, in order. Only a few are taken ahead, so memory stays flat."""
        pending: deque[tuple[Job, Future[Result]]] = deque()
        for job in jobs:
            pending.append((job, self._executor.submit(work, job)))
            if len(pending) > 8 * self._count:
                done, future = pending.popleft()
                yield done, future.result()
        for done, future in pending:
            yield done, future.result()


@contextmanager
def local_workers() -> Iterator[Workers]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = int(os.environ.get("PICTAXA_WORKERS") or cores)
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    finally:
        executor.shutdown(cancel_futures=True)


def _skip(path: str, error: UnreadablePhoto) -> Skip:
    return Skip(path, str(error), passing=getattr(error.__cause__, "errno", None) is not None)
