"""The crawl loop. It only coordinates: a frontier chooses the links, and the caller decides what to keep."""

import asyncio
import re
import time
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Protocol

from hyperslice.core.errors import SourceError
from hyperslice.core.office import is_document
from hyperslice.core.resource import Resource
from hyperslice.core.running import cancel_all
from hyperslice.core.urls import authority_of, identity, is_web
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.scope import Scope
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.fetch.hosts import PER_HOST
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.sources.opening import check_redirects, redirect_of

_GUIDE_BYTES = {Kind.GUIDE: 5_000_000, Kind.INDEX: 16_000_000, Kind.SEARCH: 2_000_000}
_INDEX_SECONDS = 3600.0  # in the cache, unless the server says otherwise: an old index only misleads a little
_INLINE_BYTES = 150_000  # a larger page is parsed on a thread, so that the deadline and other requests go on
# A connection is normally kept until its page has been read, so that the next request is chosen knowing its links. To a
# host that takes longer than this to answer, that would leave too many idle, and the next request goes out at once.
DISTANT = 0.08
_LONGEST_WAIT, _LONGEST_WAIT_FOR_GUIDE = 1.5, 3.0
_UNGUIDED = 0.2  # with save_budget, the part of the budget that may be spent while an index or a search is awaited
_LEAST_ROUNDS = 8  # with save_budget, no more than this part of the budget is under way at once
_GUIDE_NAME = re.compile(r"(\.(xml|txt|gz|js|json|inv|rss|atom)|sitemap[^/?]*|/(feed|rss)/?)(\?|$)")
NEVER_SENT = ("robots", "private")


@dataclass(slots=True)
class Visit:
    """What became of a candidate: a page, or an error. A guide and a 304 reply have no page."""

    candidate: Candidate
    resource: Resource | None = None
    page: Page | None = None
    error: SourceError | None = None
    digest: Any = None
    redirect: str | None = None
    """Where its last redirect leads."""
    temporary: bool = False
    """One of its redirects was temporary."""


class Frontier(Protocol):
    def pop(self, ready: Callable[[str], bool]) -> Candidate | None:
        """Take the best candidate among the hosts that are `ready`. It never gives the same page twice."""

    def claim(self, url: str) -> bool:
        """Take an address that a redirect leads to. False if it was taken before."""


