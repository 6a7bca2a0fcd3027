"""HTTP's rules for a private cache (RFC 9111): what may be kept, and for how long it may be used without asking."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from hyperslice.core.resource import Resource

_CACHEABLE = (200, 203, 301, 308, 404, 410)
_LONGEST_GUESS = 3600.0


def parse_date(value: str | None) -> float | None:
    try:
        return float(mktime_tz(parts)) if (parts := parsedate_tz(value)) else None
    except (ValueError, OverflowError):
        return None


def seconds(value: str) -> float | None:
    return float(value) if re.fullmatch(r"[0-9]{1,15}", value.strip()) else None


def retry_after(resource: Resource) -> float | None:
    """The seconds that the server asks to be left alone."""
    value = resource.headers.get("retry-after", "")
    date = parse_date(value)
    return date - time.time() if date else seconds(value)


def _directives(resource: Resource) -> dict[str, str]:
    parts = (part.strip().partition("=") for part in resource.headers.get("cache-control", "").lower().split(","))
    return {name: value.strip('"') for name, _, value in parts}


def validators(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers that ask whether the response that had these has changed."""
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return {asking: headers[name] for name, asking in names.items() if name in headers}


def stated_lifetime(resource: Resource) -> float | None:
    """For how many seconds from its making the server says that a response is current, if it does."""
    headers, directives = resource.headers, _directives(resource)
    if "no-cache" in directives:
        return 0
    if "max-age" in directives:
        return seconds(directives["max-age"]) or 0
    if "expires" in headers:
        return (parse_date(headers["expires"]) or 0) - (parse_date(headers.get("date")) or time.time())
    return None


def fresh_for(resource: Resource, usual: float = 0) -> float:
    """For how many more seconds a response that has just arrived may be reused: `usual`, if it does not say."""
    headers, now, lifetime = resource.headers, time.time(), stated_lifetime(resource)
    date = parse_date(headers.get("date")) or now
    if lifetime is None and usual and resource.status == 200:
        lifetime = usual
    elif lifetime is None and not resource.private:  # no guess on a local server, whose pages the user may be editing
        lifetime = min((date - (parse_date(headers.get("last-modified")) or date)) / 10, _LONGEST_GUESS)
    return lifetime - max(seconds(headers.get("age", "")) or 0, now - date) if lifetime else 0


def worth_storing(resource: Resource, usual: float = 0) -> bool:
    if resource.status not in _CACHEABLE or "no-store" in _directives(resource):
        return False
    return "*" not in resource.headers.get("vary", "") and (
        fresh_for(resource, usual) > 0 or bool(validators(resource.headers))
    )
