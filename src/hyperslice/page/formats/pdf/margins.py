"""Running heads and page numbers: what stands apart in a margin, and repeats or counts the pages."""

import re
from collections import Counter
from itertools import pairwise

from hyperslice.page.formats.pdf.rows import Row, joined
from hyperslice.page.formats.pdf.runs import Leaf

_MARGIN = 0.2  # of the page's height
_APART, _MOST_ROWS = 1.7, 3
_NUMBER = re.compile(r"\d{1,6}")
_ONLY_NUMBER = re.compile(r"[-–—\s]*(\d{1,6}|[ivx]{1,6})[-–—\s]*")


def running_rows(leaves: list[Leaf], pages: list[list[Row]], body_size: float) -> list[list[Row]]:
    """For each page, its rows that are not its content."""
    found = [_in_margins(leaf, rows) for leaf, rows in zip(leaves, pages, strict=True)]
    signs = [[_signs(row, number, body_size) for row in rows] for number, rows in enumerate(found)]
    counts = Counter(sign for page in signs for sign in set().union(*page))
    enough = 2 if len(pages) == 2 else 3
    return [
        [
            row
            for row, own in zip(rows, page, strict=True)
            if _ONLY_NUMBER.fullmatch(joined(row).text) or any(counts[sign] >= enough for sign in own)
        ]
        for rows, page in zip(found, signs, strict=True)
    ]


def _in_margins(leaf: Leaf, rows: list[Row]) -> list[Row]:
    upright = [row for row in rows if row[0].style.turns == rows[0][0].style.turns]
    found, depth = [], _MARGIN * (leaf.top - leaf.bottom)
    for ordered, edge in ((upright, leaf.top), (upright[::-1], leaf.bottom)):
        for count, (row, inner) in enumerate(pairwise(ordered[: _MOST_ROWS + 1]), 1):
            style = row[0].style
            if abs(style.baseline - edge) > depth:
                break
            if abs(style.baseline - inner[0].style.baseline) > _APART * style.size:
                found += ordered[:count]
                break
    return found + rows[len(upright) :]


def _signs(row: Row, page: int, body_size: float) -> set[object]:
    """What a running row shares with its fellows: its height, and its text or how far its number is from the page's."""
    line = joined(row)
    if line.style.size > 1.25 * body_size:
        return set()
    height, pattern = round(line.style.baseline / 4), _NUMBER.sub("0", line.text)
    signs: set[object] = {(height, line.text)}
    for number in _NUMBER.finditer(line.text):
        signs.add((height, pattern, int(number[0]) - page))
        is_at_an_end = not number.start() or number.end() == len(line.text)
        if is_at_an_end and line.style.size <= 1.1 * body_size:
            signs.add((height, int(number[0]) - page))
    return signs
