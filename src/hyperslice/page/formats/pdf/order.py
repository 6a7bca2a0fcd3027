"""The order of reading: columns one after another, and tables row by row."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from hyperslice.page.formats.pdf.rows import LEVEL, Row, is_right_to_left, joined, on_baselines
from hyperslice.page.formats.pdf.runs import WIDE_GAP, TextRun

_MARKER = re.compile(r"[^\w\s]|\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\d{1,2}(\.\d{1,2})+\.?|\[\w{1,8}\]")
_FORMULA = re.compile(f"[=∑∫\u200b]|{LEVEL}.*{LEVEL}")
_NARROWEST_COLUMN, _FULL_LINE = 11, 0.75  # ems; of the widest line
_MOST_GUTTERS, _DEEPEST = 10, 12
_LINE_STEP, _BAND, _ROW_STEP = 1.4, 2.8, 3.5


@dataclass(slots=True)
class Table:
    rows: list[list[list[TextRun]]]
    """Each cell is its lines."""


def in_reading_order(rows: list[Row], depth: int = 0) -> Iterator[TextRun | Table]:
    """Lines and tables."""
    found = _columns(rows) if depth < _DEEPEST else None
    if found is None:
        yield from _lines_and_tables(rows)
        return
    start, end, gutter = found
    pieces = [piece for row in rows[start:end] for piece in row]
    sides = [on_baselines([one for one in pieces if (one.left > gutter) == right]) for right in (False, True)]
    for part in (rows[:start], *(sides[::-1] if is_right_to_left(pieces) else sides), rows[end:]):
        yield from in_reading_order(part, depth + 1)


def _columns(rows: list[Row]) -> tuple[int, int, float] | None:
    """The longest stretch of rows that a gutter divides into columns, and where the gutter is."""
    margin = min((row[0].left for row in rows), default=0.0)
    starts = Counter(
        round(one.left - one.style.size / 3) for row in rows for one in row if one.left > margin + 4 * one.style.size
    )
    best = None
    for gutter, count in starts.most_common(_MOST_GUTTERS):
        end = 0
        for is_cut, group in groupby(rows, lambda row, x=gutter: any(one.left <= x <= one.right for one in row)):  # type: ignore[misc]
            start, end = end, end + len(list(group))
            if count > 1 and not is_cut and (best is None or end - start > best[1] - best[0]):
                first = start + _rows_apart(rows[start:end], gutter)
                last = end - _rows_apart(rows[first:end][::-1], gutter)
                if (best is None or last - first > best[1] - best[0]) and _are_columns(rows[first:last], gutter):
                    best = (first, last, float(gutter))
    return best


def _rows_apart(rows: list[Row], gutter: float) -> int:
    """How many of the first rows are a table or a masthead, which a band of white parts from the columns."""
    count = next((count for count, pair in enumerate(pairwise(rows), 1) if _step(*pair) > _BAND), 0)
    is_across = len({one.left > gutter for row in rows[:count] for one in row}) == 2
    return count if is_across and not _are_columns(rows[:count], gutter) else 0


def _are_columns(rows: list[Row], gutter: float) -> bool:
    """Prose on both sides; or two sides that were drawn one after the other, and are not a table's columns."""
    left = [side[-1] for row in rows if (side := [one for one in row if one.left <= gutter])]
    right = [side[0] for row in rows if (side := [one for one in row if one.left > gutter])]
    if min(len(left), len(right)) < 2:
        return False
    prose = _is_prose(left) + _is_prose(right)
    changes = sum(
        (a.left > gutter) != (b.left > gutter) for a, b in pairwise(sorted(left + right, key=lambda run: run.drawn))
    )
    are_level = len(left) + len(right) - len(rows) > 0.8 * min(len(left), len(right))
    return prose == 2 or (changes <= 2 and (prose == 1 or not are_level) and len(rows) > 3)


def _is_prose(lines: list[TextRun]) -> bool:
    widths = sorted(line.right - line.left for line in lines)
    least = _FULL_LINE * widths[len(widths) * 9 // 10]
    full = [line for line in lines if line.right - line.left >= max(least, _NARROWEST_COLUMN * line.style.size)]
    flowing = [line for line in full if not line.style.monospaced and not line.text[0].isupper()]
    return 2 * len(full) >= len(lines) and 5 * len(flowing) >= len(full)


def _lines_and_tables(rows: list[Row]) -> Iterator[TextRun | Table]:
    rows = [[joined(row)] if _is_one_line(row) else row for row in rows]
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        gutters = _gutters(rows[start:end])
        yield from [_table(rows[start:end], gutters)] if gutters else map(joined, rows[start:end])
        start = end


def _is_one_line(row: Row) -> bool:
    """An item after its bullet or number, or code."""
    return (len(row) == 2 and bool(_MARKER.fullmatch(row[0].text))) or all(one.style.monospaced for one in row)


def _step(upper: Row, lower: Row) -> float:
    return abs(upper[0].style.baseline - lower[0].style.baseline) / lower[0].style.size


def _table_end(rows: list[Row], start: int) -> int:
    """A table goes on through rows of several pieces, and through lines that keep to one of its columns."""
    end, last = start + 1, rows[start]
    for index in range(end, len(rows) if len(last) > 1 else 0):
        row, step = rows[index], _step(rows[index - 1], rows[index])
        if step > _ROW_STEP:
            break
        if len(row) > 1:
            end, last = index + 1, row
        elif row[0].left > last[0].right and step <= _LINE_STEP:
            end = index + 1
        elif row[0].right >= last[1].left or step > _LINE_STEP:
            break
    return end


def _gutters(rows: list[Row]) -> list[float]:
    """Where white space runs down between pieces. One row in ten may cross it, as headers do."""
    divided = [row for row in rows if len(row) > 1]
    pieces = [one for row in divided for one in row]
    if len(divided) < 2 or 3 * sum(bool(_FORMULA.search(one.text)) for one in pieces) > len(pieces):
        return []
    edges = sorted(edge for row in divided for one in row for edge in ((one.left, 1), (one.right, -1)))
    least = rows[0][0].style.size * WIDE_GAP * (0.75 if len(divided) > 2 else 2)
    gutters, depth, opened = [], 0, None
    for place, change in edges:
        was_clear, depth = depth <= len(divided) // 10, depth + change
        if not was_clear and depth <= len(divided) // 10:
            opened = place
        elif was_clear and depth > len(divided) // 10 and opened is not None and place - opened >= least:
            gutters.append((opened + place) / 2)
    return gutters


def _table(rows: list[Row], gutters: list[float]) -> Table:
    table: list[list[list[TextRun]]] = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        columns = [sum(gutter < (one.left + one.right) / 2 for gutter in gutters) for one in row]
        is_sparse = columns[0] > 0 or 2 * len(row) <= len(gutters) + 1
        if not (table and is_sparse and _step(above, row) <= _LINE_STEP):
            table.append([[] for _ in range(len(gutters) + 1)])
        for column, piece in zip(columns, row, strict=True):
            table[-1][column].append(piece)
    return Table([row[::-1] for row in table] if is_right_to_left([one for row in rows for one in row]) else table)
