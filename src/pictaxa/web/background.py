"""Work that goes on behind the page."""

import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple

from pictaxa.errors import PictaxaError
from pictaxa.progress import log, watching

PAUSE = 0.5
"""Seconds between two looks at whether there is work."""


class Progress(NamedTuple):
    title: str
    done: int
    total: int


class Interrupted(BaseException):
    """Like KeyboardInterrupt, it passes through code that survives bad photos."""


class Background(ABC):
    """A thread that does a turn of work at intervals, and at once when it is woken."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self.trouble: str | None = None
        """Why the last piece of work failed."""
        self._woken, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    @abstractmethod
    def _turn(self) -> None: ...

    def _advanced(self, title: str, done: int, total: int) -> None:
        if self._stopping:
            raise Interrupted
        self.progress = Progress(title, done, total)

    def _run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            try:
                with suppress(Interrupted), watching(self._advanced):
                    self._turn()
            except (PictaxaError, OSError) as error:
                self.trouble = str(error)
            except Exception as error:
                log.exception(f"The page's background work failed: {error!r}")
                self.trouble = f"pictaxa has a fault: {error!r}. Your answers are saved. Please report it."
            self.progress = None
            self._woken.wait(PAUSE)
