"""ExifTool makes copies of photos with another XMP packet. It never gets to write to a photo itself."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pictaxa.errors import PictaxaError

_PHOTOS_PER_START = 8
"""Starting it takes longer than a photo does, but each copy takes room until it is used."""
_END = "end of one photo"


class ExifTool(ExitStack):
    """The copies lie in a temporary folder, which goes when this closes."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[Path, bytes | None] = {}
        self._made: dict[Path, Path | str] = {}

    def check(self) -> None:
        if not shutil.which("exiftool"):
            raise PictaxaError("Writing into photos needs ExifTool. Install it, and put exiftool on the PATH.")

    def order(self, photo: Path, packet: bytes | None) -> None:
        """Ask for a copy with this packet, or with none. Copies are fetched in the order of asking."""
        self._waiting[photo] = packet

    def fetch(self, photo: Path) -> Path:
        """The copy, which is there until the next is fetched. Raises OSError if ExifTool made none."""
        while photo not in self._made:
            self._make({one: self._waiting.pop(one) for one in list(islice(self._waiting, _PHOTOS_PER_START))})
        if isinstance(made := self._made.pop(photo), str):
            raise OSError(f"ExifTool did not write it ({made})")
        return made

    @cached_property
    def _folder(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="pictaxa-")))

    def _make(self, orders: dict[Path, bytes | None]) -> None:
        for old in self._folder.iterdir():
            old.unlink()
        lines, copies = [], [f"{number}{photo.suffix}" for number, photo in enumerate(orders)]
        for copy, (photo, packet) in zip(copies, orders.items(), strict=True):
            (self._folder / f"{copy}.xmp").write_bytes(packet or b"")
            lines += ["-charset", "filename=utf8"] * (os.name == "nt")
            lines += [
                f"-xmp<={copy}.xmp" if packet else "-xmp=",
                "-o",
                copy,
                _argument(photo),
                "-echo4",
                _END,
                "-execute",
            ]
        command, arguments = ["exiftool", "-config", "", "-@", "-"], os.fsencode("\n".join(lines[:-1]) + "\n")
        said = subprocess.run(command, input=arguments, capture_output=True, cwd=self._folder).stderr
        reports = said.decode(errors="replace").split(_END)[:-1]
        self._made = dict.fromkeys(orders, "it stopped early")
        for photo, copy, report in zip(orders, copies, reports, strict=False):
            complaints = "; ".join(line.partition(" - ")[0] for line in report.strip().splitlines())
            failed = "Error" in complaints or not (self._folder / copy).exists()
            self._made[photo] = complaints or "it gave no reason" if failed else self._folder / copy


def _argument(photo: Path) -> str:
    """One line of an argument file, where only a C string can hold a line break."""
    name = str(photo.absolute())
    if "\n" not in name and "\r" not in name:
        return name
    return "#[CSTR]" + name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
