"""The zip file that the Darwin Core Text Guide describes."""

import csv
import io
import re
import uuid
import zipfile
from collections.abc import Iterable
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from pictaxa.photos.scan import display
from pictaxa.results import inert
from pictaxa.storage import replacing

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_TABLE = """  <{kind} rowType="{row_type}" encoding="UTF-8" ignoreHeaderLines="1"
      fieldsTerminatedBy="\\t" linesTerminatedBy="\\n" fieldsEnclosedBy="&quot;">
    <files><location>{name}</location></files>
    <{key} index="0"/>
{fields}  </{kind}>
"""
_META = """<?xml version="1.0" encoding="UTF-8"?>
<archive xmlns="http://rs.tdwg.org/dwc/text/" metadata="eml.xml">
{}{}</archive>
"""
_EML = """<?xml version="1.0" encoding="UTF-8"?>
<eml:eml xmlns:eml="eml://ecoinformatics.org/eml-2.1.1" packageId="{id}" system="http://gbif.org" scope="system">
  <dataset>
    <title>{title}</title>
    <creator><positionName>Owner of the photos</positionName></creator>
    <pubDate>{day}</pubDate>
    <abstract><para>Occurrences from photos. Those identified by a machine say so in identifiedBy.</para></abstract>
    <contact><positionName>Owner of the photos</positionName></contact>
  </dataset>
</eml:eml>
"""
_DARWIN_CORE, _DUBLIN_CORE = "http://rs.tdwg.org/dwc/terms/", "http://purl.org/dc/terms/"

Row = dict[str, Any]
"""By term. The first is the occurrence's id, and all rows of a file have the same terms."""


def write_archive(path: Path, title: str, occurrences: Iterable[Row], media: Iterable[Row]) -> None:
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        core = _TABLE.format(
            kind="core",
            key="id",
            row_type=f"{_DARWIN_CORE}Occurrence",
            name="occurrence.txt",
            fields=_fields(_DARWIN_CORE, _write_rows(archive, "occurrence.txt", occurrences), 0),
        )
        extension = _TABLE.format(
            kind="extension",
            key="coreid",
            row_type="http://rs.gbif.org/terms/1.0/Multimedia",
            name="multimedia.txt",
            fields=_fields(_DUBLIN_CORE, _write_rows(archive, "multimedia.txt", media), 1),
        )
        archive.writestr("meta.xml", _META.format(core, extension))
        text = escape(_CONTROL.sub(" ", display(title)))
        archive.writestr("eml.xml", _EML.format(id=uuid.uuid5(uuid.NAMESPACE_URL, text), title=text, day=date.today()))


def _write_rows(archive: zipfile.ZipFile, name: str, rows: Iterable[Row]) -> list[str]:
    """Returns the terms."""
    terms: list[str] = []
    with io.TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        for row in rows:
            if not terms:
                writer.writerow(terms := list(row))
            writer.writerow(_cell(row[term]) for term in terms)
    return terms


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.7f}".rstrip("0").rstrip(".")
    return inert(_CONTROL.sub(" ", str(value)).strip())


def _fields(namespace: str, terms: list[str], first: int) -> str:
    return "".join(f'    <field index="{at}" term="{namespace}{terms[at]}"/>\n' for at in range(first, len(terms)))
