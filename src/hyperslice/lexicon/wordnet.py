"""English WordNet, read from the compact copy that ships with the package.

The copy is a zip archive of small text members, so a look-up inflates a few kilobytes and nothing is loaded ahead.
A line of `words/N`, which is sorted, holds a word and the numbers of its senses. A line of `senses/N` holds the part
of speech, the size, the words (`word=share=irregular plural`), the links (a letter, then distances to other senses)
and the definition. scripts/build_wordnet.py writes it.
"""

import zipfile
import zlib
from bisect import bisect_left
from pathlib import Path

from hyperslice.lexicon.senses import Relation, Sense
from hyperslice.text.words import fold

ARCHIVE = Path(__file__).parent / "data" / "wordnet.zip"
SENSES_PER_MEMBER = 512
_WORD_MEMBERS = 128
_LETTERS = {"kinds": "k", "broader": "b", "members": "m", "domains": "d", "derived": "r", "mentions": "u"}
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
_OTHER_ENDINGS = (("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""), ("er", ""), ("est", ""))


def word_member(word: str) -> str:
    return f"words/{zlib.crc32(word.encode(errors='replace')) % _WORD_MEMBERS}"


def base_forms(phrase: str, endings: tuple[tuple[str, str], ...] = _PLURALS) -> list[str]:
    """The phrase, then what it might be without a regular ending."""
    bases = [phrase.removesuffix(end) + instead for end, instead in endings if phrase.endswith(end)]
    return [phrase, *(base for base in bases if len(base) > 2 and not phrase.endswith("ss"))]


class WordNet:
    name = "WordNet"

    def __init__(self) -> None:
        self._archive = zipfile.ZipFile(ARCHIVE)
        self._members: dict[str, list[str]] = {}

    def knows(self, phrase: str) -> bool:
        return any(self._numbers(form) for form in base_forms(fold(phrase)))

    def senses(self, phrase: str) -> list[Sense]:
        phrase = fold(phrase)
        spellings = dict.fromkeys((phrase, phrase.replace("-", " "), phrase.replace(" ", "-")))
        for endings in (_PLURALS, _OTHER_ENDINGS):
            forms = [form for spelling in spellings for form in base_forms(spelling, endings)]
            if numbers := dict.fromkeys(number for form in forms for number in self._numbers(form)):
                return sorted(map(self._sense, numbers), key=lambda sense: not sense.noun)
        return []

    def related(self, sense: Sense, relation: Relation) -> list[Sense]:
        assert isinstance(sense.key, int)
        for links in self._fields(sense.key)[3].split():
            if links[0] == _LETTERS[relation]:
                return [self._sense(sense.key + int(distance)) for distance in links[1:].split(",")]
        return []

    def _lines(self, member: str) -> list[str]:
        if member not in self._members:
            self._members[member] = self._archive.read(member).decode().split("\n")
        return self._members[member]

    def _numbers(self, word: str) -> list[int]:
        start, lines = f"{word}\t", self._lines(word_member(word))
        line = lines[min(bisect_left(lines, start), len(lines) - 1)]
        return [int(number) for number in line[len(start) :].split()] if line.startswith(start) else []

    def _fields(self, number: int) -> list[str]:
        member, line = divmod(number, SENSES_PER_MEMBER)
        return self._lines(f"senses/{member}")[line].split("\t")

    def _sense(self, number: int) -> Sense:
        part, size, listed, _, definition = self._fields(number)
        words: dict[str, float] = {}
        for entry in listed.split("|"):
            word, share, *plurals = entry.split("=")
            words |= dict.fromkeys((word, *plurals), int(share) / 100)
        return Sense(number, words, definition, part == "n", int(size), part == "a")
