"""MkDocs' search_index.json: the text of each section."""

import html
import re

from hyperslice.core.resource import Resource
from hyperslice.discover.indexes.embedded import items_after
from hyperslice.discover.suggestion import Guide, Leads, Suggestion

_TAG = re.compile(r"</?[a-z]+>")  # some themes keep a few


def guide(root: str) -> Guide:
    def read(resource: Resource) -> Leads:
        docs = items_after(r'"docs"\s*:\s*\[', resource.body.decode(errors="replace"))
        sections = [
            Suggestion(root + doc["location"].lstrip("/"), _plain(doc["title"]), text=_plain(doc["text"]))
            for doc in docs
        ]
        # Some themes give a page's entry all its text again, and others only what comes before its sections.
        texts = {one.url.partition("#")[0]: one.text for one in sections if "#" in one.url and one.text}
        repeats = {one.url for one in sections if texts.get(one.url, "\0") in one.text}
        return [Suggestion(one.url, one.label) if one.url in repeats else one for one in sections]

    return Guide(f"{root}search/search_index.json", read, kind="index", label="MkDocs")


def _plain(text: str) -> str:
    return html.unescape(_TAG.sub(" ", text)).strip()
