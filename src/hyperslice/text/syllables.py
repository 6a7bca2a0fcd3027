"""Counting the syllables of a word."""

import re

from hyperslice.text.syllables_en import count_english
from hyperslice.text.syllables_es import split_spanish
from hyperslice.text.words import fold

_VOWEL_RUN = re.compile("[aeiouyæøœıαεηιουωаеиоуыэюяіє]+|[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")


def count_syllables(word: str, language: str) -> int:
    """At least 1 for a word in lower case. Outside English and Spanish it is an estimate, from runs of vowels."""
    if language == "en":
        return count_english(word)
    if language == "es":
        return len(split_spanish(word))
    return max(1, len(_VOWEL_RUN.findall(fold(word))))
