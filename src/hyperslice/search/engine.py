"""One search: it runs the crawl loop, hands each page to a strategy, and keeps account of what became of it."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from math import inf
from threading import Lock
from typing import Any

from hyperslice.core.errors import ErrorKind, SourceError
from hyperslice.core.events import Event, Notice
from hyperslice.core.urls import identity
from hyperslice.crawling.candidate import Kind
from hyperslice.crawling.copies import Looks, Sameness, looks_of
from hyperslice.crawling.loop import NEVER_SENT, Crawl, Visit
from hyperslice.discover.site_search.results import is_results_page
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.options.find import MAX_PAGES
from hyperslice.page.model import Page
from hyperslice.page.problems import find_problem
from hyperslice.search.clock import Clock
from hyperslice.search.exact import ExactStrategy
from hyperslice.search.links import LinkQueue
from hyperslice.search.options import FindOptions
from hyperslice.search.preferences import interests
from hyperslice.search.ranked import RankedStrategy
from hyperslice.search.results import FindDone, FindResult, Fragment, FragmentFound, PageOutcome, PageVisited
from hyperslice.search.starts import Starts
from hyperslice.search.strategy import Answer, Setting, Strategy
from hyperslice.text.languages import query_language

_NEWS_SECONDS = 0.2
_SKIPS = ("robots", "duplicate", "out_of_scope", "private", "unsupported")
_WHY = {
    Kind.NAMED: "named",
    Kind.MEMBER: "in a named folder",
    Kind.STORED: "in a named archive",
    Kind.LINK: "a link",
    Kind.FRAME: "a frame of its parent",
    Kind.RESERVE: "the start page's reserve",
    Kind.SUGGESTED: "a search engine's result",
    Kind.RECHECK: "the index's copy may be out of date",
    Kind.GUIDE: "the site's own guide",
}
_SAMENESS: dict[Sameness, tuple[ErrorKind, str]] = {
    "copy": ("duplicate", "it is a copy of a page that was already read"),
    "not found": ("missing", "there is no such page: the site shows this at any unknown address"),
}


def _was_a_guess(visit: Visit) -> bool:
    """A guide that does not exist is not worth a mention, unless it was sent words of the question."""
    sent = visit.candidate.kind is Kind.SEARCH and not (visit.error and visit.error.kind in NEVER_SENT)
    return visit.candidate.guide and not visit.resource and not sent


class Search:
    def __init__(self, options: FindOptions, starts: Starts, fetcher: Fetcher, started: float) -> None:
        self._options, self._starts, self._started = options, starts, started
        self._queue, self._clock = (
            LinkQueue(options, starts),
            Clock(options, started, follows_links=bool(starts.linked)),
        )
        self._said: deque[Event] = deque()
        self._notices: set[Event] = set()
        self._setting = Setting(options, self._queue, fetcher, self._clock, self._said.append, interests(options))
        self._crawl = Crawl(
            fetcher,
            self._queue.frontier,
            max_pages=MAX_PAGES if options.max_pages == "auto" else options.max_pages,
            deadline=self._clock.crawl_until if self._clock.crawl_until < inf else None,
            scope=self._queue.scope,
            digest=self._digest,
            save_budget=options.max_pages is not None and bool(starts.linked),
        )
        no_budget = options.time == options.max_pages == "auto"
        self._may_settle = no_budget and starts.all_linked if options.stop_early is None else options.stop_early
        if options.max_pages == "auto":
            self._queue.frontier.on_local = self._grant_page
        self._strategy: Strategy[Any] | None = None
        self._answer = Answer()
        self._lock = Lock()
        self._outcomes: list[PageOutcome] = []
        self._quote_noindex = fetcher.options.ignore_robots

    def _grant_page(self) -> None:
        """The default budget is for the web: folders and archives are read whole."""
        self._crawl.max_pages = (self._crawl.max_pages or 0) + 1

    def _digest(self, page: Page) -> tuple[Any, SourceError | None, Looks]:
        with self._lock:
            self._strategy = self._strategy or self._new_strategy(page.language)
        looks = looks_of(page)
        return self._strategy.digest(page), None if page.frames else find_problem(page), looks

    def _new_strategy(self, page_language: str | None) -> Strategy[Any]:
        language = query_language(self._options.query.text, page_language)
        if self._options.tolerance is not None:
            return ExactStrategy(self._setting, language)
        return RankedStrategy(self._setting, language, page_language)

    async def run(self, stop: asyncio.Event | None) -> AsyncGenerator[Event, None]:
        watcher = asyncio.create_task((stop or asyncio.Event()).wait())
        watcher.add_done_callback(self._interrupt)
        try:
            for step in self._steps():
                async with aclosing(step):
                    async for event in step:
                        yield event
            if self._queue.all_filtered:
                yield Notice("--include or --exclude left no link to follow")
            yield FindDone(self._result())
        finally:
            watcher.cancel()
            if self._strategy:
                self._strategy.close()

    def _steps(self) -> Iterator[AsyncGenerator[Event, None]]:
        yield self._visit_all(self._crawl)
        yield self._settle_answer()

    async def _visit_all(self, crawl: Crawl) -> AsyncGenerator[Event, None]:
        async with aclosing(crawl.visits()) as visits:
            async for visit in visits:
                fragments = self._take(visit)
                if self._strategy:
                    self._strategy.settle(visit)
                if _was_a_guess(visit):
                    continue
                self._outcomes.append(self._outcome(visit))
                for event in (PageVisited(self._outcomes[-1]), *self._news(), *map(FragmentFound, fragments)):
                    yield event
                if self._strategy:
                    await self._strategy.prepare()
                    if self._may_settle and await self._strategy.is_settled():
                        crawl.stop("certain")

    async def _settle_answer(self) -> AsyncGenerator[Event, None]:
        """Rank what has been read, passing on what the strategy says meanwhile."""
        if self._strategy:
            finishing = asyncio.create_task(self._strategy.finish())
            try:
                while not finishing.done():
                    await asyncio.wait([finishing], timeout=_NEWS_SECONDS)
                    for event in self._news():
                        yield event
            finally:
                finishing.cancel()
            self._answer = finishing.result()

    def _interrupt(self, _: object) -> None:
        self._crawl.stop("interrupted")
        self._clock.interrupt()

    def _news(self) -> Iterator[Event]:
        """What the strategy has said, each thing once."""
        while self._said:
            if (event := self._said.popleft()) not in self._notices:
                self._notices.add(event)
                yield event

    def _take(self, visit: Visit) -> list[Fragment]:
        page, resource, origin, strategy = visit.page, visit.resource, visit.candidate, self._strategy
        if strategy is None or resource is None or page is None:
            return []
        digest, problem, looks = visit.digest
        if problem and not (problem.kind == "empty" and page.links):
            visit.error = problem
        elif same := self._queue.judge_sameness(origin, page.url, looks):
            visit.error = SourceError(*_SAMENESS[same])
            if same == "not found":
                return []
        if is_results := is_results_page(page):
            self._said.extend(
                [Notice(f"{page.url} is a page of search results, so only its links are used")]
                * (origin.parent is None)
            )
        self._quote_noindex |= origin.parent is None and page.noindex and not is_results
        if page.noindex and not (self._quote_noindex or visit.error or is_results):
            visit.error = SourceError("robots", "it is marked noindex, so it is not quoted (--ignore-robots)")
        if self._queue.follows(origin):
            self._queue.add_frames(page, resource, origin)
        return strategy.take(page, resource, origin, digest, quote=not (visit.error or is_results))

    def _outcome(self, visit: Visit) -> PageOutcome:
        origin, error = visit.candidate, visit.error
        skipped = error and error.kind in _SKIPS and (origin.parent is not None or error.kind == "duplicate")
        nothing_in_it = error and ((origin.offline and visit.page is not None) or origin.guide)
        return PageOutcome(
            url=visit.resource.url if visit.resource else origin.url,
            status="skipped" if skipped or nothing_in_it else "failed" if error else "read",
            title=visit.page.title if visit.page else "",
            depth=origin.depth,
            parent=origin.parent,
            cached=bool(visit.resource and visit.resource.from_cache),
            error=str(error) if error else None,
            error_kind=error.kind if error else None,
            why=origin.evidence or _WHY[origin.kind] if self._options.explain else None,
        )

    def _result(self) -> FindResult:
        frontier, stopped, answer = self._queue.frontier, self._crawl.stopped or "exhausted", self._answer
        linked = [start for start in self._starts.linked if start.url not in self._starts.held_back]
        untried = [start for start in linked if not frontier.is_taken(identity(start.url))]
        if stopped == "max_pages" and self._starts.linked and not frontier:
            stopped = "exhausted"
        for origin in (*self._crawl.unfinished, *untried):
            if origin.parent is None and origin.load is None and stopped == "time":
                error = SourceError("timeout", "the time ran out before it was read (--time)")
                self._outcomes.append(self._outcome(Visit(origin, error=error)))
            elif not origin.guide or origin.kind is Kind.SEARCH:
                why = origin.evidence if origin.guide and self._options.explain else None
                self._outcomes.append(
                    PageOutcome(url=origin.url, status="unfinished", depth=origin.depth, parent=origin.parent, why=why)
                )
        return FindResult(
            query=self._options.query.text,
            fragments=answer.fragments,
            match=answer.match,
            strength=round(answer.strength, 3),
            ranked_by=answer.ranked_by,
            stopped=stopped,
            pages=self._outcomes,
            seconds=round(time.monotonic() - self._started, 3),
        )
