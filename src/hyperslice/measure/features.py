"""The built-in features: each takes a page, and gives the value of one field of its record."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from hyperslice.core.urls import authority_of, host_of
from hyperslice.measure import media
from hyperslice.measure.prose import count_page
from hyperslice.page.html.walk import tidy
from hyperslice.page.model import Page

Feature = Callable[[Page], Any]
_OWN_FEATURE = ("description", "classification", "keywords", "language", "content-language")
_KEYWORD_SEPARATOR = re.compile("[,;，、،]")


def general(page: Page) -> dict[str, Any]:
    visible = " ".join([block.text for block in page.blocks])
    return {"domain": host_of(page.url), "bytes": page.size, "text_bytes": len(visible.encode(errors="replace"))}


def keywords(page: Page) -> list[str]:
    listed = _KEYWORD_SEPARATOR.split(page.metadata.meta.get("keywords", ""))
    return list(dict.fromkeys(filter(None, map(str.strip, listed))))


def links(page: Page) -> dict[str, Any]:
    """Every link that a browser counts, with the javascript: and broken ones that `page.links` leaves out."""
    if page.kind == "xml":
        found = [(link.url, link.title) for link in page.links]
    else:
        elements = page.root.select(f":is(a, area)[href]{media.SHOWN}:not(svg a)")
        written = [(element.attr("href") or "", element.attr("title")) for element in elements]
        found = [(page.addresses[href] or href.strip()[:200], tidy(title) if title else "") for href, title in written]
    host = authority_of(page.url)
    own = tuple(f"{scheme}://{host}/" for scheme in (("http", "https") if host else ("file",)))
    items = [{"url": url, "title": title, "local": url.startswith(own)} for url, title in found]
    local = sum(item["local"] is True for item in items)
    return {"count": len(items), "local": local, "external": len(items) - local, "items": items}


def other_meta(page: Page) -> list[dict[str, str]]:
    tags = []
    for element in page.root.select("meta[content]"):
        name = next(filter(None, map(element.attr, ("name", "property", "http-equiv", "itemprop"))), "").strip().lower()
        if name and name not in _OWN_FEATURE:
            tags.append({"name": name, "value": tidy(element.attr("content") or "")})
    return tags


def terms(page: Page, *, weights: str = "fuzzy", explain: bool = False) -> list[dict[str, Any]]:
    from hyperslice.measure.weights import key_terms

    return key_terms(page, weights=weights, explain=explain)


BUILT_IN: dict[str, Feature] = {
    "language": lambda page: page.language,
    "description": lambda page: page.metadata.description,
    "classification": lambda page: page.metadata.meta.get("classification"),
    "keywords": keywords,
    "keywords_text": lambda page: page.metadata.meta.get("keywords"),
    "general": general,
    "counts": lambda page: asdict(count_page(page)),
    "terms": terms,
    "links": links,
    "images": media.images,
    "media": media.embeds,
    "meta": other_meta,
    "open_graph": lambda page: page.metadata.open_graph,
    "json_ld": lambda page: page.metadata.json_ld,
}
