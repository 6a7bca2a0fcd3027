"""The pages that a source has and its index lacks: from a crawl that goes on meanwhile, or from files."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from threading import Event

from hyperslice.core.errors import SourceError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import identity
from hyperslice.crawling.scope import Scope
from hyperslice.fetch.freshness import stated_lifetime, validators
from hyperslice.page.content.template import SAMPLE_PAGES
from hyperslice.sources.files import file_url, is_warc
from hyperslice.sources.named import Source, expand_sources
from hyperslice.sources.stamps import file_stamps
from hyperslice.store import crawl_folder
from hyperslice.store.index_format import IndexedPage, Recipe

_POLL_SECONDS = 0.2
_LONGEST_LIFETIME = 86_400.0

Stamps = dict[str, tuple[str, str]]


def _blank(
    url: str, origin: str, stamp: str, checked: float, resource: Resource | None = None, fingerprint: str = ""
) -> IndexedPage:
    """All that is known of a page before it is read."""
    headers = resource.headers if resource else {}
    stated = stated_lifetime(resource) if resource else None
    lifetime = _LONGEST_LIFETIME if stated is None else min(stated, _LONGEST_LIFETIME)
    private = resource.private if resource else True
    return IndexedPage(
        identity(url),
        url,
        "",
        None,
        private,
        origin,
        stamp,
        checked,
        lifetime,
        json.dumps(validators(headers)),
        fingerprint,
        0,
    )


@dataclass
class Feed:
    """`pages` runs on a thread. Before a changed page come some unchanged ones, from which its template is learned."""

    stamps: Stamps
    """Of the pages that the index has."""
    blanks: dict[str, IndexedPage] = field(default_factory=dict)
    """By address, those that are on their way to it."""
    present: set[str] = field(default_factory=set)
    """The keys of all the pages that the source still has."""
    errors: list[SourceError] = field(default_factory=list)
    is_cut_short: bool = False

    def _hand_over(self, page: IndexedPage, source: Source) -> Source:
        self.blanks[source.url] = page
        return source

    def local_pages(self, recipe: Recipe, fetch: FetchOptions) -> Iterator[Source]:
        scope, unchanged, sampled = Scope([], "any", recipe.include, recipe.exclude), list[Source](), False
        for page, source in self._local(recipe, fetch):
            if page.key in self.present or not scope.passes_filters(page.url):
                continue
            if recipe.max_pages and len(self.present) >= recipe.max_pages:
                self.is_cut_short = True
                return
            self.present.add(page.key)
            if self.stamps.get(page.key) != (page.origin, page.stamp):
                yield from unchanged
                yield self._hand_over(page, source)
                unchanged, sampled = [], True
            elif len(self.present) <= SAMPLE_PAGES:
                unchanged.append(self._hand_over(page, source))
        yield from unchanged if sampled else ()

    def _local(self, recipe: Recipe, fetch: FetchOptions) -> Iterator[tuple[IndexedPage, Source]]:
        if not (stamps := file_stamps(recipe.source)):
            self.errors.append(SourceError("empty", "the folder holds no pages", file_url(recipe.source)))
        for path, stamp in stamps.items():
            if not stamp:
                self.errors.append(SourceError("missing", "no such file or folder, or no right to read it", path))
            elif crawl_folder.is_crawl_folder(path) or is_warc(path):
                for source in expand_sources(Path(path), options=fetch):
                    if isinstance(source.content, SourceError) and source.url.startswith("file:"):
                        self.errors.append(source.content)
                    else:
                        yield _blank(source.url, path, stamp, time.time()), source
            else:
                url = file_url(path)
                yield (
                    _blank(url, path, stamp, time.time()),
                    Source(path, url, path, folder=recipe.source, options=fetch),
                )

    def crawled_pages(self, folder: Path, ended: Event) -> Iterator[Source]:
        """New pages as they are stored, and those that have changed once the crawl has `ended`."""
        last, sampled, stamps = 0, set[str](), dict(self.stamps)
        while True:
            is_last = ended.wait(_POLL_SECONDS)
            with crawl_folder.reading(folder) as database:
                stored = crawl_folder.stored_entries(database, after=0 if is_last else last)
                for number, entry in stored:
                    last = max(last, number)
                    self.present.update([identity(entry.url)] if is_last else ())
                    if stamps.get(identity(entry.url)) == (entry.host, str(entry.fetched)):
                        continue
                    stamps[identity(entry.url)] = entry.host, str(entry.fetched)
                    pages = list(crawl_folder.resources_where(database, "id = ?", number))
                    if entry.host not in sampled:
                        sampled.add(entry.host)
                        first = crawl_folder.resources_where(database, "host = ? AND error IS NULL", entry.host)
                        known = (pair for pair in first if identity(pair[1].url) in self.stamps)
                        pages[:0] = (
                            (pair for pair in islice(known, SAMPLE_PAGES) if pair[1].url != entry.url)
                            if self.stamps
                            else ()
                        )
                    yield from self._crawled(pages)
            if is_last:
                return

    def _crawled(self, pages: Iterable[tuple[Resource, crawl_folder.Entry]]) -> Iterator[Source]:
        for resource, entry in pages:
            page = _blank(entry.url, entry.host, str(entry.fetched), entry.fetched, resource, entry.fingerprint or "")
            yield self._hand_over(page, Source(entry.url, entry.url, content=resource))
