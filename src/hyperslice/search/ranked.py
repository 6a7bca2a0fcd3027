"""The default strategy: the best passages of all pages, by words and by meaning, under one word budget."""

from functools import partial
from math import inf
from threading import Lock
from typing import TYPE_CHECKING

from hyperslice.core.resource import Resource
from hyperslice.core.threads import in_thread
from hyperslice.crawling.candidate import Candidate
from hyperslice.crawling.loop import Visit
from hyperslice.fetch.models import model_name
from hyperslice.page.content.template import Templates
from hyperslice.page.dates import timestamp
from hyperslice.page.model import Page
from hyperslice.page.structured import add_stated_facts
from hyperslice.passages.excerpts import Excerpt, choose_excerpts, fitted
from hyperslice.passages.features import meaning_features, note_token_matches
from hyperslice.passages.hits import Hit
from hyperslice.passages.pool import PageHits, PassagePool
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Ranker
from hyperslice.passages.scan import Idf, scan_page
from hyperslice.passages.verdict import Match, judge, verdict_features
from hyperslice.search.answer_sentence import mark_answers
from hyperslice.search.best_links import BestLinks
from hyperslice.search.coverage import Covered
from hyperslice.search.fragments import from_chunks, from_excerpt
from hyperslice.search.link_features import Mentions
from hyperslice.search.meaning import Lane, Meaning
from hyperslice.search.preferences import related_words
from hyperslice.search.results import Fragment, RankedBy
from hyperslice.search.strategy import Answer, Setting
from hyperslice.text.terms import primary_language

if TYPE_CHECKING:
    from hyperslice.search.recall import Recalled

DEPTH = 250
"""How many of the best passages by words are embedded."""
COMPARED = 40
"""How many of the best by words and meaning are then compared with the question token by token."""
COMPARED_IN_INDEX, _CLOSE = 4, 1.5
"""The index does not keep tokens. So only the few that are close to coming first are embedded again."""
_LEADERS = 20
_RESCORED = 700
_LEAST_JUDGED = 8  # with fewer cosines than this, the ranking is by words
_ANNOUNCED = 4
_PATIENCE = {"strong": 25, "weak": 50}  # pages that bring nothing better, before the answer counts as settled
_INTEREST_PASSAGES = 60

_Digest = tuple[PageHits, dict[str, Mentions]]


