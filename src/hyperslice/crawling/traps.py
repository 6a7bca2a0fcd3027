"""Escaping the parts of a site that never end: calendars, filters, numbered pages, loops and session ids.

An address's look only makes it a suspect. A family of suspects is given up when its pages keep saying nothing new.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote_plus

from hyperslice.core.urls import authority_of, identity
from hyperslice.page.model import Page

# How many pages in a row may say nothing new before a family is given up.
PATIENCE = {"calendar": 40, "filters": 40, "numbered pages": 300}
_LONGEST_ADDRESS = 2000
_MOST_SEGMENTS = 25
_REMEMBERED = 200_000
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATED = re.compile(
    rf"\b(19|20)\d\d[-/_](0?[1-9]|1[0-2]|w\d\d?|({_MONTHS})[a-z]*)\b|[?&]\w*(year|month|week|day|date)\w*=|calendar.*\d",
    re.IGNORECASE,
)
_DATE_WORD = re.compile(
    r"\d+|\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)\b"
)
_TOKEN = re.compile(r"(?=[\w-]*\d)(?=[\w-]*[a-zA-Z])[\w-]{8,}|\d{9,}|[a-zA-Z]{16,}", re.ASCII)
_FIGURE = re.compile(r"\d+[.,]\d+|\b(?!19\d\d|2\d\d\d)(?:\d{3,}|[6-9]\d)")  # not a day, a week or a year
_WORD = re.compile(r"\w+")


def family(url: str) -> tuple[str, str] | None:
    """The kind of trap that an address might be in, and a name for it and its like."""
    path, _, query = url.partition("?")
    place = path.split("/", 3)[-1]
    if _DATED.search(f"{place}?{query}"):
        return "calendar", f"{authority_of(url)}/{_DATE_WORD.sub('#', place.lower())}"
    if "&" in query or (query and not query.partition("=")[2].isdigit()):
        # On some sites one script serves every page, so giving up ?title&action must leave ?title alone.
        names = sorted(pair.partition("=")[0] for pair in query.split("&"))
        return "filters", f"{path}?{'&'.join(names) if len(names) < 3 else '...'}"
    if any(map(str.isdigit, place + query)):
        return "numbered pages", authority_of(url) + "/" + re.sub(r"-?\d+", "#", f"{place}?{query}")
    return None


def text_marks(page: Page) -> list[int]:
    """A hash of each block, without the dates, numbers and words that only echo the address."""
    suspect = family(page.url) is not None
    if not suspect and page.url.count("/") < 5:
        return []
    echoed = set(_WORD.findall(unquote_plus(page.url.split("/", 3)[-1]).lower().replace("_", " ")))
    marks = []
    for block in page.blocks[:500]:
        text = block.text[:120].lower()
        kept = {word for word in _WORD.findall(_DATE_WORD.sub(" ", text) if suspect else text) if word not in echoed}
        if len(figures := _FIGURE.findall(text)) > (block.kind != "row"):  # such as a day's measurements
            kept.update(set(figures) - echoed)
        marks.append(zlib.crc32(" ".join(sorted(kept)).encode(errors="replace")))
    return marks


def leads_deeper(url: str, target: str) -> bool:
    """Whether a link only adds to an address that has three parts already, as stacked filters do."""
    folder = url.rstrip("/")
    return (
        folder.count("/") >= 5 and target.startswith(f"{folder}/") and not any(map(str.isdigit, target[len(folder) :]))
    )


class Traps:
    def __init__(self, state: Any = None) -> None:
        closed, sessions = state or ([], {})
        self._closed: set[str] = set(closed)
        self._sessions: dict[str, list[str]] = sessions
        """For each host, the slots of its addresses that hold session ids."""
        self._suspected: dict[tuple[str, str], set[str]] = {}
        self._barren = Counter[str]()
        self._seen: set[int] = set()

    def state(self) -> Any:
        return sorted(self._closed), self._sessions

    def key(self, url: str) -> str:
        """The address's identity, without the session ids that its host was found to use."""
        key = identity(url)
        slots = self._sessions.get(authority_of(url)) if self._sessions else None
        return _without(key, slots) if slots else key

    def why_not(self, url: str) -> str | None:
        path, _, query = url.partition("?")
        if len(url) > _LONGEST_ADDRESS or path.count("/") > _MOST_SEGMENTS:
            return "trap: endless address"
        if _loops(path.split("/")[3:]) or (query.count("&") > 1 and max(Counter(query.split("&")).values()) > 2):
            return "trap: address repeats itself"
        if self._closed and (found := family(url)) and found[1] in self._closed:
            return f"trap: {found[0]}"
        return None

    def is_barren(self, marks: list[int]) -> bool:
        """Whether a page with these `text_marks` says nothing new. They are remembered."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        before = len(self._seen)
        self._seen.update(marks)
        return bool(marks) and len(self._seen) == before

    def note(self, url: str, barren: bool, new_links: int) -> None:
        if (found := family(url)) is None:
            return
        kind, name = found
        if len(self._barren) > _REMEMBERED:
            self._barren.clear()
        # Pages may differ only in their numbers and still be real. Those that only lead on to the next are suspect.
        if not barren or (kind == "numbered pages" and new_links > 2):
            self._barren.pop(name, None)
        elif kind != "numbered pages" or new_links:
            self._barren[name] += 1
            if self._barren[name] >= PATIENCE[kind]:
                self._closed.add(name)

    def is_copy(self, url: str, twins: Iterable[str]) -> bool:
        """Whether one of the `twins`, which have the same text, is this page under other parameters or another id."""
        key = identity(url)
        for twin in map(identity, twins):
            own, other = _tokens(key), _tokens(twin)
            differing = [slot for slot in own | other if own.get(slot) != other.get(slot)]
            if differing and (plain := _without(key, differing)) == _without(twin, differing):
                self._suspect(authority_of(url), differing, plain)
                return True
            if key != twin and key.partition("?")[0] == twin.partition("?")[0]:
                return True
        return False

    def _suspect(self, host: str, slots: list[str], page: str) -> None:
        """A slot is ignored once two different pages have not cared what it holds: one might be a "not found" page."""
        for slot in slots:
            pages = self._suspected.setdefault((host, slot), set())
            pages.add(page)
            if len(pages) > 1 and slot not in self._sessions.setdefault(host, []):
                self._sessions[host].append(slot)


def _loops(segments: list[str]) -> bool:
    """Whether a run of named folders comes three times in a row, as a wrong relative link makes it."""
    runs = ((at, size) for size in range(1, len(segments) // 3 + 1) for at in range(len(segments) - 3 * size + 1))
    return any(
        segments[at : at + 3 * size] == segments[at : at + size] * 3
        and sum(map(str.isalpha, "".join(segments[at : at + size]))) > 1
        for at, size in runs
    )


def _tokens(key: str) -> dict[str, str]:
    """The parts that look like ids, by slot: a parameter's name, or the path before a segment."""
    path, _, query = key.partition("?")
    segments = path.split("/")
    slots = {"/".join(segments[:at]) + "/": segments[at] for at in range(3, len(segments) - 1)}
    slots |= {name: value for name, _, value in (pair.partition("=") for pair in query.split("&"))}
    return {slot: value for slot, value in slots.items() if _TOKEN.fullmatch(value)}


def _without(key: str, slots: list[str]) -> str:
    held = {slot: value for slot, value in _tokens(key).items() if slot in slots}
    path, _, query = key.partition("?")
    for slot, value in held.items():
        path = path.replace(f"{slot}{value}/", slot, 1)
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in held)
    return f"{path}?{kept}" if kept else path
