"""A search that begins with the index, and reads live only what that lacks or may have wrong."""

import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace

from hyperslice.core.events import Event, Remark
from hyperslice.core.threads import in_thread
from hyperslice.crawling.frontier import Tier
from hyperslice.crawling.loop import Crawl
from hyperslice.crawling.scope import Scope
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.page.dates import timestamp
from hyperslice.search import rechecks
from hyperslice.search.coverage import Covered, language_and_model, leading_source
from hyperslice.search.engine import Search
from hyperslice.search.options import FindOptions
from hyperslice.search.ranked import RankedStrategy
from hyperslice.search.results import FindResult, PageOutcome, PageVisited
from hyperslice.search.starts import Starts
from hyperslice.store.index_format import IndexedPage, Recipe, index_errors
from hyperslice.store.index_reader import IndexedSource
from hyperslice.text.languages import query_language


class IndexSearch(Search):
    _ranked: RankedStrategy

    def __init__(
        self, options: FindOptions, starts: Starts, fetcher: Fetcher, started: float, covered: Covered
    ) -> None:
        super().__init__(options, starts, fetcher, started)
        self._covered = covered
        self._sources: list[IndexedSource] = []
        self._copies: dict[str, tuple[IndexedPage, Recipe]] = {}
        self._confirmed: set[str] = set()
        self._outdated = 0

    def _steps(self) -> Iterator[AsyncGenerator[Event, None]]:
        starts = self._starts
        yield self._recall()
        reads_live = not starts.all_linked or len(starts.linked) > len(starts.held_back)
        if not reads_live:
            yield self._settle_answer()
        if not reads_live and starts.held_back and self._answer.match == "none" and not self._crawl.stopped:
            reads_live, starts.held_back = True, set()
            for start in starts.linked:
                self._queue.frontier.add(start, Tier.NAMED)
        if reads_live:
            yield from super()._steps()
        if not self._options.offline and self._crawl.stopped != "interrupted":
            yield self._recheck()
        if self._outdated:
            yield self._settle_answer()
        yield self._name_quoted_pages()

    async def _recall(self) -> AsyncGenerator[Event, None]:
        """The index is closed again before anything is fetched."""
        query, covered = self._options.query.text, self._covered
        page_language, model = await in_thread(lambda: language_and_model(leading_source(covered, query)))
        ranked = RankedStrategy(self._setting, query_language(query, page_language), page_language, model)
        self._strategy = self._ranked = ranked
        for index in covered.used:
            with index_errors(index.path):
                self._sources.append(index.summary())
        await ranked.recall(covered)
        covered.close()
        assert ranked.recalled
        self._copies = {url: (page, ranked.recalled.sources[url].recipe) for url, page in ranked.recalled.pages.items()}
        for event in self._news():
            yield event

    async def _recheck(self) -> AsyncGenerator[Event, None]:
        fetcher, now = self._setting.fetcher, time.monotonic()
        frontier = rechecks.due(self._answer.fragments, self._copies, fetcher.options)
        left = self._crawl.max_pages and self._crawl.max_pages - self._crawl.spent
        deadline = min(self._clock.crawl_until, now + rechecks.LONGEST_WAIT)
        scope = Scope(self._copies, "host") if frontier else None
        crawl = Crawl(fetcher, frontier, max_pages=left, deadline=deadline, scope=scope, digest=self._digest)
        async with aclosing(crawl.visits()) as visits:
            async for visit in visits:
                url = next(iter(visit.candidate.refreshed_from), visit.candidate.url)
                state = rechecks.state_of(visit, self._copies[url][0]) if url in self._copies else "unknown"
                if state == "current":
                    self._confirmed.add(url)
                elif state != "unknown":
                    self._outdated += 1
                    self._ranked.pool.pages.pop(url, None)
                    self._take(visit)
                    self._outcomes.append(self._outcome(visit))
                    yield PageVisited(self._outcomes[-1])
        if self._outdated:
            yield Remark("the site has changed since it was indexed: `hyperslice index update` takes that in")

    async def _name_quoted_pages(self) -> AsyncGenerator[Event, None]:
        why = "in the index" if self._options.explain else None
        for url, title in {one.page: one.title for one in self._answer.fragments if one.indexed}.items():
            self._outcomes.append(PageOutcome(url=url, status="read", title=title, cached=True, why=why))
            yield PageVisited(self._outcomes[-1])

    def _result(self) -> FindResult:
        result, now = super()._result(), timestamp(time.time())
        fragments = [replace(one, indexed=now) if one.page in self._confirmed else one for one in result.fragments]
        return replace(result, fragments=fragments, indexed=self._sources)
