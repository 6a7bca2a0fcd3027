"""The address of a spot on a page."""

from urllib.parse import quote

from hyperslice.page.blocks import Block, Layout
from hyperslice.page.html.walk import LINE_BREAK, tidy
from hyperslice.passages.trimming import GAP

_QUOTED, _ENOUGH, _SEARCHED = 8, 4, 30  # words
_LONGEST = 200  # characters


def spot_url(url: str, anchor: str | None, quotable: str = "") -> str:
    """The address of an id, with a text fragment, which browsers scroll to, if there are words to quote."""
    url, _, route = url.partition("#")  # a route takes the place of an id
    name = route or quote(anchor or "", safe="=:/.~@!$+,;*")
    if quotable:
        name += f":~:text={quoted(quotable)}"
    return f"{url}#{name}" if name else url


def quoted(words: str) -> str:
    """As a text fragment writes them."""
    return quote(words, safe="").replace("-", "%2D")


def quotable_words(text: str, block: Block, layout: Layout, written: str) -> str:
    """Some of the first words of a block's `text`, that a browser finds as they stand in its element's `written` text.

    It finds none across a line break, nor what we write for a quotation, a superscript or a formula.
    """
    words = text.replace(GAP, "\n").strip().partition("\n")[0].partition(" | ")[0].split()[:_SEARCHED]
    lines = "\n".join(map(tidy, "".join(layout.pieces[block.first_piece : block.end_piece]).split(LINE_BREAK)))
    best = ""
    for start in range(len(words)):
        for end in range(min(len(words), start + _QUOTED), start + len(best.split()), -1):
            if len(run := " ".join(words[start:end])) <= _LONGEST and run in lines and run in written:
                best = run
                break
        if len(best.split()) >= _ENOUGH:
            break
    return best or "".join(words[:1])[:_LONGEST]
