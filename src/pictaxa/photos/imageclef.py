"""The XML file that the ImageCLEF plant tasks put beside each photo."""

import re
from typing import Any

from pictaxa.photos import values
from pictaxa.photos.metadata import LabelPath
from pictaxa.photos.values import Fields

_SIGNS = {"taxon", "individualplantid", "gpslocality", "classid", "content", "observationid"}
_RANKS = ("regnum", "order", "family", "genus")
_FACTS = {
    "type": "type",
    "author": "author",
    "individualplantid": "plant",
    "content": "content",
    "locality": "locality",
}
_DAY_FIRST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b(.*)")
_FIRST_YEAR_OF_LAST_CENTURY = 69  # as POSIX reads two-digit years


def read(root: Any) -> Fields:
    """What the document says; nothing if it is of another kind."""
    texts = {
        element.tag.lower(): " ".join((element.text or "").split())
        for element in root.iter()
        if isinstance(element.tag, str)
    }
    if root.tag.lower() != "image" or not _SIGNS & texts.keys():
        return {}
    latitude, longitude = (values.angle(texts.get(axis, "").replace(",", ".")) for axis in ("latitude", "longitude"))
    return {
        "taken": _taken(texts.get("date", "")),
        "taxon": _taxon(texts),
        "facts": {fact: texts[tag] for tag, fact in _FACTS.items() if texts.get(tag)},
        **values.place(latitude, longitude),
    }


def _taken(text: str) -> str | None:
    if match := _DAY_FIRST.fullmatch(text):
        day, month, year = (int(part) for part in match.groups()[:3])
        if year < 100:
            year += 1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000
        text = f"{year:04}-{month:02}-{day:02}{match[4]}"
    return values.moment(text)


def _taxon(texts: dict[str, str]) -> LabelPath:
    genus, species = texts.get("genus", ""), texts.get("species", "")
    if species and not species.casefold().startswith(f"{genus} ".casefold()):
        species = f"{genus} {species}".strip()
    names = [texts.get(rank, "") for rank in _RANKS] + [species or texts.get("classid", "")]
    return tuple(dict.fromkeys(filter(None, names)))
