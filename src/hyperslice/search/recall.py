"""The passages of the index that are worth ranking: by words and by vectors, over all of its pages."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from math import log
from operator import or_

import numpy as np
from numpy.typing import NDArray

from hyperslice.passages.chunks import Chunk
from hyperslice.passages.hits import Hit
from hyperslice.passages.passage import Passage
from hyperslice.passages.pool import PageHits, PassagePool
from hyperslice.passages.quantising import is_same_model, restored
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Coverage, Idf, Scan
from hyperslice.search.coverage import Covered
from hyperslice.search.postings import Ids, Postings, Scores, distinct
from hyperslice.store.index_format import PAGE_SHIFT, SECTION_SHIFT, IndexedPage, index_errors, unpack
from hyperslice.store.index_reader import IndexReader

BY_BOTH, BY_WORDS, BY_WORDS_ALONE = 60, 15, 200
"""How many candidates: by words and vectors together, by words besides, and by words where there are no vectors."""
_STRICT = 4  # times as many, if operators are going to turn most away
_PER_PAGE, _ASIDES = 25, 3
_USUAL_CITED = 1.7  # of a large site's page that answers, so that one which is read live stands level with it
_COSINE_WORTH = 2.5  # beside words, much as in the ranker


@dataclass
class Recalled:
    """What the index has given a search."""

    sources: dict[str, IndexReader] = field(default_factory=dict)
    """By the address of each page."""
    pages: dict[str, IndexedPage] = field(default_factory=dict)
    chunks: dict[Passage, Chunk] = field(default_factory=dict)
    vectors: dict[str, NDArray[np.float16]] = field(default_factory=dict)
    """By the text that was embedded."""


class Recall:
    """Its work is done on threads, one step at a time."""

    def __init__(self, covered: Covered, question: Question, idf: Idf) -> None:
        self._question, self._idf = question, idf
        self._postings: list[Postings] = []
        self.recalled = Recalled()
        for index, tests in covered.used.items():
            with index_errors(index.path):
                self._postings.append(postings := Postings(index, tests, question))
                pages, passages, size, _ = index.totals()
                idf.add_counted(pages, passages, size, postings.holding, postings.seen)

    def gather(self, pool: PassagePool, query: NDArray[np.float32] | None, probe: list[float]) -> list[PageHits]:
        """`query` is the question's vector. It is compared only with those of the model that gives this `probe`."""
        cover, room = self._idf.coverage(unseen=False), pool.room * (_STRICT if pool.is_strict else 1)
        by_both, by_words, unembedded, comparable = _Best(), _Best(), _Best(), set[Postings]()
        for postings in self._postings:
            with index_errors(postings.index.path):
                ids, matching = np.zeros(0, np.int64), postings.matching()
                if query is not None and is_same_model(postings.index.fact("probe"), probe):
                    comparable.add(postings)
                    ids, cosines = postings.cosines(query)
                    scores = postings.word_scores(ids, cover)
                    by_both.add(postings, ids, scores + _COSINE_WORTH * cosines)
                    by_words.add(postings, ids[scores > 0], scores[scores > 0])
                rest = matching[~np.isin(matching, ids, assume_unique=True)]
                unembedded.add(postings, rest, postings.word_scores(rest, cover))
        # Those without vectors are embedded while the user waits, so they must be as good as the others by words.
        chosen = by_both.best(int(BY_BOTH * room)) | by_words.best(int(BY_WORDS * room))
        chosen |= unembedded.best(int(BY_WORDS_ALONE * room), least=by_words.score_at(int(BY_BOTH * room)))
        found = []
        for postings in self._postings:
            with index_errors(postings.index.path):
                ids = np.array(sorted(i for source, i in chosen if source is postings), np.int64)
                if pool.is_strict:  # AND asks for words that may stand elsewhere on the page
                    ids = distinct([ids, postings.first_with_each_word(distinct([ids >> PAGE_SHIFT]))])
                found += self._hits(postings, ids, pool, cover, with_vectors=postings in comparable)
        return found

    def _hits(
        self, postings: Postings, ids: Ids, pool: PassagePool, cover: Coverage, *, with_vectors: bool
    ) -> list[PageHits]:
        index, question, recalled = postings.index, self._question, self.recalled
        best = max((cover[reduce(or_, own, 0)] for own in postings.counts(ids, 1)), default=0)
        asides = list(islice(postings.best_asides(cover, best), _ASIDES))
        by_page = defaultdict[int, list[tuple[int, bytes]]](list)
        for i, data in sorted(index.passages([*ids.tolist(), *asides]).items()):
            by_page[i >> PAGE_SHIFT].append((i, data))
        occurrences = postings.counts(np.array(list(by_page), np.int64) << PAGE_SHIFT, 1 << PAGE_SHIFT)
        usual = min(_USUAL_CITED, log(1 + index.totals()[0] / 20))
        found, places = [], list[tuple[Hit, int, int, int]]()
        for (number, rows), on_page in zip(by_page.items(), occurrences, strict=True):
            page = index.page(number)
            if page.url in recalled.pages:  # two sources may overlap
                continue
            recalled.pages[page.url], recalled.sources[page.url] = page, index
            stored = {chunk.passage: (i, chunk, beside) for i, data in rows for chunk, beside in [unpack(data, page)]}
            content, template = (
                [p for p, (_, chunk, _) in stored.items() if chunk.aside == aside] for aside in (False, True)
            )
            hits = pool.hits_in(content, template, page.language, unmatched=True)
            vectors = index.page_vectors(number) if with_vectors else {}
            cited = log(1 + index.cited(page.key)) - usual
            for hit in hits:
                i, chunk, beside = stored[hit.passage]
                recalled.chunks[hit.passage] = chunk
                hit.section_words, hit.opens_page = chunk.section_words, chunk.opens_page
                hit.by_words |= {"opens the page": chunk.opens_page, "often cited": cited}
                places.append((hit, i, number << PAGE_SHIFT | beside[0], number << PAGE_SHIFT | beside[1]))
                if vector := vectors.get(i - (number << PAGE_SHIFT)):
                    recalled.vectors[hit.in_context] = restored(vector)
            found.append(
                PageHits(page, Scan(question.marks(page.title), occurrences=on_page, prose_size=page.words), hits)
            )
        own, before, after = np.array([place[1:] for place in places], np.int64).reshape(-1, 3).T
        sections = postings.counts(own >> SECTION_SHIFT << SECTION_SHIFT, 1 << SECTION_SHIFT)
        around = zip(sections, postings.counts(before, 1), postings.counts(after, 1), strict=True)
        for (hit, *_), (section, previous, following) in zip(places, around, strict=True):
            if not hit.aside:
                hit.section, hit.neighbours = section, reduce(or_, [*previous, *following], 0)
        return found


