"""A query as the default ranking sees it: weighted words, and a quick way to tell which of them a text holds.

Which words a text holds is one integer, its *marks*. For word i of n, bit i says that the text has the word or
something like it, bit n + i that it has the same stem, and bit 2n + i that it has the very same word.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

from hyperslice.core.memo import Memo
from hyperslice.passages.asking import (
    ASKING,
    COMPARING,
    GRAMMAR,
    KOREAN_ASKING,
    compared,
    framing_words,
    identifiers_in,
    operators_in,
    question_proper,
)
from hyperslice.passages.query import Query, terms_of
from hyperslice.text.commonness import RAREST, commonness
from hyperslice.text.korean import is_function_word, is_korean, korean_stem
from hyperslice.text.matcher import Closeness, WordMatcher, identifier_parts, units
from hyperslice.text.spelling import corrections
from hyperslice.text.terms import Analyzer
from hyperslice.text.words import UNSPACED, WORD, fold, words

Expander = Callable[[str], Mapping[str, float]]

MOST_WORDS = 48
STOP_WEIGHT, PART_WEIGHT, CIRCUMSTANCE_WEIGHT = 0.3, 0.35, 0.5
_MOST_CORRECTIONS = 2
_UNSPACED = re.compile(f"[{UNSPACED}]")
_UNSPACED_TOKEN = re.compile(f"[{UNSPACED}]{{1,8}}|[^\\s{UNSPACED}]+")
_AROUND_OPERATOR = "`'\"“”‘’(),.;"


@dataclass(slots=True)
class Word:
    text: str
    """Folded; for a script without stems, one bigram."""
    weight: float
    stop: bool = False
    guess: bool = False
    """Characters that may be no word by themselves, so that it says little if no page holds it."""


class Question:
    def __init__(self, query: Query, language: str | None, expand: Expander | None = None) -> None:
        self.query = query
        self.analyzer = Analyzer(language)
        self.language = self.analyzer.language
        written = [word for term in terms_of(query.wanted) for word in words(term.text)]
        self.words = self._choose_words(written)
        self.size = len(self.words)
        self.length = min(1, max(0, (sum(word.weight for word in self.words) - 2) / 3))
        """From 0, for a look-up of a word or two, to 1, for a question of five telling words or more."""
        self.content = sum(1 << i for i, word in enumerate(self.words) if not word.stop)
        """The bits of the words that are not stop words."""
        self.rare = sum(1 << i for i, word in enumerate(self.words) if self._is_rare(word.text))
        """The bits of words that are in no list of common words, such as names."""
        self._related_phrases: dict[str, int] = {}
        related = {word.text: list(map(fold, expand(word.text))) for word in self.words if expand and not word.stop}
        typed = set(written)  # a name or an identifier is rarely all in lower case
        self._corrections = {
            i: guesses[:_MOST_CORRECTIONS]
            for i, word in enumerate(self.words)
            if word.text in typed and not word.stop and (guesses := corrections(word.text, self.language))
        }
        for i, word in enumerate(self.words):
            related[word.text] = [*related.get(word.text, ()), *map(fold, self._corrections.get(i, ()))]
            for phrase in (other for other in related.get(word.text, ()) if len(words(other)) > 1):
                self._related_phrases[phrase] = self._related_phrases.get(phrase, 0) | 1 << i
        self.spellings = [text for word, others in related.items() for text in (word, *others)]
        """Its words, and those that count as like them."""
        # Pages in any language quote English, so its stems always count too.
        self._matcher = WordMatcher([w.text for w in self.words], (self.language, "en"), lambda w: related.get(w, ()))
        phrases = "|".join(map(re.escape, self._related_phrases))
        self._phrase_pattern = re.compile(rf"\b(?:{phrases})") if phrases else None
        self._unspaced = [word.text for word in self.words if _UNSPACED.match(word.text)]
        self._operators = {word.text: i for i, word in enumerate(self.words) if not words(word.text)}
        self._sieve = self._beginnings()
        self._word_marks = Memo(self._marks_of_word)
        self._token_marks = Memo(self._marks_of_token)
        self._identifiers = {last: self.own_bits(name) for last, name in identifiers_in(query.text).items()}
        self.sides = [bits for side in compared(query.text) if (bits := self.own_bits(side))]
        """For a comparison, the bits of each side's words."""
        if len(self.sides) == 2:  # in "list append vs list extend", list is no side
            self.sides = [side & ~(self.sides[0] & self.sides[1]) for side in self.sides]

    def _beginnings(self) -> re.Pattern[str]:
        """In English, all forms of a word begin alike, which rules most tokens out far quicker than the matcher."""
        forms = (form for word in self.spellings for form in (word, self.analyzer.stem(word)))
        beginnings = {"-", *(re.escape(form[: 2 if len(form) < 4 else 3]) for form in forms)}
        return re.compile("|".join(beginnings) if self.language == "en" else "")

    def _is_rare(self, word: str) -> bool:
        return self.language == "en" and word.isascii() and commonness(word, self.language) <= RAREST

    def _choose_words(self, written: list[str]) -> list[Word]:
        chosen: dict[tuple[str, ...], Word] = {}
        text = self.query.text
        asked = set(words(question_proper(text)))
        sides = {side for side in compared(text) if len(side.split()) == 1}  # in "is vs ==", is is no stop word
        framing = framing_words(text)
        for original in (word for word in written if word not in framing):
            for word in (
                [Word(fold(original), 1)] if original in sides and original.isascii() else self._weighed(original)
            ):
                if original not in asked:
                    word.weight *= CIRCUMSTANCE_WEIGHT
                known = chosen.setdefault(self.analyzer.word_stems(word.text), word)
                known.weight = max(known.weight, word.weight)
        chosen |= {(operator,): Word(operator, 1) for operator in operators_in(text)}
        for part in (part for word in written if word.isascii() for part in identifier_parts(word)):
            if part not in self.analyzer.stop_words:
                chosen.setdefault(self.analyzer.word_stems(part), Word(part, PART_WEIGHT))
        if all(word.stop for word in chosen.values()):
            return [Word(text, 1) for text in dict.fromkeys(map(fold, written))][:MOST_WORDS]
        heaviest = sorted(chosen, key=lambda stem: -chosen[stem].weight)[:MOST_WORDS]
        return [word for stem, word in chosen.items() if stem in heaviest]

    def _weighed(self, written: str) -> list[Word]:
        text = fold(written)
        if text in COMPARING:
            return []
        if _UNSPACED.match(text) and (parts := list(filter(None, GRAMMAR.split(text)))) and parts != [text]:
            return [word for part in parts for word in self._weighed(part)]
        if is_korean(text):
            stem = korean_stem(text)
            asks = KOREAN_ASKING.search(stem) and len(stem) <= 4
            grammar = asks or is_function_word(stem) or stem in self.analyzer.stop_words
            return [] if grammar else [Word(stem, 0.5 if len(stem) == 1 else 1)]
        if _UNSPACED.match(text):
            grams = [gram for gram in units(text) if gram not in self.analyzer.stop_words]
            weight = (0.5 if len(text) == 1 else 1) / max(1, min(len(grams), 4)) ** 0.5
            return [Word(gram, weight, guess=True) for gram in grams]
        if text not in self.analyzer.stop_words or (written.isupper() and len(written) > 1):
            return [Word(text, 1)]
        return [Word(text, STOP_WEIGHT, stop=True)] if len(text) > 3 and text not in ASKING else []

    def _marks_of_token(self, token: str) -> int:
        if token.isascii() and not self._sieve.search(token.lower()):
            return 0
        if (i := self._operators.get(token.strip(_AROUND_OPERATOR))) is not None:
            return (1 | 1 << self.size | 1 << 2 * self.size) << i
        parts = words(token)
        if len(parts) == 2 and "-" in token:  # e-mail is email
            parts.append("".join(parts))
        return reduce(or_, map(self._word_marks.__getitem__, parts), 0)

    def _marks_of_word(self, word: str) -> int:
        marks = 0
        for i, closeness in self._matcher.matches[word].items():
            marks |= 1 << i | (closeness > Closeness.LIKE) << self.size + i
            marks |= (closeness is Closeness.SAME) << 2 * self.size + i
        return marks

    def own_bits(self, text: str) -> int:
        """The bits of the telling words that a piece of the query is made of."""
        return self.marks(text) >> self.size & self.content

    def identifier_named(self, label: str) -> int:
        """The bits of the query's identifier that a heading or a term such as "def join(path)" defines, if any."""
        names = words(label.partition("(")[0])[-1:] if self._identifiers else []
        return self._identifiers.get("".join(names).lower(), 0)

    def corrected(self, seen: int) -> str:
        """The query, with a word respelled if the `seen` marks hold only its correction."""
        text = self.query.text
        for i, guesses in self._corrections.items():
            if seen >> i & 1 and not seen >> self.size + i & 1:
                text = re.sub(rf"\b{self.words[i].text}\b", guesses[0], text)
        return text

    def token_marks(self, text: str) -> list[int]:
        """The marks of each run between spaces."""
        if self._unspaced:  # each piece takes one more character, so that no bigram is cut
            tokens = [text[match.start() : match.end() + 1] for match in _UNSPACED_TOKEN.finditer(text)]
        else:
            tokens = text.split()
        marks = list(map(self._token_marks.__getitem__, tokens))
        if self._phrase_pattern and marks:
            marks[0] |= reduce(or_, map(self._related_phrases.__getitem__, self._phrase_pattern.findall(fold(text))), 0)
        return marks

    def marks(self, text: str) -> int:
        return reduce(or_, set(self.token_marks(text)), 0)

    def matches(self, text: str) -> bool:
        return bool(self.marks(text) & self.content)

    def density(self, text: str) -> float:
        """How much of a short text, such as a heading, is made of the question's words."""
        telling = sum(
            not t.isdigit() and t not in self.analyzer.stop_words for t in words(text.lower().replace(".", ""))
        )
        return min(1.0, sum(bool(marks & self.content) for marks in self.token_marks(text)) / max(1, telling))

    def address_marks(self, text: str) -> int:
        """As `marks`, for an address, in which words often run together: createtable.html."""
        marks = self._token_marks[text]
        lower = text.lower()
        for i, stem in self._matcher.prefixes:
            marks |= (stem in lower) << i
        return marks

    def highlights(self, text: str) -> list[tuple[int, int]]:
        """Where the words of the question stand in a text."""
        spans = []
        for match in WORD.finditer(text):
            if not self._token_marks[match[0]] & self.content:
                continue
            if _UNSPACED.match(match[0]):
                grams = (re.finditer(re.escape(gram), match[0]) for gram in self._unspaced)
                spans += [(match.start() + m.start(), match.start() + m.end()) for found in grams for m in found]
            else:
                spans.append(match.span())
        for match in re.finditer(r"\S+", text) if self._operators else ():
            if (operator := match[0].strip(_AROUND_OPERATOR)) in self._operators:
                spans.append((start := match.start() + match[0].index(operator), start + len(operator)))
        merged: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            merged.append((merged.pop()[0] if merged and start <= merged[-1][1] else start, end))
        return merged
