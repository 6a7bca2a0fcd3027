"""Filtering a page in place: which of its elements, numbered by a browser, stay in view for a query.

This is the exact slice, widened to what a reader needs: whole sentences and rows, and the headings above them.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from hyperslice.core.resource import Resource
from hyperslice.page.blocks import Block
from hyperslice.page.dom import Element, Text
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.passages.exact import slice_page
from hyperslice.passages.passage import is_listing
from hyperslice.passages.query import parse_query, terms_of
from hyperslice.passages.terms import TermFinder
from hyperslice.text.words import UNSPACED, words

_INLINE_TAGS = (
    "a abbr acronym b bdi bdo big cite code del dfn em font i img ins kbd label mark q rt ruby s samp small span "
    "strong sub sup time tt u var"
)
_INLINE = frozenset(_INLINE_TAGS.split())
_NUMBER = re.compile("[0-9]{1,9}")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LINES = frozenset(("p", "pre", "li", "dt", "td", "th", "caption", "summary", "h1", "h2", "h3", "h4", "h5", "h6"))


def filter_page(resource: Resource, query: str, tolerance: int) -> dict[str, Any]:
    """`keep`: the `data-n` numbers of the outermost elements to show. `parts`: how many match. `words`: the matches."""
    page = parse(resource)
    finder = TermFinder(parse_query(query), page.language, page.language)
    rows = {box.element for box in page.layout.cells}
    for block in page.blocks:  # on the page that a user sees, only the menus are template
        block.dropped = "menu" if is_menu(block) else None
    roots = slice_page(page, finder, tolerance, drop_template=True).roots or slice_page(page, finder, tolerance).roots
    parts = _outermost(_whole(root, rows) for root in roots)
    blocks = {block for block in page.blocks if not parts.isdisjoint(_ancestry(block.element))}
    kept = _outermost([*parts, *context_of(page, blocks), *(other for part in parts for other in _partners(part))])
    return {
        "keep": sorted(number_of(element) or 0 for element in kept),
        "parts": len(parts),
        "words": spelled(page.blocks, finder),
    }


def number_of(element: Element) -> int | None:
    return int(number) if _NUMBER.fullmatch(number := element.attr("data-n") or "") else None


def _ancestry(element: object) -> Iterator[Element]:
    while isinstance(element, Element):
        yield element
        element = element.parent


def is_menu(block: Block) -> bool:
    """Whether it is marked as navigation, or is a link of a list or of the template."""
    if block.kind != "heading" and is_listing(block) and (block.dropped or block.kind == "item"):
        return True
    return any(above.tag == "nav" or above.attr("role") == "navigation" for above in _ancestry(block.element))


def _outermost(elements: Iterable[Element]) -> set[Element]:
    """An element that the parser added (body, tbody) has no number, and stands for those inside it."""
    numbered, pending = set(), list(elements)
    while pending:
        element = pending.pop()
        if number_of(element) is not None:
            numbered.add(element)
        else:
            pending += [child for child in element if isinstance(child, Element)]
    return {element for element in numbered if numbered.isdisjoint(_ancestry(element.parent))}


def _whole(element: Element, rows: set[Element]) -> Element:
    """The line of text, or the row of a data table, that the element is a piece of."""
    while element.tag in _INLINE and isinstance(parent := element.parent, Element):
        has_text = (isinstance(child, Text) and child.data.strip() for child in parent)
        if not (parent.tag in _INLINE or parent.tag in _LINES or any(has_text)):
            break
        element = parent
    return next((above for above in _ancestry(element) if above in rows), element)


def context_of(page: Page, blocks: set[Block]) -> Iterator[Element]:
    """The headings and header rows that the blocks stand under."""
    headings: dict[str, Element] = {}
    for block in page.blocks:
        if block in blocks:
            yield from (headings[text] for text in block.headings if text in headings)
            table = block.box.parent
            while block.kind == "row" and table and table not in page.layout.headers:
                table = table.parent
            if block.kind == "row" and block.context and table:
                yield page.layout.headers[table].element
        if block.kind == "heading":
            headings[block.text] = block.element


def _partners(part: Element) -> Iterator[Element]:
    """A matching term's definition, and the terms of each definition that the part lies in."""
    if part.tag == "dt":
        yield from _nearest(part, "dd", "next_sibling")
    yield from terms_above(part)


def terms_above(part: Element) -> Iterator[Element]:
    for above in _ancestry(part):
        if above.tag == "dd":
            yield from _nearest(above, "dt", "previous_sibling")


def _nearest(element: Element, tag: str, direction: str) -> Iterator[Element]:
    """The first run of siblings with this tag."""
    node, found = element, False
    while (node := getattr(node, direction)) is not None:
        if isinstance(node, Element):
            if node.tag == tag:
                found = True
                yield node
            elif found:
                return


def spelled(blocks: Iterable[Block], finder: TermFinder) -> list[str]:
    """The query's words as the page spells them, longest first."""
    found: set[str] = set()
    wanted, tokens_of = set(terms_of(finder.wanted)), cache(finder.tokens)
    for block in blocks:
        tokens = [(token, word) for word in words(block.text) for token in tokens_of(word)]
        for term, first, last in finder.occurrences([token for token, _ in tokens]):
            if term in wanted:
                # In a script without spaces a "word" is a whole clause, and a token is two of its characters.
                found |= {token if _UNSPACED.match(word) else word for token, word in tokens[first : last + 1]}
    return sorted(found, key=lambda word: (-len(word), word))
