"""Where a page's prose lies: its title, its longest body of text, and the region around that.

The thresholds here and in main_text.py were set on two public benchmarks (see docs/extraction.md).
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from hyperslice.page.blocks import Block, Box, Layout
from hyperslice.page.content.genre import SMALL_PAGE, marked_bodies
from hyperslice.page.dom import Element

_LABEL_LENGTH = 30  # characters that any label or date may have; only what a block has beyond them counts as prose
_ENOUGH_TO_GROW = 0.45  # how much prose a wider region must add, as a share of what the region has
_DOUBT = 0.3  # what prose counts for in a box that looks like furniture
_DOUBTS = {
    "consent": 0.01,
    "dialog": 0.01,
    "comments": 0.03,
    "footer": 0.02,
    "small print": 0.03,
    "script notice": 0.7,
    "reviews": 0.7,
}
_PARTS_OF_A_TEXT = frozenset(
    {"p", "ul", "ol", "li", "dl", "dd", "dt", "blockquote", "table", "tbody", "thead", "tr", "pre"}
)
_DIGITS = re.compile(r"-\d+\b")
_WORD = re.compile(r"\w+")


def outwards(box: Box | None) -> Iterator[Box]:
    """A box and all those around it."""
    while box:
        yield box
        box = box.parent


def holds(outer: Box, inner: Box) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _are_cousins(one: Box, other: Box) -> bool:
    return bool(one.parent and other.parent and one.parent.parent is other.parent.parent)


def _prose(block: Block) -> int:
    size = len(block.text)
    if block.level or 2 * block.link_chars > size:
        return 0
    if block.kind in ("code", "row"):
        return min(size, 1000) // 2
    if block.text[size // 2] > "\u2e80":
        size *= 2  # Chinese, Japanese and Korean say as much in half the characters
    size -= block.link_chars + _LABEL_LENGTH
    return size if size > 0 else 0


def _find_title(root: Element, blocks: list[Block]) -> Block | None:
    """The heading that is most like the document's title, with a preference for h1."""
    element = root.select_one("title")
    title = set(_WORD.findall(element.text[:500].lower())) if element is not None else set()
    best, best_score = None, 0.0
    for block in [block for block in blocks if 0 < block.level < 4][:100]:
        words = set(_WORD.findall(block.text.lower()))
        shared = len(words & title)
        score = shared * shared / (len(words) * len(title)) if shared else 0.0
        if block.level == 1:
            score += 0.1 if block.link_chars else 0.4
        elif score < 0.4:
            continue
        if score > best_score:
            best, best_score = block, score
    return best


