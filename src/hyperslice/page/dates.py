"""Dates as pages write them."""

import re
import time
from datetime import date, datetime

_MONTHS = (
    "jan ene gen",
    "feb fév fev",
    "mar mär",
    "apr abr avr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug ago agu aoû",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dic des dez déc",
)
_SHAPES = (
    r"(?<!\d)(?P<year>\d{4})\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?(?P<day>\d\d?)(?!\d)",
    r"^(?:D:)?(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:T|$|\d{4})",
    r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(?P<month>[^\W\d]{3,})[.,]?[ -]"
    r"(?:de )?(?P<year>\d{4})",
    r"(?P<month>[^\W\d]{3,})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:[\d:]{8} \w+ )?(?P<year>\d{4})",
    r"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?<!\d)(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/(?P<year>\d{4})",
    r"(?<!\d)(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})",
)


def _month(name: str) -> int:
    if name.isdigit():
        return int(name)
    return next((number for number, starts in enumerate(_MONTHS, 1) if name.startswith(tuple(starts.split()))), 0)


def iso_date(text: str) -> str | None:
    """The date in a short text as YYYY-MM-DD, in the writer's time zone. None where it is in doubt: 03/04/2020."""
    text = " ".join(text[:200].split())
    for shape in _SHAPES:
        if match := re.search(shape, text):
            try:
                day = date(int(match["year"]), _month(match["month"].lower()), int(match["day"]))
            except ValueError:
                continue
            if 1000 < day.year < 2200:
                return day.isoformat()
    return None


def timestamp(when: float) -> str:
    """A time since the epoch, in UTC under ISO 8601."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def age_in_words(stamp: str) -> str:
    """How long ago a `timestamp` was, such as "3 days"."""
    seconds = time.time() - datetime.fromisoformat(stamp).timestamp()
    size, unit = next((pair for pair in ((86_400, "day"), (3600, "hour")) if seconds >= pair[0]), (60, "minute"))
    count = int(seconds // size)
    return f"{count} {unit}{'s' * (count != 1)}" if count > 0 else "under a minute"
