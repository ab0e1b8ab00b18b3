"""How the library tells of its work: notes go to the `pictaxa` logger, and long tasks to a progress bar."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("pictaxa")

_open_bars = 0


@contextmanager
def task(title: str, total: int, unit: str = "photos") -> Iterator[Callable[[int], object]]:
    """Show a bar with the rate and the time left on a terminal; yields the function that advances it.

    A task inside another one shows nothing, since the outer bar covers it.
    """
    global _open_bars
    from tqdm import tqdm

    hidden = _open_bars > 0 or not (sys.stderr and sys.stderr.isatty())
    _open_bars += 1
    try:
        with tqdm(
            desc=title, total=total, unit=f" {unit}", unit_scale=unit == "B", delay=0.5, leave=False, disable=hidden
        ) as bar:
            yield bar.update
    finally:
        _open_bars -= 1


def count(number: int, noun: str) -> str:
    """`1 photo`, `2,400 photos`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
