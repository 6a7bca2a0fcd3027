"""Labelled pages: a folder with one subfolder a class, or a table of sources and labels."""

import csv
import io
import os
import re
import unicodedata
from pathlib import Path

from hyperslice.core.errors import SourceError, UsageError
from hyperslice.sources.addresses import has_scheme, web_address
from hyperslice.sources.files import unreadable
from hyperslice.sources.lists import saved_lines

_SOURCE_HEADER = re.compile(r"(\w+[ _-])?(source|url|uri|link|address|page|file|path|filename)s?([ _-]\w+)?")
_LABEL_HEADER = re.compile(r"(\w+[ _-])?(labels?|class(es)?|categor(y|ies)|topics?|tags?)([ _-]\w+)?")
_PAGE_FILE = re.compile(r".+\.([sx]?html?|xml|pdf|docx|xlsx|epub|txt|md|warc|gz)|.*[/\\]", re.IGNORECASE)
_INVISIBLE = " \t\n\u00a0\u200b\u200e\u200f\ufeff\x1a\0"

Row = tuple[int, list[str]]


def labelled_sources(path: Path) -> list[tuple[str, str]]:
    """Pairs of a source and its label. A source may stand for many pages."""
    try:
        if path.is_dir():
            folders = sorted(entry for entry in path.iterdir() if entry.is_dir() and not entry.name.startswith("."))
            return [(str(folder.absolute()), unicodedata.normalize("NFC", folder.name)) for folder in folders]
        return _pairs("".join(saved_lines(io.BytesIO(path.read_bytes()))), path)
    except OSError as error:
        raise unreadable(error, str(path)) from None
    except SourceError as error:
        raise SourceError(error.kind, str(error), str(path)) from None
    except csv.Error as error:
        raise SourceError("damaged", f"not a readable table: {error}", str(path)) from None


def _pairs(text: str, path: Path) -> list[tuple[str, str]]:
    tables = [_rows(text, delimiter) for delimiter in ",;\t|"]
    rows, source_column, label_column = _with_header(tables) or _without_header(tables, path)
    spellings: dict[str, str] = {}
    pairs = []
    for line, cells in rows:
        source, label = (cells[at] if at < len(cells) else "" for at in (source_column, label_column))
        label = " ".join(unicodedata.normalize("NFC", label).split())
        if _SOURCE_HEADER.fullmatch(source.lower()) and _LABEL_HEADER.fullmatch(label.lower()):
            continue  # the header again, where tables were joined
        if not source or not label:
            raise UsageError(
                f"{path}, line {line}: {source or label or cells!r} has no {'label' if source else 'source'}"
            )
        pairs.append((_located(source, path), spellings.setdefault(label.casefold(), label)))
    return pairs


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip(_INVISIBLE) for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not re.match("#.|```", cells[0])]


def _with_header(tables: list[list[Row]]) -> tuple[list[Row], int, int] | None:
    for rows in tables:
        for at, (_, cells) in enumerate(rows[:20]):
            names = [cell.lower() for cell in cells]
            labels = [column for column, name in enumerate(names) if _LABEL_HEADER.fullmatch(name)]
            sources = [column for column, name in enumerate(names) if _SOURCE_HEADER.fullmatch(name)]
            if labels and (sources := [column for column in sources if column not in labels]):
                source = max(sources, key=lambda column: _count_sources(rows[at + 1 :], column))
                return rows[at + 1 :], source, min(labels, key=lambda column: len(names[column]))
    return None


def _without_header(tables: list[list[Row]], path: Path) -> tuple[list[Row], int, int]:
    """Two columns, in either order. Whatever stands above the first source is a title or a header."""
    rows = max(tables, key=lambda rows: sum(sum(map(bool, cells)) == 2 for _, cells in rows))
    source_column = max((0, 1), key=lambda column: _count_sources(rows, column))
    first = next((at for at in range(len(rows)) if _count_sources(rows[at : at + 1], source_column)), 0)
    if first == 0 and not any(len(cells) > 1 for _, cells in rows):
        raise UsageError(f"{path} needs two columns: a source and its label")
    if first and rows[0][1][source_column:] and os.path.exists(_located(rows[0][1][source_column], path)):
        first = 0
    if wide := next((line for line, cells in rows[first:] if any(cells[2:])), None):
        raise UsageError(f"{path}, line {wide}: with more than two columns, a header must name 'source' and 'label'")
    return rows[first:], source_column, 1 - source_column


def _count_sources(rows: list[Row], column: int) -> int:
    cells = [cells[column] for _, cells in rows[:100] if column < len(cells)]
    return sum(bool(_PAGE_FILE.match(cell) or web_address(cell)) for cell in cells)


def _located(source: str, table: Path) -> str:
    """A relative path is looked for beside the table, also as Windows writes it, and then in the working folder."""
    if not has_scheme(source):
        for spelling in (source, source.replace("\\", "/")):
            if os.path.lexists(beside := os.path.join(table.absolute().parent, spelling)):
                return beside
    return source
