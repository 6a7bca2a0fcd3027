"""Showing a page's best passages in place: what stays in view of each, at four widths."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from hyperslice.core.resource import Resource
from hyperslice.page.blocks import Block
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.passages.page_filter import context_of, is_menu, number_of, spelled, terms_above
from hyperslice.passages.query import parse_query
from hyperslice.passages.terms import TermFinder
from hyperslice.passages.trimming import GAP
from hyperslice.search.pointing import key_sentence
from hyperslice.search.results import FindResult, Fragment
from hyperslice.text.words import count_words

Spot = tuple[int, str | None]
"""An element's number, and the one stretch of its text that is meant, or None for all of it."""

_MOST_PASSAGES = 10
_SECTION_WORDS = 400  # on each side, for a page without headings is all one section
_UNCUT = ("code", "row", "term", "heading")


def passages_in_place(resource: Resource, result: FindResult) -> dict[str, Any]:
    """For each passage, best first: its `key` sentence, and the spots to keep at each of its `widths`."""
    page = parse(resource)
    found = [(fragment, lines) for fragment in result.fragments if (lines := dict(_lines(page, fragment)))]
    found = [one for one in found if not all(map(is_menu, one[1].values()))] or found
    return {
        "passages": [_passage(page, *one) for one in found[:_MOST_PASSAGES]],
        "words": spelled(page.blocks, TermFinder(parse_query(result.query), page.language, page.language)),
        "match": result.match,
    }


def _lines(page: Page, fragment: Fragment) -> Iterator[tuple[int, Block]]:
    """Where each line of the fragment begins, and the block that it quotes."""
    offset, index, after = 0, fragment.position, 0
    for line in fragment.text.split("\n"):
        if quoted := line.removeprefix(GAP).removesuffix(GAP).strip():
            for block in page.blocks[index:]:
                if (at := block.text.find(quoted, after if block.index == index else 0)) >= 0:
                    index, after = block.index, at + len(quoted)
                    yield offset, block
                    break
        offset += len(line) + 1


def _passage(page: Page, fragment: Fragment, lines: dict[int, Block]) -> dict[str, Any]:
    start, end = key_sentence(fragment, page.language or "en")
    key = lines[max((offset for offset in lines if offset <= start), default=min(lines))]
    sentence = fragment.text[start:end]
    own = list(dict.fromkeys(lines.values()))
    body = [block for block in own if block.context == own[-1].context]  # without its term or header row
    before, after = (
        _section(page.blocks[: body[0].index][::-1], body[0]),
        _section(page.blocks[body[-1].index + 1 :], body[-1]),
    )
    neighbours = [block for block in (*before[:1], *after[:1]) if block.context == body[0].context]
    narrowest = [*_context(page, [key]), _spot(key, None if key.kind in _UNCUT else sentence)]
    wider = (own, [*own, *neighbours], [*own, *before, *after])
    widths = [narrowest, *([*_context(page, some), *map(_spot, some)] for some in wider)]
    return {"key": _spot(key, sentence), "widths": [list(dict.fromkeys(spots)) for spots in widths]}


def _section(onward: list[Block], edge: Block) -> list[Block]:
    """The first of these blocks, as far as they stand under the same heading as the passage's `edge`."""
    blocks, words = [], 0
    for block in takewhile(lambda block: block.headings == edge.headings and block.kind != "heading", onward):
        if words < _SECTION_WORDS and not is_menu(block) and bool(block.dropped) == bool(edge.dropped):
            blocks.append(block)
            words += count_words(block.text)
    return blocks


def _context(page: Page, blocks: list[Block]) -> Iterator[Spot]:
    terms = (term for block in blocks for term in terms_above(block.element))
    return (
        (number, None) for one in (*context_of(page, set(blocks)), *terms) if (number := number_of(one)) is not None
    )


def _spot(block: Block, text: str | None = None) -> Spot:
    """Text that lies loose beside other blocks is named by its words. Without a number, it is in the body."""
    number = number_of(block.element)
    is_alone = number is not None and block.box.end - block.box.start == 1
    return number or 0, text or (None if is_alone else block.text)
