"""Asking a site whether the few pages that are about to be quoted from the index are still current."""

import json
import time
from typing import Literal

from hyperslice.core.options import FetchOptions
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.frontier import MemoryFrontier, Tier
from hyperslice.crawling.loop import Visit
from hyperslice.search.results import Fragment
from hyperslice.store.index_access import login_of
from hyperslice.store.index_format import IndexedPage, Recipe

LONGEST_WAIT = 2.0
_MOST_PAGES = 5
_GONE = (404, 410)


def due(
    fragments: list[Fragment], copies: dict[str, tuple[IndexedPage, Recipe]], fetch: FetchOptions
) -> MemoryFrontier:
    """A page that needed a login or a browser is left alone without one, since it would only seem to have changed."""
    frontier = MemoryFrontier()
    for url in list(dict.fromkeys(fragment.page for fragment in fragments if fragment.indexed))[:_MOST_PAGES]:
        page, recipe = copies[url]
        can_read = (
            recipe.is_site and (not recipe.login or recipe.login == login_of(fetch)) and recipe.render == fetch.render
        )
        if can_read and time.time() >= page.checked + page.lifetime:
            headers = json.loads(page.validators) or None
            frontier.add(
                Candidate(url, Kind.RECHECK, 0, recipe.source, bool(page.private), headers=headers), Tier.URGENT
            )
    return frontier


def state_of(visit: Visit, copy: IndexedPage) -> Literal["current", "changed", "gone", "unknown"]:
    """Only a plain answer counts. A site that is down may redirect anywhere, or show one notice at every address."""
    if visit.temporary:
        return "unknown"
    if visit.error or visit.resource is None:
        return "gone" if visit.error and visit.error.status in _GONE else "unknown"
    if visit.page is None:
        return "current"
    _, problem, looks = visit.digest
    if looks.content == copy.fingerprint:
        return "current"
    is_stopgap = looks.is_short and visit.page.title != copy.title
    return "unknown" if problem or looks.says_not_found or is_stopgap else "changed"
