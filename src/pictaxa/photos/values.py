"""Times, places, cameras and ratings, from the many ways in which files spell them."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

Fields = dict[str, Any]
"""What one source says, under the names of `Metadata`'s fields. None is for what it does not say."""

_TIME = re.compile(
    r"(?P<year>\d{4})(?:[-:/.](?P<month>\d\d?)(?:[-:/.](?P<day>\d\d?)"
    r"(?:[T ]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?\s*(?P<zone>Z|[-+][\d:]+)?)?)?)?(?!\d)"
)
_OFFSET = re.compile(r"([-+](?:0\d|1[0-4])):?([0-5]\d)?")
_NUMBER = r"\d{1,20}(?:\.\d*)?(?:E-\d+)?(?:/\d{1,20})?"
_ANGLE = re.compile(rf"([-+]?)({_NUMBER}(?:[, ]+{_NUMBER}){{0,2}})\s*([NSEW]?)")
_RATING = re.compile(r"(-1|[0-5])(?:\.\d*)?")
_COMPANY_WORDS = re.compile(
    r"[ ,]+(?:ag|camera|co|company|computer|corp|corporation|digital|electric|electronics|gmbh|imaging|inc|ltd|optical"
    r"|photo|techwin)\b.*",
    re.IGNORECASE,
)


def moment(text: str, offset: str = "") -> str | None:
    """A time that starts with its year, as ISO 8601 and no more precise than it came. None for a clock never set."""
    match = _TIME.match(text.strip())
    if not match:
        return None
    year, month, day = (int(part or 1) for part in match.group("year", "month", "day"))
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    try:
        time = datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
    if not match["hour"]:
        return time[: 10 if match["day"] else 7 if match["month"] else 4]
    zone = _OFFSET.fullmatch((match["zone"] or offset).replace("Z", "+00:00"))
    return f"{time}{zone[1]}:{zone[2] or '00'}" if zone else time


def degrees(parts: Sequence[float], hemisphere: str) -> float | None:
    """From degrees, minutes and seconds. None without a hemisphere, since a guess could be half a world off."""
    letter = hemisphere[:1].upper()
    if not parts or letter not in ("N", "S", "E", "W"):
        return None
    size = sum(abs(part) / 60**place for place, part in enumerate(parts[:3]))
    return -size if letter in "SW" or parts[0] < 0 else size


def angle(text: str, hemisphere: str = "") -> float | None:
    """Degrees from `-68.5`, `68,30.0W`, `68,30,0W` or `68/1 30/1 0/1`. A sign and a hemisphere count once."""
    match = _ANGLE.fullmatch(text.strip().upper())
    if not match:
        return None
    fractions = (part.partition("/") for part in re.split("[, ]+", match[2]))
    parts = [float(top) / (float(bottom or 1) or math.nan) for top, _, bottom in fractions]
    return degrees(parts, "S" if match[1] == "-" else match[3] or hemisphere or "N")


def place(latitude: float | None, longitude: float | None) -> Fields:
    """Both coordinates, or neither. Exactly 0, 0 is what a receiver without a fix writes."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return {}
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180  # false for NaN
    return {"latitude": latitude, "longitude": longitude} if on_earth else {}


def camera(make: str, model: str) -> str | None:
    """`NIKON D90` from `NIKON CORPORATION` and `NIKON D90`; `Apple iPhone 6` from `Apple` and `iPhone 6`."""
    brand = _COMPANY_WORDS.sub("", make[:100]).split()
    named = any(model.casefold().startswith(word.casefold()) for word in brand)
    return " ".join(([] if named else brand) + model[:100].split()) or None


def rating(text: str) -> int | None:
    """Stars from 0 to 5, or -1 for a rejected photo."""
    match = _RATING.fullmatch(text)
    return int(match[1]) if match else None
