"""Where an address's fragment leads, and the section around that spot."""

import re
from urllib.parse import unquote

from hyperslice.core.errors import SourceError
from hyperslice.page.blocks import Block, Box
from hyperslice.page.content.survey import outwards
from hyperslice.page.model import Page

OUTSIDE = "outside the section"


def block_at(page: Page, spot: str) -> Block | None:
    """The block of content that a fragment names: by a text fragment, an id, or a heading's words."""
    name, _, directive = spot.partition(":~:text=")
    blocks = [block for block in page.blocks if block.dropped in (None, "title")]
    start = _place_of_id(page, unquote(name)) if name else None
    after = [block for block in blocks if block.index >= (start or 0)]
    quoted = next((unquote(part) for part in directive.split(",") if not part.endswith("-")), "")
    if quoted and (found := next((block for block in after + blocks if quoted in block.text), None)):
        return found
    return next(iter(after), None) if start is not None else _heading_called(blocks, unquote(name))


def _place_of_id(page: Page, name: str) -> int | None:
    """A block knows only the nearest id, and an element often has several before it."""
    places = {block.anchor: block.index for block in reversed(page.blocks)}
    boxes = {box.element: box for box in page.layout.boxes}
    named = page.root.select("[id],a[name]")
    first = next((index for index, one in enumerate(named) if name in (one.attr("id"), one.attr("name"))), None)
    if first is None:
        return None
    box = next((boxes[one] for one in (named[first], *named[first].ancestors) if one in boxes), None)  # type: ignore[index]
    if box and (box.element == named[first] or box.end - box.start == 1):
        return box.start
    following = (one.attr("id") or one.attr("name") for one in named[first:])
    return next((places[one] for one in following if one in places), None)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def _heading_called(blocks: list[Block], name: str) -> Block | None:
    wanted = _letters(name)
    headings = [(_letters(block.text), block) for block in blocks if block.level] if wanted else []
    near = [
        (text.lstrip("0123456789 ") != wanted != text, block)
        for text, block in headings
        if f" {wanted} " in f" {text} "
    ]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def keep_section(page: Page, spot: str) -> None:
    """Drop all but the section that holds the spot, with its subsections."""
    if (block := block_at(page, spot)) is None:
        raise SourceError("missing", f"the page has no id, heading or text {unquote(spot)[:100]!r}", page.url)
    _ = page.title  # it may come from a heading that is about to be dropped
    start, end = _entry(page, block) or _under_heading(page, block)
    for other in page.blocks[:start] + page.blocks[end:]:
        other.dropped = OUTSIDE if other.dropped in (None, "title", "caption") else other.dropped
    page.layout.pictures[:] = [picture for picture in page.layout.pictures if start < picture.index <= end]


def _under_heading(page: Page, block: Block) -> tuple[int, int]:
    if page.kind == "pdf" and not block.level and not block.headings:
        same = [one.index for one in page.blocks if one.anchor == block.anchor]
        return same[0], same[-1] + 1
    headings = [one for one in page.blocks if one.level and one.dropped in (None, "title")]
    own = next((one for one in reversed(headings) if one.index <= block.index), None)
    deepest = own.level if own is block else 6  # a spot in the text before the subsections is about that text
    end = next((one.index for one in headings if one.index > block.index and one.level <= deepest), len(page.blocks))
    return own.index if own else 0, end


def _entry(page: Page, block: Block) -> tuple[int, int] | None:
    """In a reference, a term that has an id is a section with its definition."""
    boxes = {(box.start, box.tag): box for box in page.layout.boxes if box.tag in ("dt", "dd")}
    terms = {box.end: box for box in boxes.values() if box.tag == "dt"}
    for box in outwards(block.box):
        term: Box | None = box if box.tag == "dt" else terms.get(box.start) if box.tag == "dd" else None
        while term and not term.name:
            term = terms.get(term.start)
        if term:
            end = term.end
            while (end, "dt") in boxes and boxes[end, "dt"].parent is term.parent:
                end = boxes[end, "dt"].end
            return (term.start, boxes[end, "dd"].end) if (end, "dd") in boxes else None
    return None
