"""XMP packets, embedded or in sidecars."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from pictaxa.photos import values
from pictaxa.photos.keywords import Keywords
from pictaxa.photos.note import Note, leaf
from pictaxa.photos.values import Fields

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DC = "{http://purl.org/dc/elements/1.1/}"
LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}"
DIGIKAM = "{http://www.digikam.org/ns/1.0/}"
NOTE = "{urn:pictaxa:xmp:1.0/}Written"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_REGION = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_WINDOWS_REGION = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
_WINDOWS_REGIONS = "{http://ns.microsoft.com/photo/1.2/}RegionInfo"

FLAT = DC + "subject"
_BARRED = (
    LIGHTROOM + "hierarchicalSubject",
    LIGHTROOM + "HierarchicalSubject",
    "{http://ns.iview-multimedia.com/mediapro/1.0/}CatalogSets",
)
_SLASHED = (
    DIGIKAM + "TagsList",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP",
)
KEYWORD_FIELDS = (FLAT, *_BARRED, *_SLASHED)


def short(name: str) -> str:
    """A property's name without its namespace."""
    return name.rpartition("}")[2]


class Packet:
    """The top-level properties of a packet, whether written as attributes or elements, in any number of blocks."""

    def __init__(self, root: Any) -> None:
        """Raises SyntaxError if our note is damaged, since guesses could then pass for labels."""
        self._properties: dict[str, list[Any]] = {}
        for rdf in root.iter(RDF + "RDF"):
            for block in rdf.iterchildren(RDF + "Description"):
                for name, value in (*block.items(), *((child.tag, child) for child in block)):
                    self._properties.setdefault(name, []).append(value)
        try:
            self.note = msgspec.json.decode(text, type=Note) if (text := self._text(NOTE)) else None
        except (msgspec.DecodeError, RecursionError) as error:
            raise SyntaxError(f"pictaxa:Written is damaged: {error}") from None

    def fields(self) -> Fields:
        """Time, place, camera and rating."""
        latitude, longitude = (
            values.angle(self._text(f"{_EXIF}GPS{axis}"), self._text(f"{_EXIF}GPS{axis}Ref"))
            for axis in ("Latitude", "Longitude")
        )
        return {
            "taken": values.moment(self._text(_EXIF + "DateTimeOriginal"))
            or values.moment(self._text(_PHOTOSHOP + "DateCreated")),
            "camera": values.camera(self._text(_TIFF + "Make"), self._text(_TIFF + "Model")),
            "rating": values.rating(self._text(_XMP + "Rating")),
            **values.place(latitude, longitude),
        }

    def lists(self) -> dict[str, list[str]]:
        """The items of each keyword field that is there, by its `short` name."""
        return {short(name): self._items(name) for name in KEYWORD_FIELDS if name in self._properties}

    def keywords(self, vouched: Collection[str] = ()) -> Keywords:
        """The items of every keyword field, by the separator that the field uses.

        The copies that we made of a person's keywords would outlive their originals, so they are left out, unless
        their `leaf` is `vouched` for.
        """
        copies = self.note.copies if self.note else {}

        def items(*names: str) -> list[str]:
            found = ((item, copies.get(short(name), ())) for name in names for item in self._items(name))
            return [item for item, copied in found if item not in copied or leaf(item) in vouched]

        return Keywords(items(FLAT), items(*_BARRED), items(*_SLASHED))

    def faces(self) -> list[str]:
        """The names on face regions, as the Metadata Working Group and Windows write them."""
        names = [
            _member(region, _REGION + "Name")
            for region in self._regions(_REGION + "Regions")
            if _member(region, _REGION + "Type").casefold() == "face"
        ]
        name = _WINDOWS_REGION + "PersonDisplayName"
        return names + [_member(region, name) for region in self._regions(_WINDOWS_REGIONS)]

    def _regions(self, name: str) -> Iterator[Any]:
        for value in self._properties.get(name, ()):
            if not isinstance(value, str):
                yield from value.iter(RDF + "li")

    def _text(self, name: str) -> str:
        return next(iter(self._items(name)), "").strip()

    def _items(self, *names: str) -> list[str]:
        items = []
        for name in names:
            for value in self._properties.get(name, ()):
                if isinstance(value, str):
                    items.append(value)
                else:
                    items += [item.text or "" for item in list(value.iter(RDF + "li")) or [value]]
        return items


def _member(item: Any, name: str) -> str:
    """A member of a structure, which may be an attribute or an element, of the item or of a block inside it."""
    for node in (item, *item.iterchildren(RDF + "Description")):
        if text := node.get(name) or node.findtext(name):
            return text.strip()
    return ""
