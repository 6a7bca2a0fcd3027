"""--order best and bfs: following links, and what the site's guides suggest, as the link ranker scores them."""

import heapq
from dataclasses import replace
from functools import reduce
from operator import or_

from hyperslice.core.resource import Resource
from hyperslice.core.urls import authority_of, identity, is_web
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.frontier import Tier
from hyperslice.crawling.loop import DISTANT, NEVER_SENT, Visit
from hyperslice.discover.site_search.results import is_results_page, results_of
from hyperslice.page.model import Page
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Idf, Scan
from hyperslice.search.guidance import Advice, Guidance
from hyperslice.search.link_features import LinkScorer, Mentions, page_mentions
from hyperslice.search.meaning import Lane, Meaning
from hyperslice.search.strategy import Setting
from hyperslice.search.suggested import MOST_SUGGESTED
from hyperslice.sources.opening import onward_urls

_MOST_LINKS, _MANY_TARGETS = 4000, 15_000  # of one page; and known, after which a page gives far fewer
_MOST_LABELS, _LEAST_LABELS = 1000, 10  # that are embedded in all, and after that for each page
_MEMBER_DEPTH, _SUGGESTED_DEPTH = 3, 2


class BestLinks:
    def __init__(self, setting: Setting, question: Question, idf: Idf, meaning: Meaning | None) -> None:
        self._setting, self._options, self._queue, self._fetcher = (
            setting,
            setting.options,
            setting.queue,
            setting.fetcher,
        )
        self._question, self._idf = question, idf
        self._meaning = meaning if setting.options.order == "best" else None
        self.scorer = LinkScorer(question, setting.queue.starts)
        self._unjudged: dict[str, tuple[float, list[str]]] = {}  # the score and labels of links that await cosines
        self._judged: set[str] = set()
        self._unasked: list[tuple[Page, Resource]] = []  # start pages whose guides are still to be looked for
        self._distant = False
        self._candidates: dict[str, Candidate] = {}
        self._guidance = Guidance(setting, question)
        self._pages = 0

    def mentions(self, page: Page, scan: Scan) -> dict[str, Mentions]:
        """It changes nothing, so it may run on another thread."""
        if not (self._queue.starts or self._queue.waiting_members):
            return {}
        mentions = page_mentions(page, scan, self._question)
        most = _MOST_LINKS if len(self.scorer.targets) < _MANY_TARGETS else MOST_SUGGESTED
        if len(mentions) > most:  # each is scored on the event loop, where nothing else goes on meanwhile
            mentions = {one.url: one for one in heapq.nlargest(most, mentions.values(), self._promise)}
        if is_results_page(page):
            mentions = {} if page.nofollow else mentions
            for url, result in self._guidance.weigh(results_of(page)).mentions.items():
                mentions.setdefault(url, Mentions(url)).merge(result)
        for target in onward_urls(page):
            mentions.setdefault(target, Mentions(target, guide=len(page.blocks) < 5))
        return mentions

    def _promise(self, mentions: Mentions) -> tuple[bool, int]:
        marks = reduce(or_, (entry for entry, _ in mentions.entries), self._question.address_marks(mentions.url))
        return mentions.guide, marks.bit_count()

    def add(self, page: Page, resource: Resource, origin: Candidate, scan: Scan, mentions: dict[str, Mentions]) -> None:
        is_start = origin.parent is None and is_web(page.url)
        if is_start and page.url != origin.url:
            self.scorer.add_start(page.url, instead_of=origin.url)
        closed = page.nofollow and not (is_start and is_results_page(page))
        cover, follow = self._idf.coverage(unseen=True), self._queue.follows(origin) and not closed
        for member in self._queue.waiting_members if not self._pages else ():
            self._candidates[key := identity(member.url)] = member
            score = self.scorer.score(self.scorer.note(key, Mentions(member.url), _MEMBER_DEPTH, 0), cover)
            self._queue.frontier.add(member, Tier.SCORED, score, key=key)
        self._note(mentions, resource, origin.depth + 1, cover.of_page(scan), follow=follow)
        if is_start and self._queue.follows(origin) and self._options.order == "best" and self._options.depth != 0:
            self._unasked.append((page, resource))
        self._distant = self._fetcher.distance(authority_of(page.url)) > DISTANT

    async def prepare(self) -> None:
        while self._unasked:
            page, start = self._unasked.pop()
            if (advice := await self._guidance.ask(page, private=start.private)).mentions:
                self._take_advice(advice, start)
        if self._meaning and self._meaning.possible:
            await self._weigh(self._meaning)

    async def _weigh(self, meaning: Meaning) -> None:
        """Have the labels of the likeliest links embedded, and move the links whose labels have been.

        A near host would use up the page budget before any is, so the crawl waits for them if it has the time.
        """
        frontier, clock = self._queue.frontier, self._setting.clock
        self._unjudged = {key: entry for key, entry in self._unjudged.items() if not frontier.is_taken(key)}
        room = max(_LEAST_LABELS, _MOST_LABELS - len(self._judged))
        likeliest = heapq.nlargest(room, self._unjudged, key=lambda key: self._unjudged[key][0])
        labels = list(dict.fromkeys(label for key in likeliest for label in self._unjudged[key][1]))[:room]
        meaning.want(Lane.LINKS, [label for label in labels if label not in self._judged])
        if labels and (self._setting.repeatable or not self._distant):
            until = clock.crawl_until if self._setting.repeatable else clock.spare_until
            await meaning.wait(Lane.LINKS, lambda: 0 if meaning.downloading else until)
        cosines = meaning.cosines(label for key in likeliest for label in self._unjudged[key][1])
        first = bool(cosines) and not self._judged
        self._judged.update(cosines)
        moved = [key for key in likeliest if all(label in cosines for label in self._unjudged[key][1])]
        for key in moved:
            self.scorer.targets[key].cosines |= {label: cosines[label] for label in self._unjudged.pop(key)[1]}
        if first:
            self.scorer.use_meaning()
        self._place(self.waiting() if first else moved)

    def waiting(self) -> list[str]:
        return [key for key in self._candidates if not self._queue.frontier.is_taken(key)]

    def settle(self, visit: Visit) -> None:
        """Take in what a guide says, or what became of a page that a guide may have suggested."""
        if visit.candidate.guide:
            self._guidance.settle(visit)
            if visit.digest and visit.resource:
                self._take_advice(visit.digest, visit.resource)
        elif (target := self.scorer.targets.get(identity(visit.candidate.url))) and target.guides:
            failed = visit.error is not None and visit.error.kind not in NEVER_SENT
            if not (failed and target.is_linked) and self._guidance.note_outcome(target.guides, failed=failed):
                self._doubt_stale_guides()

    def _take_advice(self, advice: Advice, resource: Resource) -> None:
        depth = min(_SUGGESTED_DEPTH, self._options.depth or _SUGGESTED_DEPTH)
        self._note(advice.mentions, resource, depth, 0, guide=True)
        if advice.contents_worth < self.scorer.contents_worth:
            self.scorer.contents_worth = advice.contents_worth
            self._place(self.waiting())

    def _doubt_stale_guides(self) -> None:
        self.scorer.contents_worth = 1
        for target in self.scorer.targets.values():
            target.doubted = bool(target.guides) and all(map(self._guidance.is_stale, target.guides))
        self._place(self.waiting())

    def _note(
        self,
        mentions: dict[str, Mentions],
        resource: Resource,
        depth: int,
        relevance: float,
        *,
        follow: bool = True,
        guide: bool = False,
    ) -> None:
        """Note what a page or a guide says of addresses, and give them their new places."""
        frontier, changed = self._queue.frontier, []
        follow = follow and not self._queue.too_deep(depth)
        for url, said in mentions.items():
            if key := self._queue.key(url, resource.url):
                target = self.scorer.note(key, said, depth, relevance, len(mentions))
                if guide:
                    target.guides.add(resource.url)
                    target.doubted = False
                known = self._candidates.get(key)
                if follow and not frontier.is_taken(key):
                    if known is None or (depth < known.depth and known.load is None):
                        self._candidates[key] = Candidate(url, Kind.LINK, depth, resource.url, resource.private)
                    changed.append(key)
        self._pages += 1
        # The words' IDF settles quickly, so all links are scored again only when the pages have doubled.
        doubled = self._pages & (self._pages - 1) == 0
        self._place(self.waiting() if doubled else changed)

    def _place(self, keys: list[str]) -> None:
        scorer, cover, best = self.scorer, self._idf.coverage(unseen=True), self._options.order == "best"
        for key in keys:
            candidate, target = self._candidates[key], scorer.targets[key]
            if self._options.explain and candidate.load is None:
                candidate = replace(candidate, evidence=scorer.explain(target, cover) if best else "breadth first")
            score = scorer.score(target, cover) if best else -candidate.depth
            self._queue.frontier.add(candidate, Tier.SCORED, score, key=key, lower=True)
            if self._meaning and (new := [label for label in target.labels(cover) if label not in target.cosines]):
                self._unjudged[key] = score, new
