"""The language of a query, which is too short to tell by itself."""

from hyperslice.text.korean import is_korean
from hyperslice.text.terms import primary_language, stop_words
from hyperslice.text.words import fold, words

_CONSIDERED = ("en", "es", "id", "fr", "de", "pt", "it", "nl", "ru")


def query_language(query: str, page_language: str | None) -> str:
    """The language of the first page, unless the query's script or its stop words clearly say otherwise."""
    written = set(words(fold(query)))
    if any(map(is_korean, written)):
        return "ko"
    language = primary_language(page_language)
    best = max(_CONSIDERED, key=lambda other: len(written & stop_words(other)))
    return best if len(written & stop_words(best)) >= len(written & stop_words(language)) + 2 else language
