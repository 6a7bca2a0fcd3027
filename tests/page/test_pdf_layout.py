import random

import pytest
from pdfs import pdf

from hyperslice.page import dom
from hyperslice.page.formats.pdf.document import pdf_html
from hyperslice.page.formats.pdf.spelling import Spelling
from hyperslice.page.html.walk import walk


def texts(*pages):
    return [
        block.text for block in walk(dom.parse_html(pdf_html(pdf(pages), "a.pdf"))).blocks if block.box.tag != "footer"
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_drawing_does_not_change_columns_or_tables(seed):
    columns = [
        [f"the {name} column goes on with line {row}" for row in range(5)] for name in ("first", "other", "third")
    ]
    lines = [(740, 18, "A title that lies across all three of the columns on this page", 30)]
    lines += [(700 - 12 * row, 10, columns[column][row], 30 + 190 * column) for column in range(3) for row in range(5)]
    table = [("Month", "Rain in all of the valley", "Sun"), ("April", "61", "140"), ("May", "48", "190")]
    lines += [(500 - 16 * row, 10, table[row][column], 150 + 130 * column) for column in range(3) for row in range(3)]
    random.Random(seed).shuffle(lines)
    title, *rest = texts(lines)
    assert title.startswith("A title")
    assert rest == [" ".join(line for column in columns for line in column), *map(" | ".join, table)]


def test_an_exponent_and_a_notes_mark_are_told_apart():
    lines = [(700, 10, "About 10"), (704, 7, "6", 112), (700, 10, "litres fell.", 119), (704, 7, "2", 160)]
    assert texts(lines) == ["About 10^6 litres fell.[2]"]


def test_a_heading_that_opens_every_page_is_content():
    pages = [[(740, 20, f"Question {number}"), (680, 10, "Some words of the usual size.")] for number in (1, 2, 3)]
    assert texts(*pages)[::2] == ["Question 1", "Question 2", "Question 3"]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["the measure-", "ment"], "the measurement"),
        (["the well-", "known"], "the well-known"),
        (["the under-", "lying"], "the underlying"),
        (["the 64-", "bit"], "the 64-bit"),
        (["the anti-", "Roman"], "the anti-Roman"),
        (["the short-", "and long-term"], "the short- and long-term"),
        (["co-op or co-", "op"], "co-op or co-op"),
        (["pages 12–", "14"], "pages 12–14"),
        (["see https://", "example.org"], "see https://example.org"),
        (["한국어", "문장"], "한국어 문장"),
        (["種を、", "貸す"], "種を、貸す"),
    ],
)
def test_lines_are_joined(lines, joined):
    assert Spelling(lines).join(lines) == joined


def test_a_sentence_goes_on_past_the_footnotes():
    first = [(700, 10, "The flight left the airport of Soekarno-"), (400, 7, "See the report of the inquiry.")]
    assert texts(first, [(700, 10, "Hatta on time, and was lost at sea.")]) == [
        "The flight left the airport of Soekarno-Hatta on time, and was lost at sea.",
        "See the report of the inquiry.",
    ]
