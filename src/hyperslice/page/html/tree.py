"""The tree of an HTML or XHTML document."""

import re

from hyperslice.core.resource import Resource
from hyperslice.page import decoding, dom
from hyperslice.page.dom import Element

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def html_tree(resource: Resource, label: str | None) -> Element:
    body = resource.body
    is_xhtml = resource.media_type.endswith("xml") or resource.url.endswith((".xhtml", ".xht"))
    if is_xhtml or body.startswith(b"<?xml"):
        # An HTML parser takes <title/> or <a id="x"/> for an opening tag, and CDATA for a comment.
        label = label or decoding.xml_encoding(body) or dom.html_encoding(body)
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", decoding.decode_text(body, label))
        if is_xhtml:
            text = _CDATA.sub(lambda match: match[1].replace("&", "&amp;").replace("<", "&lt;"), text)
        return dom.parse_html(text)
    if decoding.unicode_form(body) or (label and not dom.is_encoding(label)):
        return dom.parse_html(decoding.decode_text(body, label))
    return dom.parse_html(body, label)
