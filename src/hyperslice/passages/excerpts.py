"""From ranked passages to what is shown: within one word budget, without repeats, each readable alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Self

from hyperslice.passages.hits import Hit
from hyperslice.passages.passage import LISTED, Part
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Coverage
from hyperslice.passages.trimming import GAP, trim
from hyperslice.text.words import count_words

FURTHEST_BEHIND = 5.5
"""Scores are log odds. A passage that is further than this behind the best one would only be padding."""
_MANY, _STRICTER = 12, 2.5  # after so many passages, further ones must be nearer by so much
_SHORTEST, _LEAD_WORDS = 12, 20
_SAME = 0.8
_MOST_LINKS = 2
_COMPARED = 30  # passages that are searched for the other side of a comparison


@dataclass(slots=True)
class Excerpt:
    """What is shown of one passage, or of several that follow each other."""

    best: Hit
    parts: list[Part]
    unfinished: bool = False
    """It ends inside a list or a table."""
    joined: tuple[Hit, ...] = ()
    """Those that follow the best."""

    def lines(self) -> Iterator[Part | None]:
        return with_gaps(self.parts, unfinished=self.unfinished)

    @property
    def text(self) -> str:
        text = "\n".join(marked(part) if part else GAP for part in self.lines())
        return text.replace(f"{GAP}\n{GAP}", GAP)


def with_gaps(parts: list[Part], *, unfinished: bool = False) -> Iterator[Part | None]:
    """Each part, and None for a gap that no part marks."""
    previous = None
    for part in parts:
        if previous and part.block > previous.block + 1 and not (previous.rest or part.start):
            yield None
        yield (previous := part)
    if unfinished and previous and not previous.rest:
        yield None


def marked(part: Part) -> str:
    """Its text, with a mark where its block was cut."""
    return ("\n" if part.kind == "code" else " ").join([GAP] * (part.start > 0) + [part.text] + [GAP] * (part.rest > 0))


def choose_excerpts(
    ranked: list[Hit],
    question: Question,
    cover: Coverage,
    max_words: int | None,
    furthest_behind: float = FURTHEST_BEHIND,
) -> list[Excerpt]:
    """The best passages that fit the budget."""
    excerpts: list[Excerpt] = []
    shown: list[_Gist] = []
    left = max_words or 10**9
    for hit in _both_sides(_worth_showing(ranked, cover, furthest_behind), ranked, question):
        if shown and left < _SHORTEST:
            break
        gist = _Gist.of(hit, question)
        if not any(map(gist.repeats, shown)) and (excerpt := fitted(hit, question, cover, left)):
            left -= count_words(excerpt.text)
            shown.append(gist)
            if not (excerpts and _join(excerpts[-1], excerpt)):  # joined to an earlier one, it would jump the queue
                excerpts.append(excerpt)
    return excerpts


def fitted(hit: Hit, question: Question, cover: Coverage, room: int) -> Excerpt | None:
    """A passage with its term or header in at most `room` words: whole, or else around its best part."""
    passage = hit.passage
    lead = [trim(part, _LEAD_WORDS, question, cover) for part in passage.lead]
    parts = list(passage.parts)
    best = (
        max(range(len(parts)), key=lambda i: cover[question.marks(parts[i].text)]) if passage.words > room - 40 else 0
    )
    while count_words((excerpt := Excerpt(hit, lead + parts, _goes_on(hit, parts))).text) > room:
        if len(parts) > best + 1:
            parts.pop()
        elif best:
            parts, best = parts[1:], best - 1
        elif lead and room < _SHORTEST + _LEAD_WORDS:
            lead.pop()
        elif (most := parts[0].words - (count_words(excerpt.text) - room)) > 0 and room > 3:
            parts = [trim(parts[0], most, question, cover)]
        elif lead:
            lead.pop()
        else:  # no room even for the marks
            return Excerpt(hit, [trim(parts[0], room, question, cover)._replace(start=0, rest=0)])
    return excerpt


def _goes_on(hit: Hit, parts: list[Part]) -> bool:
    after = hit.passage.parts[hit.passage.parts.index(parts[-1]) + 1 :] if parts[-1] in hit.passage.parts else ()
    return parts[-1].kind in LISTED and (bool(after) or hit.passage.list_goes_on)


def _join(earlier: Excerpt, excerpt: Excerpt) -> bool:
    """Add an excerpt to one that it follows directly."""
    one, other = earlier.best.passage, excerpt.best.passage
    own = excerpt.parts[len(other.lead) :]
    if (one.page, one.section, one.lead) != (other.page, other.section, other.lead) or own != list(other.parts):
        return False
    last = earlier.parts[-1]
    if (
        len(earlier.parts) > len(one.lead) + len(one.parts)
        or last.rest
        or own[0][:1] != (last.block + 1,)
        or own[0].start
    ):
        return False
    earlier.parts += own
    earlier.joined += (excerpt.best,)
    earlier.unfinished = excerpt.unfinished
    return True


def _worth_showing(ranked: list[Hit], cover: Coverage, furthest_behind: float) -> list[Hit]:
    """The content, and what the template has that the content lacks. Mere links come last."""
    content = [hit for hit in ranked if not hit.aside][:20]
    held = reduce(or_, (hit.with_headings for hit in content), 0)
    best_cover = max((cover[hit.with_headings] for hit in content), default=0)
    fuller = [hit for hit in ranked if hit.aside and cover[hit.own] > best_cover]
    links = [hit for hit in fuller if hit.passage.is_link and cover[held | hit.own] > cover[held]]
    shown = [hit for hit in ranked if not hit.aside or (hit in fuller and not hit.passage.is_link)]
    floor = shown[0].score - furthest_behind if shown else 0
    near = [hit for place, hit in enumerate(shown) if hit.aside or hit.score >= floor + _STRICTER * (place >= _MANY)]
    return near + links[:_MOST_LINKS]


def _both_sides(shown: list[Hit], ranked: list[Hit], question: Question) -> list[Hit]:
    """For "A vs B": if the best passage has only one side, the best about the other comes second."""
    for side in question.sides if shown else ():
        if shown[0].with_headings & side != side:
            about = [hit for hit in ranked[:_COMPARED] if hit.with_headings & side == side and not hit.aside]
            about.sort(key=lambda hit: hit.label & side != side)
            return list(dict.fromkeys([shown[0], *about[:1], *shown[1:]]))
    return shown


@dataclass(frozen=True, slots=True)
class _Gist:
    """What tells a passage from a repeat of it."""

    shingles: set[tuple[str, str]]
    numbers: set[str] | None
    """None on another version of the site, where numbers differ as a matter of course."""
    label: int

    @classmethod
    def of(cls, hit: Hit, question: Question) -> Self:
        tokens = re.findall(r"\w+", hit.passage.text.lower())
        numbers = None if hit.by_words["another version"] else set(filter(str.isdigit, tokens))
        return cls(set(pairwise(["", *tokens])), numbers, 0 if hit.aside else hit.label & question.content)

    def repeats(self, shown: Self) -> bool:
        alike = len(self.shingles & shown.shingles) > _SAME * max(len(self.shingles), 0.7 * len(shown.shingles))
        same_facts = self.numbers is None or shown.numbers is None or self.numbers <= shown.numbers
        return alike and same_facts and not self.label & ~shown.label
