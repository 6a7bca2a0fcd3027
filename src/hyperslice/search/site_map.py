"""A site's pages, from what it lists for machines, and from its links where that is missing."""

from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from math import log

from hyperslice.core.errors import SourceError
from hyperslice.core.events import Event, Notice, Progress
from hyperslice.core.urls import authority_of, identity, without_fragment
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.loop import Crawl, Visit
from hyperslice.crawling.scope import Scope
from hyperslice.discover.guides import SiteGuides, read_guide
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.page.model import Page
from hyperslice.passages.query import Query
from hyperslice.passages.question import Question

_MOST_PAGES = 1_000_000
_COVERED = 0.5  # of the start page's links; lists that lack more are stale, or cover only a part such as a blog
_IN_NAME, _IN_HEADING = 3.0, 2.0  # against a word in the text


@dataclass(slots=True)
class MappedPage:
    url: str
    title: str
    found_in: str
    named: int = 0
    """The question's words in its title or address, as bits. Likewise in its headings, and in its text."""
    headed: int = 0
    held: int = 0


class _FirstComeFrontier:
    def __init__(self) -> None:
        self._waiting, self._seen = deque[Candidate](), set[str]()

    def add(self, candidate: Candidate) -> bool:
        """False if it was taken before."""
        if is_new := self.claim(candidate.url):
            self._waiting.append(candidate)
        return is_new

    def pop(self, ready: Callable[[str], bool]) -> Candidate | None:
        return self._waiting.popleft() if self._waiting and ready(authority_of(self._waiting[0].url)) else None

    def claim(self, url: str) -> bool:
        is_new = (key := identity(url)) not in self._seen
        self._seen.add(key)
        return is_new

    def __len__(self) -> int:
        return len(self._waiting)


