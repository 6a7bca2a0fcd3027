"""The trail of headings above each block."""

import re

from hyperslice.page.blocks import Block

_ASIDE_TAGS = frozenset({"aside", "nav", "details", "figure", "li", "dd", "blockquote", "footer", "dialog"})
_ASIDE_CLASS = re.compile(
    r"(?:^|\s)(?:note|tip|warning|caution|important|admonition|callout|alert|sidebar|example|seealso|toc)(?:\s|$)"
)


def _aside_end(heading: Block) -> int | None:
    """Where the note or side box ends that this heading opens. Such a heading does not end the section around it."""
    box = heading.box.parent
    while box and box.start == heading.index and heading.level > 1:
        if box.tag in _ASIDE_TAGS or _ASIDE_CLASS.search(box.classes or ""):
            return box.end
        box = box.parent
    return None


def set_headings(blocks: list[Block]) -> None:
    """Give each block its trail. A heading that is dropped, other than the page's own, heads only its own box."""
    trail: tuple[str, ...] = ()
    levels: tuple[int, ...] = ()
    suspended: list[tuple[int, tuple[str, ...], tuple[int, ...]]] = []
    for block in blocks:
        while suspended and block.index >= suspended[-1][0]:
            _, trail, levels = suspended.pop()
        if not block.level:
            block.headings = trail
            continue
        end = _aside_end(block)
        if block.dropped and block.dropped != "title" and end is None:
            end = block.index + 1
            while end < len(blocks) and blocks[end].dropped and not blocks[end].level:
                end += 1
        if end is not None and len(suspended) < 8:
            suspended.append((end, trail, levels))
            levels = (0,) * len(levels)
        kept = sum(level < block.level for level in levels)
        block.headings = trail[:kept]
        trail, levels = (*block.headings, block.text), (*levels[:kept], block.level)
