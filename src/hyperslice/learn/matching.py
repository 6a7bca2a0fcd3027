"""How well a page suits a reader: its likeness to the reader's nearest pages, against its likeness to any page."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hyperslice.learn.meanings import Meanings
from hyperslice.measure.term_counts import TermCounts, count_text
from hyperslice.text.vectors import Vector, VectorIndex, heaviest, total

Related = Mapping[str, tuple[str, float]]
"""For a term that the reader's pages may lack: the reader's term that it is related to, and how closely."""

_NEAREST = 8  # fewer suit a reader of many subjects, and more a reader of one
_USUAL_LIKENESS = 0.02  # between unrelated pages
_MOST_GENERAL = 0.08  # beyond this, two candidates share a subject, which must not count against either
_GENERAL_SAMPLE = 40
_LEAST_SHOWN = 0.3  # under this score, to name an interest would mislead
_RELATED_SHARE = 0.6
_USUAL_MEANING, _MOST_GENERAL_MEANING = 0.08, 0.25  # the same two, for cosines by meaning
_WORDS_SHARE, _PER_COSINE, _EVEN_SURPLUS = 0.5, 8.0, 0.15  # how the two ways add up, in log odds


@dataclass(frozen=True, slots=True)
class Match:
    score: float
    """From 0 to 1. A page unrelated to the reader's gets about 0.1."""
    interests: list[str]
    """The names of the interests that it matched, the best first."""
    terms: list[str]
    """The page's words that did most for its score."""


class Matcher:
    """`pages` are the reader's, as unit vectors, and `names` gives the interest of each."""

    def __init__(self, pages: Sequence[Vector], names: Sequence[str | None], meanings: Meanings) -> None:
        self._pages = pages
        self._meanings = meanings
        self._names = names
        self._index = VectorIndex(pages)

    def score(self, vector: Vector) -> float:
        return _score(self._nearest(vector), _USUAL_LIKENESS)

    def match_all(
        self, pages: Sequence[TermCounts], vectors: Sequence[Vector], related: Related, meanings: Meanings
    ) -> list[Match]:
        matches, by_meaning = [], self._by_meaning(meanings)
        for page, vector, general, alike in zip(pages, vectors, _general_likeness(vectors), by_meaning, strict=True):
            stand_ins = {term: related[term] for term in vector if term in related}
            extra = [{own: _RELATED_SHARE * closeness * vector[term]} for term, (own, closeness) in stand_ins.items()]
            nearest = self._nearest(total([vector, *extra]))
            score = _with_meaning(_score(nearest, general), alike[1]) if alike else _score(nearest, general)
            is_shown = score >= _LEAST_SHOWN
            terms = self._best_terms(vector, nearest, stand_ins) if is_shown else []
            interests = self._interests(alike[0] if alike else nearest) if is_shown and (terms or alike) else []
            matches.append(Match(round(score, 6), interests, [page.words[term] for term in terms]))
        return matches

    def _by_meaning(self, meanings: Meanings) -> Iterator[tuple[dict[int, float], float] | None]:
        """For each page, the reader's nearest, and by how much it is more like them than like the other pages."""
        sample = _sample(len(meanings.rows))
        to_others = np.minimum(meanings.cosines(meanings.among(sample)), _MOST_GENERAL_MEANING)
        for number, (theirs, others) in enumerate(zip(meanings.cosines(self._meanings), to_others, strict=True)):
            nearest = {int(at): float(theirs[at]) for at in np.argsort(-theirs)[:_NEAREST] if not np.isnan(theirs[at])}
            known = [cosine for at, cosine in zip(sample, others, strict=True) if at != number and not np.isnan(cosine)]
            general = (sum(known) + 2 * _USUAL_MEANING) / (len(known) + 2)
            yield (nearest, sum(nearest.values()) / len(nearest) - float(general)) if nearest else None

    def _nearest(self, vector: Vector) -> dict[int, float]:
        likeness = self._index.products(vector)
        return {at: likeness[at] for at in heapq.nlargest(_NEAREST, range(len(likeness)), key=likeness.__getitem__)}

    def _interests(self, nearest: dict[int, float]) -> list[str]:
        votes = total({name: likeness**2} for at, likeness in nearest.items() if (name := self._names[at]))
        return [name for name, vote in heaviest(votes, 3).items() if vote > max(votes.values()) / 2]

    def _best_terms(self, vector: Vector, nearest: dict[int, float], stand_ins: Related) -> list[str]:
        theirs = Counter(total(self._pages[at] for at in nearest))
        shares = {term: weight * theirs[term] for term, weight in vector.items()}
        for term, (own, closeness) in stand_ins.items():
            shares[term] += _RELATED_SHARE * closeness * vector[term] * theirs[own]
        return [term for term, share in heaviest(shares, 5).items() if share]


def _score(nearest: dict[int, float], general: float) -> float:
    """A half where the page is about twice as like the reader's pages as like any other."""
    likeness = sum(nearest.values()) / (len(nearest) or 1)
    return likeness**2 / (likeness**2 + (2 * general + _USUAL_LIKENESS) ** 2)


def _with_meaning(by_words: float, surplus: float) -> float:
    odds = (by_words / (1 - by_words) + 0.001) ** _WORDS_SHARE * math.exp(_PER_COSINE * (surplus - _EVEN_SURPLUS))
    return float(odds / (1 + odds))


def _sample(size: int) -> range:
    return range(0, size, max(1, size // _GENERAL_SAMPLE))


def _general_likeness(vectors: Sequence[Vector]) -> list[float]:
    """Each page's mean likeness to the others. A long page of common words is somewhat like everything."""
    sample = _sample(len(vectors))
    index = VectorIndex(vectors[at] for at in sample)
    means = []
    for number, vector in enumerate(vectors):
        pairs = zip(sample, index.products(vector), strict=True)
        others = [min(likeness, _MOST_GENERAL) for at, likeness in pairs if at != number]
        means.append((sum(others) + 2 * _USUAL_LIKENESS) / (len(others) + 2))  # a few others are weak evidence
    return means


def related_terms(words: Mapping[str, tuple[str, str]], mode: str) -> Related:
    """What the lexicon relates to these terms, each given with its word and language. Phrases are left out."""
    from hyperslice.lexicon.expand import expand_topic

    related: dict[str, tuple[str, float]] = {}
    for own, (word, language) in words.items():
        for phrase, closeness in expand_topic(word, mode=mode, language=language).terms.items():
            terms = [] if " " in phrase else list(count_text(phrase, language).counts)
            if len(terms) == 1 and terms[0] not in words and closeness > related.get(terms[0], ("", 0.0))[1]:
                related[terms[0]] = own, closeness
    return related
