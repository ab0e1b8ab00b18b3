"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, time

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?")
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{_PART}([-/.:, ]+){_PART}[-/.:, ]+{_PART}"
    r"(?:(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)


def iso_dates(texts: Collection[str]) -> list[dict[str, str]]:
    """The best ways to read one column, each from text to ISO 8601. Two, if the day and the month can be swapped."""
    readings = [{text: iso for text in texts if (iso := _iso(text, day_first))} for day_first in (True, False)]
    most = max(map(len, readings))
    return readings[:1] if readings[0] == readings[1] else [one for one in readings if len(one) == most]


def _iso(text: str, day_first: bool) -> str | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            datetime.fromisoformat(text)
            return text
    if not (parts := _DATE.fullmatch(text.lower())):
        return None
    first, separator, second, third, hours, minutes, seconds, half, zone = parts.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or not (day_first or second.isalpha() or separator.startswith(".")):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    with suppress(ValueError):
        full_year = datetime.strptime(year, "%y").year if len(year) < 4 else int(year)
        when = date(full_year, _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month), int(day))
        if hours is None:
            return when.isoformat()
        hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
        offset = "+00:00" if zone and zone.isalpha() else zone or ""
        return datetime.fromisoformat(f"{when}T{time(hour, int(minutes), int(seconds or 0))}{offset}").isoformat()
    return None
