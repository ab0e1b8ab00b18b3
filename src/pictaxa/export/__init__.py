"""The ways out. A format is one module with a `Format` in it, and one line in `FORMATS`."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pictaxa.errors import PictaxaError
from pictaxa.registry import Registry

if TYPE_CHECKING:
    from pictaxa.export.selection import Selection
    from pictaxa.results import Table


class Format(Protocol):
    """A frozen dataclass whose fields are the options that only this format has."""

    def write(self, selection: "Selection", output: Path | None) -> "Table | None":
        """Returns a table for the user if there is one to show, such as the changes that it made."""


FORMATS: Registry[Format] = Registry(
    "format",
    __name__,
    {
        "xmp": "xmp:Xmp",
        "darwin-core": "darwin_core:DarwinCore",
        "imageclef": "imageclef:ImageClef",
        "trec": "trec:Trec",
        "labels": "backup:Backup",
        "folders": "folders:Folders",
        "parquet": "parquet:TagsAsParquet",
        "vectors": "parquet:VectorsAsParquet",
    },
)


def format_named(name: str, **options: Any) -> Format:
    """The format with these options. One that is None or False counts as not given."""
    given = {option: value for option, value in options.items() if value is not None and value is not False}
    for option in given.keys() - {field.name for field in fields(FORMATS[name])}:  # type: ignore[arg-type]
        flag = "for" if option == "program" else option.replace("_", "-")
        raise PictaxaError(f"--{flag} has no meaning with --to {name}. Leave it out.")
    return FORMATS.build({"to": name, **given}, "to")


def needed(output: Path | None, example: str) -> Path:
    """The place to write to, for a format that cannot do without one."""
    if output is None:
        raise PictaxaError(f"This format needs a place to write to. Name one, as in: -o {example}")
    return output