class _Best:
    """The best passages of several sources by one score."""

    def __init__(self) -> None:
        self._scored: list[tuple[Postings, Ids, Scores]] = []

    def add(self, postings: Postings, ids: Ids, scores: Scores) -> None:
        self._scored.append((postings, ids, scores))

    def _in_order(self, most: int) -> list[tuple[float, Postings, int]]:
        found = []
        for postings, ids, scores in self._scored:
            top = np.argpartition(-scores, most)[:most] if len(ids) > most else np.arange(len(ids))
            found += [(score, postings, i) for score, i in zip(scores[top].tolist(), ids[top].tolist(), strict=True)]
        return sorted(found, key=lambda entry: (-entry[0], entry[2]))

    def score_at(self, place: int) -> float:
        found = self._in_order(place)
        return found[place - 1][0] if len(found) >= place else 0

    def best(self, most: int, least: float = -1) -> set[tuple[Postings, int]]:
        """No page may crowd out the others, unless there are none."""
        on_page, ranked = Counter[tuple[Postings, int]](), []
        for score, postings, i in self._in_order(4 * most):
            on_page[page := (postings, i >> PAGE_SHIFT)] += 1
            ranked += [(on_page[page] > _PER_PAGE, postings, i)] if score >= least else []
        return {(postings, i) for _, postings, i in sorted(ranked, key=lambda entry: entry[0])[:most]}
