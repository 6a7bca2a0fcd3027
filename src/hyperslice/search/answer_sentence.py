"""Which sentence of a fragment answers best."""

from collections.abc import Callable
from dataclasses import replace

from hyperslice.passages.question import Question
from hyperslice.passages.scan import Coverage
from hyperslice.passages.trimming import GAP, sentence_spans
from hyperslice.search.meaning import Lane, Meaning
from hyperslice.search.results import Fragment

_MARKED = 3
_MOST_SENTENCES = 16
_MEANING_WEIGHT = 3.0
_SHORTEST = 5  # words


async def mark_answers(
    fragments: list[Fragment],
    question: Question,
    cover: Coverage,
    meaning: Meaning | None,
    until: Callable[[], float],
    *,
    quick: bool,
) -> list[Fragment]:
    """The fragments, the first few with their `answer`. To be `quick`, only the first one's is chosen by meaning."""
    found = [sentences_of(fragment.text, question.language) for fragment in fragments[:_MARKED]]
    texts = [text for sentences in found[: 1 if quick else None] for text in sentences if len(sentences) > 1]
    cosines: dict[str, float] = {}
    if meaning:
        meaning.want(Lane.LEADERS, texts)
        await meaning.wait(Lane.LEADERS, until)
        cosines = meaning.cosines(texts)

    def worth(text: str) -> float:
        states = text.count(" ") + 1 >= _SHORTEST and not text.endswith(("?", "？"))
        return states + cover[question.marks(text)] + _MEANING_WEIGHT * cosines.get(text, 0)

    spans = (sentences[max(sentences, key=worth)] if sentences else None for sentences in found)
    return [replace(one, answer=span) for one, span in zip(fragments, spans, strict=False)] + fragments[_MARKED:]


def sentences_of(text: str, language: str) -> dict[str, tuple[int, int]]:
    found: dict[str, tuple[int, int]] = {}
    for start, end in sentence_spans(text, language, code=True):
        line = text[start:end].replace(GAP, " " * len(GAP))
        for first, last in sentence_spans(line, language):
            found.setdefault(line[first:last], (start + first, start + last))
    return dict(list(found.items())[:_MOST_SENTENCES])
