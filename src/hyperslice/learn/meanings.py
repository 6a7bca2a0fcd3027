"""What pages are about, as the embeddings of their leading terms. So no text is needed, and none is kept."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hyperslice.learn.term_space import Counted, TermSpace
from hyperslice.passages.quantising import quantised, restored
from hyperslice.text.vectors import heaviest

_LEADING_TERMS = 20  # they match a reader's next page better than the title does, or the opening


@dataclass(frozen=True)
class PageEmbedder:
    """A model, by its name."""

    name: str
    vectors: Callable[[list[str]], Iterable[NDArray[np.float16]]]
    multilingual: bool

    def of(self, page: Counted, words: Mapping[str, str]) -> bytes | None:
        """None for a page in a language that the model does not know."""
        if not (page.counts and (self.multilingual or page.language == "en")):
            return None
        leading = heaviest(TermSpace((), {}).vector(page, words), _LEADING_TERMS)
        [vector] = self.vectors([" ".join(words[term] for term in leading)])
        return quantised(vector)


@dataclass(frozen=True)
class Meanings:
    """Of some pages, a row each. That of a page without a meaning is NaN, as are its cosines."""

    rows: NDArray[np.float32]

    @classmethod
    def of(cls, stored: Sequence[bytes | None]) -> Self:
        rows = np.full((len(stored), max(map(len, filter(None, stored)), default=1)), np.nan, np.float32)
        for number, data in enumerate(stored):
            if data and len(data) == rows.shape[1]:
                rows[number] = restored(data)
        return cls(rows)

    def among(self, numbers: Iterable[int]) -> Self:
        return type(self)(self.rows[list(numbers)])

    def cosines(self, other: Self) -> NDArray[np.float32]:
        if self.rows.shape[1] != other.rows.shape[1]:
            return np.full((len(self.rows), len(other.rows)), np.nan, np.float32)
        cosines: NDArray[np.float32] = np.einsum("ik,jk->ij", self.rows, other.rows)
        return cosines
