"""The weight of each term, from one page alone: by frequency, by an analytic formula, or by a fuzzy system."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from hyperslice.analysis.fuzzy import fuzzy_system
from hyperslice.analysis.page_text import emphasised_text, own_blocks, running_text
from hyperslice.analysis.vocabulary import MINOR, vocabulary
from hyperslice.core.options import check_choice
from hyperslice.page.model import Page

WEIGHTINGS = ("fuzzy", "analytic", "frequency")
_PLACES = 100  # a page is cut into so many parts for the position system


class Evidence:
    """What one page says about its terms. The totals count every word, stop words too."""

    def __init__(self, text: str, title: str = "", emphasised: str = "", language: str | None = None) -> None:
        self._vocabulary = vocabulary(language)
        tokens, self._title_tokens = text.split(), title.split()
        self._tokens = Counter(tokens)
        self._foreign = self._vocabulary.foreign_stop_terms(self._tokens)
        self.sequence = self._vocabulary.terms(tokens)
        self.counts = Counter(self.sequence)
        self.title = Counter(self._vocabulary.terms(self._title_tokens))
        self.emphasis = Counter(self._vocabulary.terms(emphasised.split()))

    @classmethod
    def of(cls, page: Page, *, language: str | None = None) -> "Evidence":
        """From the page's own content, in its own language unless another is given."""
        blocks = own_blocks(page)
        return cls(running_text(page, blocks), page.title, emphasised_text(page, blocks), language or page.language)

    def terms(self, *, minor: bool = False) -> list[str]:
        every = [*self.counts, *(term for term in self.title if term not in self.counts)]
        return every if minor else self._major(every)

    def _major(self, terms: Iterable[str]) -> list[str]:
        return [term for term in terms if term[0] != MINOR and term not in self._foreign]

    def weigh(self, weighting: str, terms: Iterable[str]) -> dict[str, float]:
        check_choice("weights", weighting, WEIGHTINGS)
        if weighting == "fuzzy":
            infer = fuzzy_system("weight").infer
            return {term: infer(*inputs) for term, inputs in self.fuzzy_inputs(terms).items()}
        if weighting == "analytic":
            return {term: analytic_weight(*shares) for term, shares in self.shares(terms).items()}
        return {term: self.counts[term] / len(self.sequence) for term in terms if term in self.counts}

    def shares(self, terms: Iterable[str]) -> dict[str, tuple[float, float, float, float]]:
        """For each term, its share of the words, of the title and of the emphasised words, and its position."""
        size, quarter = len(self.sequence) or 1, len(self.sequence) // 4
        title_size, emphasis_size = self.title.total() or 1, self.emphasis.total() or 1
        middle = Counter(self.sequence[quarter : size - quarter])
        return {
            term: (
                self.counts[term] / size,
                self.title[term] / title_size,
                self.emphasis[term] / emphasis_size,
                (0.75 * (self.counts[term] - middle[term]) + 0.25 * middle[term]) / size,
            )
            for term in terms
        }

    def fuzzy_inputs(self, terms: Iterable[str]) -> dict[str, tuple[float, float, float, float]]:
        """For each term: frequency, title, emphasis and position, from 0 to 1, in steps that make results recur."""
        frequency, title, emphasis = map(self._scaled, (self.counts, self.title, self.emphasis))
        sums, counts = self._position_sums(), self.counts
        return {
            term: (
                frequency.get(term, 0.0),
                title.get(term, 0.0),
                emphasis.get(term, 0.0),
                round(20 * sums[term] / counts[term]) / 20 if term in sums else 0.0,
            )
            for term in terms
        }

    def _scaled(self, counts: Counter[str]) -> dict[str, float]:
        """Each count over the largest. A minor term never sets the scale, or "the" would flatten every other."""
        largest = max(map(counts.__getitem__, self._major(counts)), default=1)
        steps = {count: min(1.0, round(count / largest, 2)) for count in set(counts.values())}
        return {term: steps[count] for term, count in counts.items()}

    def _position_sums(self) -> dict[str, float]:
        sums, size = dict.fromkeys(self.counts, 0.0), len(self.sequence)
        for part, position in enumerate(_positions()):
            for term in self.sequence[-(-part * size // _PLACES) : -(-(part + 1) * size // _PLACES)]:
                sums[term] += position
        return sums

    def words(self, terms: Iterable[str]) -> dict[str, str]:
        """The commonest way in which the page writes each of these terms."""
        wanted, found = set(terms), {}
        for token, _ in [*self._tokens.most_common(), *((token, 0) for token in self._title_tokens)]:
            for term, word in self._vocabulary.major[token]:
                if term in wanted:
                    wanted.remove(term)
                    found[term] = word
            if not wanted:
                break
        return found


def analytic_weight(frequency: float, title: float, emphasis: float, position: float) -> float:
    return 0.30 * frequency + 0.15 * title + 0.25 * emphasis + 0.30 * position


@cache
def _positions() -> list[float]:
    return [fuzzy_system("position").infer((part + 0.5) / _PLACES) for part in range(_PLACES)]


def key_terms(page: Page, *, weights: str = "fuzzy", count: int = 20, explain: bool = False) -> list[dict[str, Any]]:
    """The heaviest terms, as the page writes them. `explain` adds the criteria and the rules behind each weight."""
    evidence = Evidence.of(page)
    weighed, counts = evidence.weigh(weights, evidence.terms()), evidence.counts
    best = sorted(weighed, key=counts.__getitem__, reverse=True)
    best = sorted(best, key=weighed.__getitem__, reverse=True)[:count]
    words = evidence.words(best)
    records = [{"term": words[term], "weight": round(weighed[term], 4), "count": counts[term]} for term in best]
    if not explain:
        return records
    system = fuzzy_system("weight")
    inputs = evidence.fuzzy_inputs(best) if weights == "fuzzy" else evidence.shares(best)
    for record, term in zip(records, best, strict=True):
        criteria = {name: round(value, 4) for name, value in zip(system.inputs, inputs[term], strict=True)}
        fired = sorted(system.fired(*inputs[term]), key=lambda pair: -pair[1]) if weights == "fuzzy" else []
        record["criteria"] = {"frequency": criteria["frequency"]} if weights == "frequency" else criteria
        record["rules"] = [{"rule": rule.text, "strength": round(strength, 2)} for rule, strength in fired]
    return records
