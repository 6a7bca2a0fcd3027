"""From ranked passages to what is shown: within one word budget, without repeats, each readable alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from math import log
from operator import or_

from hyperslice.page.model import Block, Page
from hyperslice.slicing.passages import Passage, only_leads_on
from hyperslice.slicing.question import Question
from hyperslice.slicing.scan import Coverage
from hyperslice.text.sentences import sentences
from hyperslice.text.words import count_words, word_spans

GAP = "[…]"
FURTHEST_BEHIND = 7.0
"""Scores are log odds. A passage that is further than this behind the best one would only be padding."""
LEAST_COVER = 0.6
"""The more fully the best passage covers the question, the more of it any other has to cover."""
_SIZES = (120, 100, 80, 70)  # the most words for the first passages, and for all later ones
_SHORTEST = 12
_LEAD_WORDS, _CODE_WORDS = 25, 40
_THRIFT = (0.3, 1.2)
_SAME = 0.8
_MOST_LINKS = 2
_WIDER_WITH_BONUS = 1.7  # embeddings and profiles spread the scores out


@dataclass(slots=True)
class Excerpt:
    """Blocks of one section. `parts` gives the text that is shown of each, by its index."""

    best: Passage
    parts: dict[int, str] = field(default_factory=dict)

    @property
    def page(self) -> Page:
        return self.best.page

    def runs(self) -> Iterator[tuple[Block, str, bool]]:
        """Each block in the page's order, its text, and whether a gap that its text does not mark comes before it."""
        previous = None
        for index in sorted(self.parts):
            text = self.parts[index]
            gap = previous is not None and index > previous + 1
            marked = text.startswith(GAP) or (previous is not None and self.parts[previous].endswith(GAP))
            yield self.page.blocks[index], text, gap and not marked
            previous = index

    @property
    def text(self) -> str:
        return "\n".join(f"{GAP}\n{text}" if gap else text for _, text, gap in self.runs())


