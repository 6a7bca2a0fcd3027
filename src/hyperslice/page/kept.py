"""Parsed pages that wait for their site's template, so that they need not be parsed again."""

from typing import Any

from hyperslice.page.model import Page

KEPT_BYTES = 3_000_000
"""Of markup, for one job. A parsed page takes about 15 times its size."""


def _nothing() -> None:
    return None


class KeptPage:
    """A tree cannot be sent to another process, where this arrives as None."""

    def __init__(self, page: Page) -> None:
        self._parts = page.url, page.kind, page.size, page.root, page.layout, page.headers, page.rendered
        self.size = page.size

    def __reduce__(self) -> tuple[Any, ...]:
        return _nothing, ()

    def page(self) -> Page:
        """As if just parsed, without what was worked out while the template was unknown."""
        return Page(*self._parts)
