"""A page's text where it exists only as data for scripts: in JSON-LD, or in Next.js's page data."""

import html
import re
from collections.abc import Iterator
from typing import Any

from hyperslice.page.dom import Element
from hyperslice.page.formats.plain import markdown_source_html
from hyperslice.page.metadata import json_objects

_BODY_KEY = re.compile(
    r"(article|post|page|raw|rich|rendered|full)?_?(body|content|text|html|markdown|mdx|rendered)_?(html|markdown|text|raw)?",
    re.IGNORECASE,
)
_NOT_THE_PAGE = re.compile(
    r"related|recommend|footer|header|nav|menu|comment|i18n|translation|messages|consent|cookie|previous|next",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"<(p|h[1-6]|ul|ol|div|br)\b", re.IGNORECASE)
_COMPILED = re.compile(r"_jsx|\bfunction ?\w*\([^)]*\) ?\{")
_NODE_TAGS = {"paragraph": "p", "block": "p", "p": "p", "heading": "h2", "listitem": "li", "blockquote": "blockquote"}
_NODE_TAGS |= {f"{name}{level}": f"h{level}" for name in ("h", "heading") for level in range(1, 7)}
_SHORTEST = 200  # characters


def embedded_body(root: Element) -> str:
    """As HTML, or nothing. An article that is marked as not free is left to the site to show."""
    found: list[str] = []
    for script in root.select('script[type*="ld+json" i],script#__NEXT_DATA__'):
        for data in json_objects(script.text):
            if str(data.get("isAccessibleForFree")).lower() == "false":
                return ""
            found += _bodies(data)
    return max(found, key=lambda markup: len(re.sub(r"<[^<>]*>", "", markup)), default="")


def _bodies(data: Any) -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        if isinstance(key, str) and _NOT_THE_PAGE.search(key):
            continue
        is_body = isinstance(key, str) and _BODY_KEY.fullmatch(key)
        markup = (
            "" if not is_body else _from_text(value) if isinstance(value, str) else _from_nodes(value, within=False)
        )
        yield from [markup] if len(markup) >= _SHORTEST else _bodies(value)


def _from_text(text: str) -> str:
    text = text.encode(errors="replace").decode()
    if (
        len(text) < _SHORTEST
        or text.count(" ") + sum(character > "\u2e80" for character in text[:500]) < 20
        or _COMPILED.search(text)
    ):
        return ""
    text = html.unescape(text) if "&lt;p" in text else text
    if _BLOCK_TAG.search(text):
        return text
    return markdown_source_html(text if "\n\n" in text.replace("\r", "") else text.replace("\n", "\n\n"))


def _from_nodes(node: Any, *, within: bool) -> str:
    """Rich text, as content systems keep it: a tree of typed nodes with text at the leaves."""
    if isinstance(node, list):
        return "".join(_from_nodes(child, within=within) for child in node)
    if not isinstance(node, dict):
        return ""
    kinds = (re.sub(r"[\W_]", "", str(node.get(key))).lower() for key in ("style", "nodeType", "type", "_type"))
    tag = next((_NODE_TAGS[kind] for kind in kinds if kind in _NODE_TAGS), None)
    text = next((value for key in ("text", "value") if isinstance(value := node.get(key), str)), "")
    inside = html.escape(text.encode(errors="replace").decode()) if within or tag else ""
    inside += _from_nodes(node.get("children") or node.get("content"), within=within or bool(tag))
    return f"<{tag}>{inside}</{tag}>" if tag and inside else inside