def choose_excerpts(ranked: list[Passage], question: Question, cover: Coverage, max_words: int | None) -> list[Excerpt]:
    """The best passages that fit the budget. Those of one section are joined, at the rank of the best."""
    excerpts: dict[tuple[str, int], Excerpt] = {}
    shown: list[set[tuple[str, str]]] = []
    left = max_words or 10**9
    thrift = question.blend({"thrift": _THRIFT})["thrift"]

    def worth(passage: Passage) -> float:
        """The log odds for each word spent, so that two short passages may take the place of a long one."""
        return passage.score - thrift * log(min(80, max(25, passage.scan.sizes[passage.block.index])))

    by_worth = [*ranked[:1], *sorted(ranked[1:], key=worth, reverse=True)]
    for passage in _worth_showing(by_worth, cover):
        if shown and left < _SHORTEST:
            break
        shingles = _shingles(passage.block)
        if any(len(shingles & other) > _SAME * max(len(shingles), 0.7 * len(other)) for other in shown):
            continue
        key = passage.page.url, passage.scan.section[passage.block.index]
        before = excerpts.get(key) or Excerpt(passage)
        size = _SIZES[min(len(shown), len(_SIZES) - 1)] * max(1, (max_words or 5000) // 1000)
        room = left + count_words(before.text)
        if after := _extended(before, passage, question, cover, size, room):
            excerpts[key], left = after, room - count_words(after.text)
            shown.append(shingles)
    return sorted(excerpts.values(), key=lambda excerpt: (only_leads_on(excerpt.best.block), -excerpt.best.score))


def single_excerpt(passage: Passage, question: Question, cover: Coverage, max_words: int | None) -> Excerpt | None:
    return _extended(Excerpt(passage), passage, question, cover, _SIZES[0], max_words or 10**9)


def _worth_showing(ranked: list[Passage], cover: Coverage) -> list[Passage]:
    """The content, and what the template has that the content lacks. Lists of links come last."""
    content = [passage for passage in ranked if not passage.aside][:20]
    held = reduce(or_, (passage.with_headings for passage in content), 0)
    best_cover = max((cover[passage.with_headings] for passage in content), default=0)
    fuller = [passage for passage in ranked if passage.aside and cover[passage.marks] > best_cover]
    links = [p for p in fuller if only_leads_on(p.block) and cover[held | p.marks] > cover[held]]
    shown = [p for p in ranked if not p.aside or (p in fuller and not only_leads_on(p.block))]
    if not shown:
        return links[:_MOST_LINKS]
    floor = shown[0].score - FURTHEST_BEHIND * (_WIDER_WITH_BONUS if shown[0].bonus else 1)
    least_cover = LEAST_COVER * shown[0].covered ** 4
    kept = [p for p in shown if p.aside or (p.score >= floor and max(p.covered, p.closeness) >= least_cover)]
    return kept + links[:_MOST_LINKS]


def _shingles(block: Block) -> set[tuple[str, str]]:
    tokens = re.findall(r"\w+", block.text[:3000].lower())
    return set(pairwise(["", *tokens]))


def _extended(
    excerpt: Excerpt, passage: Passage, question: Question, cover: Coverage, size: int, room: int
) -> Excerpt | None:
    """The excerpt with one more passage and what it needs to be understood, in at most `room` words."""
    block, blocks = passage.block, passage.page.blocks
    parts = dict(excerpt.parts)

    def put(other: Block, most: int, *, opening: bool = False) -> bool:
        if other.index in parts and (other is not block or parts[other.index] == other.text):
            return True
        others = {index: text for index, text in parts.items() if index != other.index}
        free = room - count_words(Excerpt(passage, others).text) - 2 * bool(others)
        if free < min(_SHORTEST, count_words(other.text)) and others:
            return False
        language = passage.page.language
        text = _trim(other, min(most, free), question, None if opening else cover, language)
        if text:
            parts[other.index] = text
        return bool(text)

    if not put(block, size):
        return None
    if lead := _lead(passage):
        put(lead, _LEAD_WORDS, opening=True)
    if parts[block.index].endswith((":", "：")):
        for following in blocks[block.index + 1 : block.index + 2]:
            if following.kind != "heading" and following.dropped is None:
                put(following, _CODE_WORDS, opening=True)
    return Excerpt(max(excerpt.best, passage, key=lambda one: one.score), parts)


def _lead(passage: Passage) -> Block | None:
    """A row's header, a definition's term, or the sentence that introduces a listing."""
    block, page = passage.block, passage.page
    if block.kind == "row":
        box = block.box.parent
        while box and box.tag != "table":
            box = box.parent
        return page.layout.headers.get(box) if box and block.context else None
    start = passage.scan.section[block.index]
    if 0 <= start < block.index and page.blocks[start].kind == "term":
        return page.blocks[start]
    previous = page.blocks[block.index - 1] if block.index else None
    introduces = previous and previous.kind == "paragraph" and previous.text.endswith((":", "："))
    return previous if introduces and block.kind in ("code", "item") and previous and not previous.dropped else None


def _trim(block: Block, most: int, question: Question, cover: Coverage | None, language: str | None) -> str:
    """The whole text if it fits, else its best run of sentences (lines, of code). Without `cover`, its first."""
    text = block.text
    if count_words(text) <= most:
        return text
    if most < 3:
        return cut_words(text, 0, most, mark=False)
    spans = _spans(text, text.splitlines() if block.kind == "code" else sentences(text, language))
    sizes = [count_words(text[start:end]) for start, end in spans]
    marks = [question.marks(text[start:end]) if cover is not None else 0 for start, end in spans]
    worth = [cover[m] if cover is not None else 0 for m in marks]
    best: tuple[float, int, int] = (-1.0, 0, 0)
    for first in range(len(spans)):
        if first and not any(marks[first : first + 3]):
            continue
        size, held, last = 0, 0, first
        while last < len(spans) and (last == first or size + sizes[last] <= most - 2):
            size, held, last = size + sizes[last], held | marks[last], last + 1
        value = (cover[held] if cover is not None else 0) + 0.2 * sum(worth[first:last]) + 0.05 * (first == 0)
        best = max(best, (value + 0.02 * worth[first], -first, last))
    first, last = -best[1], best[2]
    run = text[spans[first][0] : spans[last - 1][1]]
    if count_words(run) > most - 2:  # one very long sentence
        hit = next(iter(question.highlights(run) if cover is not None else ()), (0, 0))[0]
        skipped = min(max(0, count_words(run[:hit]) - most // 3), count_words(run) - most + 2)
        run = cut_words(run, skipped, most - 2, mark=False)
    joint = "\n" if block.kind == "code" else " "
    return joint.join([GAP] * (not text.lstrip().startswith(run.lstrip())) + [run] + [GAP] * (not text.endswith(run)))


def _spans(text: str, pieces: list[str]) -> list[tuple[int, int]]:
    spans, place = [], 0
    for piece in pieces:
        if piece.strip():
            start = text.index(piece, place)
            spans.append((start, place := start + len(piece)))
    return spans


def cut_words(text: str, first: int, most: int, *, mark: bool = True) -> str:
    """At most `most` words, from the `first` on. With `mark`, a gap mark at the end is one of them."""
    spans = word_spans(text)[first:]
    if len(spans) <= most:
        return text[spans[0][0] :] if first and spans else text
    if mark and most > 1:
        return f"{text[spans[0][0] : spans[most - 2][1]]} {GAP}"
    return text[spans[0][0] : spans[most - 1][1]] if most > 0 else ""
