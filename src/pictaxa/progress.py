"""How the library tells of its work: notes go to the `pictaxa` logger, and long tasks to a progress bar."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("pictaxa")

Listener = Callable[[str, int, int], object]
"""Takes a task's title, how much of it is done, and its total."""

_drawing = threading.RLock()
_in_task = ContextVar("in_task", default=False)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def task(title: str, total: int, unit: str = "photos") -> Iterator[Callable[[int], object]]:
    """Show a bar with the rate and the time left on a terminal; yields the function that advances it.

    A task inside another one shows nothing, since the outer bar covers it.
    """
    inner, listener = _in_task.get(), _listener.get()
    _in_task.set(True)
    try:
        if inner:
            yield lambda _: None
        elif listener:
            yield _told(listener, title, total)
        else:
            from tqdm import tqdm

            tqdm.set_lock(_drawing)  # its own is a system semaphore, which a killed process would leave behind
            hidden = not (sys.stderr and sys.stderr.isatty())
            with tqdm(
                desc=title, total=total, unit=f" {unit}", unit_scale=unit == "B", delay=0.5, leave=False, disable=hidden
            ) as bar:
                yield bar.update
    finally:
        _in_task.set(inner)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """This thread's tasks tell the listener instead of showing a bar. It may raise, to stop one."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def _told(listener: Listener, title: str, total: int) -> Callable[[int], object]:
    done = 0

    def advance(step: int) -> None:
        nonlocal done
        done += step
        listener(title, done, total)

    advance(0)
    return advance


def count(number: int, noun: str) -> str:
    """`1 photo`, `2,400 photos`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
