"""Ways in which files get damaged: by drives and transfers, by hand, and by programs with faults."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from random import Random
from typing import Any

_EXTREMES = [
    b"\0" * 4,
    b"\xff" * 4,
    b"\x7f\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\1",
    b"\xff\xff",
    b"\0\0",
    b"\x80",
]
_WORDS = [
    *"\"',;|/\\.<>&[]{}=#*%:~-01 \t\n\r\0\ufeff\u202eé²😀",
    *["", "..", "&#0;", "&bad;", "[[", "^?", "-1", "0.0", "1e999", "nan", "inf", "true", "[]", "{}", '""'],
    *["1000000000", "9" * 30, "9" * 5000, "0000-00-00", "9999-99-99"],
    *["x" * 200_000, "[" * 2000, "<a>" * 2000, "a|" * 2000, "\t" * 300],
]
_VALUES = [None, True, -1, 0, 2, 10**30, 1e308, float("nan"), "", "text", [], {}, [[]], [None], {"$array": "0.npy"}]
_TOKEN = re.compile(rb"[\w.]+|.", re.DOTALL)


def damaged(data: bytes, rng: Random, *, text: bool = False) -> bytes:
    """One to four faults. In an archive they mostly go into a member, where its checksums do not catch them."""
    if data.startswith(b"PK\3\4") and rng.random() < 0.8:
        return _in_archive(data, rng)
    for _ in range(rng.choice([1, 1, 2, 4])):
        data = _in_text(data, rng) if text and rng.random() < 0.8 else _in_bytes(data, rng)
    return data


def _in_bytes(data: bytes, rng: Random) -> bytes:
    """Most faults hit the start, where the headers are."""
    at = rng.randrange(min(len(data), rng.choice([32, 256, 2048, 1 << 16, len(data)])) or 1)
    span, extreme = rng.choice([1, 2, 4, 16, 512, 4096]), rng.choice(_EXTREMES)
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
    new, removed = rng.choice(
        [
            *[(flipped, 1), (extreme, len(extreme)), (rng.randbytes(1), 1)] * 2,
            *[(rng.randbytes(span), span), (bytes(span), span), (b"", span), (b"", len(data))],
            (data[at : at + span], 0),
        ]
    )
    return data[:at] + new + data[at + removed :]


def _in_text(data: bytes, rng: Random) -> bytes:
    if rng.random() < 0.03:
        return data.decode(errors="replace").encode(rng.choice(["utf-16", "utf-16-be", "cp1252"]), "replace")
    parts = (data.splitlines(keepends=True) if rng.random() < 0.25 else _TOKEN.findall(data)) or [b""]
    at, word = rng.randrange(len(parts)), rng.choice(_WORDS).encode()
    parts[at] = rng.choice([b"", word, word, word + parts[at], rng.choice(parts), parts[at] * 2, parts[at].swapcase()])
    return b"".join(parts)


def _in_archive(data: bytes, rng: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        names = original.namelist()
        victim = rng.choices(names, [len(names) if name.endswith(".json") or "sheet1" in name else 1 for name in names])
        for name in names:
            member = original.read(name)
            if name in victim and name.endswith(".json"):
                member = _in_document(member, rng)
            elif name in victim:
                member = damaged(member, rng, text=not name.endswith(".npy"))
            copy.writestr(name, member)
    return buffer.getvalue()


def _in_document(data: bytes, rng: Random) -> bytes:
    places = list(_places(document := json.loads(data)))
    (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(rng.choice([rng.choice(_VALUES), other[other_key]])))
    return json.dumps(document).encode()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
