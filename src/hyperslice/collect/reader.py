"""The work on one page of a crawl. It takes data and returns data, so it can run on any machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hyperslice.collect.orders import Clue, LinkOrder
from hyperslice.collect.topic import Topic, Verdict
from hyperslice.core.errors import SourceError
from hyperslice.core.urls import authority_of, is_web, without_fragment
from hyperslice.crawling.copies import Looks, looks_of
from hyperslice.crawling.traps import text_marks
from hyperslice.discover.sitemaps import declared_sitemaps
from hyperslice.page.content.template import SiteTemplate
from hyperslice.page.model import Link, Page
from hyperslice.page.problems import find_problem
from hyperslice.page.record import page_record
from hyperslice.sources.opening import embedded_urls, onward_urls


class Outlink(NamedTuple):
    url: str
    clue: Clue
    nofollow: bool


@dataclass(slots=True)
class PageReading:
    title: str
    looks: Looks
    sitemaps: list[str]
    verdict: Verdict | None
    leads: list[Outlink]
    marks: list[int]
    problem: SourceError | None
    noindex: bool
    record: dict[str, Any] | None
    """None while the site's template is still being learned."""


@dataclass(frozen=True)
class Reader:
    topic: Topic | None
    order: LinkOrder
    templates: Mapping[str, SiteTemplate | None]
    """By host, those that have been learned to the end."""
    fields: tuple[str, ...]

    def __call__(self, page: Page) -> PageReading:
        # All but the record is taken before the template goes, so that it does not depend on the pages fetched before.
        reading = PageReading(
            title=page.title,
            looks=looks_of(page),
            sitemaps=declared_sitemaps(page),
            verdict=self.topic.judge(page) if self.topic else None,
            leads=self._leads(page),
            marks=text_marks(page),
            problem=find_problem(page),
            noindex=page.noindex,
            record=None,
        )
        if not reading.problem and (host := authority_of(page.url)) in self.templates:
            if template := self.templates.get(host):
                template.apply(page)
            reading.record = page_record(page, self.fields)
        return reading

    def _leads(self, page: Page) -> list[Outlink]:
        embedded = embedded_urls(page)
        links = [*page.links, *(frame for frame in page.frames if without_fragment(frame.url) in embedded)]
        links += [Link(url, "", "", False, None, page.root) for url in onward_urls(page)]
        links = [link for link in links if is_web(link.url) and page.target(link.url) != page.url]
        leads: dict[str, Outlink] = {}
        closed = page.nofollow
        for link, clue in zip(links, self.order.clues(page, links), strict=True):
            lead = Outlink(page.target(link.url), clue, closed or link.nofollow)
            if known := leads.get(lead.url):
                lead = Outlink(lead.url, self.order.better(clue, known.clue), lead.nofollow and known.nofollow)
            leads[lead.url] = lead
        return list(leads.values())