class RankedStrategy:
    def __init__(
        self, setting: Setting, language: str, page_language: str | None, index_model: str | None = None
    ) -> None:
        self._setting, self._options, self._clock = setting, (options := setting.options), setting.clock
        related = None if options.expand == "none" else partial(related_words, options, language, setting.say)
        self.question = Question(options.query, language, related)
        self.idf = Idf(self.question)
        self.meaning: Meaning | None = None
        if options.by_meaning:
            name = model_name(
                options.semantic if isinstance(options.semantic, str) else index_model,
                language,
                primary_language(page_language),
            )
            name = name if name != "english" or isinstance(options.semantic, str) else model_name(None, language)
            cache = setting.fetcher.options.cache
            self.meaning = Meaning(
                name, self.question, setting.say, asked=bool(options.semantic), cache=cache, offline=options.offline
            )
        self.links = BestLinks(setting, self.question, self.idf, self.meaning)
        self.pool = PassagePool(self.question, self.idf, self.links.scorer.page_features, options.max_words)
        self._templates, self._templates_lock = Templates(), Lock()
        self.recalled: Recalled | None = None
        self._announced: list[float] = []
        self._recalled_pages = 0
        self._announced_texts: set[str] = set()

    @property
    def _has_read(self) -> bool:
        """Whether any page has been read live. If not, the answer is expected at once."""
        return self.idf.pages > self._recalled_pages

    async def recall(self, covered: Covered) -> None:
        """Take in the index's best passages. Their words are looked up while the model loads."""
        from hyperslice.passages.quantising import PROBE
        from hyperslice.search.recall import Recall

        recall, vectors, clock = await in_thread(Recall, covered, self.question, self.idf), None, self._clock
        if meaning := self.meaning:
            meaning.respell(self.idf.seen)
            vectors = await meaning.query_vector(PROBE, lambda: 0 if meaning.downloading else clock.crawl_until)
        gathered = await in_thread(recall.gather, self.pool, *(vectors or (None, [])))
        self.pool.pages |= {found.page.url: found for found in gathered if found.hits}  # `finish` scores them
        self.recalled, self._recalled_pages = recall.recalled, self.idf.pages
        if meaning:
            meaning.adopt(self.recalled.vectors)

    def digest(self, page: Page) -> _Digest:
        with self._templates_lock:
            self._templates.learn(page)
            template = self._templates.of(page.url)
        if template:
            template.apply(page)
        add_stated_facts(page)
        scan = scan_page(page, self.question)
        unmatched = bool(self.meaning and self.meaning.possible)
        return self.pool.gather(page, scan, unmatched=unmatched), self.links.mentions(page, scan)

    def take(
        self, page: Page, resource: Resource, origin: Candidate, digest: _Digest, *, quote: bool
    ) -> list[Fragment]:
        found, mentions = digest
        self.idf.add(found.scan)
        if quote:
            self.pool.add(found)
        if self.meaning:
            self.meaning.respell(self.idf.seen)
            self.meaning.report()
        fragments = self._announce(found) if quote and page.url in self.pool.pages else []
        self.links.add(page, resource, origin, found.scan, mentions)
        return fragments

    def settle(self, visit: Visit) -> None:
        self.links.settle(visit)

    async def prepare(self) -> None:
        if self.meaning and self.meaning.possible:
            # Early leaders are mostly overtaken, so the depth grows with the pages.
            best = [hit.in_context for hit in self.pool.best(min(DEPTH, 4 * self.idf.pages))]
            self.meaning.want(Lane.LEADERS, best[: _LEADERS // 4])
            self.meaning.want(Lane.PASSAGES, best)
        await self.links.prepare()

    def _announce(self, found: PageHits) -> list[Fragment]:
        """Those of a page's passages that are among the best so far, by words."""
        fragments, whole = [], self.idf.coverage(unseen=True)
        for hit in sorted((hit for hit in found.hits if not hit.aside), key=lambda hit: -hit.word_score)[:2]:
            leads = len(self._announced) < _ANNOUNCED or hit.word_score > self._announced[0]
            if leads and whole[hit.with_headings] > 0.15 and hit.passage.text not in self._announced_texts:
                self._announced = sorted([*self._announced, hit.word_score])[-_ANNOUNCED:]
                self._announced_texts.add(hit.passage.text)
                hit.features, hit.score = hit.by_words, hit.word_score
                if excerpt := fitted(hit, self.question, whole, self._options.max_words or 10**9):
                    fragments.append(self._fragment(excerpt, "words"))
        return fragments

    def _fragment(self, excerpt: Excerpt, model: str) -> Fragment:
        why = self._ranker(model).explain(excerpt.best.features) if self._options.explain else None
        if isinstance(page := self.pool.pages[excerpt.best.passage.page].page, Page):
            return from_excerpt(excerpt, page, self.question, why)
        assert self.recalled
        checked = timestamp(self.recalled.pages[page.url].checked)
        return from_chunks(excerpt, self.recalled.chunks, self.question, why, checked)

    def _ranker(self, model: str) -> Ranker:
        return Ranker(f"passages by {model}", self.question.length)

    async def is_settled(self) -> bool:
        if self.idf.pages - self._recalled_pages <= _PATIENCE["strong"] or not (leaders := self.pool.best(_LEADERS)):
            return False
        if self.meaning and self._setting.repeatable:
            self.meaning.want(Lane.LEADERS, [hit.in_context for hit in leaders])
            await self.meaning.wait(Lane.LEADERS, lambda: self._clock.crawl_until)
        ranked, _ = self.rank(leaders)
        unbeaten = self.idf.pages - 1 - max(self.pool.pages[hit.passage.page].number for hit in ranked[:1])
        match, _ = self._judge(ranked, ranked)
        return match in _PATIENCE and unbeaten >= _PATIENCE[match]

    def rank(self, hits: list[Hit]) -> tuple[list[Hit], str]:
        """The hits in their order by all that is known of them, and the name of the weights for that."""
        known = self.meaning.cosines(hit.in_context for hit in hits) if self.meaning else {}
        model = "words"
        for hit in hits:
            hit.features = hit.by_words
        if self.meaning and known and len(known) >= min(_LEAST_JUDGED, len({hit.in_context for hit in hits})):
            model = "multilingual" if self.meaning.multilingual else "english"
            unjudged = sorted(known.values())[len(known) // 4]
            cosines = {hit: known.get(hit.in_context, unjudged) for hit in hits}
            for hit, features in zip(hits, meaning_features(hits, cosines), strict=True):
                hit.features = hit.by_words | features
        elif self.meaning:  # those that were kept only for the model to judge
            title = {url: kept.scan.title for url, kept in self.pool.pages.items()}
            hits = [h for h in hits if (h.with_headings | title[h.passage.page]) & self.question.content] or hits
        if likeness := self._setting.interests:
            for hit in hits[:_INTEREST_PASSAGES]:
                language = self.pool.pages[hit.passage.page].page.language
                hit.features = hit.features | {"your interests": likeness(hit, language)}
        return self._sorted(hits, model), model

    def _sorted(self, hits: list[Hit], model: str) -> list[Hit]:
        ranker = self._ranker(model)
        for hit in hits:
            hit.score = ranker.score(hit.features)
        return sorted(hits, key=lambda hit: -hit.score)

    def _judge(self, shown: list[Hit], ranked: list[Hit]) -> tuple[Match, float]:
        features = verdict_features(shown, ranked, self.idf.coverage(unseen=True), self.idf.seen, self.idf.prose_size)
        return judge(features, self.question.length)

    async def finish(self) -> Answer:
        self.pool.rescore(_RESCORED, unseen=bool(self.meaning and self.meaning.possible))
        best = list(dict.fromkeys([*self.pool.best(DEPTH), *self.pool.from_index()]))
        best += [hit for kept in self.pool.pages.values() for hit in kept.hits if hit.aside and hit not in best][
            :_LEADERS
        ]
        if self.meaning and (best or self.meaning.downloading):
            await self._embed(self.meaning, best)
        ranked, model = self.rank(best)
        if self.meaning and best and model == "words":
            self.meaning.too_late()
        elif self.meaning:
            ranked = await self._compare_leaders(self.meaning, ranked, model)
        cover = self.idf.coverage(unseen=False)
        excerpts = choose_excerpts(ranked, self.question, cover, self._options.max_words, self._options.furthest_behind)
        ranked_by: RankedBy = "words" if model == "words" else "meaning"
        match, strength = self._judge([excerpt.best for excerpt in excerpts], ranked) if excerpts else ("none", 0.0)
        if match == "none":
            return Answer(ranked_by=ranked_by)
        if all(excerpt.best.passage.is_link for excerpt in excerpts):  # a link's label answers nothing
            match, strength = "weak", min(strength, 0.3)
        fragments = await in_thread(lambda: [self._fragment(excerpt, model) for excerpt in excerpts])
        meaning = None if model == "words" else self.meaning
        fragments = await mark_answers(
            fragments, self.question, cover, meaning, lambda: self._clock.rank_until, quick=not self._has_read
        )
        return Answer(fragments, match, strength, ranked_by)

    async def _compare_leaders(self, meaning: Meaning, ranked: list[Hit], model: str) -> list[Hit]:
        close = [hit for hit in ranked[:COMPARED_IN_INDEX] if hit.score > ranked[0].score - _CLOSE]
        leaders = ranked[:COMPARED] if self._has_read else close * (len(close) > 1)
        meaning.want(Lane.LEADERS, texts := [hit.in_context for hit in leaders])
        await meaning.wait(Lane.LEADERS, lambda: self._clock.rank_until)
        matches = meaning.token_matches(texts)
        note_token_matches({hit: matches[hit.in_context] for hit in leaders if hit.in_context in matches})
        return self._sorted(ranked, model)

    async def _embed(self, meaning: Meaning, hits: list[Hit]) -> None:
        clock = self._clock
        meaning.want(Lane.LINKS, [])
        meaning.want(Lane.PASSAGES, [hit.in_context for hit in hits])
        await meaning.wait(Lane.QUERY, lambda: clock.rank_until if not meaning.downloading else 0)
        if meaning.downloading:
            await meaning.wait(Lane.QUERY, lambda: inf if clock.waits_for_download else clock.rank_until)
            clock.restart()
        await meaning.wait(Lane.PASSAGES, lambda: clock.rank_until)

    def close(self) -> None:
        if self.meaning:
            self.meaning.close()
