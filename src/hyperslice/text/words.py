"""Splitting text into words, and counting them."""

import re
import unicodedata

# Han, kana, Thai, Lao, Khmer and Burmese: scripts written without spaces.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
HANGUL = "\uac00-\ud7a3"
# \w leaves out the vowel signs of Hebrew, Arabic and the Indic scripts, and combining accents.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200c"
_BIGRAM_SCRIPTS = UNSPACED + HANGUL
WORD = re.compile(rf"[{_BIGRAM_SCRIPTS}]+|(?:[^\W{_BIGRAM_SCRIPTS}]|[{_MARKS}])+(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"\w+(?:\+\+|#(?!\w))?", re.ASCII)
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_LONGEST_WORD = 200
_COUNTED = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]{{1,{_LONGEST_WORD}}}")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def fold(text: str) -> str:
    """Lower case without accents, so that Café and cafe compare equal."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def word_pattern(text: str) -> re.Pattern[str]:
    """The same as WORD for this text. For ASCII it is far quicker to run, and to compile into another pattern."""
    return _ASCII_WORD if text.isascii() else WORD


def words(text: str) -> list[str]:
    """The words as written. An identifier (max_size, C++) is one word, and so is a run of an unspaced script."""
    return word_pattern(text).findall(text)


def count_words(text: str) -> int:
    """The size of a text against a word budget: runs between spaces, or pairs of characters in unspaced scripts.

    A very long run, such as encoded data, counts as many words, so that a budget bounds the size of any text.
    """
    if text.isascii() or not _UNSPACED_CHARACTER.search(text):
        runs = text.split()
        if len(text) <= _LONGEST_WORD or max(map(len, runs), default=0) <= _LONGEST_WORD:
            return len(runs)
    return len(_COUNTED.findall(text))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word that `count_words` counts begins and ends."""
    return [match.span() for match in _COUNTED.finditer(text)]


def printable(text: str) -> str:
    """The text without the control codes that would steer a terminal. Tabs and line breaks stay."""
    return _CONTROL.sub("", text)


def single_line(text: str) -> str:
    """Printable, with single spaces."""
    return " ".join(printable(text).split())
