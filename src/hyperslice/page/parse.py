"""From bytes to a Page."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from html.entities import html5

from hyperslice.core.errors import SourceError
from hyperslice.core.resource import Resource
from hyperslice.page import decoding, dom
from hyperslice.page.dom import Element
from hyperslice.page.html.layout import html_layout
from hyperslice.page.html.tree import html_tree
from hyperslice.page.html.walk import walk
from hyperslice.page.model import Page, PageKind
from hyperslice.page.outline import set_headings

_LARGE_PAGE = 500_000
_XML_REFERENCE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(#\d+;|#x[0-9a-fA-F]+;|\w{1,40};)?", re.DOTALL)
_FEED_TEXTS = ("description", "summary", "content", "content:encoded")  # these hold HTML, written as text
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def parse(resource: Resource, *, encoding: str | None = None, menus: bool = True) -> Page:
    """Read HTML, XHTML, XML, plain text, Markdown, PDF or office files. `encoding` overrules all but a byte order mark.

    Without `menus`, the blocks of declared menus and footers may be missing, which saves time and leaves the text
    as it is. Raises SourceError for any other kind of data. It may be called from any thread.
    """
    if encoding:
        decoding.check_encoding(encoding)
    kind, root = _tree(resource, decoding.kind_of(resource), encoding or decoding.declared_encoding(resource))
    with _collector_paused() if len(resource.body) > _LARGE_PAGE else nullcontext():
        layout = html_layout(root, resource.url, with_menus=menus) if kind == "html" else walk(root, xml=kind == "xml")
        if kind == "pdf":
            for block in layout.blocks:
                block.dropped = "running header or footer" if block.box.tag == "footer" else None
        set_headings(layout.blocks)
    return Page(resource.url, kind, len(resource.body), root, layout, resource.headers, resource.rendered)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Blocks hold no cycles. Searching them for some as they pile up makes a large page half as slow again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _tree(resource: Resource, kind: PageKind, label: str | None) -> tuple[PageKind, Element]:
    body = resource.body
    if kind == "html":
        return kind, html_tree(resource, label)
    if kind == "xml":
        return kind, _xml_tree(decoding.decode_text(body, label or decoding.xml_encoding(body)), resource.url)
    if kind in ("pdf", "docx", "xlsx", "epub"):
        from hyperslice.page.formats.child import read_document

        return kind, dom.parse_html(read_document(body, resource.url, kind))
    from hyperslice.page.formats import plain

    text = decoding.decode_text(body, label)
    if kind == "markdown" or plain.looks_like_markdown(text):
        return "markdown", dom.parse_html(plain.markdown_source_html(text))
    return kind, dom.parse_html(plain.text_html(text))


def _plain_reference(match: re.Match[str]) -> str:
    if match[0].startswith("<") or (match[1] or "").startswith("#"):
        return match[0]
    characters = html5.get(match[1] or "")
    return "".join(f"&#{ord(character)};" for character in characters) if characters else f"&amp;{match[1] or ''}"


def _xml_tree(text: str, url: str) -> Element:
    """Feeds in the wild use HTML's entities and bare ampersands, so those are mended. No entity is ever expanded."""
    if not text.strip():
        raise SourceError("empty", "the page is empty: it has no text", url)
    try:
        root = dom.parse_xml(text)
    except ValueError:
        try:
            root = dom.parse_xml(_XML_REFERENCE.sub(_plain_reference, _NOT_XML.sub("", text.strip())))
        except ValueError as error:
            raise SourceError("damaged", f"the XML is not well-formed: {error}", url) from None
    if root.tag in ("rss", "feed", "rdf:RDF"):
        for element in list(root.iter_elements(_FEED_TEXTS)):
            markup = "".join(node.data for node in element if isinstance(node, dom.Text | dom.CData))
            if "<" in markup and element.attr("type") in (None, "html"):
                element.text = " ".join(block.text for block in walk(dom.parse_html(markup)).blocks)
    return root
