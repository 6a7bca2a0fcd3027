"""One update of a profile: reading the pages that a reader has seen, and saving their terms."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hyperslice.core.errors import SourceError
from hyperslice.core.events import Event
from hyperslice.core.options import FetchOptions
from hyperslice.core.urls import authority_of, identity, is_web
from hyperslice.fetch.hosts import Hosts
from hyperslice.learn.meanings import PageEmbedder
from hyperslice.learn.profile import LOCAL_SITE, Profile, SeenPage, digest
from hyperslice.measure.term_counts import count_terms
from hyperslice.options.learning import Days
from hyperslice.options.shared import BatchArguments
from hyperslice.page.model import Page
from hyperslice.sources.named import STDIN_URL
from hyperslice.sources.revisit import reason_to_skip
from hyperslice.store.profiles import load_or_start, locked, save_profile
from hyperslice.workers.batch import map_pages


def site_name(url: str) -> str:
    return authority_of(url).removeprefix("www.").rstrip(".") if is_web(url) else LOCAL_SITE


def page_terms(page: Page) -> dict[str, Any]:
    terms = count_terms(page)
    if not terms.counts:
        raise SourceError("empty", "the page has no words to learn from", page.url)
    return {"url": page.url, "counts": terms.counts, "words": terms.words, "language": terms.language}


@dataclass
class ProfileUpdate:
    """The pages of one update."""

    now: float
    pages: list[SeenPage] = field(default_factory=list)
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)
    """On how many pages each term is mostly written as each word."""

    def add(self, record: dict[str, Any], seen: float, *, named: bool) -> None:
        url = record["url"]
        name = str(record["counts"]) if url == STDIN_URL else identity(url)
        self.pages.append(
            SeenPage(digest("page", name), site_name(url), seen, record["language"], record["counts"], named=named)
        )
        self.spellings.update(record["words"].items())

    def save(self, path: Path, days: Days, model: Callable[[Profile], PageEmbedder | None]) -> dict[str, Any]:
        with locked(path):
            before = after = load_or_start(path)
            if self.pages:
                span = before.days if days == "same" else days
                words = dict(spelling for spelling, _ in reversed(self.spellings.most_common()))
                after = before.update(self.pages, words, now=self.now, days=span, embedder=model(before))
                save_profile(path, after)
        keys = {page.key for page in after.pages}
        return {
            "path": str(path),
            "added": len(keys & {page.key for page in self.pages}),
            "known": len(keys & {page.key for page in self.pages} & {page.key for page in before.pages}),
            "expired": sum(page.key not in keys for page in before.pages),
            "forgotten": sum(not after.allows(page.site) for page in self.pages),
            "pages": len(keys),
            "interests": len({page.interest for page in after.pages} - {None}),
        }


def fetch_again(
    urls: list[str], options: FetchOptions, allow_private: bool, batch: BatchArguments, hosts: Hosts | None
) -> AsyncGenerator[Event, None]:
    """As a stranger, without scripts, and leaving no copy of the reader's history in the cache."""
    allow_private = allow_private and options.allow_private
    stranger = replace(
        options, cookies=None, headers={}, render=False, cache=False, allow_files=False, allow_private=allow_private
    )

    def check(url: str) -> None:
        if reason := reason_to_skip(url, allow_private=allow_private):
            raise SourceError("out_of_scope", f"it leads to an address that is not fetched again: {reason}")

    return map_pages(urls, page_terms, hosts=hosts, redirect_check=check, **batch | {"fetch": stranger})
