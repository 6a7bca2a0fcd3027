"""CSV for a spreadsheet, with no cell that could run as a formula."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from hyperslice.text.words import single_line

_BYTE_ORDER_MARK = "\ufeff"  # without it Excel reads UTF-8 as a legacy encoding
_FORMULA_START = tuple("=+-@＝＋－＠")
_NUMBER = re.compile(r"[-+]\d[\d.,]*%?")
_LONGEST_CELL = 32_000  # Excel's limit is 32,767

Row = dict[str, Any]


class CsvWriter:
    """The columns are those of the first page that could be read, so failures before it are held back."""

    def __init__(self, stream: TextIO, row: Callable[[Row], Row]) -> None:
        self._stream, self._row = stream, row
        self._held: list[Row] = []
        self._writer: csv.DictWriter[str] | None = None

    def write(self, record: Row) -> None:
        self._held.append(self._row(record))
        if self._writer or "error" not in record:
            self.flush()

    def flush(self) -> None:
        if self._writer is None:
            self._stream.write(_BYTE_ORDER_MARK)
            columns = list(self._held[-1] if self._held else self._row({"url": ""}))
            self._writer = csv.DictWriter(self._stream, columns, extrasaction="ignore", lineterminator="\n")
            self._writer.writeheader()
        self._writer.writerows({name: _safe(value) for name, value in row.items()} for row in self._held)
        self._held.clear()


def write_table(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    stream.write(_BYTE_ORDER_MARK)
    csv.writer(stream, lineterminator="\n").writerows(map(_safe, row) for row in rows)


def _safe(value: object) -> object:
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    text = single_line(value)[:_LONGEST_CELL]
    # Where the list separator is a semicolon, a spreadsheet begins a new cell after each one.
    parts = (f"'{part}" if part.lstrip(' "').startswith(_FORMULA_START) else part for part in text.split(";"))
    return ";".join(parts)
