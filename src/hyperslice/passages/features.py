"""The named features of a passage, which the ranker weighs."""

import re
from collections.abc import Mapping, Sequence
from math import log

from hyperslice.passages.hits import Hit
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Features
from hyperslice.passages.scan import Coverage

_BOILERPLATE = re.compile(
    r"(new|changed|added|deprecated) (in|since)|availability:|see also|source code:|raises an auditing|history$",
    re.IGNORECASE,
)
_BOILERPLATE_HEADINGS = ("see also", "synopsis", "compatibility", "authors", "author", "license", "history")
_ADDRESSES_READER = re.compile(r"\b(you|your|we|let.s|vous|usted|puede|anda|sie)\b", re.IGNORECASE)
_USUAL_COSINE = 0.4
_USUAL_MATCH, _MATCH_PER_COSINE = 0.55, 0.5


def prior_features(hit: Hit, question: Question) -> Features:
    """Those that no later page changes."""
    passage = hit.passage
    text, words, heading = passage.text, passage.words, passage.headings[-1] if passage.headings else ""
    code = sum([part.words for part in passage.parts if part.kind == "code"])
    return {
        "phrase": hit.phrases,
        "many words": (hit.own & question.content).bit_count() / question.content.bit_count(),
        "length": log(min(words, 32) / 32 + 0.05),
        "long": max(0, words - 50) / 50,
        "room taken": log(max(25, words) / 60),
        "opens its section": not passage.place,
        "late in its section": log(1 + passage.place),
        "opens the page": hit.opens_page,
        "only code": code == words,
        "has an example": 0 < code < words,
        "a definition": bool(passage.term),
        "a table": passage.parts[0].kind == "row",
        "a list": passage.parts[0].kind == "item",
        "addresses the reader": bool(_ADDRESSES_READER.search(text)),
        "boilerplate": bool(_BOILERPLATE.match(text)) or heading.lower() in _BOILERPLATE_HEADINGS,
        "links in it": min(1, passage.link_chars / max(1, len(text))),
    }


def word_features(hit: Hit, question: Question, cover: Coverage, title: int) -> Features:
    """`title` is the marks of the page's title."""
    passage = hit.passage
    name = passage.term or (passage.headings[-1] if passage.headings else passage.title)
    fading = 1 / (1 + passage.place)
    names_it = cover[hit.label] * question.density(name.partition("(")[0]) * fading if hit.label else 0
    defined = question.identifier_named(name)
    anchor = re.sub(r"[-.]", " ", passage.anchor or "") if not passage.place else ""
    return {
        "words": cover.bm25(hit.occurrences, 0.6 * (0.5 + passage.words / 100)),
        "words with headings": cover[hit.with_headings | title],
        "all the words": cover[hit.with_headings | title] ** 4,
        "same words": cover.of_same_words(hit.own | hit.label),
        "a scarce word": cover.of_scarce_words(hit.with_headings),
        "first words": cover[hit.first_words],
        "word order": cover[hit.pairs],
        "next passages": cover[hit.with_headings | title | hit.neighbours],
        "headings": cover[hit.above],
        "nearest heading": cover[hit.label] * fading,
        "heading is the question": names_it,
        "defines the name": defined and fading * (1 if (hit.above | title) & defined == defined else 0.4),
        "anchor is the question": cover[question.marks(anchor)] ** 2 * question.density(anchor) if hit.label else 0,
        "section": cover.bm25(hit.section, 0.6 * (0.5 + hit.section_words / 400)),
        "title over the opening": cover[title] * hit.opens_page,
    }


def meaning_features(hits: Sequence[Hit], cosines: Mapping[Hit, float]) -> list[Features]:
    """For each hit, all of which have a cosine: its own, and the best in its section and on its page."""
    in_section: dict[tuple[str, int], float] = {}
    on_page: dict[str, list[float]] = {}
    for hit in hits:
        key = hit.passage.page, hit.passage.section
        in_section[key] = max(cosines[hit], in_section.get(key, -1))
        on_page.setdefault(hit.passage.page, []).append(cosines[hit])
    pages = {page: sum(best := sorted(found)[-3:]) / len(best) for page, found in on_page.items()}
    return [
        {
            "meaning": cosines[hit] - _USUAL_COSINE,
            "meaning word by word": 0.0,
            "section's meaning": in_section[hit.passage.page, hit.passage.section] - _USUAL_COSINE,
            "page's meaning": pages[hit.passage.page] - _USUAL_COSINE,
        }
        for hit in hits
    ]


def expected_match(hit: Hit) -> float:
    """How well a passage with this cosine usually matches token by token."""
    return _USUAL_MATCH + _MATCH_PER_COSINE * hit.features["meaning"]


def note_token_matches(matches: Mapping[Hit, float]) -> None:
    """Give hits credit for matching better, token by token, than their cosines suggest. Others stay at the mean."""
    beyond = {hit: match - expected_match(hit) for hit, match in matches.items()}
    mean = sum(beyond.values()) / max(1, len(beyond))
    for hit, value in beyond.items():
        hit.token_match = matches[hit]
        hit.features["meaning word by word"] = value - mean
