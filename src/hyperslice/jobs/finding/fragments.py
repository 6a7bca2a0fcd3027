"""From chosen text to fragments: the link to the spot, the Markdown and the highlights."""

from itertools import groupby
from urllib.parse import quote

from hyperslice.jobs.find_results import Fragment
from hyperslice.page.code import code_language
from hyperslice.page.inline import fence_for, literal
from hyperslice.page.markdown import blocks_markdown, element_markdown, element_text
from hyperslice.page.model import Block, Page
from hyperslice.slicing.exact import Piece
from hyperslice.slicing.excerpts import GAP, Excerpt
from hyperslice.slicing.passages import PassagePool
from hyperslice.slicing.question import Question
from hyperslice.text.words import count_words

_NEAR_BLOCKS = 8


def spot_url(page: Page, anchor: str | None, text: str) -> str:
    """The address of an id, or else a text fragment, which browsers scroll to and highlight."""
    if anchor:
        return f"{page.url}#{quote(anchor, safe='=:/.~@!$+,;*')}"
    line = text.replace(GAP, "\n").strip().partition("\n")[0].partition(" | ")[0]
    opening = " ".join(line.split()[:8])
    return f"{page.url}#:~:text={quote(opening[:200], safe='').replace('-', '%2D')}" if opening else page.url


def _near_anchor(page: Page, block: Block) -> str | None:
    """The block's nearest id, unless that lies far off in another section, where it would not lead to the spot."""
    for other in reversed(page.blocks[: block.index]):
        if other.anchor != block.anchor:
            break
        if block.index - other.index > _NEAR_BLOCKS and other.headings != block.headings and other.kind != "heading":
            return block.anchor if page.kind == "pdf" else None
    return block.anchor


def from_excerpt(excerpt: Excerpt, pool: PassagePool, *, explain: bool) -> Fragment:
    page, best, text = excerpt.page, excerpt.best, excerpt.text
    first = min(excerpt.parts)
    anchor = None if best.aside else _near_anchor(page, best.block)
    why = {name: pool.weights[name] * value for name, value in best.evidence.items()} | best.bonus
    return Fragment(
        url=spot_url(page, anchor, excerpt.parts[best.block.index]),
        page=page.url,
        title=page.title,
        headings=list(best.block.headings) if best.block.dropped in (None, "title", "caption") else [],
        text=text,
        markdown=_markdown(excerpt),
        score=round(best.score, 3),
        position=first,
        highlights=pool.question.highlights(text),
        why={name: round(value, 2) for name, value in why.items() if abs(value) >= 0.005} if explain else None,
    )


def _markdown(excerpt: Excerpt) -> str:
    """Whole blocks keep their markup. One that was trimmed is given as its plain text."""
    parts: list[str | Block] = []
    for block, text, gap in excerpt.runs():
        if gap and not (block.kind == "row" and isinstance(parts[-1], Block) and parts[-1].kind == "row"):
            parts.append(literal(GAP))
        if text == block.text:
            parts.append(block)
        elif block.kind == "code":
            fence = fence_for(text, 3)
            parts.append(f"{fence}{code_language(block.element) or ''}\n{text}\n{fence}")
        else:
            parts.append(literal(text))
    written: list[str] = []
    for is_block, group in groupby(parts, lambda part: isinstance(part, Block)):
        run = list(group)
        blocks = [part for part in run if isinstance(part, Block)]
        written += [blocks_markdown(excerpt.page, blocks).strip("\n")] if is_block else map(str, run)
    return "\n\n".join(written)


def from_piece(piece: Piece, question: Question, score: float) -> Fragment | None:
    """None for a piece that shows nothing."""
    page, element = piece.page, piece.element
    texts = [element_text(element), *(element_text(frame.root) for frame in piece.frames)]
    markdown = [element_markdown(page, element), *(element_markdown(frame, frame.root) for frame in piece.frames)]
    text = "\n".join(filter(None, texts))
    if not count_words(text):
        image = element if element.tag == "img" else element.select_one("img")
        text = " ".join((image.attr("alt") or image.attr("title") or "").split()) if image is not None else ""
    if not text and not any(part.strip() for part in markdown):
        return None
    return Fragment(
        url=spot_url(page, piece.anchor, text),
        page=page.url,
        title=page.title,
        headings=list(piece.headings),
        text=text,
        markdown="\n\n".join(part.strip("\n") for part in markdown if part.strip()),
        score=round(score, 3),
        position=piece.position,
        highlights=question.highlights(text),
    )
