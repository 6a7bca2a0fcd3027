"""What a page states for machines: JSON-LD and microdata."""

from collections.abc import Iterator
from typing import Any

from hyperslice.page.blocks import Block
from hyperslice.page.dom import Element
from hyperslice.page.html.walk import tidy
from hyperslice.page.model import Page

STATED = "structured data"
_ADDRESSES = {"a": "href", "area": "href", "link": "href", "object": "data"}
_ADDRESSES |= dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src")
_FACTS = {
    "price": "price",
    "lowPrice": "lowest price",
    "highPrice": "highest price",
    "priceCurrency": "currency",
    "availability": "availability",
    "sku": "SKU",
    "openingHours": "opening hours",
    "telephone": "telephone",
    "startDate": "starts",
    "endDate": "ends",
}
_MOST_PROPERTIES, _DEEPEST, _LONGEST_VALUE = 5000, 20, 2000
_MOST_STATED, _MOST_FACTS = 20, 12


def structured_data(page: Page) -> list[dict[str, Any]]:
    """The JSON-LD objects as they are, then the microdata items in the same shape."""
    scopes = page.root.select("[itemscope]")[:_MOST_PROPERTIES]
    items = {scope: _item(scope) for scope in scopes}
    depths = {scope: 0 for scope in scopes if scope.attr("itemprop") is None}
    top = [items[scope] for scope in depths]
    for element in page.root.select("[itemscope] [itemprop]")[:_MOST_PROPERTIES]:
        owner = element.parent.closest("[itemscope]") if type(element.parent) is Element else None
        if owner is None or depths.get(owner, _DEEPEST) >= _DEEPEST:
            continue
        depths[element] = depths[owner] + 1
        value = items[element] if element in items else _value(page, element)
        names = (element.attr("itemprop") or "").split()
        for name in names[: 1 if element in items else None]:
            before = items[owner].get(name)
            items[owner][name] = (
                value if before is None else [*(before if isinstance(before, list) else [before]), value]
            )
    return [*page.metadata.json_ld, *top]


def _item(scope: Element) -> dict[str, Any]:
    context, _, name = next(iter((scope.attr("itemtype") or "").split()), "").rpartition("/")
    return {key: value for key, value in (("@context", context), ("@type", name)) if value}


def _value(page: Page, element: Element) -> str:
    if (stated := element.attr("content") or element.attr("datetime")) is not None:
        return tidy(stated)
    if element.tag in _ADDRESSES:
        return page.addresses[element.attr(_ADDRESSES[element.tag]) or ""] or ""
    return tidy((element.tag in ("data", "meter") and element.attr("value")) or element.text[:_LONGEST_VALUE])


def add_stated_facts(page: Page) -> None:
    """Give the page a dropped block for each thing whose price, hours or dates it states, so that they can be found."""
    if page.kind != "html" or (page.blocks and page.blocks[-1].dropped == STATED):
        return
    layout, lines = page.layout, []
    for item in structured_data(page):
        if facts := list(dict.fromkeys(_facts(item, 3)))[:_MOST_FACTS]:
            name = item.get("name")
            lines.append(tidy(f"{name[:200] if isinstance(name, str) else page.title}: {'; '.join(facts)}"))
    for line in list(dict.fromkeys(lines))[:_MOST_STATED]:
        layout.pieces.append(text := line.encode(errors="replace").decode())
        where = layout.boxes[-1], len(layout.pieces) - 1, len(layout.pieces)
        page.blocks.append(Block(len(page.blocks), "paragraph", text, 0, None, "", *where, dropped=STATED))


def _facts(item: dict[str, Any], depth: int) -> Iterator[str]:
    for key, values in item.items():
        for value in values if isinstance(values, list) else [values]:
            if key in _FACTS and isinstance(value, str | int | float) and value != "":
                yield f"{_FACTS[key]} {str(value).rpartition('schema.org/')[2][:100]}"
            elif depth and key in ("offers", "priceSpecification") and isinstance(value, dict):
                yield from _facts(value, depth - 1)
