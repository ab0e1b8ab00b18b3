"""Tells a drive that went away from photos that did."""

from pathlib import Path

from pictaxa.catalog.skip import Skip
from pictaxa.errors import PictaxaError


class Drive:
    """A folder as it was when a command began, and the files that it has failed to deliver since."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.failures: dict[str, Skip] = {}
        """By path. No catalog keeps these."""
        self._device = self._present_device()

    def check(self) -> None:
        """Call this before holding anything against a file. An empty mount point lies on another device."""
        if self._device is None or self._present_device() != self._device:
            raise PictaxaError(
                f"{self.root} is no longer there. Connect its drive, and run this again: the work so far is kept."
            )

    def _present_device(self) -> int | None:
        try:
            return self.root.stat().st_dev
        except OSError:
            return None
