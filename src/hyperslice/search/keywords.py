"""The question as a site's search and its indexes are asked it."""

from collections.abc import Iterator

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
