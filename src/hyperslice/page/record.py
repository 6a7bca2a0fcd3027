"""A page as the record that `read` and `crawl` write."""

from typing import Any

from hyperslice.page.model import Page

FIELDS = ("url", "title", "description", "language", "author", "published", "text", "markdown", "links")
FURTHER_FIELDS = ("headings", "tables", "structured")  # only on request


def page_record(page: Page, fields: tuple[str, ...] = FIELDS, *, explain: bool = False) -> dict[str, Any]:
    """The record of one page. Only the fields asked for are worked out."""
    record = {"url": page.url} | {name: _field(page, name) for name in fields}
    if explain:
        dropped = (block for block in page.blocks if block.dropped)
        record["dropped"] = [{"text": block.text, "kind": block.kind, "reason": block.dropped} for block in dropped]
    return record


def _field(page: Page, name: str) -> Any:
    match name:
        case "url" | "title" | "language":
            return getattr(page, name)
        case "text":
            return page.text()
        case "markdown":
            return page.markdown()
        case "links":
            refresh = [{"url": page.refresh[1], "text": ""}] if page.refresh else []  # one that was not followed
            return refresh + [{"url": link.url, "text": link.text} for link in page.links]
        case "headings":
            headings = (block for block in page.blocks if block.level and block.dropped in (None, "title"))
            return [{"level": block.level, "text": block.text, "id": block.anchor} for block in headings]
        case "tables":
            from hyperslice.page.tables import page_tables

            return page_tables(page)
        case "structured":
            from hyperslice.page.structured import structured_data

            return structured_data(page)
        case _:
            return getattr(page.metadata, name)
