"""What a question finds in the passages of one page. Nothing here changes, so it may run on any thread."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import or_

from hyperslice.core.memo import Memo
from hyperslice.passages.passage import Passage
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Features
from hyperslice.passages.scan import Coverage

_FIRST_WORDS, OPENING_WORDS = 12, 60


@dataclass(slots=True, eq=False)
class Hit:
    """A passage, and which of the question's words stand where. The integers are marks, as `Question` defines them."""

    passage: Passage
    own: int
    occurrences: Counter[int]
    first_words: int
    pairs: int
    """Of the words that stand next to each other as they do in the question."""
    label: int
    """Of its term, or else of its nearest heading."""
    above: int
    """Of all its headings, its term and its table's header."""
    neighbours: int
    section: Counter[int]
    section_words: int
    opens_page: bool
    aside: bool = False
    """Part of the template, or a mere link: shown only if it has what the content lacks."""
    phrases: float = 0.0
    """The share of the query's phrases that it holds."""
    by_words: Features = field(default_factory=dict)
    word_score: float = 0.0
    features: Features = field(default_factory=dict)
    score: float = 0.0
    token_match: float | None = None
    _in_context: str = ""

    @property
    def in_context(self) -> str:
        """The text that is embedded."""
        self._in_context = self._in_context or self.passage.with_context()
        return self._in_context

    @property
    def with_headings(self) -> int:
        return self.own | self.above


def best_hits(passages: list[Passage], question: Question, cover: Coverage, most: int, *, all_: bool) -> list[Hit]:
    """The `most` promising by a rough score. Without `all_`, only those that have a word of the question."""
    marks = Memo(question.marks)
    tokens = [question.token_marks(passage.text) for passage in passages]
    found = [list(filter(None, some)) for some in tokens]
    own = [reduce(or_, some, 0) for some in found] + [0]
    sections: dict[int, Counter[int]] = {}
    sizes, rough, before = Counter[int](), [], 0
    for i, passage in enumerate(passages):
        sizes[passage.section] += len(tokens[i])
        if found[i]:
            sections.setdefault(passage.section, Counter()).update(found[i])
        label = marks[passage.term or (passage.headings[-1] if passage.headings else passage.title)]
        above = reduce(or_, [marks[part.text] for part in passage.lead] + [marks[h] for h in passage.headings], label)
        opens, before = before < OPENING_WORDS, before + len(tokens[i])
        named = (0 if passage.place else label) | (marks[passage.title] if opens else 0)
        if all_ or (own[i] | named) & question.content:
            score = cover[own[i]] + cover[own[i] | label] + cover[own[i] | above | own[i - 1] | own[i + 1]]
            rough.append((score + cover[named] + min(len(tokens[i]), 20) / 200 + 0.05 * opens, -i, label, above, opens))
    hits = []
    for _, negated, label, above, opens in heapq.nlargest(most, rough):
        i, passage = -negated, passages[-negated]
        hits.append(
            Hit(
                passage,
                own=own[i],
                occurrences=Counter(found[i]),
                first_words=reduce(or_, tokens[i][:_FIRST_WORDS], 0),
                pairs=_pairs(tokens[i], question) if len(found[i]) > 1 else 0,
                label=label,
                above=above,
                neighbours=own[i - 1] | own[i + 1],
                section=sections.get(passage.section) or Counter(),
                section_words=sizes[passage.section],
                opens_page=opens,
            )
        )
    return hits


def _pairs(tokens: list[int], question: Question) -> int:
    pairs, low = 0, (1 << question.size) - 1
    for (place, first), (later, second) in pairwise([(place, marks) for place, marks in enumerate(tokens) if marks]):
        if later - place <= 2 and (first & low) << 1 & second & low:
            pairs |= first | second
    return pairs
