"""The question as a site's search and its indexes are asked it."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import or_

from hyperslice.core.memo import Memo
from hyperslice.page.model import Page
from hyperslice.passages.asking import GRAMMAR, question_proper
from hyperslice.passages.query import terms_of
from hyperslice.passages.question import Question
from hyperslice.text.commonness import LANGUAGES, commonness
from hyperslice.text.korean import is_korean, korean_stem
from hyperslice.text.words import fold, words

_LONGEST = 60  # characters


def keywords(question: Question, start: Page) -> list[str]:
    """Its telling words as they were typed, the rarest first. The site's own name and the circumstances come last."""
    typed = (part for term in terms_of(question.query.wanted) for word in words(term.text) for part in _parts(word))
    telling = {fold(word): word for word in typed if question.own_bits(word) and len(word) <= _LONGEST}
    title, asked = question.marks(start.title), fold(question_proper(question.query.text))

    def place(folded: str) -> tuple[bool, float, int]:
        usual = commonness(telling[folded].lower(), question.language) if question.language in LANGUAGES else 0
        bits = question.own_bits(folded)
        return title & bits == bits or folded not in asked or len(folded) < 2, usual, -len(folded)

    return [telling[folded] for folded in sorted(telling, key=place)]


def _parts(word: str) -> Iterator[str]:
    yield from [korean_stem(word)] if is_korean(word) else filter(None, GRAMMAR.split(word))


class QuickMarks:
    """A question's marks for a whole site's vocabulary. In English, a word's first letters rule most of it out."""

    def __init__(self, question: Question) -> None:
        self._question = question
        beginnings = (word[: 2 if len(word) < 5 else 3] for word in question.spellings)
        self._sieve = re.compile("|".join(map(re.escape, beginnings)) if question.language == "en" else "")
        self._tokens = Memo(self._of_token)

    def _of_token(self, token: str) -> int:
        return self._question.marks(token) if not token.isascii() or self._sieve.search(token.lower()) else 0

    def of_tokens(self, text: str) -> list[int]:
        """Of each run between spaces that has any."""
        return list(filter(None, map(self._tokens.__getitem__, text.split())))

    def of(self, text: str) -> int:
        return reduce(or_, self.of_tokens(text), 0)

    def matches(self, text: str) -> bool:
        return bool(self.of(text) & self._question.content)
