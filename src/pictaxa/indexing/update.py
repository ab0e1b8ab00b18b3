"""Brings a catalog in step with its folder, in small commits, so that an interrupted run loses seconds at most."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pictaxa.catalog import files
from pictaxa.catalog.database import Catalog
from pictaxa.catalog.files import Skip
from pictaxa.catalog.vectors import Vectors
from pictaxa.descriptors import Descriptor
from pictaxa.indexing.work import Wanted, Workers, describe, examine
from pictaxa.photos.scan import Entry, Scan, is_raw
from pictaxa.progress import task

FILES_PER_COMMIT = 64
BLOCK_SECONDS = 3.0
BLOCK_BYTES = 1 << 20


def update(
    root: Path, found: Scan, catalog: Catalog, vectors: Vectors, workers: Workers, descriptors: Sequence[Descriptor]
) -> None:
    """Record what changed. New images get `descriptors` on the way, while their files are still in memory."""
    changed, gone = files.compare(catalog, found.entries)
    hidden = tuple(f"{path}/" for path in found.unreadable)
    if changed:
        with task("Reading", len(changed)) as advance:
            recorded = _record(root, changed, catalog, workers, advance)
            compute(root, _lacking(recorded, vectors, descriptors), catalog, vectors, workers)
    files.mark_missing(catalog, (path for path in gone if not f"{path}/".startswith(hidden)))
    files.pair_twins(catalog, found.entries)


def compute(
    root: Path,
    jobs: Iterable[Wanted],
    catalog: Catalog,
    vectors: Vectors,
    workers: Workers,
    advance: Callable[[int], object] = lambda _: None,
) -> list[Wanted]:
    """Compute and store descriptors. Returns the jobs whose file turned out to be unusable."""
    failed = []
    block = _Block(catalog, vectors)
    try:
        for wanted, result in workers.map(partial(describe, root), _prepared(jobs)):
            if isinstance(result, Skip):
                files.record_skip(catalog, result)
                failed.append(wanted)
            else:
                block.add(wanted, result)
            advance(1)
    finally:
        block.store()
    return failed


def _record(
    root: Path, changed: list[Entry], catalog: Catalog, workers: Workers, advance: Callable[[int], object]
) -> Iterator[dict[int, str]]:
    """Yields, after each commit, a path for each image that was in it."""
    examined = workers.map(partial(examine, root), changed)
    while chunk := list(islice(examined, FILES_PER_COMMIT)):
        paths = {}
        with catalog.transaction():
            for entry, result in chunk:
                if isinstance(result, Skip):
                    files.record_skip(catalog, result, entry)
                else:
                    paths[files.record(catalog, entry, *result)] = entry.path
            if paths:
                catalog.revise("files")
        yield paths
        advance(len(chunk))


def _lacking(chunks: Iterable[dict[int, str]], vectors: Vectors, descriptors: Sequence[Descriptor]) -> Iterator[Wanted]:
    """A RAW file waits until it is known whether it has a twin, whose pixels would serve."""
    asked: set[int] = set()
    for paths in chunks:
        if images := [image for image, path in paths.items() if descriptors and not (image in asked or is_raw(path))]:
            asked.update(images)
            yield from lacking(vectors, descriptors, np.array(images), [paths[image] for image in images].__getitem__)


def lacking(
    vectors: Vectors, descriptors: Sequence[Descriptor], images: np.ndarray, path_at: Callable[[int], str]
) -> list[Wanted]:
    """A job for each of `images` that lacks any of the descriptors."""
    distinct = list({descriptor.key: descriptor for descriptor in descriptors}.values())
    lacks = np.array([~vectors.has(descriptor.key, images) for descriptor in distinct]).reshape(
        len(distinct), len(images)
    )
    jobs = {
        int(images[at]): Wanted(int(images[at]), path_at(at), [distinct[one] for one in np.flatnonzero(lacks[:, at])])
        for at in np.flatnonzero(lacks.any(axis=0)).tolist()
    }
    return list(jobs.values())


def _prepared(jobs: Iterable[Wanted]) -> Iterator[Wanted]:
    """Downloads start only if a photo needs them, and on this thread, where they can be interrupted."""
    ready: set[Descriptor] = set()
    for job in jobs:
        for descriptor in set(job.descriptors) - ready:
            descriptor.prepare()
            ready.add(descriptor)
        yield job


class _Block:
    """Values on their way to the catalog."""

    def __init__(self, catalog: Catalog, vectors: Vectors) -> None:
        self._catalog, self._vectors = catalog, vectors
        self._values: dict[Descriptor, dict[int, np.ndarray]] = defaultdict(dict)
        self._bytes, self._since = 0, time.monotonic()

    def add(self, wanted: Wanted, values: list[np.ndarray]) -> None:
        for descriptor, value in zip(wanted.descriptors, values, strict=True):
            self._values[descriptor][wanted.image] = np.asarray(value, descriptor.dtype)
            self._bytes += value.nbytes
        if self._bytes > BLOCK_BYTES * len(self._values) or time.monotonic() - self._since > BLOCK_SECONDS:
            self.store()

    def store(self) -> None:
        if self._values:
            with self._catalog.transaction():
                for descriptor, values in self._values.items():
                    self._vectors.put(descriptor.key, list(values), list(values.values()))
        self._values.clear()
        self._bytes, self._since = 0, time.monotonic()
