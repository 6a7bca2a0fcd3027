"""HTML that is safe to show: no scripts, no styles, no forms, and only absolute addresses."""

import html
from typing import TYPE_CHECKING

import nh3

from hyperslice.page.dom import Element
from hyperslice.page.plain import markdown_parser

if TYPE_CHECKING:
    from hyperslice.page.model import Page

_MATHML = "math mfrac mi mn mo mover mroot mrow mspace msqrt msub msubsup msup mtable mtd mtext mtr munder munderover"
_TAGS = frozenset(nh3.ALLOWED_TAGS | {"section", "main", "tfoot", "address", *_MATHML.split()}) - {"map", "area"}
_UNSHOWN = frozenset({"script", "style", "title", "template", "annotation", "select", "textarea", "iframe", "svg"})
_SCHEMES = frozenset({"http", "https", "mailto", "tel", "file"})
_WRAPPERS = {
    **dict.fromkeys(("td", "th"), "<table><tr>{}</tr></table>"),
    **dict.fromkeys(("tr", "thead", "tbody", "tfoot", "caption"), "<table>{}</table>"),
    **dict.fromkeys(("dt", "dd"), "<dl>{}</dl>"),
    "li": "<ul>{}</ul>",
}


def _clean(markup: str, page: "Page | None") -> str:
    def absolute(tag: str, attribute: str, value: str) -> str | None:
        if attribute not in ("href", "src", "cite"):
            return value
        url = page.addresses[value] if page else value
        if url is None or url.partition(":")[0].lower() not in _SCHEMES:
            return None
        is_local = url.lower().startswith("file:")
        return None if is_local and (attribute == "src" or (page and not page.url.startswith("file:"))) else url

    return nh3.clean(
        markup, tags=set(_TAGS), clean_content_tags=set(_UNSHOWN), attribute_filter=absolute, url_schemes=set(_SCHEMES)
    )


def element_html(page: "Page", element: Element) -> str:
    """An element of a page. One of an XML document is shown as its source."""
    if page.kind == "xml":
        return f"<pre>{html.escape(element.html)}</pre>"
    return _clean(_WRAPPERS.get(element.tag, "{}").format(element.html), page)


def markdown_html(markdown: str) -> str:
    return _clean(markdown_parser().render(markdown), None)
