"""Asking all the finders of guides, ours and those of plug-ins, about one start page."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from hyperslice.core import plugins
from hyperslice.core.errors import SourceError
from hyperslice.core.memo import Memo
from hyperslice.core.resource import Resource
from hyperslice.core.settings import load_settings
from hyperslice.core.urls import resolve
from hyperslice.discover.indexes.recognise import search_indexes
from hyperslice.discover.llms import llms_txt
from hyperslice.discover.site_search.asking import site_search
from hyperslice.discover.sitemaps import named_sitemaps, sitemap_guides
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.fetch.fetcher import Fetcher

_BUILT_IN: dict[str, Callable[[Inquiry], Leads]] = {
    "search_index": search_indexes,
    "site_search": site_search,
    "llms_txt": llms_txt,
    "sitemaps": sitemap_guides,
}


@dataclass
class SiteGuides:
    """`private` is that of the start page."""

    inquiry: Inquiry
    private: bool
    notices: list[str] = field(default_factory=list)

    async def suggest(self, query: str, site: str | None, fetcher: Fetcher) -> Leads:
        sitemaps = await named_sitemaps(fetcher, site or self.inquiry.page.url, private=self.private)
        inquiry, leads = replace(self.inquiry, query=query, sitemaps=sitemaps), list[Suggestion | Guide]()
        for name in plugins.enabled("guides", _BUILT_IN, load_settings()):
            try:
                finder = _BUILT_IN.get(name) or plugins.load("guides", name)
                leads += _checked(finder(inquiry), inquiry.page.url)
            except plugins.FAILURES as error:
                self.notices.append(f"the guide {name} failed: {plugins.describe(error)}")
        return leads


def read_guide(guide: Guide, resource: Resource) -> Leads:
    """Whatever is wrong with it is a SourceError."""
    try:
        if guide.kind != "search" and resource.body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise SourceError("unsupported", "there is no such guide: the site answered with an ordinary page")
        return _checked(guide.read(resource), resource.url)
    except SourceError:
        raise
    except plugins.FAILURES as error:
        raise SourceError("damaged", f"it was not understood ({plugins.describe(error)})", resource.url) from None


def _checked(leads: Leads, base: str) -> Leads:
    """With absolute addresses."""
    absolute = Memo(partial(resolve, base=base))
    checked: list[Suggestion | Guide] = []
    for lead in leads:
        address, mark, fragment = lead.url.partition("#")
        if url := absolute[address]:
            checked.append(lead if url == address else replace(lead, url=url + mark + fragment))
    return checked
