"""A list of sources as people save it: one a line, or a column of a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from hyperslice.core.errors import SourceError
from hyperslice.core.saved_text import open_saved_text
from hyperslice.sources.addresses import has_scheme, web_address

_SAMPLE_LINES = 100
_MOST_COLUMNS = 200
_HEADERS = (  # the surest first
    re.compile(r"((page|web|website|site|article|source)[ _-]?)?(urls?|uris?|links?|href)", re.IGNORECASE),
    re.compile(r"(web ?)?(address(es)?|pages?|sites?)|sources?|loc(ation)?|domains?|file(s| ?name)?|paths?", re.I),
    re.compile(r"(\w+[ _-])?(urls?|uris?|links?)([ _-]\w+)?", re.IGNORECASE),
)
_COMMENT = re.compile(r"\s*#(?![\d,;\t])")  # but "#,url" and "#1,..." are rows
_FILE_NAME = re.compile(r".+\.([sx]?html?|xml|pdf|docx|xlsx|epub|txt|md|warc|gz)", re.IGNORECASE)
_BINARY = re.compile(r"[\x01-\x08\x0e-\x19]")
_TRAILING_COMMENT = re.compile(r"\s+#(\s.*)?$")
_MARKDOWN_LINK = re.compile(r"\[.*\]\((\S+)\)")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+(?=\[|<?https?:)")
_INVISIBLE = " \t\r\n\u00a0\u200b\u200e\u200f\ufeff\x1a"


class _Column(NamedTuple):
    delimiter: str
    number: int
    first_row: int
    among_others: bool
    header_rank: int
    likeness: int
    evident: bool


def list_entries(stream: BinaryIO, *, spreadsheet: bool = False) -> Iterator[str]:
    """The entries of a seekable list, read as they are needed. `spreadsheet` says that its name ends in .csv."""
    lines = (line for line in saved_lines(stream) if line.strip() and not _COMMENT.match(line))
    sample = list(islice(lines, _SAMPLE_LINES))
    if len(sample) == 1 and _is_only_a_header(sample[0]):
        return
    try:
        entries: Iterable[str] = chain(sample, lines)
        if column := _find_column(sample, spreadsheet):
            rows = islice(
                csv.reader(entries, delimiter=column.delimiter, skipinitialspace=True), column.first_row, None
            )
            entries = (row[column.number] for row in rows if len(row) > column.number)
        yield from (entry for entry in map(_tidy, entries) if entry and not entry.startswith("#"))
    except csv.Error as error:
        raise SourceError("damaged", f"not a readable table: {error}") from None


def saved_lines(stream: BinaryIO) -> Iterator[str]:
    """The lines of a seekable text file, with their ends. Raises SourceError for any other kind of file."""
    if stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise SourceError("unsupported", "a workbook or an archive, not a list: save it as CSV or as text")
    stream.seek(0)
    with open_saved_text(stream) as text:
        start = text.read(1024)
        if start.startswith("%PDF-") or len(_BINARY.findall(start)) > 8:
            raise SourceError("unsupported", "not a text file, so not a list of sources")
        text.seek(0)
        yield from (line.replace("\0", "") for line in text)


def _tidy(entry: str) -> str:
    entry = _BULLET.sub("", _TRAILING_COMMENT.sub("", entry.strip(_INVISIBLE)))
    if link := _MARKDOWN_LINK.fullmatch(entry):
        return link[1]
    if len(entry) > 1 and entry[0] + entry[-1] in ('""', "''", "<>", "“”"):
        return entry[1:-1].strip(_INVISIBLE)
    return entry


def _likeness(cell: str) -> int:
    """How much a cell looks like a source: 3 a full address, 2 a page's file, 1 a bare host, 0 not at all."""
    cell = _tidy(cell)
    return 3 if has_scheme(cell) else 2 if _FILE_NAME.fullmatch(cell) else 1 if web_address(cell) else 0


def _header_rank(cell: str) -> int:
    return next((len(_HEADERS) - index for index, header in enumerate(_HEADERS) if header.fullmatch(cell)), 0)


def _is_only_a_header(line: str) -> bool:
    cells = [_tidy(cell) for cell in re.split(r"[\t,;|]", line)]
    return any(map(_HEADERS[0].fullmatch, cells)) and not any(map(_likeness, cells))


def _columns(sample: list[str]) -> Iterator[_Column]:
    """Each column that holds sources, under each delimiter."""
    for delimiter in "\t,;|":
        rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
        for index in range(min(max(map(len, rows), default=0), _MOST_COLUMNS)):
            cells = [row[index].strip(_INVISIBLE) if len(row) > index else "" for row in rows]
            likeness = [_likeness(cell) for cell in cells]
            if not any(likeness):
                continue
            first = next(number for number, value in enumerate(likeness) if value)
            header = next((number for number in reversed(range(first)) if _header_rank(cells[number])), None)
            if header is not None:
                rank, width = _header_rank(cells[header]), len(rows[header])
                if width > 1 or delimiter == "\t":  # in a single column, a comma is part of the address
                    yield _Column(delimiter, index, header + 1, width > 1, rank, sum(likeness), evident=True)
            else:
                data = [row for row, value in zip(rows, likeness, strict=True) if value]
                width = min(map(len, data))
                has_header = first > 0 and len(rows[first - 1]) == width
                has_words = all(any(" " in cell.strip() for cell in row) for row in data)
                comes_later = index > 0 and not any(_likeness(row[0]) for row in data)
                evident = width > 1 and (delimiter == "\t" or has_header or has_words or comes_later)
                if width > 1 or delimiter == "\t":
                    yield _Column(delimiter, index, first, width > 1, 0, sum(likeness), evident)


def _find_column(sample: list[str], spreadsheet: bool) -> _Column | None:
    """The column of sources, or None for a plain list.

    Addresses may hold commas and semicolons, so it takes evidence to split at one: a header, a name
    ending in .csv, or other cells that could not be the rest of an address.
    """
    columns = (column for column in _columns(sample) if spreadsheet or column.evident)
    return max(columns, key=lambda column: (column.header_rank, column.among_others, column.likeness), default=None)
