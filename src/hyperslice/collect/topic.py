"""How much a page, a passage or a link's name is about a crawl's topic."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

from hyperslice.collect.topic_words import Tokens, weighted_phrases
from hyperslice.options.crawl import HOT_ABOVE
from hyperslice.page.model import Page
from hyperslice.text.phrases import Phrase
from hyperslice.text.vectors import Vector, heaviest, total, unit
from hyperslice.text.words import words

if TYPE_CHECKING:
    from hyperslice.collect.meaning import Embeddings, TopicMeaning, Vectors
    from hyperslice.learn.classifier import Model

_COUNTED_WEIGHT = 0.5  # lighter terms steer the crawl, but do not make a page hot
_OPENING_WORDS = 150
_VOCABULARY = 100
_EXAMPLE_TERMS = 40
_FEW_WORDS = 3
# With a model, a page's log odds by words are weighed with its cosines to the topic and to the topic's terms.
_BY_WORDS, _BY_TOPIC, _BY_TERMS, _WITH_MEANING = 0.5, 11.0, 4.2, -2.9
_LEAST_ODDS, _MOST_ODDS = -4.0, 6.9
_HOT_RELEVANCE = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    relevance: float
    """From 0 to 1. It depends only on the page and the topic."""
    hot: bool
    vocabulary: Vector
    """The page's most telling words, as a vector of length 1."""
    gist: "Vectors | None" = None
    """Its meaning, where a model is in use."""


@dataclass(frozen=True)
class TopicTerms:
    """A topic as it is stored with a crawl, so that a resumed crawl looks for the same words."""

    language: str
    terms: dict[str, float] = field(default_factory=dict)
    broader: dict[str, float] = field(default_factory=dict)
    parts: list[list[list[str]]] = field(default_factory=list)
    """For each alternative of the topic, the terms of each of its words. A page should have something of each word."""
    vocabulary: Vector = field(default_factory=dict)
    """What the example pages have in common."""
    strict: bool = False
    """Whether a page is hot by its relevance, or without a model by having each word too; else by its terms' count."""
    senses: dict[str, list[int]] = field(default_factory=dict)
    """The chosen senses of each word, as WordNet numbers them."""
    model: str | None = None
    """The embedding model, which is given the topic's `wordings` and the gists of its `examples`."""
    wordings: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)


def logistic(value: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, value))))


def vocabulary(text: Iterable[str], tokens: Tokens) -> Vector:
    counts = Counter(text)
    least = 2 if len(counts) > 2 * _VOCABULARY else 1
    weights = {word: (1 + math.log(count)) * tokens.rarity(word) for word, count in counts.items() if count >= least}
    return unit({word: weight for word, weight in heaviest(weights, _VOCABULARY).items() if weight})


def example_terms(pages: list[Page], language: str) -> tuple[dict[str, float], Vector]:
    """The words that mark these pages, weighted, and the pages' mean vocabulary. Shared words weigh the most."""
    tokens, spelling = Tokens(language), dict[str, str]()
    vectors = []
    for page in pages:
        text = page.text()
        vectors.append(vocabulary(tokens.of(text), tokens))
        spelling |= {token: word for word in set(words(text.lower())) for token in tokens.of(word)[:1]}
    summed, holding = total(vectors), Counter(chain.from_iterable(vectors))
    best = heaviest({word: weight * holding[word] for word, weight in summed.items()}, _EXAMPLE_TERMS)
    top = max(best.values(), default=1)
    terms = {spelling.get(word, word): round(0.9 * weight / top, 3) for word, weight in best.items()}
    return terms, {word: weight / len(pages) for word, weight in heaviest(summed, _VOCABULARY).items()}


