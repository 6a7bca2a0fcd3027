"""Cutting Markdown into pages within a word budget: between blocks where it can, else between lines, else words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hyperslice.text.words import count_words, word_spans

SMALLEST_BUDGET = 50
_FENCE = re.compile(r"(?P<indent>[\s>]*)(?:(?:[-*+]|\d+[.)]) +)*(?P<marks>`{3,}|~{3,})(?P<info>[^`]*)")
_TABLE_RULE = re.compile(r"\|[-:| ]+\|\s*")
_HEADING = re.compile(r"(#{1,6}) +(.+)")


@dataclass
class Sheet:
    """One page."""

    start: int
    """Where in the whole text it begins."""
    text: str = ""
    words: int = 0
    headings: list[tuple[int, str]] = field(default_factory=list)
    """The level and text of each heading on it."""


@dataclass(frozen=True)
class _Line:
    start: int
    text: str
    opening: str = ""
    """What a page that begins at this line must repeat: the code fence or the table header that it is under."""
    closing: str = ""
    """What the page before must then end with."""


def paginate(markdown: str, budget: int) -> list[Sheet]:
    """At least one page. Code and tables that go on to another page are whole Markdown on each."""
    sheets = [Sheet(0)]
    for group in _groups(_lines(markdown)):
        size = sum(count_words(line.text) for line in group)
        overflows = sheets[-1].words + size > budget
        if overflows and (size <= budget or sheets[-1].words > budget * 0.75):
            sheets.append(Sheet(group[0].start))
        for line in group:
            _add(sheets, line, budget, may_cut=size > budget)
    for sheet in sheets:
        sheet.text = sheet.text.strip("\n")
    return sheets


def _add(sheets: list[Sheet], line: _Line, budget: int, *, may_cut: bool) -> None:
    opening = line.opening if count_words(line.opening) <= budget // 3 else ""
    reserve = budget // 10 if may_cut else 0  # room for a fence that closes the page
    for start, text in _pieces(line, budget // 2 if may_cut else budget):
        if sheets[-1].words + count_words(text) > budget - reserve and text.strip():
            sheets[-1].text = sheets[-1].text.removesuffix("\n") + "\n" + line.closing
            sheets.append(Sheet(start, opening, count_words(opening)))
        sheets[-1].text += text
        sheets[-1].words += count_words(text)
    if not line.opening and (heading := _HEADING.match(line.text)):
        sheets[-1].headings.append((len(heading[1]), heading[2]))


def _pieces(line: _Line, most: int) -> Iterator[tuple[int, str]]:
    cuts = [0, *(start for start, _ in word_spans(line.text)[most::most])]
    for start, end in zip(cuts, [*cuts[1:], None], strict=True):
        yield line.start + start, line.text[start:end]


def _lines(markdown: str) -> Iterator[_Line]:
    marks = opening = closing = previous = ""
    for match in re.finditer(r".*\n|.+", markdown):
        text = match[0]
        if not marks and not text.startswith("|"):
            opening = ""
        yield _Line(match.start(), text, opening, closing)
        fence = _FENCE.fullmatch(text)
        if marks:
            if fence and fence["marks"].startswith(marks) and not fence["info"].strip():
                marks = opening = closing = ""
        elif fence:
            marks = fence["marks"]
            opening, closing = marks + fence["info"], fence["indent"][:8] + marks
        elif previous.startswith("|") and not opening and _TABLE_RULE.fullmatch(text):
            opening = previous + text
        previous = text


def _groups(lines: Iterator[_Line]) -> Iterator[list[_Line]]:
    """The lines of each block, with the headings above it."""
    group: list[_Line] = []
    has_body = False
    for line in lines:
        group.append(line)
        if line.text.strip():
            has_body = has_body or not _HEADING.match(line.text)
        elif has_body and not line.closing:
            yield group
            group, has_body = [], False
    if group:
        yield group
