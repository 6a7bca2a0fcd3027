"""The counts that every readability index rests on."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from math import fsum

from hyperslice.text import commonness
from hyperslice.text.sentences import sentences
from hyperslice.text.syllables import count_syllables
from hyperslice.text.words import HANGUL, UNSPACED

_DASH = re.compile(r"[—–…]|--|\.\.\.")
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^{UNSPACED}]+")
_NOT_ALPHABETIC = re.compile(f"[{UNSPACED}{HANGUL}\u0f00-\u0fff]")
_PART = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*|\d+(?:[.,]\d+)*")
_PLAIN_WORD = re.compile(r"\W*[^\W\d_]+(?:['-][^\W\d_]+)*\W*")
_HAS_WORD = re.compile(r"[^\W_]")
_LONGEST_WORD = 60  # letters that the syllable rules look at
_FAMILIAR = 5.0  # the Zipf frequency from which a word costs a reader nothing: about the commonest thousand
_MEMORY = 200  # words, within which a rare word that comes again is no longer new

# Characters, words, syllables, polysyllables, alphabetic words, and the rarest word with its rarity.
_TokenCounts = tuple[int, int, int, int, int, tuple[float, str]]
_NOT_RARE = (0.0, "")


@dataclass(frozen=True, slots=True)
class Counts:
    characters: int = 0
    """Letters and digits."""
    words: int = 0
    sentences: int = 0
    syllables: int = 0
    polysyllables: int = 0
    """Words of three syllables or more; four in Spanish."""
    alphabetic_words: int = 0
    """Words in a script that has letters and spaces: not Chinese, Japanese, Korean or Thai."""
    rarity: float | None = None
    """How far a word falls short of being familiar, on average, in steps of the Zipf scale. English and Spanish."""
    language: str | None = None
    """The language whose rules were used."""


def count_prose(paragraphs: Iterable[str], language: str) -> Counts:
    """Count the paragraphs of one text. The end of a paragraph ends a sentence."""
    paragraphs = [paragraph for paragraph in paragraphs if _HAS_WORD.search(paragraph)]
    if not paragraphs:
        return Counts()
    *columns, rare = zip(*map(_token_counter(language), " ".join(paragraphs).split()), strict=True)
    characters, words, syllables, polysyllables, alphabetic = map(sum, columns)
    sentence_count = sum(len(sentences(paragraph, language)) for paragraph in paragraphs)
    rarity = None
    if words and language in commonness.LANGUAGES:
        stretches = (set(rare[start : start + _MEMORY]) for start in range(0, len(rare), _MEMORY))
        rarity = fsum(value for stretch in stretches for value, _ in stretch) / words
    return Counts(characters, words, sentence_count, syllables, polysyllables, alphabetic, rarity, language)


@cache
def _token_counter(language: str) -> Callable[[str], _TokenCounts]:
    return lru_cache(maxsize=100_000)(partial(_count_token, language))


@lru_cache(maxsize=100_000)
def _syllables(word: str, language: str) -> int:
    return count_syllables(word[:_LONGEST_WORD], language)


def _count_token(language: str, token: str) -> _TokenCounts:
    """Count what stands between two spaces."""
    if token.isascii():
        pieces = [token] if token.isalpha() else _DASH.split(token)
    else:
        token = unicodedata.normalize("NFC", token).replace("’", "'").replace("\u00ad", "")
        pieces = [word for piece in _DASH.split(token) for word in _UNSPACED_WORD.findall(piece)]
    words = syllables = polysyllables = alphabetic = 0
    rarest = _NOT_RARE
    for piece in pieces:
        parts = _PART.findall(piece.lower())
        if not parts:
            continue
        # A capital marks a name, which is rare without being hard. Nor are numbers and identifiers vocabulary.
        is_vocabulary = language in commonness.LANGUAGES and piece.islower() and _PLAIN_WORD.fullmatch(piece)
        count = 0
        for part in parts:
            count += _syllables(part, language)
            if is_vocabulary:
                rarest = max(rarest, (_FAMILIAR - commonness.commonness(part.removesuffix("'s"), language), part))
        words += 1
        alphabetic += piece.isascii() or not _NOT_ALPHABETIC.match(piece)
        syllables += count
        polysyllables += count >= (4 if language == "es" else 3)
    return sum(map(str.isalnum, token)), words, syllables, polysyllables, alphabetic, rarest
