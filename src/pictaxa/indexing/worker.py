"""The program of a worker process: calls come in on standard input, run on threads, and leave on standard output.

The threads share one copy of each encoder. Decoders and encoders release the interpreter's lock.
"""

import faulthandler
import logging
import os
import pickle
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

_FROZEN_SECONDS = 120
_NEEDED = ("pictaxa.indexing.jobs", "pictaxa.photos.read")


class Reply(NamedTuple):
    """What came of a call."""

    value: Any = None
    error: BaseException | None = None
    notes: tuple[tuple[int, str], ...] = ()
    """The level and text of what it logged."""


class _Notes(logging.Handler):
    """Keeps what each thread logs."""

    def __init__(self) -> None:
        super().__init__()
        self.of = threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        self.of.call.append((record.levelno, record.getMessage()))


def serve(threads: int) -> None:
    """Runs until the other end of standard input closes, as it does when the parent dies."""
    calls, replies = _private_pipes()
    log, notes, writing = logging.getLogger("pictaxa"), _Notes(), threading.Lock()
    log.setLevel(logging.INFO)
    log.addHandler(notes)

    def send(ticket: int, reply: bytes) -> None:
        with writing:
            pickle.dump((ticket, reply), replies)
            replies.flush()

    def run(ticket: int, call: bytes) -> None:
        notes.of.call = []
        try:
            work, job = pickle.loads(call)
            reply = pickle.dumps(Reply(work(job), None, tuple(notes.of.call)))
        except BaseException as error:
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            reply = pickle.dumps(Reply(None, error, tuple(notes.of.call)))
        send(ticket, reply)

    for module in _NEEDED:  # while the parent finds the first jobs
        import_module(module)
    threading.Thread(target=_end_if_frozen, daemon=True).start()
    pool = ThreadPoolExecutor(threads)
    try:
        send(0, pickle.dumps(Reply()))
        while True:
            pool.submit(run, *pickle.load(calls))
    finally:
        os._exit(0)  # without waiting for a thread that hangs


def read_through(file: Path | None) -> None:
    """A call that tells trouble with a drive from trouble with a decoder."""
    if file:
        with file.open("rb") as stream:
            while stream.read(1 << 20):
                pass


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Takes the pipes off the standard streams, where a library might read or print."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes


def _end_if_frozen() -> None:
    """A decoder that spins while it holds the interpreter's lock would outlive the parent. This timer needs no lock."""
    while True:
        faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True, file=1)
        time.sleep(_FROZEN_SECONDS / 10)
