"""Where a question's words stand in one source of the index, and how near each of its passages is in meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice, takewhile
from operator import eq, or_

import numpy as np
from numpy.typing import NDArray

from hyperslice.passages.chunks import ABOVE, operator_token
from hyperslice.passages.quantising import scale_of
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Coverage
from hyperslice.search.coverage import Wanted
from hyperslice.store.index_format import PAGE_SHIFT, SECTION_SHIFT
from hyperslice.store.index_reader import IndexReader
from hyperslice.text.korean import is_korean
from hyperslice.text.matcher import SHORTEST_PREFIX
from hyperslice.text.words import words

Ids = NDArray[np.int64]
Scores = NDArray[np.float32]
_SECTIONS = (1 << PAGE_SHIFT) - (1 << SECTION_SHIFT)
_PAGES_AT_ONCE = 32
_NONE = np.zeros(0, np.int64)


def _beginnings(question: Question) -> set[str]:
    """Every form of the question's words begins with one of these."""
    found = set()
    for word in (word for spelling in question.spellings for word in words(spelling)):
        stem = question.analyzer.stem(word)
        same = sum(takewhile(bool, map(eq, word, stem)))
        shared = word[: min(same, 2 if is_korean(word) else SHORTEST_PREFIX)]
        if len(shared) < 2:
            found |= {word, stem}
        else:  # use and using, try and tries
            found.add(shared[:2] if len(stem) == 3 and stem.endswith(("e", "i", "y")) else shared)
    return found


class Postings:
    """Its arrays are of sorted ids, one for each occurrence, by the marks of the token."""

    def __init__(self, index: IndexReader, tests: list[Wanted | None], question: Question) -> None:
        self.index, self._question = index, question
        self._pages: Ids | None = None
        if all(tests):
            wanted = (n for n, _, url, origin in index.addresses() if any(test and test(url, origin) for test in tests))
            self._pages = np.fromiter(wanted, np.int64)
        everywhere, self._above = self._look_up(""), self._look_up(ABOVE)
        self.own = {marks: ids[ids & _SECTIONS != 0] for marks, ids in everywhere.items()}
        self._asides = {marks: ids[ids & _SECTIONS == 0] for marks, ids in everywhere.items()}
        self.seen = reduce(or_, [*everywhere, *self._above], 0)
        self.holding = [len(self._with_bit(everywhere, bit)) for bit in range(2 * question.size)]
        """For each bit of marks, how many passages have it."""

    def _look_up(self, sign: str) -> dict[int, Ids]:
        question, found = self._question, defaultdict[int, list[Ids]](list)
        tokens = {token for beginning in _beginnings(question) for token in self.index.tokens(sign + beginning)}
        marks = {token: question.marks(token.removeprefix(sign)) for token in tokens}
        marks |= {
            sign + operator_token(word.text): question.marks(word.text)
            for word in question.words
            if not words(word.text)
        }
        for token in filter(marks.__getitem__, marks):
            ids = np.fromstring(listed, np.int64, sep=",") if (listed := self.index.postings(token)) else _NONE
            if len(ids := ids[self._is_wanted(ids)]):
                found[marks[token]].append(ids)
        return {marks: np.sort(np.concatenate(arrays), kind="stable") for marks, arrays in found.items()}

    def _is_wanted(self, ids: Ids) -> NDArray[np.bool_] | slice:
        return slice(None) if self._pages is None else np.isin(ids >> PAGE_SHIFT, self._pages)

    @staticmethod
    def _with_bit(postings: dict[int, Ids], bit: int) -> Ids:
        return distinct([ids for marks, ids in postings.items() if marks >> bit & 1])

    def cosines(self, query: NDArray[np.float32]) -> tuple[Ids, Scores]:
        """Of all the passages that have vectors. A few pages are in memory at a time."""
        ids, cosines, rows = [_NONE], [np.zeros(0, np.float32)], self.index.vectors()
        query = query / scale_of(len(query))
        while some := list(islice(rows, _PAGES_AT_ONCE)):
            ids += [np.frombuffer(own, "<i8") | page << PAGE_SHIFT for page, own, _ in some]
            matrix = np.frombuffer(b"".join([data for *_, data in some]), np.int8).reshape(-1, len(query))
            cosines.append(matrix.astype(np.float32) @ query)
        wanted = self._is_wanted(every := np.concatenate(ids))
        return every[wanted], np.concatenate(cosines)[wanted]

    def matching(self) -> Ids:
        """The passages that have a telling word, or stand under one."""
        both = (*self.own.items(), *self._above.items())
        return distinct([ids for marks, ids in both if marks & self._question.content])

    def word_scores(self, ids: Ids, cover: Coverage) -> Scores:
        """From 0 to 1: how much of the question each has, in itself, with its headings, and in those alone."""
        total = np.zeros(len(ids), np.float32)
        for i, share in enumerate(cover.shares):
            own, above = (self._worths(ids, postings, i, cover) for postings in (self.own, self._above))
            total += share * (0.35 * own + 0.45 * np.maximum(own, above) + 0.2 * above)
        return total

    def _worths(self, ids: Ids, postings: dict[int, Ids], word: int, cover: Coverage) -> Scores:
        worths = np.zeros(len(ids), np.float32)
        for worth, found in sorted(
            ((cover.worth(marks, word), found) for marks, found in postings.items()), key=lambda pair: pair[0]
        ):
            if worth and len(ids):
                places = np.minimum(np.searchsorted(ids, found), len(ids) - 1)
                worths[places[ids[places] == found]] = worth
        return worths

    def best_asides(self, cover: Coverage, above: float) -> Iterator[int]:
        """The passages of the template that cover more of the question than `above`, the best first."""
        ids = distinct(list(self._asides.values()))
        scores = sum(share * self._worths(ids, self._asides, i, cover) for i, share in enumerate(cover.shares))
        order = np.argsort(-np.asarray(scores), kind="stable")
        return (int(ids[place]) for place in order if np.asarray(scores)[place] > above + 1e-4)

    def counts(self, firsts: Ids, size: int) -> list[Counter[int]]:
        """How often each value of marks occurs among the `size` ids from each of the `firsts`."""
        counted = [Counter[int]() for _ in firsts]
        for marks, ids in self.own.items():
            numbers = np.searchsorted(ids, firsts + size) - np.searchsorted(ids, firsts)
            for place in np.flatnonzero(numbers).tolist():
                counted[place][marks] = int(numbers[place])
        return counted

    def first_with_each_word(self, pages: Ids) -> Ids:
        """For each of these pages, one passage for every form of the question's words that it has."""
        found = [
            ids[np.minimum(np.searchsorted(ids, pages << PAGE_SHIFT), len(ids) - 1)]
            for ids in self.own.values()
            if len(ids)
        ]
        ids = distinct(found)
        return ids[np.isin(ids >> PAGE_SHIFT, pages)]


def distinct(arrays: list[Ids]) -> Ids:
    """The arrays are sorted already, which a stable sort makes use of."""
    ids = np.sort(np.concatenate([_NONE, *arrays]), kind="stable")
    first: Ids = ids[np.diff(ids, prepend=-1) != 0]
    return first
