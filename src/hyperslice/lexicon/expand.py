"""What a topic becomes: its own words, and related words with lower weights."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.options import EXPAND_MODES, check_choice
from hyperslice.lexicon.senses import Lexicon, Sense
from hyperslice.lexicon.widen import Context, Evidence, Found, broader_words, choose_senses, share_of, widen
from hyperslice.text.terms import Analyzer
from hyperslice.text.words import WORD, fold, words

_TOKEN = re.compile(rf"(?P<word>(?:{WORD.pattern})(?:[-'.](?:{WORD.pattern}))*)(?:#(?P<sense>\d{{1,4}})\b)?")
_LONGEST_PHRASE = 5
_LEAST_WEIGHT = 0.1
_RIVAL_SHARE = 0.12
_MOST_CHARACTERS = 2000
_COMMA, _SENSE_NUMBER = re.compile("[,;，、]"), re.compile(r"#\d+")
_SENTENCE_WORDS = 6
_WISHING = ("want", "know", "learn", "like", "need", "find", "looking", "interested", "pages", "articles", "ways")
_QUALIFIER_WEIGHT = 0.3  # too light to make a page hot


@dataclass
class Concept:
    """One word or set phrase of a topic."""

    word: str
    group: int
    """Which of the topic's comma-separated alternatives it belongs to."""
    senses: list[Sense] = field(default_factory=list)
    chosen: list[int] = field(default_factory=list)
    """The senses that were expanded, counted from 1."""
    doubtful: bool = False
    """Another sense is common too, and the user did not choose."""
    terms: dict[str, float] = field(default_factory=dict)
    relations: dict[str, str] = field(default_factory=dict)
    """For each term, how it was reached: topic, synonym, kind, derived, domain, definition or ontology."""

    broader: dict[str, float] = field(default_factory=dict)
    """Words that are no part of the topic, but whose pages may lead to it."""

    def add(self, found: Iterable[Found], analyzer: Analyzer) -> None:
        for phrase, weight, relation in found:
            term = unicodedata.normalize("NFC", phrase.lower())
            # Symbols such as "In", "As" and "W" would match everywhere.
            vague = len(term) < (3 if term.isascii() else 2) or not analyzer.terms(term)
            if not vague and weight >= _LEAST_WEIGHT and round(weight, 3) > self.terms.get(term, 0):
                self.terms[term], self.relations[term] = round(weight, 3), relation


@dataclass
class Expansion:
    language: str
    concepts: list[Concept] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    errors: list[SourceError] = field(default_factory=list)
    """A file that was read only up to a fault. Each is among the notices too."""

    @property
    def terms(self) -> dict[str, float]:
        """Every term with its weight, the heaviest first. The topic's own words weigh 1."""
        pairs = sorted((pair for concept in self.concepts for pair in concept.terms.items()), key=lambda pair: -pair[1])
        terms: dict[str, float] = {}
        for term, weight in pairs:
            terms.setdefault(term, weight)
        return terms

    def note_error(self, error: SourceError | None) -> None:
        if error:
            self.errors.append(error)
            self.notices.append(f"{error.url}: {error}; only what comes before was used")


def expand_topic(
    text: str,
    *,
    mode: str = "auto",
    language: str | None = "en",
    ontology: str | PathLike[str] | None = None,
    thesaurus: str | PathLike[str] | None = None,
    evidence: Evidence | None = None,
) -> Expansion:
    """Widen a topic. Commas part its alternatives, and `bank#2` picks a sense."""
    check_expansion(text, mode, ontology, thesaurus)
    analyzer = Analyzer(language)
    expansion = Expansion(analyzer.language)
    lexicon = None if mode == "none" else _open_lexicon(expansion, thesaurus)
    if mode == "auto" and not ontology and is_sentence(text, expansion.language):
        # Its words fix each other's meaning, and the kinds of each would drown it.
        concepts = _concepts(text, 0, lexicon, analyzer)
        expansion.concepts = [concept for concept in concepts if concept.word not in _WISHING] or concepts
        return expansion
    for group, alternative in enumerate(_COMMA.split(text)):
        concepts = _concepts(alternative, group, lexicon, analyzer)
        expansion.concepts += concepts
        if lexicon and mode != "ontology":
            _widen_all(concepts, lexicon, Context(text, [], False, evidence), mode, analyzer)
    # The general ontology is in English, and knows nothing of the sense that the user picked.
    if (
        mode == "ontology"
        or ontology
        or (mode == "auto" and expansion.language == "en" and not re.search(r"#\d", text))
    ):
        _add_ontology(expansion, ontology, lexicon, analyzer)
    if mode != "none":
        _note_unknown(expansion, mode, lexicon, ontology)
    return expansion


def is_sentence(text: str, language: str) -> bool:
    longest = max(_COMMA.split(text), key=len)
    count = len(words(longest))
    return count >= _SENTENCE_WORDS and count - len(Analyzer(language).terms(longest)) >= 2


def wordings(text: str, language: str) -> list[str]:
    """A topic's alternatives as plain text. A sentence is one, whatever commas it has."""
    text = _SENSE_NUMBER.sub("", text)
    parts = [text] if is_sentence(text, language) else _COMMA.split(text)
    return [part.strip() for part in parts if WORD.search(part)]


