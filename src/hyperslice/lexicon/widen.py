"""From a word's senses to weighted related words: which senses are meant, and how far to walk from them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hyperslice.lexicon.senses import Lexicon, Relation, Sense
from hyperslice.text.terms import Analyzer
from hyperslice.text.vectors import total
from hyperslice.text.words import fold, words

Evidence = Callable[[str, list[list[str]]], list[float]]  # how many times likelier a site makes each described sense
Found = tuple[str, float, str]  # a term, its weight, and how it is related

# Set by comparing harvest rates on an encyclopedia (benchmarks/harvest.py). Part-of relations drift, and are left out.
WEIGHTS: Mapping[str, float] = {
    "synonym": 0.9,
    "kind": 0.8,
    "derived": 0.7,
    "domain": 0.5,
    "definition": 0.4,
    "below": 0.7,  # the factor for the kinds of a derived word, of a domain's member, or of a word found by definition
}
_STILL_LIKELY = 0.02  # the dictionary's likeliest sense stays beside the site's, unless it falls below this share
_MOST_SENSES = 8000
_CLEAR_SHARE = 0.35  # a word counts fully where at least this share of its uses has the wanted sense


class Context(NamedTuple):
    text: str
    senses: list[Sense]
    """Those chosen for the words before."""
    qualifies: bool
    """Another word follows directly."""
    evidence: Evidence | None


def choose_senses(
    lexicon: Lexicon, word: str, senses: list[Sense], context: Context, analyzer: Analyzer
) -> list[Sense]:
    """The sense that is most likely meant as a topic, then any that are variants of it.

    A sense gains by being common, by having much below it ("plant" is not the factory), and by sharing words with
    the rest of the topic ("java programming"). In a crawl it also gains by the site's own use of the word.
    """
    own = set(analyzer.terms(word))
    around = set(analyzer.terms(context.text)) - own
    settled = {term for sense in context.senses for term in analyzer.terms(_description(lexicon, sense))} - own

    def likelihood(sense: Sense) -> float:
        described = set(analyzer.terms(_description(lexicon, sense))) if around else set()
        fit = 20 ** len(around & described) * 2 ** len(settled & described)
        return float((share_of(sense, word, analyzer) + 0.05) * (1 + sense.size) ** 0.3 * fit)

    nouns = [sense for sense in senses if sense.noun]
    as_noun = sum(share_of(sense, word, analyzer) for sense in nouns)
    # "Fast" and "run" are seldom nouns, and "marine" before another word is not the soldier.
    if as_noun < (0.85 if context.qualifies else 0.15) and not any(sense.size > 20 for sense in nouns):
        nouns = []
    rivals = nouns or [sense for sense in senses if not sense.noun] or senses
    best = max(rivals, key=likelihood)
    chosen = [best]
    if context.evidence:
        factors = context.evidence(word, [_glosses(lexicon, sense, word) for sense in rivals])
        odds = [likelihood(sense) * factor for sense, factor in zip(rivals, factors, strict=True)]
        shown = rivals[odds.index(max(odds))]
        if shown is not best:
            chosen = [shown, best] if odds[rivals.index(best)] > _STILL_LIKELY * max(odds) else [shown]
    variants = (sense for sense in nouns if any(_are_variants(lexicon, one, sense, analyzer) for one in chosen))
    return [*chosen, *(sense for sense in variants if sense not in chosen)]


def share_of(sense: Sense, word: str, analyzer: Analyzer) -> float:
    exact = [share for listed, share in sense.words.items() if fold(listed) == fold(word)]
    stems = analyzer.stems(word)
    return max(exact or [share for listed, share in sense.words.items() if analyzer.stems(listed) == stems] or [0.0])


def _glosses(lexicon: Lexicon, sense: Sense, word: str) -> list[str]:
    """Two ways to tell a sense from the word's others."""
    near = [sense, *lexicon.related(sense, "broader"), *lexicon.related(sense, "domains")]
    others = ", ".join(name for other in near for name in other.words if name != word)
    return [f"{', '.join(sense.words)}: {sense.definition}", f"{sense.definition}; {others}"]


def _description(lexicon: Lexicon, sense: Sense) -> str:
    near = [sense, *lexicon.related(sense, "broader"), *lexicon.related(sense, "domains")]
    return " ".join(f"{' '.join(other.words)} {other.definition}" for other in near)


def _are_variants(lexicon: Lexicon, one: Sense, other: Sense, analyzer: Analyzer) -> bool:
    """Food as a nutrient and food as a solid are one topic: both are large, and their definitions overlap."""
    shared = set(analyzer.terms(one.definition)) & set(analyzer.terms(other.definition))
    derived = [{sense.key for sense in lexicon.related(side, "derived")} for side in (one, other)]
    return other.size >= max(10, one.size / 20) and bool(shared or derived[0] & derived[1])


def widen(lexicon: Lexicon, senses: list[Sense], mode: str, *, main: bool) -> Iterator[Found]:
    """The words that a mode (synonyms, hyponyms or auto) adds. A word may come more than once.

    Definitions that use the topic's word count only if these are its `main` senses, with the most below them. Most
    definitions that say "security" are about shares, and not about safety.
    """
    yield from _words(senses, WEIGHTS["synonym"], "synonym")
    if mode == "synonyms":
        return
    kinds = _below(lexicon, senses)
    yield from _words(kinds, WEIGHTS["kind"], "kind")
    if mode == "hyponyms":
        return
    derived = _related(lexicon, senses, "derived")
    fields = _related(lexicon, senses, "domains")  # computer science, for the computer
    fields = [field for field in fields if any(word in field.definition for sense in senses for word in sense.words)]
    near = {
        "derived": derived,
        "domain": fields + _related(lexicon, senses + kinds + fields, "members"),
        "definition": _related(lexicon, senses + derived, "mentions") if main else [],
    }
    for relation, found in near.items():
        yield from _words(found, WEIGHTS[relation], relation)
        small = [sense for sense in found if sense.noun and sense.size <= 400]
        yield from _words(_below(lexicon, small), WEIGHTS[relation] * WEIGHTS["below"], relation)


def broader_words(lexicon: Lexicon, senses: list[Sense], analyzer: Analyzer) -> Iterator[tuple[str, float]]:
    """Words that lead towards a topic without being part of it: those above it, and those that define it."""
    for sense in senses:
        yield from ((word, 0.6) for word in words(sense.definition) if analyzer.terms(word))
    for step in range(7):
        senses = _related(lexicon, senses, "broader") + _related(lexicon, senses, "domains")
        yield from ((word, round(0.85**step, 2)) for sense in senses for word in sense.words)


def _related(lexicon: Lexicon, senses: Iterable[Sense], relation: Relation) -> list[Sense]:
    return list({other.key: other for sense in senses for other in lexicon.related(sense, relation)}.values())


def _below(lexicon: Lexicon, senses: list[Sense]) -> list[Sense]:
    """The kinds of these senses at any depth, the nearest first."""
    found: dict[object, Sense] = {}
    pending = deque(senses)
    while pending and len(found) < _MOST_SENSES:
        for kind in lexicon.related(pending.popleft(), "kinds"):
            if kind.key not in found:
                found[kind.key] = kind
                pending.append(kind)
    return list(found.values())


def _words(senses: Iterable[Sense], weight: float, relation: str) -> Iterator[Found]:
    for word, share in total(sense.words for sense in senses).items():
        yield word, weight * min(1, share / _CLEAR_SHARE), relation
