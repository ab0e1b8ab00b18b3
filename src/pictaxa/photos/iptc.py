"""IPTC's Information Interchange Model, the keywords of programs older than XMP."""

from collections.abc import Iterator

from pictaxa.photos import values
from pictaxa.photos.values import Fields

_CHARACTER_SET, _KEYWORD, _DATE, _TIME = b"\x01\x5a", b"\x02\x19", b"\x02\x37", b"\x02\x3c"
_UTF8 = b"\x1b%G"
_DATASET = 0x1C
_PHOTOSHOP_IPTC = b"8BIM\x04\x04"


def from_photoshop(resources: bytes) -> bytes:
    """The IPTC block among Photoshop's image resources; empty if there is none."""
    at = 0
    while at + 12 <= len(resources):
        start = at + 6 + (resources[at + 6] + 2) // 2 * 2 + 4  # signature, id, a name padded to even length, size
        size = int.from_bytes(resources[start - 4 : start])
        if resources.startswith(_PHOTOSHOP_IPTC, at):
            return resources[start : start + size]
        at = start + size + size % 2
    return b""


def read(block: bytes) -> tuple[Fields, list[str]]:
    """The time, and the keywords. Text is Windows-1252 unless UTF-8 is declared, as in ExifTool."""
    datasets = list(_datasets(block))
    single = dict(datasets)
    encoding = "utf-8" if single.get(_CHARACTER_SET) == _UTF8 else "cp1252"
    date, time = (single.get(key, b"").decode("ascii", "replace") for key in (_DATE, _TIME))
    taken = values.moment(f"{date[:4]}-{date[4:6]}-{date[6:8]} {time[:2]}:{time[2:4]}:{time[4:]}")
    keywords = [value.decode(encoding, "replace").strip("\0") for key, value in datasets if key == _KEYWORD]
    return {"taken": taken}, keywords


def _datasets(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at + 5 <= len(block) and block[at] == _DATASET:
        start, size = at + 5, int.from_bytes(block[at + 3 : at + 5])
        if size & 0x8000:  # the length of a longer length
            start += size & 0x7FFF
            size = int.from_bytes(block[at + 5 : start])
        yield block[at + 1 : at + 3], block[start : start + size]
        at = start + size
