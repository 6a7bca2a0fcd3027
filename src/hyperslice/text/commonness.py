"""How common a word is, on the Zipf scale: the logarithm to base 10 of its uses in a billion words."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "data" / "commonness"
LANGUAGES = ("en", "es")
RAREST = 2.5
"""What a word counts as when it is too rare to be listed."""


def commonness(word: str, language: str) -> float:
    """About 7.7 for "the", 5 for "river" and 3 for "estuary". The word is in lower case."""
    return _table(language).get(word, RAREST)


@cache
def _table(language: str) -> dict[str, float]:
    table: dict[str, float] = {}
    for line in (FOLDER / f"{language}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            value, *words = line.split()
            table.update(dict.fromkeys(words, float(value)))
    return table
