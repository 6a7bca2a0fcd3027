"""Spanish syllables, by the rules of the spelling."""

import re
from itertools import pairwise

_CONSONANT_Y = "y(?=[aeiouáéíóú])"
_SILENT_U = "(?<=[qg])u(?=[eiéí])"
_VOWEL = re.compile(f"(?!{_CONSONANT_Y}|{_SILENT_U})[aeiouáéíóúüïyàèò]")
_OPEN = "aeoáéóàèò"
_STRESSED_CLOSE = "íúï"
_INSEPARABLE = re.compile("(ch|ll|rr|qu|gu|[pbckgf][lr]|[td]r)$")


def split_spanish(word: str) -> list[str]:
    """The syllables of a word in lower case: trans, por, te."""
    vowels = [match.start() for match in _VOWEL.finditer(word)]
    cuts = []
    for first, second in pairwise(vowels):
        between = word[first + 1 : second]
        if between in ("", "h"):
            if _part(word, first, second):
                cuts.append(first + 1)
        else:
            cuts.append(second - (2 if _INSEPARABLE.search(between) else 1))
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


def _part(word: str, first: int, second: int) -> bool:
    """Whether two vowels with no sound between them fall in different syllables."""
    left, right = word[first], word[second]
    if left == right or (left in _OPEN and right in _OPEN):
        return True
    if (left in _STRESSED_CLOSE and right in _OPEN) or (right in _STRESSED_CLOSE and left in _OPEN):
        return True
    # An i or u between two vowels opens the next syllable: ca-ca-hue-te, chi-hua-hua.
    following = word[second + 1 : second + 2]
    return right in "iu" and bool(following) and following in _OPEN and (left in _OPEN or second - first == 2)
