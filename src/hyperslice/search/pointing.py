"""Pointing at a fragment on its own page: its key sentence, and an address at which a browser marks that."""

from hyperslice.passages.spots import quoted
from hyperslice.search.answer_sentence import sentences_of
from hyperslice.search.results import Fragment

_WHOLE, _ENDS = 40, 12  # words: a longer sentence is quoted by its two ends


def key_sentence(fragment: Fragment, language: str = "en") -> tuple[int, int]:
    """Where the sentence that answers lies in the text, or else the first with the most of the query's words."""
    text = fragment.text

    def matches(span: tuple[int, int]) -> int:
        return len({text[start:end].lower() for start, end in fragment.highlights if span[0] <= start < span[1]})

    return fragment.answer or max(sentences_of(text, language).values(), key=matches, default=(0, 0))


def marked_url(fragment: Fragment) -> str:
    """Its `url`, with the key sentence as the first text fragment. What was there serves if that is not found."""
    start, end = key_sentence(fragment)
    words = max(fragment.text[start:end].split(" | "), key=len).split()  # no quotation runs across a table's cells
    address, _, name = fragment.url.partition("#")
    if not words or name.startswith("page="):
        return fragment.url
    stretches = [words] if len(words) <= _WHOLE else [words[:_ENDS], words[-_ENDS:]]
    name, _, earlier = name.partition(":~:")
    directive = "text=" + ",".join(quoted(" ".join(stretch)) for stretch in stretches)
    return f"{address}#{name}:~:{'&'.join(filter(None, (directive, earlier)))}"
