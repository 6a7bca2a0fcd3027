"""English syllables: rules on the spelling, and a list of the common words that break them."""

import re
from functools import cache
from pathlib import Path

from hyperslice.text.words import fold

EXCEPTIONS = Path(__file__).parent / "data" / "syllables" / "en.txt"

_VOWELS = re.compile(r"[aeiou]+(?:y(?![aeiou]))?|y(?![aeiou])|(?<=[^aeiou])y[aeiou]*")
_SILENT = re.compile(
    r"""
      [aeiouy][^aeiouy]*[^aeiouyl]e$ | [aeiouy][lrw]?le$            # bake, whale; not table
    | [aeiouy][^aeiouy]*[^aeiouytdl]ed$ | [aeiouy][lrw]?led$        # baked; not wanted, settled
    | [aeiouy][^aeiouy]*(?:[^aeiouycgsxzhl]|th)es$ | [aeiouy][lrw]?les$
    | [aeiou]ye[sd]?$                                               # played
    | [aeiouy][^aeiouy]*[gq]ue[sd]?$                                # league, antique
    | [aeiouy][^aeiouy]{1,2}(?<![bcdfgkpt]l)e(?=(?:ly|ments?|less|ness|ful|fully|ships?|some|m[ae]n|w[ao]r\w+)$)
    | (?<=ic)ally$
    """,
    re.VERBOSE,
)
_EXTRA = re.compile(
    r"""
      (?<![cgst])i[ao](?<!llio)(?<![hnx]io) | [cgst]i(?=at|[ao]s?$|ol) | iu | (?<![gq])u[ao] | (?<![gp])eo(?!u) | eou
    | [aeiou](?<![gq]u)ings?$ | [^aeiou]yings?$ | [^aeiou](?:ie(?=rs?$|st$|ty|ties)|ye(?=rs?$))
    | (?:sm|thm)s?$ | [^aeiour]re[sd]?$ | (?<=cr)eat(?!u) | (?<=[ldnr])ien[ct]
    | ^mc | ^re(?=a[cfps][^hko]|e[^dfkl]|i[mnst]|u)
    """,
    re.VERBOSE,
)
_SOUNDED_ACCENT = re.compile("(?<=[^aeiou])(?:é(?=[sd]?$)|è(?=d$))|(?<=[aeiou])[ëïö]")


def count_english(word: str) -> int:
    """The syllables of one word in lower case, without hyphens."""
    if (listed := _exceptions().get(word)) is not None:
        return listed
    if word.isascii():
        return count_by_rule(word)
    # An accent shows a vowel that is sounded: soufflé, naïve.
    return count_by_rule(fold(_SOUNDED_ACCENT.sub(lambda vowel: "o" if vowel[0] in "éè" else "to", word)))


def count_by_rule(word: str) -> int:
    contracted = word.endswith("n't") and word[-4:-3] not in "aeiou"  # did-n't
    word = word.removesuffix("n't").replace("'", "e" if word.endswith(("s's", "x's", "z's", "ch's", "sh's")) else "")
    count = len(_VOWELS.findall(word)) - bool(_SILENT.search(word)) + len(_EXTRA.findall(word)) + contracted
    return max(1, count)


@cache
def _exceptions() -> dict[str, int]:
    rows = (line.split() for line in EXCEPTIONS.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {word: int(row[0]) for row in rows for word in row[1:]}
