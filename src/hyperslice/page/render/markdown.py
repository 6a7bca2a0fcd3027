"""Blocks as CommonMark with pipe tables."""

import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate, groupby

from hyperslice.page.blocks import Block, Box, Layout, unknown_boxes
from hyperslice.page.dom import Element
from hyperslice.page.html.code import code_language
from hyperslice.page.html.tables import most_filler, place
from hyperslice.page.html.walk import table_of, walk
from hyperslice.page.links import Addresses
from hyperslice.page.render.inline import InlineWriter, fence_for

_CONTAINERS = frozenset({"li", "blockquote"})
_DEEPEST = 8  # renderers stop at about ten levels, and indentation makes deeper ones quadratic
_MOST_HEADER_ROWS = 20
_NUMBER = re.compile(r"\s*(\d{1,8})\s*")


class MarkdownRenderer:
    """Writes the parts of one page."""

    def __init__(self, layout: Layout, addresses: Addresses, *, xml: bool, in_cell: bool = False) -> None:
        self._layout, self._addresses, self._xml = layout, addresses, xml
        self._cell = None if in_cell else partial(_cell_markdown, addresses)
        self._inline = InlineWriter(layout, addresses)

    def content(self) -> str:
        """The content, with the pictures that stand among it."""
        blocks = self._layout.blocks
        kept = [0, *accumulate(len(block.text) * (block.dropped is None) for block in blocks)]
        total = [0, *accumulate(len(block.text) for block in blocks)]
        chosen = {block for block in blocks if block.dropped in (None, "title")}
        for picture in self._layout.pictures:
            box = picture.box
            while box.parent and box.tag not in ("nav", "aside") and _holds_only_a_caption(box, blocks):
                box = box.parent
            beside = blocks[max(box.start, picture.index - 1) : min(box.end, picture.index + 1)]
            mostly_content = 2 * (kept[box.end] - kept[box.start]) >= total[box.end] - total[box.start]
            among_content = any(block.dropped in (None, "title", "caption") for block in beside)
            if (among_content and mostly_content and (box.tag != "body" or not beside[0].dropped)) or not blocks:
                chosen.add(picture)
                chosen.update(
                    block for block in blocks[picture.index : picture.index + 1] if block.dropped == "caption"
                )
        return self.blocks(sorted(chosen, key=lambda block: block.first_piece))

    def blocks(self, blocks: list[Block]) -> str:
        """Some of the blocks, in the order given. Rows get their table's header."""
        return _Writer(self._layout, self._inline, self._xml, self._cell).write(blocks)

    def excerpt(self, blocks: list[Block]) -> str:
        """As `blocks`, without the lists and quotations that began earlier, which would show as empty bullets."""
        return _Writer(self._layout, self._inline, self._xml, self._cell).write(blocks, since=blocks[0].index)

    def element(self, element: Element) -> str:
        """One element and all that is visible inside it."""
        layout = walk(element, xml=self._xml)
        blocks = sorted(layout.blocks + layout.pictures, key=lambda block: block.first_piece)
        return MarkdownRenderer(layout, self._addresses, xml=self._xml).blocks(blocks)


def _cell_markdown(addresses: Addresses, cell: Element) -> str:
    """A table inside it is a pipe table whatever it holds, so that no text is walked more than twice."""
    layout = walk(cell)
    blocks = sorted(layout.blocks + layout.pictures, key=lambda block: block.first_piece)
    return MarkdownRenderer(layout, addresses, xml=False, in_cell=True).blocks(blocks)


def _holds_only_a_caption(box: Box, blocks: list[Block]) -> bool:
    return box.end - box.start < 3 and all(block.dropped == "caption" for block in blocks[box.start : box.end])


def element_text(element: Element) -> str:
    """The visible text of an element, a line for each block."""
    xml = element.closest("html") is None
    return "\n".join(block.text for block in walk(element, xml=xml).blocks)


