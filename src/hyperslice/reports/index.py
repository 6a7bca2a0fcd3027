"""The index's sources and progress, in words."""

from collections.abc import Sequence

from hyperslice.page.dates import age_in_words
from hyperslice.page.render.inline import literal
from hyperslice.reports.tables import markdown_table, text_table
from hyperslice.store.index_reader import IndexedSource
from hyperslice.text.words import single_line

_HEADER = ("source", "pages", "passages", "size", "age", "state")


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{int(size < 1e7)}f} MB"


def state_of(source: IndexedSource) -> str:
    if source.embedded == source.passages:
        meaning = ""
    else:
        meaning = f"{100 * source.embedded // source.passages}% embedded" if source.embedded else "by words only"
    return ", ".join(filter(None, ["" if source.complete else "partial", meaning])) or "ready"


def _row(source: IndexedSource) -> list[str]:
    age = age_in_words(source.updated) if source.updated else "-"
    counts = f"{source.pages:,}", f"{source.passages:,}", size_in_words(source.bytes)
    return [single_line(source.source), *counts, age, state_of(source)]


def sources_text(sources: Sequence[IndexedSource]) -> str:
    lines = text_table([_HEADER, *map(_row, sources)], (False, True, True, True, True, False))
    return "".join(f"{line.removeprefix('  ')}\n" for line in lines)


def sources_markdown(sources: Sequence[IndexedSource]) -> str:
    return markdown_table(_HEADER, [list(map(literal, _row(source))) for source in sources])


def outcome_line(source: IndexedSource, changes: dict[str, int]) -> str:
    counted = ", ".join(
        f"{changes[name]:,} {name}" for name in ("new", "changed", "removed", "failed") if name in changes
    )
    pages = f"{source.pages:,} page{'s' * (source.pages != 1)} ({counted or 'no change'})"
    return single_line(f"{source.source}: {pages}, {size_in_words(source.bytes)}, {state_of(source)}.")
