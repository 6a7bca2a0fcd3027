"""Choosing a page's own content from the evidence of that page alone."""

from hyperslice.page.blocks import Layout


def choose_content(layout: Layout) -> None:
    """Set `dropped` on every block that is not content."""
    for box in layout.boxes:
        if box.tag in ("nav", "footer") or box.element.attr("role") in ("navigation", "contentinfo", "dialog"):
            for block in layout.blocks[box.start : box.end]:
                block.dropped = "navigation"