class Crawl:
    """`deadline` is a time on the monotonic clock. `digest` is further work on each page, done where it is parsed.

    With `save_budget`, the crawl waits a moment for the links of a page in hand before it spends more of `max_pages`,
    and likewise for a site's index or search.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        frontier: Frontier,
        *,
        max_pages: int | None = None,
        deadline: float | None = None,
        scope: Scope | None = None,
        digest: Callable[[Page], Any] | None = None,
        save_budget: bool = False,
    ) -> None:
        self._fetcher, self._frontier, self._scope, self._digest = fetcher, frontier, scope, digest
        self.max_pages, self.deadline = max_pages, deadline
        self._save_budget = save_budget
        self._awaited: dict[asyncio.Task[Any] | None, float] = {}  # large pages being read, and until when to wait
        self._guiding: dict[asyncio.Task[Any], float] = {}  # likewise, indexes and searches
        self.spent = 0
        self.stopped: str | None = None
        """Why it ended: "time", "max_pages", "exhausted", or the reason given to `stop`."""
        self.unfinished: list[Candidate] = []
        """Those that were under way when it ended."""
        self._tasks: dict[asyncio.Task[Visit], Candidate] = {}
        self._woken = asyncio.Event()
        self._holding: dict[asyncio.Task[Any] | None, str] = {}  # the host of each visit that takes up a connection
        self._open = Counter[str]()
        self._refreshed: deque[Candidate] = deque()

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self._woken.set()

    async def visits(self) -> AsyncGenerator[Visit, None]:
        """Yield each visit as it ends. Links that the caller adds to the frontier count for the very next request."""
        try:
            while not self.stopped:
                left = None if self.deadline is None else self.deadline - time.monotonic()
                if left is not None and left <= 0:
                    self.stop("time")
                    break
                if (patience := self._launch()) > 0:
                    left = min(patience, left or patience)
                if not self._tasks:
                    self.stop("exhausted" if self._within_budget() else "max_pages")
                    break
                await self._next_ending(left)
                if self.stopped:
                    break
                if task := next((task for task in self._tasks if task.done()), None):
                    self._release(task)
                    del self._tasks[task]
                    self._awaited.pop(task, None)
                    self._guiding.pop(task, None)
                    if visit := self._settle(task.result()):
                        yield visit
        finally:
            self.unfinished = [*self._tasks.values(), *self._refreshed]
            await cancel_all(self._tasks)

    async def _next_ending(self, seconds: float | None) -> None:
        if any(task.done() for task in self._tasks):
            await asyncio.sleep(0)  # lets the requests that were just launched go out
            return
        self._woken.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()

    def _within_budget(self) -> bool:
        return self.max_pages is None or self.spent < self.max_pages

    def _ready(self, authority: str) -> bool:
        if not self._open[authority]:
            return True
        # The last places are kept for hosts that have none, so that a few slow hosts cannot hold up the rest.
        concurrency = self._fetcher.options.concurrency
        shared = max(PER_HOST, concurrency * 3 // 4)
        if self._save_budget and self.max_pages:
            shared = min(shared, max(2, self.max_pages // _LEAST_ROUNDS))
        return len(self._tasks) < shared and self._open[authority] < self._fetcher.width(authority)

    def _patience(self) -> float:
        frugal = self.max_pages is not None and self.spent >= self.max_pages * _UNGUIDED
        return max([0, *self._awaited.values(), *(self._guiding.values() if frugal else ())]) - time.monotonic()

    def _launch(self) -> float:
        """Start as many visits as may be under way. Returns for how long the next ones are held back, if they are."""
        while len(self._tasks) < self._fetcher.options.concurrency and self._within_budget():
            if (patience := self._patience()) > 0:
                return patience
            candidate = self._refreshed.popleft() if self._refreshed else self._frontier.pop(self._ready)
            if candidate is None:
                break
            self.spent += 1
            task = asyncio.create_task(self._visit(candidate))
            task.add_done_callback(lambda _: self._woken.set())
            self._tasks[task], self._holding[task] = candidate, authority_of(candidate.url)
            self._open[self._holding[task]] += 1
            if self._save_budget and candidate.kind in (Kind.INDEX, Kind.SEARCH):
                now = time.monotonic()
                self._guiding[task] = now + min(_LONGEST_WAIT_FOR_GUIDE, ((self.deadline or inf) - now) / 4)
        return 0

    def _release(self, task: asyncio.Task[Any] | None) -> None:
        if task in self._holding:
            self._open[self._holding.pop(task)] -= 1
            self._woken.set()

    def _settle(self, visit: Visit) -> Visit | None:
        """Refund what cost no page, and turn a quick meta refresh into the request that it stands for."""
        candidate, page, resource = visit.candidate, visit.page, visit.resource
        if visit.error and (visit.error.kind in NEVER_SENT or (candidate.guide and not resource)):
            self.spent -= 1
        if page and self._scope and candidate.parent is None and is_web(page.url):
            self._scope.settle_start(page.url, (link.url for link in page.links))
        if page and resource and not candidate.offline and self._within_budget() and (target := redirect_of(page)):
            if not (is_web(target) or (self._scope and self._scope.allows(target))):
                return visit
            chain = *candidate.refreshed_from, page.url
            try:
                check_redirects(chain, target, self._fetcher.options.max_redirects)
                self._check_redirect(candidate, {identity(page.url)}, target)
            except SourceError as error:
                return Visit(candidate, resource, error=error, redirect=target)
            private = None if candidate.private is None and resource.private else resource.private
            onward = replace(candidate, url=target, private=private, load=None, refreshed_from=chain)
            self._refreshed.append(onward)
            return None
        return visit

    def _check_redirect(self, candidate: Candidate, own: set[str], target: str) -> None:
        if identity(target) in own:
            return
        if candidate.kind is Kind.SEARCH:
            if self._scope and not self._scope.may_ask(target):
                raise SourceError(
                    "out_of_scope", f"it redirects out of scope, to {authority_of(target)}", candidate.url
                )
            return
        if candidate.guide and not _GUIDE_NAME.search(target):  # many sites send every unknown address to a real page
            raise SourceError("missing", "there is no such guide", candidate.url)
        if self._scope and candidate.parent is None:
            self._scope.add_start(target)
        elif self._scope and not candidate.guide and not self._scope.allows(target):
            raise SourceError("out_of_scope", f"it redirects out of scope, to {target}", candidate.url)
        if not self._frontier.claim(target):
            raise SourceError("duplicate", f"it redirects to {target}, which was already fetched", candidate.url)
        own.add(identity(target))

    async def _visit(self, candidate: Candidate) -> Visit:
        visit, own = Visit(candidate), {identity(candidate.url)}

        def check(target: str) -> None:
            visit.redirect = target
            self._check_redirect(candidate, own, target)

        try:
            if candidate.parent and is_web(candidate.parent) and not is_web(candidate.url):
                raise SourceError("private", "a local file, to which a web page may not lead", candidate.url)
            if candidate.load:
                visit.resource = candidate.load()
            else:
                visit.resource = await self._fetcher.fetch(
                    candidate.url,
                    private=candidate.private,
                    headers=candidate.headers,
                    first_bytes=_GUIDE_BYTES.get(candidate.kind),
                    usual_freshness=_INDEX_SECONDS if candidate.kind is Kind.INDEX else 0,
                    redirect_check=check,
                )
                visit.temporary = visit.resource.detoured
                check(visit.resource.url)  # a script may have moved it further
            if self._fetcher.distance(authority_of(candidate.url)) > DISTANT:
                self._release(asyncio.current_task())
            elif self._save_budget and not candidate.guide and len(visit.resource.body) > _INLINE_BYTES:
                self._awaited[asyncio.current_task()] = time.monotonic() + _LONGEST_WAIT
            if candidate.read:
                visit.digest = await self._fetcher.work.heavy(candidate.read, visit.resource)
            elif visit.resource.status != 304:
                small = len(visit.resource.body) <= _INLINE_BYTES and not is_document(visit.resource.body)
                run = self._fetcher.work.light if small else self._fetcher.work.heavy
                visit.page, visit.digest = await run(self._read, visit.resource)
        except SourceError as error:
            visit.error, visit.temporary = error, visit.temporary or error.detoured
        return visit

    def _read(self, resource: Resource) -> tuple[Page, Any]:
        try:
            page = parse(resource)
            return page, self._digest(page) if self._digest and not self.stopped else None
        except SourceError:
            raise
        except Exception as error:  # no page, however strange, may end the crawl
            raise SourceError("damaged", f"the page could not be processed ({error!r})", resource.url) from error
