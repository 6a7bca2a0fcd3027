"""How near a page or a link's name is to a crawl's topic in meaning."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hyperslice.fetch.models import ModelError, ready_encoder
from hyperslice.page.model import Page

if TYPE_CHECKING:
    from hyperslice.passages.embeddings import Encoder

Vectors = NDArray[np.float32]
_GIST_WORDS = 60
_SAMPLE_TERMS, _LEADING_TERMS = 60, 2000
_MOST_KEPT = 30_000  # vectors, of about 1 kB each


def gist(page: Page) -> str:
    """The title and the opening, which stand for a page."""
    prose = (block.text.split() for block in page.content() if block.kind != "code" and block.text != page.title)
    return f"{page.title}. {' '.join(islice(chain.from_iterable(prose), _GIST_WORDS))}"


def direction(vector: Vectors) -> Vectors:
    scaled: Vectors = vector / (np.linalg.norm(vector) + 1e-9)
    return scaled


class Embeddings:
    """A model's vectors, each made once. Sent to another machine, it loads the model there."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._kept: dict[str, NDArray[np.float16]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,)

    @cached_property
    def encoder(self) -> "Encoder | None":
        try:
            return ready_encoder(self.model, asked=False)
        except ModelError:
            return None

    def of(self, texts: Sequence[str]) -> Vectors:
        assert self.encoder
        if len(self._kept) > _MOST_KEPT:
            self._kept = {}
        kept = self._kept
        new = [text for text in dict.fromkeys(texts) if text not in kept]
        kept.update(zip(new, (one.vector for one in self.encoder.encode(new)), strict=True))
        return np.array([kept[text] for text in texts], np.float32)

    def topic(self, wordings: list[str], examples: list[str], terms: list[str]) -> "TopicMeaning":
        return TopicMeaning(self, wordings, examples, terms)

    def mean(self, texts: Sequence[str]) -> Vectors:
        return direction(self.of(texts).mean(axis=0))


class TopicMeaning:
    """`wordings` are the topic as written, `examples` the gists of example pages, and `terms` the heaviest first."""

    def __init__(self, embeddings: Embeddings, wordings: list[str], examples: list[str], terms: list[str]) -> None:
        self.embeddings = embeddings
        self._wordings = np.array([*embeddings.of(wordings), *([embeddings.mean(examples)] if examples else [])])
        leading = terms[:_LEADING_TERMS]
        self._terms = embeddings.mean(leading[:: max(1, len(leading) // _SAMPLE_TERMS)] or wordings or examples)

    def centre(self, state: Any = None) -> "Centre":
        return Centre(*state or ())

    def of_page(self, page: Page) -> Vectors:
        return self.embeddings.of([gist(page)])

    def to_topic(self, vectors: Vectors) -> list[float]:
        """Each one's cosine to the nearest wording."""
        return list(map(float, np.einsum("ik,jk->ij", vectors, self._wordings).max(axis=1)))

    def to_terms(self, vectors: Vectors) -> list[float]:
        """Each one's cosine to the mean of the terms, which for "mammal" is nearer to "alpaca" than the word is."""
        return list(map(float, np.einsum("ik,k", vectors, self._terms)))


class Centre:
    """What sets the relevant pages so far apart from the others, as a direction."""

    def __init__(self, relevant: Any = 0.0, others: Any = 0.0, others_weight: float = 0.0) -> None:
        self._others_weight = others_weight
        self._relevant, self._others = np.array(relevant, np.float32), np.array(others, np.float32)

    def state(self) -> Any:
        return self._relevant.tolist(), self._others.tolist(), self._others_weight

    def learn(self, vector: Vectors, relevant: float, other: float) -> None:
        self._relevant, self._others = self._relevant + relevant * vector, self._others + other * vector
        self._others_weight += other

    def likeness(self, vectors: Vectors) -> list[float]:
        towards = direction(self._relevant) - self._others / (self._others_weight + 3)
        return list(map(float, (vectors * towards).sum(axis=1)))
