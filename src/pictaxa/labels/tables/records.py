"""Joining occurrence records, which name no local file, to photos: by an id or a media name in the photo's own name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from urllib.parse import unquote

from pictaxa.labels.statements import KnownFile
from pictaxa.labels.tables.paths import PhotoFinder
from pictaxa.labels.vocabulary import fold
from pictaxa.photos.scan import display

NAME_HEADINGS = ("scientificname", "speciesname", "taxonspeciesname")
ID_HEADINGS = ("occurrenceid", "gbifid", "occurrencekey", "id", "uuid", "catalognumber", "url")
MEDIA_HEADINGS = ("associatedmedia", "imageurl")
"""These three are as `heading_key` gives them, the likeliest first."""

_TELLING = {*ID_HEADINGS, *MEDIA_HEADINGS, "qualitygrade", "taxonid", "observedon", "iconictaxonname"} - {"id", "url"}
_SIZES = {"square", "thumb", "small", "medium", "large", "original", "default", "full", "image"}
_PHOTO_ID = re.compile(r"/photos/(\d+)")
_CAMERAS_OWN = re.compile(
    r"(?:19|20)\d\d-?[01]\d-?[0-3]\d[-_ t]\d\d[-.]?\d\d[-.]?\d\d(?:\d{3})?\b|(?:19|20)\d\d[-_.][01]\d[-_.][0-3]\d"
    r"|(?<![a-z])(?:img|dsc[nf]?|mg|dji|pict|imgp|sam)[-_ ]?\d{1,5}(?!\d)"
)
_SHORTEST_INSIDE = 5
_MOST_WORDS = 32


def are_records(headings: Collection[str]) -> bool:
    """Whether a table with these headings is plainly from iNaturalist or GBIF, or in Darwin Core."""
    return could_be_records(headings) and not _TELLING.isdisjoint(headings)


def could_be_records(headings: Collection[str]) -> bool:
    """Whether it has scientific names, and something to join them by."""
    keys = set(headings)
    return all(map(keys.intersection, (NAME_HEADINGS, ID_HEADINGS + MEDIA_HEADINGS))) and "label" not in keys


def join_records(
    ids: Sequence[Sequence[str]], media: Sequence[str], files: Sequence[KnownFile], finder: PhotoFinder
) -> tuple[list[tuple[int, KnownFile]], list[KnownFile]]:
    """Pairs of a record's position and a file, and the files that could belong to several records.

    Each record has some ids, and one cell of media. A media file's own name outranks an id within a name.
    """
    named: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    keyed: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for at, (own_ids, cell) in enumerate(zip(ids, media, strict=True)):
        keys = [key for one in own_ids for key in (one, re.split("[/:=]", one.rstrip("/"))[-1])]
        for medium in filter(None, map(str.strip, re.split(r"\||[;,]\s*(?=https?://)", cell))):
            keys += _PHOTO_ID.findall(medium)
            if name := _file_name(medium):
                named[name][medium].add(at)
                keys += [name.rpartition(".")[0] or name] * ("/" not in name)
        for key in filter(None, map(_words, keys)):
            keyed[key].add(at)
    pairs, doubtful, settled = [], [], set()
    for name, file in finder.find(named).items():
        if file and len(named[name]) == 1:
            pairs += [(at, file) for records in named[name].values() for at in records]
            settled.add(file.photo)
        elif not file:  # it is the name of several photos
            keyed.pop(_words(name.rpartition(".")[0]), None)
    for file in (file for file in files if file.photo not in settled):
        records = next(_matches(display(file.path), keyed), set())
        if len(records) == 1:
            pairs.append((min(records), file))
        elif records:
            doubtful.append(file)
    return sorted(pairs, key=lambda pair: (pair[0], pair[1].path)), doubtful


def _file_name(medium: str) -> str:
    """A path as it is, and of an address its last part, unless that only names a size."""
    if "://" not in medium:
        return medium
    name = unquote(re.split("[?#]", medium)[0].rstrip("/").rpartition("/")[2])
    return "" if name.partition(".")[0].lower() in _SIZES else name


def _matches(path: str, keyed: dict[tuple[str, ...], set[int]]) -> Iterator[set[int]]:
    """The records that a path could name, by the surest way first. A camera's counter or time is no id."""
    *folders, name = path.split("/")
    stem = fold(name.rpartition(".")[0])
    words = _words(_CAMERAS_OWN.sub(" camera ", stem))
    numbered = len(words) == 2 and len(words[1]) <= 2  # 12_1.jpg and 12_b.jpg
    ways = [[_words(stem)]]
    for length in range(min(len(words), _MOST_WORDS), 0, -1):
        runs = (words[at : at + length] for at in range(len(words) - length + 1))
        ways.append([run for run in runs if _is_telling(run)])
    ways += [[words[:1]] * numbered, [run for run in map(_words, folders[-1:]) if _is_telling(run)]]
    for keys in ways:
        if records := {at for key in keys for at in keyed.get(key, ())}:
            yield records


def _is_telling(words: tuple[str, ...]) -> bool:
    text = "".join(words)
    return len(text) >= _SHORTEST_INSIDE and not text.isalpha()


def _words(text: str) -> tuple[str, ...]:
    """Runs of letters and of digits. A spreadsheet's `12.0` is 12."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", fold(text).removesuffix(".0")))
