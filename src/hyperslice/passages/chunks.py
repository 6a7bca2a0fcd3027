"""A passage with all that is needed to find, rank and quote it once its page is gone."""

import heapq
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from hyperslice.core.memo import Memo
from hyperslice.page.model import Page
from hyperslice.page.structured import add_stated_facts
from hyperslice.passages.asking import operators_in
from hyperslice.passages.excerpts import with_gaps
from hyperslice.passages.hits import OPENING_WORDS
from hyperslice.passages.passage import Passage, cut_passages, lone_passages, only_leads_on
from hyperslice.passages.quoting import Quoter
from hyperslice.text.matcher import identifier_parts, units
from hyperslice.text.terms import Analyzer
from hyperslice.text.words import UNSPACED, fold, words

ABOVE = "#"
"""What a token begins with if it stands in a passage's title, headings or term, and not in its text."""
_MOST_ASIDES = 200
_LONGEST_TOKEN = 60
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True, slots=True, eq=False)
class Chunk:
    passage: Passage
    url: str
    """Leads to the spot."""
    markdown: str
    section_words: int = 0
    opens_page: bool = False
    aside: bool = False
    """Part of the template."""


def page_chunks(page: Page) -> list[Chunk]:
    """In the page's order, and then the asides."""
    add_stated_facts(page)
    quoter, passages = Quoter(page), cut_passages(page)
    sizes, before, chunks = Counter[int](), 0, []
    for passage in passages:
        sizes[passage.section] += passage.words

    def quoted(passage: Passage, *, aside: bool) -> tuple[Passage, str, str]:
        parts = [*passage.lead, *passage.parts]
        return passage, quoter.url(passage, parts, aside=aside), quoter.markdown(with_gaps(parts))

    for passage in passages:
        chunks.append(Chunk(*quoted(passage, aside=False), sizes[passage.section], before < OPENING_WORDS))
        before += passage.words
    dropped = (b for b in page.blocks if b.dropped not in (None, "title") and not only_leads_on(b))
    for block in heapq.nlargest(_MOST_ASIDES, dropped, lambda block: len(block.text)):
        chunks += [Chunk(*quoted(one, aside=True), one.words, aside=True) for one in lone_passages(page, block)]
    return chunks


def operator_token(operator: str) -> str:
    return f"_{operator.encode().hex()}"


class Tokeniser:
    """The words by which a passage is looked up. They are not stemmed, so that the one matcher can judge them."""

    def __init__(self, language: str | None) -> None:
        self._stem = Analyzer(language).stem
        self._of_run = Memo(lambda run: " ".join(token for word in words(run) for token in self._of_word(word)))

    def _of_word(self, word: str) -> list[str]:
        if _UNSPACED.match(word):
            return units(word)
        folded = fold(word)[:_LONGEST_TOKEN]
        stem = self._stem(folded)
        return [folded, *([] if folded.startswith(stem[:3]) else [stem]), *identifier_parts(word[:_LONGEST_TOKEN])]

    def _of_text(self, text: str) -> str:
        return " ".join([*map(self._of_run.__getitem__, text.split()), *map(operator_token, operators_in(text))])

    def of(self, chunk: Chunk) -> str:
        passage = chunk.passage
        above = [] if chunk.aside else [passage.title, *passage.headings, *(part.text for part in passage.lead)]
        context = dict.fromkeys(self._of_text(" ".join(above)).split())
        return " ".join([self._of_text(passage.text), *(ABOVE + token for token in context)])


@cache
def tokens_for(language: str | None) -> Tokeniser:
    return Tokeniser(language)