class _Writer:
    def __init__(self, layout: Layout, inline: InlineWriter, xml: bool, cell: Callable[[Element], str] | None) -> None:
        self._layout, self._cell = layout, cell
        self._inline = inline
        self._xml = xml
        self._paths: dict[Box | None, tuple[Box, ...]] = {None: ()}
        self._numbers: dict[Element, int] = {}
        self._markers: dict[Box, str] = {}

    def write(self, blocks: list[Block], since: int = 0) -> str:
        parts: list[str] = []
        previous: tuple[Box, ...] = ()
        last_body = ""
        for table, group in groupby(blocks, self._table):
            rows = list(group)
            bodies = self._table_bodies(table, rows) if table else [(b, self._body(b)) for b in rows]
            for block, body in bodies:
                if body and (block.text or body != last_body):
                    path = self._path(block.box)
                    path = tuple(box for box in path if box.start >= since) if since else path
                    parts.append(self._placed(body, path, previous, first=not parts))
                    previous, last_body = path, body
        return "".join(parts)

    def _table(self, block: Block) -> Box | None:
        return table_of(block.box.parent) if self._layout.cells.get(block.box) and block.box.parent else None

    def _body(self, block: Block) -> str:
        if block.kind == "code":
            fence = fence_for(block.text, 3)
            return f"{fence}{code_language(block.element)}\n{block.text}\n{fence}"
        if block.kind == "heading":
            text = self._inline.write(block.first_piece, block.end_piece, one_line=True, plain="heading")
            return f"{'#' * block.level} " + re.sub(r"(?:^|(?<= ))#+$", r"\\\g<0>", text)
        if block.kind == "term" or block.box.tag == "summary":
            text = self._inline.write(block.first_piece, block.end_piece, one_line=True, plain="*")
            return f"**{text}**"
        return self._inline.write(block.first_piece, block.end_piece)

    def _table_bodies(self, table: Box, rows: list[Block]) -> list[tuple[Block, str]]:
        """A row that a pipe table cannot hold is written as blocks, each cell under the name of its column."""
        header, shaped = self._layout.headers.get(table), self._layout.shaped
        if self._cell is None or shaped.isdisjoint(row.box for row in rows if row is not header):
            return [(rows[0], self._pipe_table(table, rows))]
        above = [row for row in rows if header and row.index <= header.index]
        has_names = header is not None and len(self._layout.cells[header.box]) > 1
        bodies = [
            (row, self._row_as_blocks(row, None, self._cell)) for row in above if not (has_names and row is header)
        ]
        are_most = len(rows) <= 3 * sum(row.box in shaped for row in rows)  # the rest would be scraps of tables
        for is_shaped, group in groupby(rows[len(above) :], lambda row: are_most or row.box in shaped):
            if is_shaped:
                bodies += [(row, self._row_as_blocks(row, header if has_names else None, self._cell)) for row in group]
            else:
                bodies.append(((run := list(group))[0], self._pipe_table(table, run)))
        return [(row, f"---\n\n{body}" if number and body else body) for number, (row, body) in enumerate(bodies)]

    def _row_as_blocks(self, row: Block, header: Block | None, cell_markdown: Callable[[Element], str]) -> str:
        cells, titles = self._layout.cells[row.box], self._layout.cells[header.box] if header else []
        names = [self._inline.write(first, end, one_line=True, plain="*") for first, end, _ in titles]
        parts = []
        for (*_, cell), name in zip(cells, names if len(names) == len(cells) else [""] * len(cells), strict=True):
            if markdown := cell_markdown(cell):
                is_line = "\n" not in markdown and markdown[0] not in "#->"
                parts.append(
                    f"**{name.rstrip(':')}:**{' ' if is_line else chr(10) * 2}{markdown}" if name else markdown
                )
        return "\n\n".join(parts)

    def _pipe_table(self, table: Box, rows: list[Block]) -> str:
        header = self._layout.headers.get(table)
        rows.sort(key=lambda row: row.box.parent is not None and row.box.parent.tag == "tfoot")
        if header and rows[0].index > header.index:
            rows = [header, *rows]
        if rows[0] is header and header.index - table.start < _MOST_HEADER_ROWS:  # a cell above may span into it
            rows = [row for row in self._layout.blocks[table.start : header.index] if self._table(row) is table] + rows
        write, cells = self._inline.write, self._layout.cells
        grid = place([[(cell, write(a, b, one_line=True)) for a, b, cell in cells[row.box]] for row in rows])
        if header is None:
            grid.insert(0, [])
        elif header in rows[1:_MOST_HEADER_ROWS]:
            depth = rows.index(header) + 1
            grid[:depth] = [merged_header(grid[:depth])]
        width = max(map(len, grid))
        if not any(map(any, grid)):
            return ""
        grid.insert(1, ["---"] * width)
        # A short row is valid, so padding is left out where one wide row would make it quadratic.
        pads = width * len(grid) <= most_filler(sum(map(len, grid)))
        padded = [line + [""] * (width - len(line)) if pads or not n else line for n, line in enumerate(grid)]
        return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in padded)

    def _path(self, box: Box) -> tuple[Box, ...]:
        """The list items and quotations around a box, outermost first."""
        for inner in unknown_boxes(box, self._paths):
            path = self._paths[inner.parent]
            if len(path) < _DEEPEST and not self._xml:
                if (inner.tag in _CONTAINERS and not self._is_section(inner)) or inner.tag == "dd":
                    path = (*path, inner)
                elif inner.tag in ("ul", "ol") and (item := self._item_before(inner)):
                    path = (*path, item)
            self._paths[inner] = path
        return self._paths[box]

    def _is_section(self, item: Box) -> bool:
        """An item of a bulleted list that opens with a heading, as each method does in Javadoc."""
        opens_with_heading = item.end > item.start and self._layout.blocks[item.start].level > 0
        return item.tag == "li" and opens_with_heading and not (item.parent and item.parent.tag == "ol")

    def _item_before(self, sublist: Box) -> Box | None:
        """A list that is written directly inside another belongs to the item before it."""
        if not sublist.parent or sublist.parent.tag not in ("ul", "ol") or sublist.start == sublist.parent.start:
            return None
        box = self._layout.blocks[sublist.start - 1].box
        while box.parent and box.parent is not sublist.parent:
            box = box.parent
        return box if box.tag == "li" else None

    def _marker(self, box: Box) -> str:
        if box not in self._markers:
            numbered = box.tag == "li" and box.parent is not None and box.parent.tag == "ol"
            self._markers[box] = "> " if box.tag == "blockquote" else f"{self._number(box)}. " if numbered else "- "
        return self._markers[box]

    def _number(self, item: Box) -> int:
        parent = item.element.parent
        if item.element not in self._numbers and type(parent) is Element:
            items = [child for child in parent if type(child) is Element and child.tag == "li"]
            step = -1 if parent.attr("reversed") is not None else 1
            number = _integer(parent.attr("start"), len(items) if step < 0 else 1)
            for element in items:
                number = _integer(element.attr("value"), number)
                self._numbers[element] = max(0, number)
                number += step
        return self._numbers.get(item.element, 1)

    def _placed(self, body: str, path: tuple[Box, ...], previous: tuple[Box, ...], *, first: bool) -> str:
        """A block's lines inside its containers, after what must part it from the block before."""
        shared = 0
        while shared < min(len(path), len(previous)) and path[shared] is previous[shared]:
            shared += 1
        markers = [self._marker(box) for box in path]
        indents = [marker if marker == "> " else " " * len(marker) for marker in markers]
        outer, indent = "".join(indents[:shared]), "".join(indents)
        head, *rest = body.split("\n")
        lines = [
            outer + "".join(markers[shared:]) + head,
            *(indent + line if line else indent.rstrip() for line in rest),
        ]
        if first:
            return "\n".join(lines)
        opens_item = shared < len(path) and markers[shared] != "> "
        if opens_item and shared < len(previous):
            if path[shared].parent is previous[shared].parent:
                return "\n" + "\n".join(lines)
            if markers[shared] != "- " and self._marker(previous[shared])[0].isdigit():
                lines[:0] = [f"{outer}<!-- -->", outer.rstrip()]  # or the two lists would be numbered as one
        elif opens_item and shared and markers[shared - 1] != "> " and markers[shared] in ("- ", "1. "):
            return "\n" + "\n".join(lines)
        return f"\n{outer.rstrip()}\n" + "\n".join(lines)


def _integer(text: str | None, default: int) -> int:
    match = _NUMBER.fullmatch(text or "")
    return int(match[1]) if match else default


def merged_header(lines: list[list[str]]) -> list[str]:
    """Several header rows as the one that Markdown allows: each column's labels, from the top down."""
    width = max(map(len, lines))
    columns: list[list[str]] = [[] for _ in range(width)]
    for line in lines:
        label = ""
        for column, text in enumerate(line + [""] * (width - len(line))):
            label = text or (label if line is not lines[-1] else "")
            if label and label not in columns[column]:
                columns[column].append(label)
    return [" ".join(labels) for labels in columns]
