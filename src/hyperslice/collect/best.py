"""The default link order of a topical crawl. Its priority is a guess at the chance that a link is on the topic.

It weighs what a link is called, the words around it, and every page that points to it. Pages are judged partly by
the vocabulary of the relevant pages so far, so the crawl is not bound to what the lexicon knows.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hyperslice.collect.clues import ClueReader, LinkClue
from hyperslice.collect.orders import Clue, LinkOrder, Origin
from hyperslice.collect.topic import Topic, Verdict, logistic
from hyperslice.crawling.disk_frontier import Evidence
from hyperslice.lexicon import widen
from hyperslice.lexicon.expand import is_sentence
from hyperslice.page.model import Link, Page
from hyperslice.text.vectors import cosine, heaviest

if TYPE_CHECKING:
    from hyperslice.collect.meaning import Centre

# In log odds: by words alone, and with meaning. The second were searched for the best harvest on the topics that are
# not held out (docs/benchmarks.md), then scaled so that a priority is the chance that the link's page is hot.
WEIGHTS: Mapping[str, tuple[float, float]] = {
    "start": (-5.5, -9.25),
    "name": (7.5, 2.189),
    "broader": (2, 0.822),
    "block": (2, 1.152),
    "near": (1.2, 1.283),
    "mean": (2, 2.753),
    "unknown": (2, 0.81),
    "for": (1.3, 0.138),
    "against": (-1.2, -0.177),
    "pages": (0, -0.522),
    "share": (0, 0.672),
    "depth": (-0.05, 0.123),
    "contents": (0, 0.511),
    "topic": (0, 4.078),
    "terms": (0, 3.468),
    "heading": (0, 3.206),
    "common": (0, -0.63),
    "length": (0, 0.664),
    "in_content": (0, 0.465),
    "kind": (0, 0.649),
    "last_kind": (0, 2.385),
    "other": (0, -0.764),
    "learned": (0, 2.216),
    "name_squared": (0, -0.645),
    "early_topic": (0, 1.536),
    "term": (0, 0.73),
    "late_broader": (2, -0.326),
    "sentence_name": (0, -0.787),
    "domain_term": (0, -0.58),
    "faint_term": (0, 0.872),
}
_LEARNED_WEIGHT = 12.0, 11.0  # of the learned vocabulary in judging a page
_LEARNED_WORDS = 1500
_LEARN_ABOVE = 0.4
_USUAL_COSINE = 0.12
_USUAL_COMMONNESS = 1.0
_DOMAIN_WEIGHT, _NEAR_WEIGHT = widen.WEIGHTS["domain"], 0.025
_PROMISING, _PROMISING_COSINE = 0.4, 0.5
# A link's evidence: sums over the pages that point to it, and the most that any has said. New names go at the end.
_EVIDENCE = (
    *("pages", "relevant", "name", "broader", "block", "near", "depth", "share", "unknown", "kind", "last_kind"),
    *("other", "common", "length", "contents", "in_content", "term", "topic", "terms", "heading"),
)
_MOST_SAID = [name for name in _EVIDENCE if name in LinkClue._fields and name not in ("block", "near", "share")]


class BestFirst(LinkOrder):
    revises = True

    def __init__(self, topic: Topic | None, state: Any = None) -> None:
        super().__init__(topic)
        examples = self.topic.terms.vocabulary
        learned, pages, *centre = state or ({word: 3 * weight for word, weight in examples.items()}, 3 * bool(examples))
        self._learned: dict[str, float] = learned
        self._pages: float = pages
        self._reader = ClueReader(self.topic)
        self._is_sentence = any(is_sentence(text, self.topic.terms.language) for text in self.topic.terms.wordings)
        self._centre: Centre | None = None
        if self.topic.meaning:
            self._centre = self.topic.meaning.centre(*centre)
        self._weights = {name: weights[bool(self._centre)] for name, weights in WEIGHTS.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._topic, ({}, 0, *self.state()[2:]))  # `clues` needs no more

    def state(self) -> Any:
        learned = {word: round(weight, 3) for word, weight in self._learned.items()}
        return learned, self._pages, *([self._centre.state()] if self._centre else [])

    @property
    def _sureness(self) -> float:
        """From 0 to 1, as relevant pages are found."""
        return self._pages / (self._pages + 3)

    def clues(self, page: Page, links: list[Link]) -> list[Clue]:
        return list(self._reader.of_links(page, links, self._centre))

    def address_clue(self, url: str) -> Clue | None:
        clue = self._reader.of_address(url)
        return clue if self.is_promising(clue) else None

    def is_promising(self, clue: Clue) -> bool:
        said = LinkClue(*clue)
        return said.name >= _PROMISING or said.topic >= _PROMISING_COSINE

    def weigh(self, verdict: Verdict | None) -> float:
        """The page's relevance, corrected by its likeness to the relevant pages so far. It learns from the page too."""
        assert verdict
        relevance = min(0.999, max(0.001, verdict.relevance))
        likeness = (cosine(verdict.vocabulary, self._learned) - _USUAL_COSINE) * self._sureness
        relevance = logistic(math.log(relevance / (1 - relevance)) + _LEARNED_WEIGHT[bool(self._centre)] * likeness)
        is_example = relevance > _LEARN_ABOVE and verdict.relevance > _LEARN_ABOVE / 4
        if is_example:
            self._pages += relevance
            for word, weight in verdict.vocabulary.items():
                self._learned[word] = self._learned.get(word, 0) + relevance * weight
            if len(self._learned) > 2 * _LEARNED_WORDS:
                self._learned = heaviest(self._learned, _LEARNED_WORDS)
        if self._centre and verdict.gist is not None:
            self._centre.learn(verdict.gist, relevance * is_example, 1 - relevance)
        return relevance

    def rank(self, url: str, clue: Clue, origin: Origin, known: Evidence | None) -> tuple[float, Evidence]:
        said = LinkClue(*clue)
        seen = dict.fromkeys(_EVIDENCE, 0.0) | {"depth": origin.depth} | dict(zip(_EVIDENCE, known or (), strict=False))
        # A menu says the same on every page, so only the first sightings of its links are evidence.
        say = 1 if said.in_content else 1 / (1 + seen["pages"]) ** 4
        for name, value in (("pages", 1), ("relevant", origin.weight), ("block", said.block), ("near", said.near)):
            seen[name] += say * value
        seen |= {name: max(seen[name], getattr(said, name)) for name in _MOST_SAID}
        seen |= {"depth": min(seen["depth"], origin.depth), "share": max(seen["share"], said.share * origin.weight)}
        features = self._features(seen, said)
        odds = sum(weight * features[name] for name, weight in self._weights.items())
        return logistic(odds), [round(value, 3) for value in seen.values()]

    def _features(self, seen: dict[str, float], said: LinkClue) -> dict[str, float]:
        pages, relevant = seen["pages"], seen["relevant"]
        mean = relevant / (pages + 0.5)
        return seen | {
            "start": 1,
            "block": seen["block"] / pages,
            "near": seen["near"] / pages,
            "mean": mean,
            "unknown": seen["unknown"] * mean,
            "for": math.log1p(relevant),
            # Only if anything speaks for the link: far from the topic, hubs are not shunned.
            "against": math.log1p(max(0, pages - relevant)) * min(1, 2 * (relevant + seen["name"])),
            "pages": math.log1p(pages),
            "depth": min(seen["depth"], 10),
            "contents": seen["contents"] / (1 + self._pages),
            "common": (seen["common"] - _USUAL_COMMONNESS) * self._sureness,
            "length": seen["length"] * self._sureness,
            "other": seen["other"] * self._sureness,
            "broader": seen["broader"] * (1 - self._sureness),
            "late_broader": seen["broader"] * self._sureness,
            "early_topic": seen["topic"] * (1 - self._sureness),
            "learned": said.learned * self._sureness,
            "name_squared": seen["name"] ** 2,
            "sentence_name": seen["name"] * self._is_sentence,  # one word of many says less
            "domain_term": abs(seen["term"] - _DOMAIN_WEIGHT) < _NEAR_WEIGHT,  # such words name pages of other subjects
            "faint_term": 0 < seen["term"] < _DOMAIN_WEIGHT - _NEAR_WEIGHT,
        }
