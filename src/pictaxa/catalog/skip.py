"""Why a file is left out."""

from typing import NamedTuple

CRASHED = "its decoder crashed"
HUNG = "its decoder did not finish"


class Skip(NamedTuple):
    """A file that cannot be used."""

    path: str
    cause: str
    passing: bool = False
    """The trouble says nothing of the file's content, so the catalog does not keep it, and the next run tries again."""
