"""Phrases, AND and NOT, applied to ranked passages."""

from hyperslice.passages.passage import Passage
from hyperslice.passages.query import Expression, Group, Term, terms_of
from hyperslice.passages.question import Question
from hyperslice.passages.terms import Finders
from hyperslice.text.matcher import Closeness


class Operators:
    """A word beside AND matches as it does alone. In a phrase or after NOT, one that only begins alike does not."""

    def __init__(self, question: Question) -> None:
        query, self._question = question.query, question
        self._finders = Finders(query, question.language, Closeness.PART)
        self._phrases = {term for term in terms_of(query.wanted) if term.phrase}
        words = (term for term in terms_of(query.wanted) if term.text.isalpha() and not term.phrase)
        self._words = {term: question.own_bits(term.text) for term in words}
        self.is_strict = bool(self._phrases or query.excluded or _has_and(query.wanted))

    def allowed(self, passages: list[Passage], language: str | None) -> dict[Passage, float]:
        """Those of one page's passages that pass, each with the share of the query's phrases that it holds."""
        if not self.is_strict or not passages:
            return dict.fromkeys(passages, 0.0)
        finder = self._finders[language]

        def found_in(*texts: str) -> tuple[set[Term], set[Term]]:
            """The terms that stand in the texts, and those too that stand there loosely."""
            marks = self._question.marks(" ".join(texts))
            close = set().union(*map(finder.found_in, texts)) if marks else set[Term]()
            return close, close | {term for term, bits in self._words.items() if bits and marks & bits == bits}

        found = {p: found_in(*p.headings[-1:], *(part.text for part in (*p.lead, *p.parts))) for p in passages}
        active = finder.active(found_in(passages[0].title)[1].union(*(loose for _, loose in found.values())))
        return {
            passage: len(close & self._phrases) / max(1, len(self._phrases))
            for passage, (close, loose) in found.items()
            if loose & active and not finder.excludes(close)
        }


def _has_and(expression: Expression) -> bool:
    return isinstance(expression, Group) and (expression.every or any(map(_has_and, expression.parts)))
