"""The templates of a batch's sites, kept so that no record depends on when its page was fetched or parsed."""

from hyperslice.page.template import Outline, SiteTemplate, Templates, site_key

LEARNING_PAGES = 256
"""How many pages may come after one that waits for its site's template."""
_MOST_FINAL = 500


class SiteTemplates:
    """Outlines are added in source order.

    A final template may be used ahead of that order, so it is never forgotten. Other sites are forgotten
    when more of them have been met since than a waiting page can have after it.
    """

    def __init__(self) -> None:
        self._final: dict[str, SiteTemplate | None] = {}
        self._learning: dict[str, Templates] = {}

    def add(self, url: str, outline: Outline) -> None:
        if (site := site_key(url)) in self._final:
            return
        templates = self._learning.pop(site, None) or Templates()
        templates.add(outline)
        if templates.full(url) and len(self._final) < _MOST_FINAL:
            self._final[site] = templates.of(url)
        else:
            self._learning[site] = templates
            if len(self._learning) > LEARNING_PAGES + 1:
                del self._learning[next(iter(self._learning))]

    def is_final(self, url: str) -> bool:
        return site_key(url) in self._final

    def of(self, url: str) -> SiteTemplate | None:
        templates = self._learning.get(site_key(url))
        return templates.of(url) if templates else self._final.get(site_key(url))
