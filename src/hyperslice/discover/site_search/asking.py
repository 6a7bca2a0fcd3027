"""Which words to put into a site's search box, and what to try next. Most boxes want every word to be on a page."""

from collections.abc import Sequence
from dataclasses import replace

from hyperslice.core.resource import Resource
from hyperslice.discover.indexes.recognise import search_indexes
from hyperslice.discover.site_search.boxes import Description, SearchBox, search_boxes
from hyperslice.discover.suggestion import Guide, Inquiry, Leads

_MOST_BOXES = 4


def site_search(inquiry: Inquiry) -> Leads:
    """The box of a site with a static index works only by script."""
    if not inquiry.keywords or search_indexes(inquiry):
        return []
    first = None
    for box in reversed(search_boxes(inquiry.page)[:_MOST_BOXES]):
        first = _guide(box, attempts(inquiry.keywords), first)
    return [first] if first else []


def attempts(keywords: Sequence[str]) -> list[str]:
    """Ever fewer words. The rarest may be misspelt or the asker's own, so one attempt goes without it.

    Results for several words do not end the attempts: the page that answers often lacks one of the asker's words.
    """
    choices = (
        (keywords[:3], keywords[1:3], keywords[:1]) if len(keywords) > 2 else (keywords, keywords[:1], keywords[-1:])
    )
    return list(dict.fromkeys(map(" ".join, choices)))


def _guide(box: SearchBox | Description, queries: list[str], fallback: Guide | None) -> Guide:
    if isinstance(box, Description):
        describe = box.read
        return Guide(
            box.url, lambda reply: [_guide(describe(reply), queries, fallback)], kind="description", fallback=fallback
        )

    def read(resource: Resource) -> Leads:
        results = [replace(result, text=f"{queries[0]} {result.text}") for result in box.read(resource)]
        goes_on = queries[1:] and (" " in queries[0] or not results)
        return [*results, *([_guide(box, queries[1:], None)] if goes_on else [])]

    return Guide(box.url(queries[0]), read, kind="search", label=queries[0], fallback=fallback)
