"""The work on one page of a crawl. It takes data and returns data, so it can run on any machine."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hyperslice.core.errors import SourceError
from hyperslice.core.urls import authority_of, is_web, without_fragment
from hyperslice.crawling.orders import Clue, LinkOrder
from hyperslice.crawling.topic import Topic, Verdict
from hyperslice.crawling.traps import text_marks
from hyperslice.jobs.read import page_record
from hyperslice.page.model import Link, Page
from hyperslice.page.template import SiteTemplate


class Lead(NamedTuple):
    url: str
    clue: Clue
    nofollow: bool


@dataclass(slots=True)
class Reading:
    title: str
    fingerprint: str
    verdict: Verdict | None
    leads: list[Lead]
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

    def __call__(self, page: Page) -> Reading:
        # All but the record is taken before the template goes, so that it does not depend on the pages fetched before.
        reading = Reading(
            title=page.title,
            fingerprint=hashlib.blake2b(page.text().encode(errors="replace"), digest_size=10).hexdigest(),
            verdict=self.topic.judge(page) if self.topic else None,
            leads=self._leads(page),
            marks=text_marks(page),
            problem=page.problem(),
            noindex=page.noindex,
            record=None,
        )
        if not reading.problem and (host := authority_of(page.url)) in self.templates:
            if template := self.templates.get(host):
                template.apply(page)
            reading.record = page_record(page)
        return reading

    def _leads(self, page: Page) -> list[Lead]:
        links = [*page.links, *page.frames]
        if page.refresh:  # a quick one is a redirect, and was followed
            links.append(Link(page.refresh[1], "", "", False, None, page.root))
        links = [link for link in links if is_web(link.url) and without_fragment(link.url) != page.url]
        leads: dict[str, Lead] = {}
        closed = page.nofollow
        for link, clue in zip(links, self.order.clues(page, links), strict=True):
            lead = Lead(without_fragment(link.url), clue, closed or link.nofollow)
            if known := leads.get(lead.url):
                lead = Lead(lead.url, self.order.better(clue, known.clue), lead.nofollow and known.nofollow)
            leads[lead.url] = lead
        return list(leads.values())
