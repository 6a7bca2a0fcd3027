"""One page of a document's Markdown, for the `read` tool."""

from bisect import bisect_right
from typing import Any

from hyperslice.core.errors import UsageError
from hyperslice.mcp_server.paging import Sheet, paginate
from hyperslice.page.model import Page
from hyperslice.page.record import page_record
from hyperslice.page.sections import block_at, keep_section

_MOST_HEADINGS = 40
_MOST_LINKS = 100


def document_record(page: Page, spot: str, *, section: bool) -> dict[str, Any]:
    """`read`'s record, with `offset`: where in its Markdown the address's fragment, `spot`, leads."""
    if section:
        keep_section(page, spot)
    record = page_record(page, ("title", "language", "author", "published", "markdown", "links"))
    return record | {"offset": _offset(page, record["markdown"], spot) if spot else 0}


def _offset(page: Page, markdown: str, spot: str) -> int:
    blocks, found = page.content(), block_at(page, spot)
    if not (index := blocks.index(found) if found and found in blocks else 0):
        return 0
    # The blocks before it give nearly the place; the whole document may also have pictures between them.
    before = len(page.renderer.blocks(blocks[:index]))
    last_line = page.renderer.blocks([blocks[index]]).strip("`\n").rpartition("\n")[2]
    place = markdown.find(last_line, before)
    return before + 2 if place < 0 else place


def one_page(record: dict[str, Any], number: int | None, budget: int, *, links: bool) -> dict[str, Any]:
    """The page of this number, or else the one that holds the record's `offset`."""
    sheets = paginate(record["markdown"], budget)
    chosen = number or bisect_right([sheet.start for sheet in sheets], record["offset"])
    if chosen > len(sheets):
        raise UsageError(f"at {budget} words a page, the last page is {len(sheets)}. Ask for that or an earlier one")
    return record | {
        "markdown": sheets[chosen - 1].text,
        "page": chosen,
        "pages": len(sheets),
        "next_page": chosen + 1 if chosen < len(sheets) else None,
        "outline": _outline(sheets) if number is None and len(sheets) > 1 else [],
        "links": _links(record) if links else [],
    }


def _outline(sheets: list[Sheet]) -> list[dict[str, Any]]:
    """As many levels of headings as fit."""
    headings = [(level, text, number) for number, sheet in enumerate(sheets, 1) for level, text in sheet.headings]
    deepest = 6
    while deepest > 2 and sum(level <= deepest for level, _, _ in headings) > _MOST_HEADINGS:
        deepest -= 1
    return [{"heading": text[:120], "page": page} for level, text, page in headings if level <= deepest][
        :_MOST_HEADINGS
    ]


def _links(record: dict[str, Any]) -> list[dict[str, str]]:
    """The first link with a text to each other page."""
    links: dict[str, dict[str, str]] = {}
    for link in record["links"]:
        if link["text"] and (url := link["url"].partition("#")[0]) != record["url"]:
            links.setdefault(url, {"url": url, "text": link["text"][:120]})
    return list(links.values())[:_MOST_LINKS]
