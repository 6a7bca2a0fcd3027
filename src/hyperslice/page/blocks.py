"""The parts of a page: blocks of text, the boxes that hold them, and links."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from hyperslice.page.dom import Element

BlockKind = Literal["heading", "paragraph", "item", "row", "code", "term", "definition", "quote", "caption"]

Mark = tuple[int, int, str, Element]
"""An inline element (a link, emphasis, an image): its first piece, the piece after its last, its role, and itself."""

Cell = tuple[int, int, Element]
"""A table cell: its first piece, the piece after its last, and its element."""


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the blocks from `start` up to `end`, and points only upwards."""

    element: Element
    tag: str
    parent: "Box | None" = field(repr=False)
    kind: BlockKind
    """The kind of the text that lies directly in it."""
    context: str
    start: int
    end: int = 0
    classes: str | None = None
    name: str | None = None
    """Its id."""


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, list item, table row or the like."""

    index: int
    kind: BlockKind
    text: str
    """As the page shows it, with white space collapsed except in code. A row's cells are joined by " | "."""
    link_chars: int
    """How much of the text is in links."""
    anchor: str | None
    """The nearest id at or before it; page=3 in a PDF."""
    context: str
    """A row's header row, or the terms that a definition defines. Empty otherwise."""
    box: Box = field(repr=False)
    first_piece: int = field(repr=False)
    end_piece: int = field(repr=False)
    level: int = 0
    """A heading's rank, from 1 to 6. Otherwise 0."""
    headings: tuple[str, ...] = ()
    """The headings that it stands under, outermost first."""
    dropped: str | None = None
    """Why it is not part of the page's own content, or None if it is."""

    @property
    def element(self) -> Element:
        return self.box.element


@dataclass(slots=True, eq=False)
class Link:
    url: str
    """Absolute, with its fragment."""
    text: str
    title: str
    nofollow: bool
    block: int | None
    """The index of the block that holds it; None if it is hidden or has no text."""
    element: Element


@dataclass(slots=True, eq=False)
class Layout:
    """All that one walk of a tree finds. Text, Markdown and links are made from it without another."""

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Those that hold text, each after the boxes inside it."""
    pieces: list[str] = field(default_factory=list)
    """The visible text, in the runs that tags cut it into."""
    marks: list[Mark] = field(default_factory=list)
    pictures: list[Block] = field(default_factory=list)
    """Blocks with images and no text. The `index` of each is that of the next block of text."""
    cells: dict[Box, list[Cell]] = field(default_factory=dict)
    """The cells of each row of a data table."""
    shaped: set[Box] = field(default_factory=set)
    """The rows with a listing, a list or several paragraphs in a cell. Their text has line breaks."""
    headers: dict[Box, Block] = field(default_factory=dict)
    """The header row of each data table that has one."""


def unknown_boxes(box: Box | None, known: Container[Box | None]) -> list[Box]:
    """The box and those around it, as far as one that is `known`, outermost first."""
    unknown = []
    while box is not None and box not in known:
        unknown.append(box)
        box = box.parent
    return unknown[::-1]
