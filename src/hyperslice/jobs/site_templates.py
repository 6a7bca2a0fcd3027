"""Site templates in the form that a batch needs: learned from outlines that workers send back."""

from hyperslice.core.urls import authority_of as site_key
from hyperslice.page import template
from hyperslice.page.model import Page

__all__ = ["Outline", "SiteTemplate", "Templates", "outline", "site_key"]

Outline = tuple[str]
SiteTemplate = template.Templates


def outline(page: Page) -> Outline:
    return (page.url,)


class Templates(template.Templates):
    def add(self, sample: Outline) -> None:
        self._pages[site_key(sample[0])] += 1

    def of(self, url: str) -> SiteTemplate | None:
        return self if self._pages[site_key(url)] > 1 else None
