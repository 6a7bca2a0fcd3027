"""Which sense of a topic's word a site means, by its first pages and how they use the word."""

import math

from hyperslice.collect.meaning import Embeddings, gist
from hyperslice.page.model import Page
from hyperslice.text.terms import Analyzer

_WORDS_AROUND = 12
_USES_A_PAGE, _MOST_USES = 5, 25
_HALF_SURE = 3  # uses
_PER_COSINE = 32  # in log odds; set on 40 ambiguous words of four sites


class Usage:
    def __init__(self, topic: str, words: list[str], language: str, embeddings: Embeddings) -> None:
        self._analyzer, self._embeddings = Analyzer(language), embeddings
        self._stems = {word: self._analyzer.stems(word) for word in words}
        self._gists: list[str] = []
        # The topic's other words are the surest use of all.
        self._uses = {word: [use] * 2 if (use := self._use(topic, word)) else [] for word in words}

    def note(self, page: Page) -> None:
        self._gists.append(gist(page))
        for word, uses in self._uses.items():
            room = min(_MOST_USES, len(uses) + _USES_A_PAGE)
            for block in page.content():
                if (
                    len(uses) < room
                    and block.kind != "code"
                    and (use := self._use(block.text, word)) not in ("", *uses)
                ):
                    uses.append(use)

    def _use(self, text: str, word: str) -> str:
        """The stretch around the word's first place. The word alone, as in a heading, tells nothing."""
        stems, tokens = self._stems[word], text.split()
        for at in range(len(tokens) if len(tokens) > len(stems) else 0):
            if self._analyzer.stems(" ".join(tokens[at : (end := at + len(stems))])) == stems:
                return " ".join(tokens[max(0, at - _WORDS_AROUND) : end + _WORDS_AROUND])
        return ""

    def __call__(self, word: str, descriptions: list[list[str]]) -> list[float]:
        """How many times likelier the site makes each of the senses so described."""
        if not (uses := self._uses.get(word)):
            return [1.0] * len(descriptions)
        around = 0.6 * self._embeddings.mean(uses) + 0.4 * self._embeddings.mean(self._gists or uses)
        weight = _PER_COSINE * len(uses) / (len(uses) + _HALF_SURE)
        cosines = ((self._embeddings.of(ways).mean(axis=0) * around).sum() for ways in descriptions)
        return [math.exp(weight * cosine) for cosine in cosines]