class Survey:
    """Running totals over the blocks, so that any box is measured in constant time."""

    def __init__(self, root: Element, layout: Layout, hints: dict[Box, str], *, is_article: bool) -> None:
        self.blocks = layout.blocks
        self.whole = layout.boxes[-1]
        sizes = [len(block.text) for block in self.blocks]
        self.block_prose = [
            _prose(block) if size > _LABEL_LENGTH // 2 or block.kind in ("code", "row") else 0
            for block, size in zip(self.blocks, sizes, strict=True)
        ]
        self._prose = [0, *accumulate(self.block_prose)]
        self._chars = [0, *accumulate(sizes)]
        self._links = [0, *accumulate([block.link_chars for block in self.blocks])]
        self._kept = self._prose
        self.title = _find_title(root, self.blocks)
        trust = self._trust(layout.boxes, hints, marked_bodies(root, layout.boxes) if is_article else set())
        self.bodies, self.body_prose = self._find_bodies(trust, is_article)
        """The boxes of the page's main text, largest first: the parts of an article, the posts of a thread."""
        self.core = self.bodies[0] if self.bodies else self.title.box if self.title else self.whole
        around = [*outwards(self.core), *outwards(self.title.box if self.title and not is_article else None)]
        landmarks = (box for box in around if box.tag == "main" or box.element.attr("role") == "main")
        self.main = next((box for box in landmarks if holds(box, self.core) or self.chars(box) > 500), self.whole)
        if not holds(self.main, self.core) and self.body_prose < self.chars(self.main):
            self.bodies, self.body_prose, self.core = [], 0, self.title.box if self.title else self.main

    def chars(self, box: Box) -> int:
        return self._chars[box.end] - self._chars[box.start]

    def prose(self, box: Box) -> int:
        return self._prose[box.end] - self._prose[box.start]

    def link_share(self, box: Box) -> float:
        return (self._links[box.end] - self._links[box.start]) / self.chars(box)

    def holds_title(self, box: Box) -> bool:
        return self.title is not None and box.start <= self.title.index < box.end

    def recount(self, ignored: list[Box]) -> None:
        """Bring `kept_prose` up to date with what has been dropped, and leave some boxes out of it."""
        kept = [0 if block.dropped else prose for block, prose in zip(self.blocks, self.block_prose, strict=True)]
        for box in ignored:
            kept[box.start : box.end] = [0] * (box.end - box.start)
        self._kept = [0, *accumulate(kept)]

    def kept_prose(self, box: Box) -> int:
        return self._kept[box.end] - self._kept[box.start]

    def _trust(self, boxes: list[Box], hints: dict[Box, str], marked: set[Element]) -> dict[Box | None, float]:
        """How much the prose of each box counts."""
        trust: dict[Box | None, float] = {None: 1.0}
        for box in reversed(boxes):
            value = trust[box.parent]
            if box in hints and not self.holds_title(box):
                value = min(value, _DOUBTS.get(hints[box], _DOUBT))
            elif box.tag == "main":
                value = 2.0
            elif marked and box.element in marked and value > 0.1:
                value = max(value, 3.0 if value >= 1 else 0.6)
            trust[box] = value
        return trust

    def _find_bodies(self, trust: dict[Box | None, float], is_article: bool) -> tuple[list[Box], int]:
        """Credit each paragraph to the box that holds it with its fellows, and boxes that look alike to each other."""
        title = self.title.index if self.title else -1
        scores: dict[Box, float] = {}
        sizes: dict[Box, int] = {}
        for block, prose in zip(self.blocks, self.block_prose, strict=True):
            box = block.box
            if prose:
                score = trust[box] * prose * (0.5 if block.index < title else 1)
                if is_article and self.title and block.index > title:
                    score /= 1 + (block.index - title) / 100  # an article begins soon after its title
                while box.parent and (box.tag in _PARTS_OF_A_TEXT or box.end - box.start == 1):
                    box = box.parent
                scores[box] = scores.get(box, 0) + score
                sizes[box] = sizes.get(box, 0) + prose
        families: dict[object, list[Box]] = {}
        for box in sorted(scores, key=scores.__getitem__, reverse=True):
            classes = _DIGITS.sub("", box.classes) if is_article and box.classes else box.classes  # part-1, part-2
            look = (box.tag, classes or box.parent, box.parent and box.parent.classes)
            families.setdefault(look, []).append(box)
        if not families:
            return [], 0
        kinship = 0.3 if is_article else 0.5
        family = max(families.values(), key=lambda kin: scores[kin[0]] + kinship * sum(scores[box] for box in kin[1:]))
        family = [box for box in family if box.tag == "article" and self.holds_title(box)][:1] or family
        if self.title and len(self.blocks) > SMALL_PAGE and trust[family[0]] <= _DOUBTS["footer"]:
            return [], 0  # the only prose on a page of links is in its dialogs or its footer
        first, classes = family[0], family[0].classes
        if classes:  # a short reply or a last paragraph stands alone in its box, so it was credited further out
            singles = (box for box in trust if box and box.end - box.start == 1 and box.tag == first.tag)
            family += [box for box in singles if box.classes == classes and _are_cousins(box, first)]
        family = [box for box in family if trust[box] >= trust[first] or box is first]
        if is_article and self.title:  # some pages go on to the next article, under another h1
            titles = (
                block.index for block in self.blocks[title + 1 :] if block.level == 1 and block.text != self.title.text
            )
            end = next((index for index in titles if index >= min(box.end for box in family)), len(self.blocks))
            family = [box for box in family if box.start < end] or family
        return family, sum(sizes.get(box, 0) for box in family)

    def region(self, limit: Box) -> Box:
        """The smallest box around the bodies, widened within `limit` while that brings in a good deal more prose."""
        start = min((box.start for box in self.bodies), default=self.core.start)
        end = max((box.end for box in self.bodies), default=self.core.end)
        region = next(box for box in outwards(self.core) if box.start <= start and end <= box.end)
        paragraphs: dict[Box | None, int] = {}
        for block, prose in zip(self.blocks, self.block_prose, strict=True):
            if prose and block.box.tag == "p" and not block.dropped:
                paragraphs[block.box.parent] = paragraphs.get(block.box.parent, 0) + prose
        for box in outwards(region.parent):
            if not holds(limit, box):
                break
            have = self.kept_prose(region)
            if self.kept_prose(box) - have > _ENOUGH_TO_GROW * have or paragraphs.get(box, 0) > 200:
                region = box
        return region
