"""mdBook's searchindex.js: the text of each section, and then a tree of words, which is not needed."""

import html
import re

from hyperslice.core.resource import Resource
from hyperslice.discover.indexes.embedded import items_after
from hyperslice.discover.suggestion import Guide, Leads, Suggestion

_ESCAPED = re.compile(r"\\([\\'])")


def guide(url: str) -> Guide:
    return Guide(url, _read, kind="index", label="mdBook")


def _read(resource: Resource) -> Leads:
    text = resource.body.decode(errors="replace")
    if "JSON.parse('" in text[:200]:
        text = _ESCAPED.sub(r"\1", text)
    urls = list(items_after(r'"doc_urls"\s*:\s*\[', text))
    docs = sorted(items_after(r'"docs"\s*:\s*\{(?=\s*"0"\s*:\s*\{\s*"body")', text), key=lambda doc: int(doc["id"]))
    return [Suggestion(urls[int(doc["id"])], html.unescape(doc["title"]), text=doc["body"]) for doc in docs]
