"""A page's data tables as rows of text."""

from itertools import groupby
from typing import Any

from hyperslice.page.blocks import Block, Box
from hyperslice.page.html.tables import place
from hyperslice.page.html.walk import table_of, tidy
from hyperslice.page.model import Page
from hyperslice.page.render.markdown import merged_header


def page_tables(page: Page) -> list[dict[str, Any]]:
    """Each with its `caption`, the `headings` above it, its `header` if it has one, and its other `rows`."""
    layout, found = page.layout, []

    def table(row: Block) -> Box | None:
        return table_of(row.box.parent) if row.box.parent else None

    for box, group in groupby((block for block in page.content() if layout.cells.get(block.box)), table):
        rows = list(group)
        cells = [[(cell, tidy("".join(layout.pieces[a:b]))) for a, b, cell in layout.cells[row.box]] for row in rows]
        grid = place(cells)
        width = max(map(len, grid))
        header = layout.headers.get(box) if box else None
        depth = rows.index(header) + 1 if header and header in rows else 0
        names, grid = merged_header(grid[:depth]) if depth else None, grid[depth:]
        caption = (
            next((b.text for b in page.blocks[box.start : rows[0].index] if b.kind == "caption"), None) if box else None
        )
        names = names and names + [""] * (width - len(names))
        found.append({"caption": caption, "headings": list(rows[0].headings), "header": names, "rows": grid})
    return found
