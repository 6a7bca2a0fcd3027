"""From chosen text to fragments: the link to the spot, the Markdown and the highlights."""

from itertools import groupby

from hyperslice.page.html.code import code_language
from hyperslice.page.html.walk import walk
from hyperslice.page.model import Block, Page
from hyperslice.page.render.inline import fence_for, literal
from hyperslice.page.render.markdown import element_text
from hyperslice.passages.exact import Piece
from hyperslice.passages.excerpts import Excerpt, marked
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Features
from hyperslice.passages.trimming import GAP
from hyperslice.search.results import Fragment
from hyperslice.search.spots import quotable_words, spot_url
from hyperslice.text.words import count_words

_NEAR_BLOCKS = 10
_DISTINCT = 25


def _excerpt_url(excerpt: Excerpt, page: Page) -> str:
    passage = excerpt.best.passage
    first = next(part for part in excerpt.parts if part.block >= passage.parts[0].block)
    earlier = page.blocks[max(0, first.block - _NEAR_BLOCKS) : first.block]
    near = page.kind == "pdf" or len(earlier) < _NEAR_BLOCKS or earlier[0].anchor != passage.anchor
    opening = excerpt.parts[0] if len(first.text) < _DISTINCT else first  # "Yes." may stand anywhere
    anchor = None if excerpt.best.aside or "#" in page.url else passage.anchor
    quotable = "" if anchor and near else quotable_words(opening.text, page.blocks[opening.block], page.layout)
    return spot_url(page.url, anchor, quotable)


def from_excerpt(excerpt: Excerpt, page: Page, question: Question, why: Features | None) -> Fragment:
    return Fragment(
        url=_excerpt_url(excerpt, page),
        page=page.url,
        title=page.title,
        headings=list(excerpt.best.passage.headings),
        text=excerpt.text,
        markdown=_markdown(excerpt, page),
        score=round(excerpt.best.score, 3),
        position=excerpt.parts[0].block,
        highlights=question.highlights(excerpt.text),
        why=why and {name: round(value, 2) for name, value in why.items() if abs(value) >= 0.005},
    )


def _markdown(excerpt: Excerpt, page: Page) -> str:
    """Whole blocks keep their markup. One that was cut is given as its plain text."""
    pieces: list[str | Block] = []
    lines = list(excerpt.lines())
    for part, following in zip(lines, [*lines[1:], None], strict=True):
        if part is None:
            if not (following and following.kind == "row"):  # a gap would break the table
                pieces.append(literal(GAP))
        elif part.text == (block := page.blocks[part.block]).text:
            pieces.append(block)
        elif part.kind == "code":
            fence = fence_for(part.text, 3)
            pieces.append(f"{fence}{code_language(block.element) or ''}\n{marked(part)}\n{fence}")
        else:
            pieces.append(literal(marked(part)))
    written: list[str] = []
    for is_block, group in groupby(pieces, lambda piece: isinstance(piece, Block)):
        run = list(group)
        blocks = [piece for piece in run if isinstance(piece, Block)]
        written += [page.renderer.excerpt(blocks).strip("\n")] if is_block else map(str, run)
    return "\n\n".join(written)


def _first_words(piece: Piece) -> str:
    layout = walk(piece.element, xml=piece.page.kind == "xml")
    return quotable_words(layout.blocks[0].text, layout.blocks[0], layout) if layout.blocks else ""


def from_piece(piece: Piece, question: Question, score: float) -> Fragment | None:
    """None for a piece that shows nothing."""
    page, element = piece.page, piece.element
    texts = [element_text(element), *(element_text(frame.root) for frame in piece.frames)]
    markdown = [page.renderer.element(element), *(frame.renderer.element(frame.root) for frame in piece.frames)]
    text = "\n".join(filter(None, texts))
    if not count_words(text):
        image = element if element.tag == "img" else element.select_one("img")
        text = " ".join((image.attr("alt") or image.attr("title") or "").split()) if image is not None else ""
    if not text and not any(part.strip() for part in markdown):
        return None
    return Fragment(
        url=spot_url(page.url, piece.anchor, "" if piece.anchor else _first_words(piece)),
        page=page.url,
        title=page.title,
        headings=list(piece.headings),
        text=text,
        markdown="\n\n".join(part.strip("\n") for part in markdown if part.strip()),
        score=round(score, 3),
        position=piece.position,
        highlights=question.highlights(text),
    )
