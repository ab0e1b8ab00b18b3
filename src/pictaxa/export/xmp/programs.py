"""What each photo program reads, and what its user must do to see our keywords."""

from typing import Literal, NamedTuple

from pictaxa.errors import PictaxaError, did_you_mean

_AGAIN = "If you had not done so before, export again: with --restore, if saving has wiped the new keywords."


class Program(NamedTuple):
    name: str
    sidecar: Literal["stem", "full", "either"]
    """The name that it looks for: IMG.xmp, IMG.CR2.xmp, or whichever is there."""
    save: str
    """How its own edits get into the files. Reading the files replaces what it has not saved."""
    read: str

    def steps(self, *, written: bool) -> str:
        export = _AGAIN if written else "Export without --dry-run."
        return f"Steps for {self.name}:\n  1. {self.save}\n  2. {export}\n  3. {self.read}"


PROGRAMS = {
    "lightroom": Program(
        "Lightroom Classic",
        "stem",
        "Save its metadata first: select the photos and choose Metadata > Save Metadata to Files.",
        "With the photos selected, choose Metadata > Read Metadata from Files.",
    ),
    "digikam": Program(
        "digiKam",
        "full",
        "Save its metadata first: in Settings > Configure digiKam > Metadata, tick the tags under Behavior and "
        "'Read from sidecar files' under Sidecars. Then select the photos and choose Item > Write Metadata to File.",
        "With the photos selected, choose Item > Reread Metadata From File.",
    ),
    "darktable": Program(
        "darktable",
        "full",
        "Save its metadata first: select the photos and press 'write sidecar files' under history stack. "
        "In preferences > storage, turn on 'look for updated XMP files on startup'. Quit.",
        "Start darktable, and keep the XMP edits of the files that it lists. Otherwise it overwrites them.",
    ),
    "immich": Program(
        "Immich",
        "either",
        "Let it save its metadata first: it does so after each edit, so wait until its sidecar jobs are done.",
        "In the administration's jobs, under Sidecar metadata, run Discover and then Sync.",
    ),
}


def program_named(name: str) -> str:
    """Its key in `PROGRAMS`."""
    if name.casefold() not in PROGRAMS:
        hint = did_you_mean(name, PROGRAMS) or f" Choose from {', '.join(PROGRAMS)}."
        raise PictaxaError(f"--for knows no program named {name!r}.{hint}")
    return name.casefold()