class SiteMap:
    def __init__(self, url: str, scope: Scope, query: Query | None, limit: int | None) -> None:
        self._scope, self._query, self._limit = scope, query, limit
        self._enough = _MOST_PAGES if query or limit is None else limit
        self._question: Question | None = None
        self._pages: dict[str, MappedPage] = {}
        self._guides: dict[str, Guide] = {}
        self._start: tuple[Page, bool] | None = None
        self._queue = _FirstComeFrontier()
        self._queue.add(Candidate(url, Kind.NAMED))
        self.error: SourceError | None = None
        """Why the start page could not be read."""

    async def explore(
        self, fetcher: Fetcher, max_pages: int | None, deadline: float | None
    ) -> AsyncGenerator[Event, None]:
        crawl = Crawl(fetcher, self._queue, max_pages=max_pages, deadline=deadline, scope=self._scope)
        async with aclosing(crawl.visits()) as visits:
            async for visit in visits:
                if visit.candidate.kind is Kind.NAMED:
                    for notice in await self._begin(visit, fetcher):
                        yield Notice(notice)
                elif visit.candidate.guide:
                    self._settle_guide(visit)
                else:
                    self._settle_link(visit)
                if self._start and not self._guides:
                    self._turn_to_links(*self._start)
                if len(self._pages) >= self._enough:
                    crawl.stop("limit")
                yield Progress(len(self._pages))
        if self._start:
            self._turn_to_links(*self._start)
        if crawl.stopped == "time" or (crawl.stopped == "max_pages" and self._queue):
            yield Notice(f"the list may be incomplete: raise {'--time' if crawl.stopped == 'time' else '--max-pages'}")

    async def _begin(self, visit: Visit, fetcher: Fetcher) -> list[str]:
        if (page := visit.page) is None or visit.resource is None:
            self.error = visit.error
            return []
        self._scope.add_start(page.url)
        self._start, inquiry = (page, visit.resource.private), Inquiry(page=page)
        if self._query:
            self._question = question = Question(self._query, page.language)
            keywords = [word.text for word in question.words if not word.stop]
            inquiry = Inquiry(page=page, keywords=keywords, matches=question.matches)
        self._note(Suggestion(page.url, page.title), "start")
        guides = SiteGuides(inquiry, visit.resource.private)
        self._take(await guides.suggest("", page.url, fetcher), page.url, visit.resource.private)
        return guides.notices

    def _take(self, leads: Leads, source: str, private: bool) -> None:
        for lead in leads:
            if isinstance(lead, Suggestion):
                self._note(lead, source)
            elif lead.kind in ("list", "index") and self._scope.shares_site(lead.url):
                # As an index, a guide may be larger, and some sitemaps are.
                candidate = Candidate(lead.url, Kind.INDEX, 0, source, private, read=partial(read_guide, lead))
                if self._queue.add(candidate):
                    self._guides[lead.url] = lead

    def _settle_guide(self, visit: Visit) -> None:
        guide = self._guides.pop(visit.candidate.url)
        if visit.digest and visit.resource:
            self._take(visit.digest, visit.resource.url, visit.resource.private)
        elif guide.fallback:
            self._take([guide.fallback], visit.candidate.parent or "", bool(visit.candidate.private))

    def _turn_to_links(self, page: Page, private: bool) -> None:
        self._start = None
        linked = {identity(page.target(link.url)) for link in page.links if self._scope.allows(link.url)}
        linked.discard(identity(page.url))
        is_covered = len(self._pages) > 1 and len(linked & self._pages.keys()) >= _COVERED * len(linked)
        self._note_links(page, 0, private, follow=not is_covered)

    def _settle_link(self, visit: Visit) -> None:
        asked, page = identity(visit.candidate.url), visit.page
        is_gone = visit.error is not None and visit.error.status in (404, 410)
        if is_gone or visit.redirect or (page and identity(page.url) != asked):
            self._pages.pop(asked, None)
        if page and visit.resource:
            if entry := self._note(Suggestion(page.url, page.title), visit.candidate.parent or ""):
                entry.title = page.title or entry.title
            self._note_links(page, visit.candidate.depth, visit.resource.private, follow=True)

    def _note_links(self, page: Page, depth: int, private: bool, *, follow: bool) -> None:
        for link in () if page.nofollow else (*page.links, *page.frames):
            url = page.target(link.url)
            if not link.nofollow and self._note(Suggestion(url, link.text), page.url, is_page=True) and follow:
                self._queue.add(Candidate(url, Kind.LINK, depth + 1, page.url, private))

    def _note(self, lead: Suggestion, source: str, *, is_page: bool = False) -> MappedPage | None:
        url = lead.url if is_page else without_fragment(lead.url)
        if not self._scope.allows(url):
            return None
        entry = self._pages.setdefault(identity(url), MappedPage(url, "", source))
        entry.title = entry.title or (lead.label if url == lead.url else "")
        if self._question:
            entry.headed |= self._question.marks(lead.label)
            entry.held |= self._question.marks(f"{lead.summary} {lead.text}")
        return entry

    def pages(self) -> list[MappedPage]:
        """As they were found, or the likeliest first."""
        pages = list(self._pages.values())
        if question := self._question:
            for page in pages:
                page.named = question.marks(page.title) | question.address_marks(page.url.split("/", 3)[-1])
            bits = [1 << index for index, word in enumerate(question.words) if not word.stop]
            counts = [sum(bool((page.named | page.headed | page.held) & bit) for page in pages) for bit in bits]
            weights = {bit: log(1 + len(pages) / count) for bit, count in zip(bits, counts, strict=True) if count}
            pages.sort(key=lambda page: (-_score(page, weights), -question.density(page.title)))
        return pages[: self._limit]


def _score(page: MappedPage, weights: dict[int, float]) -> float:
    return sum(
        weight * (_IN_NAME if page.named & bit else _IN_HEADING if page.headed & bit else bool(page.held & bit))
        for bit, weight in weights.items()
    )