def _widen_all(concepts: list[Concept], lexicon: Lexicon, context: Context, mode: str, analyzer: Analyzer) -> None:
    for concept, following in zip_longest(concepts, concepts[1:]):
        if not concept.senses:
            continue
        picked = [concept.senses[number - 1] for number in concept.chosen]
        if not picked:
            qualifies = following is not None and f"{concept.word} {following.word}" in context.text.lower()
            context = context._replace(qualifies=qualifies)
            picked = choose_senses(lexicon, concept.word, concept.senses, context, analyzer)
            others = (sense for sense in concept.senses if sense.noun and sense not in picked)
            concept.doubtful = any(share_of(sense, concept.word, analyzer) >= _RIVAL_SHARE for sense in others)
        concept.chosen = [concept.senses.index(sense) + 1 for sense in picked]
        largest = max((sense.size for sense in concept.senses if sense.noun), default=0)
        concept.add(widen(lexicon, picked, mode, main=2 * sum(sense.size for sense in picked) >= largest), analyzer)
        if mode == "auto":
            concept.broader = dict(sorted(broader_words(lexicon, picked, analyzer), key=lambda pair: pair[1]))
        context = context._replace(senses=picked[:1])


def check_expansion(
    text: str, mode: str, ontology: str | PathLike[str] | None, thesaurus: str | PathLike[str] | None
) -> None:
    """Raise for the arguments that `expand_topic` would refuse in any language."""
    check_choice("expand", mode, EXPAND_MODES)
    if len(text) > _MOST_CHARACTERS:
        raise UsageError(f"the topic is over the limit of {_MOST_CHARACTERS} characters")
    if not WORD.search(text):
        raise UsageError("the topic has no word in it")
    if ontology and mode not in ("auto", "ontology"):
        raise UsageError(f"an ontology is used only with expand 'auto' or 'ontology', not '{mode}'")
    for path in filter(None, (ontology, thesaurus)):
        if not Path(path).is_file():
            raise SourceError("missing", "it is not a file" if Path(path).exists() else "no such file", str(path))


def _open_lexicon(expansion: Expansion, thesaurus: str | PathLike[str] | None) -> Lexicon | None:
    if expansion.language == "en" and not thesaurus:
        from hyperslice.lexicon.wordnet import WordNet

        return WordNet()
    from hyperslice.lexicon.mythes import Thesaurus, installed_thesaurus
    from hyperslice.lexicon.open_wordnets import open_wordnet

    if not thesaurus and (wordnet := open_wordnet(expansion.language)):
        return wordnet
    if path := thesaurus or installed_thesaurus(expansion.language):
        lexicon = Thesaurus(Path(path), expansion.language)
        expansion.note_error(lexicon.error)
        return lexicon
    return None


def _concepts(text: str, group: int, lexicon: Lexicon | None, analyzer: Analyzer) -> list[Concept]:
    """The longest phrases that the lexicon knows, and the other words. Stop words are kept only if nothing else is."""
    tokens, concepts, at = list(_TOKEN.finditer(text)), [], 0
    while at < len(tokens):
        for end in range(min(len(tokens), at + _LONGEST_PHRASE), at, -1):
            phrase = " ".join(token["word"] for token in tokens[at:end]).lower()
            senses = lexicon.senses(phrase) if lexicon else []
            if senses:
                break
        concept = Concept(phrase, group, senses, terms={phrase: 1.0}, relations={phrase: "topic"})
        if (number := tokens[end - 1]["sense"]) and senses:
            if not 1 <= int(number) <= len(senses):
                raise UsageError(f"'{phrase}' has senses 1 to {len(senses)}, not {number}: see `hyperslice expand`")
            concept.chosen = [int(number)]
        concepts.append(concept)
        at = end
    return [concept for concept in concepts if analyzer.terms(fold(concept.word))] or concepts


def _add_ontology(
    expansion: Expansion, path: str | PathLike[str] | None, lexicon: Lexicon | None, analyzer: Analyzer
) -> None:
    from hyperslice.lexicon.ontology import GENERAL, concepts_below

    names = [[concept.word] for concept in expansion.concepts]
    for position, concept in enumerate(expansion.concepts):  # "computer graphics" may be one category
        names[position].append(" ".join(other.word for other in expansion.concepts if other.group == concept.group))
    found, error = concepts_below(Path(path or GENERAL), names, analyzer)
    expansion.note_error(error)
    for concept, weights in zip(expansion.concepts, found, strict=True):
        concept.add(
            ((term, weight, "ontology") for term, weight in _qualified(weights, concept.word, lexicon)), analyzer
        )


def _qualified(weights: dict[str, float], topic: str, lexicon: Lexicon | None) -> Iterator[tuple[str, float]]:
    """A label that is an adjective only qualifies the topic: Arts/Native_and_Tribal is about native arts."""
    for label, weight in weights.items():
        senses = lexicon.senses(label) if lexicon and " " not in label else []
        if sum(sense.words.get(label.lower(), 0) for sense in senses if sense.adjective) > 0.5:
            yield f"{label} {topic}", weight
            weight = min(weight, _QUALIFIER_WEIGHT)
        yield label, weight


def _note_unknown(
    expansion: Expansion, mode: str, lexicon: Lexicon | None, ontology: str | PathLike[str] | None
) -> None:
    if not lexicon and mode != "ontology" and not ontology:
        expansion.notices.append(
            f"there is no lexicon for the language '{expansion.language}', so the topic is used as written: "
            "give --thesaurus FILE, or install the 'wn' extra and a wordnet"
        )
        return
    for concept in expansion.concepts:
        in_ontology = "ontology" in concept.relations.values()
        source = Path(ontology).name if ontology else "the general ontology"
        if (mode == "ontology" or ontology) and not in_ontology:
            rest = "" if len(concept.terms) > 1 else ", so it is used as written"
            expansion.notices.append(f"{source} has nothing below '{concept.word}'{rest}")
        elif lexicon and not concept.senses and not in_ontology:
            expansion.notices.append(f"'{concept.word}' is not in {lexicon.name}, so it is used as written")
