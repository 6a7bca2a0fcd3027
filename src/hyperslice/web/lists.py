"""A list of sources as people save it: one a line, or a column of a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from hyperslice.core.errors import SourceError
from hyperslice.core.settings import decode_saved_text
from hyperslice.web.addresses import has_scheme, web_address

_SAMPLE_LINES = 100
_HEADER = re.compile(
    r"(?P<strong>(\w+[ _-])?(urls?|uris?|links?|href)([ _-]\w+)?)"
    r"|(web ?)?(address(es)?|pages?|sites?)|sources?|loc|location|domains?|files?|paths?|file ?name",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r".+\.([sx]?html?|xml|pdf|txt|md|warc|gz)", re.IGNORECASE)
_LINE_END = re.compile(r"(?<=\r)(?!\n)")
_TRAILING_COMMENT = re.compile(r"\s+#(\s.*)?$")
_MARKDOWN_LINK = re.compile(r"\[.*\]\((\S+)\)")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+(?=\[|<?https?:)")
_INVISIBLE = " \t\r\n\u00a0\u200b\u200e\u200f\ufeff\x1a"


def list_entries(stream: BinaryIO, *, spreadsheet: bool = False) -> Iterator[str]:
    """The entries of a seekable list, read as they are needed. `spreadsheet` says that its name ends in .csv."""
    lines = (line for line in _lines(stream) if not line.lstrip(_INVISIBLE).startswith("#") or line[1:2] in ",;\t")
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    try:
        if table := _find_column(sample, spreadsheet):
            delimiter, column, first = table
            rows = islice(csv.reader(chain(sample, lines), delimiter=delimiter, skipinitialspace=True), first, None)
            entries: Iterable[str] = (row[column] for row in rows if len(row) > column)
        else:
            entries = (_TRAILING_COMMENT.sub("", line.rstrip()) for line in chain(sample, lines))
        yield from (entry for entry in map(_tidy, entries) if entry and not entry.startswith("#"))
    except csv.Error as error:
        raise SourceError("damaged", f"not a readable table: {error}") from None


def _lines(stream: BinaryIO) -> Iterator[str]:
    start = stream.read(1024)
    stream.seek(0)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SourceError("unsupported", "a workbook or an archive, not a list: save it as CSV or as text")
    if encoding := _wide_encoding(start):
        with io.TextIOWrapper(stream, encoding, errors="replace") as text:
            yield from text
    elif b"\0" in start.rstrip(b"\0"):
        raise SourceError("unsupported", "not a text file, so not a list of sources")
    else:
        for line in stream:
            yield from _LINE_END.split(decode_saved_text(line.rstrip(b"\0")))


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for encoding, high, low in (("utf-16-le", start[1::2], start[::2]), ("utf-16-be", start[::2], start[1::2])):
        if high.count(0) > 0.8 * len(high) and 0 not in low:
            return encoding
    return None


def _tidy(entry: str) -> str:
    entry = _BULLET.sub("", entry.strip(_INVISIBLE))
    if link := _MARKDOWN_LINK.fullmatch(entry):
        return link[1]
    if len(entry) > 1 and entry[0] + entry[-1] in ('""', "''", "<>", "“”"):
        return entry[1:-1].strip(_INVISIBLE)
    return entry


def _likeness(cell: str) -> int:
    """How much a cell looks like a source: 3 a full address, 2 a page's file, 1 a bare host, 0 not at all."""
    cell = _tidy(cell)
    return 3 if has_scheme(cell) else 2 if _FILE_NAME.fullmatch(cell) else 1 if web_address(cell) else 0


def _find_column(sample: list[str], spreadsheet: bool) -> tuple[str, int, int] | None:
    """The delimiter, the column of sources and the first row of data, or None for a plain list.

    Addresses may hold commas and semicolons, so it takes evidence to split at one: a header, a name
    ending in .csv, or other cells that could not be the rest of an address.
    """
    best, best_merit = None, (False, 0, False, 0)
    for delimiter in "\t,;|":
        rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
        for column in range(min(max(map(len, rows), default=0), 200)):
            cells = [row[column].strip(_INVISIBLE) if len(row) > column else "" for row in rows]
            likeness = [_likeness(cell) for cell in cells]
            first = next((index for index, value in enumerate(likeness) if value), None)
            if first is None:
                continue
            header = next((index for index in reversed(range(first)) if _HEADER.fullmatch(cells[index])), None)
            if header is not None:
                first, width = header + 1, len(rows[header])
                if width == 1 and delimiter != "\t":  # one column, in which a comma is part of the address
                    continue
            else:
                width = min(len(row) for row, value in zip(rows, likeness, strict=True) if value)
                spaced = any(re.search(r'\w\s+\w|["\t]|[,;|] ', line) for line in sample[first:] if has_scheme(line))
                titled = first > 0 and len(rows[first - 1]) == width
                numbered = column > 0 and not any(_likeness(row[0]) for row in rows if row)
                if not (spreadsheet and delimiter == "\t") and not (
                    width > 1 and (spreadsheet or spaced or titled or numbered)
                ):
                    continue
            named = header is not None and _HEADER.fullmatch(cells[header])
            merit = (width > 1, bool(named) + bool(named and named["strong"]), True, sum(likeness))
            if merit > best_merit:
                best, best_merit = (delimiter, column, first), merit
    return best
