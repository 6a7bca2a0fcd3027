"""One pass over a page for one question: which of its words each block holds, and stands under."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, reduce
from math import log
from operator import or_

from hyperslice.page.blocks import Box
from hyperslice.page.model import Page
from hyperslice.passages.passage import is_listing
from hyperslice.passages.question import Question

LIKE_WORTH, LIKE_A_NAME_WORTH = 0.7, 0.25
"""What a similar or related word is worth beside one with the same stem; and beside a rare word that the site has."""
_SCARCE = 10  # blocks
_NESTING = ("li", "dd")


@dataclass(slots=True)
class Scan:
    """Lists with one entry for each block of a page. The integers are marks, as `Question` defines them."""

    title: int
    own: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    heading: list[int] = field(default_factory=list)
    """Of the nearest heading above it."""
    trail: list[int] = field(default_factory=list)
    """Of all the headings above it."""
    outer: list[int] = field(default_factory=list)
    """Of the list items and terms that it is nested under, or of its table's header."""
    nesting: list[int] = field(default_factory=list)
    """Not marks: how many lists deep it is."""
    occurrences: Counter[int] = field(default_factory=Counter)
    """How many words of the page's prose have each value of marks."""
    prose_size: int = 0


def scan_page(page: Page, question: Question) -> Scan:
    scan = Scan(question.marks(page.title))
    depths: dict[Box | None, int] = {None: 0}
    above: list[tuple[int, int]] = []  # the entries of open lists: their nesting, and the marks so far
    headings, heading, trail = None, 0, 0
    for block in page.blocks:
        tokens = question.token_marks(block.text)
        found = list(filter(None, tokens))
        own = reduce(or_, found, 0)
        if block.headings != headings:
            headings = block.headings
            heading = question.marks(headings[-1]) if headings else 0
            trail = reduce(or_, map(question.marks, headings), 0)
        depth = depths.get(block.box)
        if depth is None:
            depth = _nesting(block.box, depths)
        while above and above[-1][0] >= depth:
            above.pop()
        outer = above[-1][1] if above else 0
        if block.kind == "heading":
            above.clear()
        elif block.kind in ("term", "item"):
            above.append((depth, outer | own))
        if block.context:
            outer |= question.marks(block.context)
        if block.dropped is None and not is_listing(block):
            scan.prose_size += len(tokens)
            if found:
                scan.occurrences.update(found)
        scan.own.append(own)
        scan.sizes.append(len(tokens))
        scan.heading.append(heading)
        scan.trail.append(trail)
        scan.outer.append(outer)
        scan.nesting.append(depth)
    return scan


def _nesting(box: Box, depths: dict[Box | None, int]) -> int:
    path, current = [], box
    while True:
        path.append(current)
        if current.parent is None or current.parent in depths:
            break
        current = current.parent
    depth = depths[current.parent]
    for inner in reversed(path):
        depth = depths[inner] = depth + (inner.tag in _NESTING)
    return depth


class Idf:
    """The inverse document frequency of each word of the question, over the blocks seen so far."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._blocks = 0
        self._holding = [0] * (2 * question.size)  # by bit
        self.pages = 0
        self.seen = 0
        """The marks of all pages together."""
        self.prose_size = 0

    def add(self, scan: Scan) -> None:
        self.pages += 1
        self.seen = reduce(or_, scan.own, self.seen | scan.title)
        self.prose_size += scan.prose_size
        self._blocks += len(scan.own)
        for marks, count in Counter(scan.own).items():
            for i in range(2 * self._question.size if marks else 0):
                self._holding[i] += count * (marks >> i & 1)

    def add_counted(self, pages: int, texts: int, prose_size: int, holding: list[int], seen: int) -> None:
        """Add many pages at once. `holding` is how many of their texts have each bit of marks."""
        self.pages += pages
        self.seen |= seen
        self.prose_size += prose_size
        self._blocks += texts
        self._holding = [sum(pair) for pair in zip(self._holding, holding, strict=True)]

    def coverage(self, *, unseen: bool) -> "Coverage":
        """`unseen` says whether words that no page has held so far count as part of the question."""
        names, counts = counted_forms(self._question, self._holding)
        shares = [
            word.weight
            * log((self._blocks + 20) / (holding + 1))
            * (1 if holding else unseen * (0.3 if word.guess else 1))
            for word, holding in zip(self._question.words, counts, strict=True)
        ]
        total = sum(shares) or 1
        cover = Coverage([share / total for share in shares], self.prose_size / max(1, self.pages), names)
        cover.scarce = names & sum(1 << i for i, count in enumerate(counts) if count <= _SCARCE)
        return cover


def counted_forms(question: Question, holding: list[int]) -> tuple[int, list[int]]:
    """From how many texts have each bit of marks: the bits of the rare words that were found, and each word's count.

    Once "manpage" is known to be there, "manage" is no longer a guess at it, and does not make it common.
    """
    size = question.size
    names = sum(1 << i for i in range(size) if holding[size + i]) & question.rare
    return names, [holding[size + i] if names >> i & 1 else holding[i] for i in range(size)]


class Coverage(dict[int, float]):
    """For any marks, the share of the question that they cover, from 0 to 1."""

    def __init__(self, shares: list[float], page_size: float, names: int = 0) -> None:
        self._like = [LIKE_A_NAME_WORTH if names >> i & 1 else LIKE_WORTH for i in range(len(shares))]
        self.shares = shares
        self.page_size = page_size
        self.scarce = 0
        """The bits of the words that are rare in the language, and that the site has but seldom."""
        self._words = cache(self._words_in)

    def __missing__(self, marks: int) -> float:
        value = self[marks] = sum([self.shares[i] * worth for i, worth in self._words(marks)])
        return value

    def _words_in(self, marks: int) -> list[tuple[int, float]]:
        size = len(self.shares)
        return [(i, 1 if marks >> (size + i) & 1 else self._like[i]) for i in range(size) if marks >> i & 1]

    def worth(self, marks: int, word: int) -> float:
        """How far marks count as one of the question's words, from 0 to 1."""
        return dict(self._words(marks)).get(word, 0)

    def of_same_words(self, marks: int) -> float:
        """Counting only words that stand exactly as they were typed."""
        size = len(self.shares)
        same = marks >> 2 * size
        return self[same | same << size]

    def of_scarce_words(self, marks: int) -> float:
        """A model knows nothing of such a word, so it must not outvote the few passages that have it."""
        held = marks >> len(self.shares) & self.scarce
        return self[held | held << len(self.shares)]

    def bm25(self, occurrences: Counter[int], norm: float) -> float:
        """BM25, scaled to stay under 1: repeats add less and less, and the more slowly the larger `norm` is."""
        counts: dict[int, float] = {}
        for marks, times in occurrences.items():
            for i, worth in self._words(marks):
                counts[i] = counts.get(i, 0) + times * worth
        return sum([self.shares[i] * count / (count + norm) for i, count in counts.items()])

    def of_page(self, scan: Scan) -> float:
        return self.bm25(scan.occurrences, 2 * (0.3 + 0.7 * scan.prose_size / (self.page_size or 1)))
