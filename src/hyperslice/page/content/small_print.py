"""What shops and forums print around their content: banners, buttons, counters and legal lines."""

import re
from collections import defaultdict

from hyperslice.page.blocks import Block, Box, unknown_boxes
from hyperslice.page.content.genre import Genre
from hyperslice.page.content.hints import name_words
from hyperslice.page.content.survey import Survey, holds

_EVERYWHERE = "disclaimer disclosures legal announcement topbar btn instagram"
_NAMES = {
    "product": f"{_EVERYWHERE} usp trust banner button tip",
    "listing": _EVERYWHERE,
    "discussion": f"{_EVERYWHERE} notice notices alert button",
    "published": _EVERYWHERE,
}
_LARGEST_SHARE = 1 / 3  # of the content; where there seems to be more small print than this, the names misled
_LEGAL = re.compile(r"^(?:copyright )?©|all rights reserved", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d.,]*")


def small_print(survey: Survey, genre: Genre) -> list[Block]:
    """The blocks of small print among those that are still kept."""
    if genre not in _NAMES:
        return []
    kept = [block for block in survey.blocks if not block.dropped]
    found = _named(survey, kept, set(_NAMES[genre].encode().split()))
    found += [block for block in kept if ("©" in block.text or "eserved" in block.text) and _is_legal(block)]
    if genre == "discussion":
        found += _counters(kept)
    return found if _size(found) < _LARGEST_SHARE * _size(kept) else []


def _size(blocks: list[Block]) -> int:
    return sum([len(block.text) for block in blocks])


def _is_legal(block: Block) -> bool:
    return block.kind == "paragraph" and len(block.text) < 900 and bool(_LEGAL.search(block.text))


def _named(survey: Survey, blocks: list[Block], words: set[bytes]) -> list[Block]:
    """The blocks in a box that has one of these words in its class, and neither the title nor the main text."""
    is_named: dict[Box | None, bool] = {None: False}
    for block in blocks:
        for box in unknown_boxes(block.box, is_named):
            named = is_named[box.parent]
            if not named and box.classes:
                named = not words.isdisjoint(name_words(box.classes))
                named = named and not survey.holds_title(box) and not holds(box, survey.core)
            is_named[box] = named
    return [block for block in blocks if is_named[block.box] and block.kind not in ("code", "row")]


def _counters(blocks: list[Block]) -> list[Block]:
    """Short lines that differ from post to post only in their numbers: 563 posts, Reply 4."""
    alike = defaultdict(list)
    for block in blocks:
        if len(block.text) < 40 and block.kind in ("paragraph", "item", "definition"):
            shape, numbers = _NUMBER.subn("0", block.text)
            if numbers:
                alike[shape].append(block)
    return [block for lines in alike.values() if len({line.box.parent for line in lines}) > 2 for block in lines]
