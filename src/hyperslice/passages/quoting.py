"""What a quotation needs of its page: the link to its spot, and its Markdown."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from hyperslice.page.dom import Element
from hyperslice.page.html.code import code_language
from hyperslice.page.html.walk import tidy
from hyperslice.page.model import Page
from hyperslice.page.render.inline import fence_for, literal
from hyperslice.passages.excerpts import marked
from hyperslice.passages.passage import Part, Passage
from hyperslice.passages.spots import quotable_words, spot_url
from hyperslice.passages.trimming import GAP

_NEAR_BLOCKS = 10
_DISTINCT = 25


class Quoter:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._written: tuple[Element | None, str] = None, ""  # many blocks in a row may have one large element

    def url(self, passage: Passage, parts: Sequence[Part], *, aside: bool) -> str:
        """`parts` are those that are shown, with the lead."""
        page = self._page
        first = next(part for part in parts if part.block >= passage.parts[0].block)
        earlier = page.blocks[max(0, first.block - _NEAR_BLOCKS) : first.block]
        near = page.kind == "pdf" or len(earlier) < _NEAR_BLOCKS or earlier[0].anchor != passage.anchor
        anchor = None if aside or "#" in page.url else passage.anchor
        if anchor and near:
            return spot_url(page.url, anchor)
        opening = parts[0] if len(first.text) < _DISTINCT else first  # "Yes." may stand anywhere
        block = page.blocks[opening.block]
        if self._written[0] != block.element:
            self._written = block.element, tidy(block.element.text)
        return spot_url(page.url, anchor, quotable_words(opening.text, block, page.layout, self._written[1]))

    def markdown(self, lines: Iterable[Part | None]) -> str:
        """Whole blocks keep their markup. One that was cut is given as its plain text."""
        blocks, written = self._page.blocks, list[str]()
        runs = groupby(_without_table_gaps(lines), lambda part: part and part.text == blocks[part.block].text)
        for is_whole, run in runs:
            if is_whole:
                written.append(self._page.renderer.excerpt([blocks[part.block] for part in run if part]).strip("\n"))
            else:
                written.append(plain_markdown(run, lambda part: code_language(blocks[part.block].element)))
        return "\n\n".join(written)


def _without_table_gaps(lines: Iterable[Part | None]) -> list[Part | None]:
    """A gap would break the table."""
    lines = list(lines)
    pairs = zip(lines, [*lines[1:], None], strict=True)
    return [part for part, following in pairs if part or not (following and following.kind == "row")]


def plain_markdown(lines: Iterable[Part | None], language: Callable[[Part], str] = lambda _: "") -> str:
    written = []
    for part in lines:
        if part and part.kind == "code":
            fence = fence_for(part.text, 3)
            written.append(f"{fence}{language(part)}\n{marked(part)}\n{fence}")
        else:
            written.append(literal(marked(part) if part else GAP))
    return "\n\n".join(written)
