"""The promising passages of all the pages so far, scored by their words, in bounded memory."""

import heapq
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Protocol

from hyperslice.page.model import Page
from hyperslice.passages.features import prior_features, word_features
from hyperslice.passages.hits import Hit, best_hits
from hyperslice.passages.operators import Operators
from hyperslice.passages.passage import Passage, cut_passages, lone_passages, only_leads_on
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Features, Ranker
from hyperslice.passages.scan import Coverage, Idf, Scan

_PER_PAGE, _ASIDES = 50, 3
_TEMPLATE_PAGES = 3
_KEPT_PAGES, _KEPT_BYTES = 16, 14_000_000


class Titled(Protocol):
    """A page, or what the index has kept of one."""

    @property
    def url(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def language(self) -> str | None: ...


@dataclass(slots=True)
class PageHits:
    page: Titled
    """A Page is kept for the Markdown of the passages that are shown."""
    scan: Scan
    hits: list[Hit]
    number: int = 0
    """How many pages came before it."""
    best: float = 0.0


class PassagePool:
    """`linked` gives the features that a page has from its address and from the links to it."""

    def __init__(
        self, question: Question, idf: Idf, linked: Callable[[Titled, Coverage], Features], max_words: int | None
    ) -> None:
        self._question, self._idf, self._linked = question, idf, linked
        self._ranker = Ranker("passages by words", question.length)
        self._operators = Operators(question)
        self.is_strict = self._operators.is_strict
        self.pages: dict[str, PageHits] = {}
        self.room = max(1.0, (max_words or 20_000) / 1000)
        self._repeats = Counter[int]()

    def gather(self, page: Page, scan: Scan, *, unmatched: bool) -> PageHits:
        """With `unmatched`, even passages that have none of the words. It may run on another thread."""
        question, cover = self._question, self._idf.coverage(unseen=True)
        content = cut_passages(page)
        matching = (b for b in page.blocks if scan.own[b.index] & question.content)
        left_out = (b for b in matching if b.dropped not in (None, "title") or (b.link_chars and only_leads_on(b)))
        blocks = heapq.nlargest(4 * _ASIDES, left_out, key=lambda block: cover[scan.own[block.index]])
        asides = [passage for block in blocks for passage in lone_passages(page, block)]
        return PageHits(page, scan, self.hits_in(content, asides, page.language, unmatched=unmatched))

    def hits_in(
        self, content: list[Passage], asides: list[Passage], language: str | None, *, unmatched: bool
    ) -> list[Hit]:
        """The best of some passages of one page."""
        question, cover = self._question, self._idf.coverage(unseen=True)
        allowed = self._operators.allowed(content + asides, language)
        hits = []
        for passages, most in ((content, int(_PER_PAGE * self.room)), (asides, _ASIDES)):
            passing = [passage for passage in passages if passage in allowed]
            for hit in best_hits(passing, question, cover, most, all_=unmatched and passages is content):
                hit.aside, hit.phrases = passages is asides, allowed[hit.passage]
                hit.by_words = prior_features(hit, question)
                hits.append(hit)
        return hits

    def add(self, found: PageHits) -> None:
        self.pages.pop(found.page.url, None)  # the index's copy of it
        if not found.hits:
            return
        self._repeats.update({hash(hit.passage.text) for hit in found.hits})
        self.pages[found.page.url], found.number = found, self._idf.pages - 1
        self._score(found, found.hits, self._idf.coverage(unseen=False))
        if isinstance(found.page, Page):
            self._make_room()

    def _make_room(self) -> None:
        sizes = {url: kept.page.size + 50_000 for url, kept in self.pages.items() if isinstance(kept.page, Page)}
        while len(sizes) > _KEPT_PAGES * self.room and sum(sizes.values()) > _KEPT_BYTES * self.room:
            worst = min(sizes, key=lambda url: self.pages[url].best)
            del self.pages[worst], sizes[worst]

    def from_index(self) -> list[Hit]:
        """These were chosen by their vectors too, so they stay however they score by words."""
        return [hit for kept in self.pages.values() if not isinstance(kept.page, Page) for hit in kept.hits]

    def best(self, most: int) -> list[Hit]:
        """By the scores that they have now. Those from the index have none until `rescore`."""
        everything = (hit for kept in self.pages.values() for hit in kept.hits if "words" in hit.by_words)
        return heapq.nlargest(int(most * self.room), everything, key=lambda hit: hit.word_score)

    def rescore(self, most: int, *, unseen: bool) -> None:
        """Score the best afresh, with the IDF of all the pages so far. The rest are let go.

        With `unseen`, words that no page held keep their share of the question, so that the others count for less.
        """
        cover, wanted = self._idf.coverage(unseen=unseen), {*self.best(most), *self.from_index()}
        for url, kept in list(self.pages.items()):
            if hits := [hit for hit in kept.hits if hit in wanted or hit.aside]:
                self._score(kept, hits, cover)
            else:
                del self.pages[url]

    def _score(self, kept: PageHits, hits: list[Hit], cover: Coverage) -> None:
        scan, question = kept.scan, self._question
        of_page = self._linked(kept.page, cover) | {
            "page": cover.of_page(scan),
            "page dwells on it": cover.bm25(scan.occurrences, 3 + scan.prose_size / 150),
            "page size": log(1 + scan.prose_size / 500),
            "title": cover[scan.title],
            "title is the question": cover[scan.title] * question.density(kept.page.title),
        }
        for hit in hits:
            hit.by_words |= word_features(hit, question, cover, scan.title) | of_page
            hit.word_score = self._ranker.score(hit.by_words)
            hit.aside |= self._repeats[hash(hit.passage.text)] >= max(_TEMPLATE_PAGES, self._idf.pages / 2)
        kept.hits, kept.best = hits, max(hit.word_score for hit in hits)
