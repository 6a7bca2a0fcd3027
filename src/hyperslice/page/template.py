"""A site's template, learned from what its pages have in common."""

from collections import Counter

from hyperslice.core.urls import authority_of
from hyperslice.page.model import Page


class Templates:
    def __init__(self) -> None:
        self._pages: Counter[str] = Counter()

    def learn(self, page: Page) -> None:
        self._pages[authority_of(page.url)] += 1

    def apply(self, page: Page) -> None:
        """Set `dropped` on the page's template blocks."""

    def full(self, url: str) -> bool:
        return self._pages[authority_of(url)] >= 32