class Topic:
    """A topic given by words. Its weights were set on those topics of benchmarks/topics that are not held out."""

    def __init__(self, terms: TopicTerms, hot_above: int = HOT_ABOVE, embeddings: "Embeddings | None" = None) -> None:
        self.terms, self._hot_above = terms, hot_above
        self.tokens = Tokens(terms.language, tuple(term for term, weight in terms.terms.items() if weight == 1))
        self.phrases = weighted_phrases(terms.terms, self.tokens)
        self._broader = weighted_phrases(terms.broader, self.tokens)
        self._parts = [[{tuple(self.tokens.of(term)) for term in part} for part in parts] for parts in terms.parts]
        self._meaning = embeddings and embeddings.topic(terms.wordings, terms.examples, list(heaviest(terms.terms)))

    @property
    def meaning(self) -> "TopicMeaning | None":
        """None without a model, as on a cluster's worker that cannot get it."""
        return self._meaning if self._meaning and self._meaning.embeddings.encoder else None

    def judge(self, page: Page) -> Verdict:
        blocks = [self.tokens.of(block.text) for block in page.content()]
        matches = [match for block in blocks for match in self.phrases.longest(block)]
        length = sum(map(len, blocks)) + 50
        opening = self._total(list(islice(chain(*blocks), _OPENING_WORDS)))
        title = max((match.value for match in self.phrases.longest(self.tokens.of(page.title))), default=0)
        balance = self._balance(Counter(match.phrase for match in matches))
        odds = (
            2.0
            + 0.7 * math.log(0.002 + sum(match.value for match in matches) / length)
            + 0.15 * math.log(0.0005 + sum(match.value > 0.85 for match in matches) / length)
            + 1.2 * math.log(0.5 + opening)
            + 1.2 * title
            + 1.5 * math.log(balance)
        )
        hot = sum(match.value >= _COUNTED_WEIGHT for match in matches) > self._hot_above
        relevance, telling = logistic(odds) if matches or title else 0.0, vocabulary(chain(*blocks), self.tokens)
        if not (meaning := self.meaning):
            return Verdict(relevance, hot and (balance == 1 or not self.terms.strict), telling)
        gist = meaning.of_page(page)
        odds = _BY_WORDS * (max(_LEAST_ODDS, min(_MOST_ODDS, odds)) if relevance else _LEAST_ODDS) + _WITH_MEANING
        relevance = logistic(odds + _BY_TOPIC * meaning.to_topic(gist)[0] + _BY_TERMS * meaning.to_terms(gist)[0])
        return Verdict(relevance, relevance >= _HOT_RELEVANCE if self.terms.strict else hot, telling, gist[0])

    def term_weight(self, name: str) -> float:
        """0 unless the whole name is a term."""
        return self.phrases.values.get(tuple(self.tokens.of(name)), 0.0)

    def _total(self, tokens: list[str]) -> float:
        return sum(match.value for match in self.phrases.longest(tokens))

    def _balance(self, found: Counter[Phrase]) -> float:
        """1 if the page has a fair share of each word of an alternative ("marine mammals"), down to 0.1.

        Of a sentence's many words, it may lack half.
        """
        shares = []
        for parts in self._parts:
            counts = sorted(sum(count for phrase, count in found.items() if phrase in part) for part in parts)
            least = counts[len(counts) // 2 if len(counts) > _FEW_WORDS else 0]
            shares.append(len(counts) * least / max(1, sum(counts)))
        return min(1.0, 0.1 + 3 * max(shares, default=1))

    def name_score(self, name: str) -> float:
        """From 0 to 1 for a link's words: the best term in them, how much of them is terms, and whether the last is."""
        tokens = self.tokens.of(name)
        matches = self.phrases.longest(tokens)
        if not matches:
            return 0.0
        telling = max(1, sum(token not in self.tokens.stop_words for token in tokens))
        covered = min(1, sum((match.end - match.start) * match.value for match in matches) / telling)
        last = matches[-1].value if matches[-1].end == len(tokens) else 0
        return 0.4 * max(match.value for match in matches) + 0.33 * covered + 0.27 * last

    def approach_score(self, name: str) -> float:
        """From 0 to 1: whether the words name something broader than the topic."""
        return self._broader.values.get(tuple(self.tokens.of(name)), 0.0)

    def passage_score(self, text: str) -> float:
        tokens = self.tokens.of(text)
        return min(1.0, 5 * self._total(tokens) / (len(tokens) + 10))


class ModelTopic(Topic):
    """A topic given by one label of a trained classifier."""

    def __init__(self, model: "Model", label: str) -> None:
        super().__init__(TopicTerms(model.languages[0]))
        self._model, self._label = model, label
        self._prior = model.text_scores("")[label]

    def judge(self, page: Page) -> Verdict:
        scores = self._model.scores(page)
        hot = scores[self._label] == max(scores.values())
        return Verdict(scores[self._label], hot, vocabulary(self.tokens.of(page.text()), self.tokens))

    def name_score(self, name: str) -> float:
        """How far the words raise the label above what it gets with no words at all."""
        return max(0.0, self._model.text_scores(name)[self._label] - self._prior) / max(0.01, 1 - self._prior)

    def passage_score(self, text: str) -> float:
        return self.name_score(text[:500])
