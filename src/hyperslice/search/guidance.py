"""The guides of one search: which are fetched and how soon, and which are no longer believed."""

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import partial

from hyperslice.core.events import Notice
from hyperslice.core.resource import Resource
from hyperslice.core.urls import authority_of
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.frontier import Tier
from hyperslice.crawling.loop import NEVER_SENT, Visit
from hyperslice.discover.guides import SiteGuides, read_guide
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.options.find import MAX_PAGES
from hyperslice.page.model import Page
from hyperslice.passages.question import Question
from hyperslice.search.keywords import keywords
from hyperslice.search.link_features import Mentions
from hyperslice.search.links import PROMISING
from hyperslice.search.strategy import Setting
from hyperslice.search.suggested import suggested_mentions

_KINDS = {"list": Kind.GUIDE, "index": Kind.INDEX, "description": Kind.INDEX, "search": Kind.SEARCH}
_MOST = {"list": 50, "index": 6, "description": 3, "search": 3}
_WHY = {
    "list": "",
    "index": "the site's search index ({})",
    "description": "it describes the site's own search",
    "search": 'the site\'s own search, which was sent "{}"',
}
_EARLY_LISTS = 4
_CONTENTS_BESIDE_RESULTS = 0.6
_LEAST_FOR_LISTS, _PAGES_PER_GUIDE = 8, 3  # of the budget; with less, links come first
_FAILURES_ALLOWED = 3  # more than its successes


@dataclass(frozen=True, slots=True)
class Advice:
    """What one guide said."""

    mentions: dict[str, Mentions]
    further: list[Guide]
    contents_worth: float = 1.0
    """What the site's tables of contents are still worth: nothing, beside an index of all its words."""


class Guidance:
    def __init__(self, setting: Setting, question: Question) -> None:
        self._setting, self._question, self._scope = setting, question, setting.queue.scope
        self._queued: dict[str, Guide] = {}
        self._counts = Counter[str]()  # by kind
        self._postponed: list[tuple[list[Guide], str, bool]] = []
        self._failures = Counter[str]()  # by guide

    async def ask(self, page: Page, *, private: bool) -> Advice:
        """Queue the guides of a start page. Returns the pages that are suggested at once."""
        question = self._question
        guides = SiteGuides(Inquiry(page=page, keywords=keywords(question, page), matches=question.matches), private)
        advice = self.weigh(await guides.suggest(question.query.text, page.url, self._setting.fetcher))
        if page.nofollow:  # a search is no link, and robots.txt governs it
            advice = Advice({}, [guide for guide in advice.further if guide.kind != "list"])
        for notice in guides.notices:
            self._setting.say(Notice(notice))
        # Where an index names every page, a list of them is worth its request only if the index fails.
        has_index = any(guide.kind == "index" and self._may_fetch(guide) for guide in advice.further)
        self._queue(advice.further, page.url, private, early=not has_index)
        if has_index:
            self._postponed.append(([guide for guide in advice.further if guide.kind == "list"], page.url, private))
        return advice

    def weigh(self, leads: Leads, *, is_index: bool = False) -> Advice:
        """It changes nothing, so it may run on another thread."""
        pages = [lead for lead in leads if isinstance(lead, Suggestion)]
        mentions = suggested_mentions(pages, self._question, self._scope.allows, is_index=is_index)
        guides = (lead for lead in leads if isinstance(lead, Guide))
        marks = self._question.address_marks
        further = heapq.nlargest(_MOST["list"], guides, lambda one: marks(one.url.split("/", 3)[-1]).bit_count())
        has_words = is_index and any(page.size or " " in page.text for page in pages)
        has_results = any(said.searched for said in mentions.values())
        return Advice(
            mentions, further, 0 if has_words and mentions else _CONTENTS_BESIDE_RESULTS if has_results else 1
        )

    def _read(self, guide: Guide, resource: Resource) -> Advice:
        return self.weigh(read_guide(guide, resource), is_index=guide.kind == "index")

    def settle(self, visit: Visit) -> None:
        """Queue what follows from a guide, whether or not it could be read."""
        candidate, advice = visit.candidate, visit.digest
        guide = self._queued[candidate.url]
        if visit.error and visit.error.kind in NEVER_SENT:
            self._counts[guide.kind] -= 1
        if advice and visit.resource:
            self._queue(advice.further, visit.resource.url, visit.resource.private)
        elif guide.fallback:
            self._queue([guide.fallback], candidate.parent or "", bool(candidate.private))
        if guide.kind == "index" and not (advice.mentions or advice.further if advice else guide.fallback):
            self._turn_to_lists()

    def _turn_to_lists(self) -> None:
        while self._postponed:
            self._queue(*self._postponed.pop())

    def _may_fetch(self, guide: Guide) -> bool:
        if guide.url not in self._queued and self._counts[guide.kind] >= _MOST[guide.kind]:
            return False
        if guide.kind == "list":
            return self._scope.shares_site(guide.url)
        return self._setting.options.site_search and self._scope.may_ask(guide.url)

    def _queue(self, guides: list[Guide], parent: str, private: bool, *, early: bool = True) -> None:
        """Lists that are not read `early` are still read when no link is left."""
        lists = 0
        for guide in filter(None, map(self._first_allowed, guides)):
            self._counts[guide.kind] += guide.url not in self._queued
            self._queued[guide.url] = guide
            lists += guide.kind == "list"
            tier = self._tier(guide, early=early and lists <= _EARLY_LISTS)
            why, read = _WHY[guide.kind].format(guide.label), partial(self._read, guide)
            candidate = Candidate(guide.url, _KINDS[guide.kind], 0, parent, private, why, read=read)
            self._setting.queue.frontier.add(candidate, tier, PROMISING * (tier is Tier.SCORED))

    def _first_allowed(self, guide: Guide | None) -> Guide | None:
        while guide and not self._may_fetch(guide):
            guide = guide.fallback
        return guide

    def _tier(self, guide: Guide, *, early: bool) -> Tier:
        """On a host that asks for pauses, the best links come before a guess at lists."""
        budget, count = self._setting.options.max_pages, self._counts[guide.kind]
        pages = budget if isinstance(budget, int) else MAX_PAGES
        if guide.kind != "list":
            return Tier.URGENT if pages >= _PAGES_PER_GUIDE * count else Tier.LAST
        is_quick = self._setting.fetcher.width(authority_of(guide.url)) > 1
        return (
            Tier.SCORED if early and is_quick and pages >= _LEAST_FOR_LISTS and count <= 3 * _EARLY_LISTS else Tier.LAST
        )

    def note_outcome(self, guides: set[str], *, failed: bool) -> bool:
        """Note what became of a page that `guides` suggested. Returns whether one has just failed once too often."""
        trusted = [guide for guide in guides if not self.is_stale(guide)]
        for guide in trusted:
            self._failures[guide] = max(-_FAILURES_ALLOWED, self._failures[guide] + (1 if failed else -1))
        if any(map(self.is_stale, trusted)):
            self._turn_to_lists()
        return any(map(self.is_stale, trusted))

    def is_stale(self, guide: str) -> bool:
        return self._failures[guide] >= _FAILURES_ALLOWED
