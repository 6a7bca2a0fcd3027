"""The vectors in which pages are compared with a reader's: a term counts for being frequent on the page, rare among the
reader's pages, and rare in its language."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, filterfalse
from typing import Protocol

from hyperslice.text.commonness import LANGUAGES, commonness
from hyperslice.text.vectors import Vector, unit

# On the Zipf scale. A word as common as "time" is worth almost nothing, and a rare one is worth 4.
_WORTHLESS = 6.5
_LEAST_RARITY = 0.3
_USUAL_RARITY = 2.2


class Counted(Protocol):
    @property
    def counts(self) -> Mapping[str, int]: ...

    @property
    def language(self) -> str: ...


class TermSpace:
    def __init__(self, pages: Sequence[Counted], words: Mapping[str, str]) -> None:
        self._size = len(pages)
        self._page_counts = Counter(chain.from_iterable(page.counts for page in pages))
        self._values: Vector = {}
        for page in pages:
            for term in filterfalse(self._values.__contains__, page.counts):
                self._values[term] = self._value(term, words[term], page.language)

    def vector(self, page: Counted, words: Mapping[str, str]) -> Vector:
        values, log = self._values, math.log
        return unit(
            {
                term: (1 + log(count)) * (values.get(term) or self._value(term, words[term], page.language))
                for term, count in page.counts.items()
            }
        )

    def _value(self, term: str, word: str, language: str) -> float:
        return rarity(word, language) * (math.log((self._size + 1) / (self._page_counts[term] + 1)) + 1)


def rarity(word: str, language: str) -> float:
    known = language in LANGUAGES
    return max(_WORTHLESS - commonness(word.lower(), language), _LEAST_RARITY) if known else _USUAL_RARITY
