"""From chosen text to fragments: the link to the spot, the Markdown and the highlights."""

from collections.abc import Mapping

from hyperslice.page.html.walk import tidy, walk
from hyperslice.page.model import Page
from hyperslice.page.render.inline import literal
from hyperslice.page.render.markdown import element_text
from hyperslice.passages.chunks import Chunk
from hyperslice.passages.exact import Piece
from hyperslice.passages.excerpts import Excerpt
from hyperslice.passages.passage import Passage
from hyperslice.passages.question import Question
from hyperslice.passages.quoting import Quoter, plain_markdown
from hyperslice.passages.ranker import Features
from hyperslice.passages.spots import quotable_words, spot_url
from hyperslice.passages.trimming import GAP
from hyperslice.search.results import Fragment
from hyperslice.text.words import count_words


def from_excerpt(excerpt: Excerpt, page: Page, question: Question, why: Features | None) -> Fragment:
    quoter = Quoter(page)
    url = quoter.url(excerpt.best.passage, excerpt.parts, aside=excerpt.best.aside)
    return _fragment(excerpt, url, quoter.markdown(excerpt.lines()), question, why, None)


def from_chunks(
    excerpt: Excerpt, chunks: Mapping[Passage, Chunk], question: Question, why: Features | None, checked: str
) -> Fragment:
    """The index has the Markdown of whole passages. One that was cut to fit is given as its plain text."""
    first, *others = (chunks[hit.passage] for hit in (excerpt.best, *excerpt.joined))
    whole = [*first.passage.lead, *first.passage.parts, *(part for other in others for part in other.passage.parts)]
    if excerpt.parts == whole:
        markdown = first.markdown + "".join(map(_without_lead, others)) + f"\n\n{literal(GAP)}" * excerpt.unfinished
    else:
        markdown = plain_markdown(excerpt.lines())
    return _fragment(excerpt, first.url, markdown, question, why, checked)


def _without_lead(chunk: Chunk) -> str:
    """As it goes on from the passage before."""
    passage = chunk.passage
    if passage.parts[0].kind == "row" and chunk.markdown.startswith("|"):
        return "\n" + chunk.markdown.split("\n", 2)[-1]
    terms = sum(part.kind == "term" for part in passage.lead)
    return "\n\n" + chunk.markdown.split("\n\n", terms)[-1]


def _fragment(
    excerpt: Excerpt, url: str, markdown: str, question: Question, why: Features | None, indexed: str | None
) -> Fragment:
    passage = excerpt.best.passage
    return Fragment(
        url=url,
        page=passage.page,
        title=passage.title,
        headings=list(passage.headings),
        text=excerpt.text,
        markdown=markdown,
        score=round(excerpt.best.score, 3),
        position=excerpt.parts[0].block,
        highlights=question.highlights(excerpt.text),
        why=why and {name: round(value, 2) for name, value in why.items() if abs(value) >= 0.005},
        indexed=indexed,
    )


def _first_words(piece: Piece) -> str:
    layout = walk(piece.element, xml=piece.page.kind == "xml")
    return "".join(quotable_words(block.text, block, layout, tidy(block.element.text)) for block in layout.blocks[:1])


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
