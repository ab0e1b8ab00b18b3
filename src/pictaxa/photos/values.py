"""Times, places and camera names, from the many ways in which files spell them."""

import re
from datetime import datetime
from typing import Any

Fields = dict[str, Any]
"""What one source says, under the names of `Metadata`'s fields."""

_TIME = re.compile(
    r"(\d{4})[-:/.]?(\d\d)[-:/.]?(\d\d)(?:[T ]+(\d\d?):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)?)?\s*(Z|[-+]\d\d:?\d\d)?"
)
_OFFSET = re.compile(r"([-+](?:0\d|1[0-4])):?([0-5]\d)")
_NUMBER = r"\d+(?:\.\d*)?(?:e-?\d+)?(?:/\d+)?"
_ANGLE = re.compile(rf"([-+]?)({_NUMBER}(?:[, ]+{_NUMBER}){{0,2}})\s*([NSEW]?)", re.IGNORECASE)


def moment(text: str | None, offset: str | None = None) -> str | None:
    """A time that starts with its year, as ISO 8601 to the second. None for the zeros of a clock never set."""
    match = _TIME.match((text or "").strip())
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        time = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    if match[4] is None:
        return time.date().isoformat()
    zone = _OFFSET.fullmatch((match[7] or offset or "").strip().replace("Z", "+00:00"))
    return time.isoformat() + (f"{zone[1]}:{zone[2]}" if zone else "")


def angle(text: str | None, hemisphere: str | None = None) -> float | None:
    """Degrees from `-68.5`, `68,30.0W`, `68,30,0W` or `68/1 30/1 0/1`. The sign is applied once."""
    match = _ANGLE.fullmatch((text or "").strip())
    if not match:
        return None
    degrees = 0.0
    for place, part in enumerate(re.split("[, ]+", match[2])):
        numerator, _, denominator = part.partition("/")
        if float(denominator or 1) == 0:
            return None
        degrees += float(numerator) / float(denominator or 1) / 60**place
    letter = (match[3] or hemisphere or "").strip()[:1].upper()
    return -degrees if match[1] == "-" or letter in ("S", "W") else degrees


def place(latitude: float | None, longitude: float | None) -> Fields:
    """Both coordinates, or neither. Exactly 0, 0 is what a receiver without a fix writes."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return {}
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return {"latitude": latitude, "longitude": longitude} if on_earth else {}
