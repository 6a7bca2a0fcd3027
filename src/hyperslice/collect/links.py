"""Which of the links that a crawl finds are followed, and how soon."""

import sqlite3
from typing import Any

from hyperslice.collect.options import CrawlOptions
from hyperslice.collect.orders import LinkOrder, Origin
from hyperslice.collect.reader import Outlink
from hyperslice.crawling.copies import Copies
from hyperslice.crawling.disk_frontier import FIRST, DiskFrontier, StoredLink
from hyperslice.crawling.scope import Scope
from hyperslice.crawling.traps import Traps

NOFOLLOW = "nofollow"
UNRANKED = "outside the slice"
_REMEMBERED = 250_000


class LinkFilter:
    def __init__(self, plan: CrawlOptions, database: sqlite3.Connection, starts: list[str], traps: Any) -> None:
        self._plan = plan
        self.scope = Scope(starts, plan.scope, plan.include, plan.exclude)
        self.traps, self.copies = Traps(traps), Copies()
        self.frontier = DiskFrontier(database, self.traps.key, self._why_not)
        self._settled: set[str] = set()  # addresses that finding again cannot change, such as those of a menu

    def _why_not(self, link: StoredLink) -> str | None:
        if link.priority >= FIRST:
            return None
        if reason := self.scope.why_not(link.url) or self.traps.why_not(link.url):
            return reason
        if self.copies.misleads(link.parent):
            return "trap: the same page at every address"
        if self._plan.depth is not None and link.depth > self._plan.depth:
            return "too deep"
        if self._plan.tunnel is not None and link.detour > self._plan.tunnel:
            return "too far from the topic"
        return None

    def add_first(self, link: StoredLink) -> None:
        """Put a link at the head of the queue, unless its page was fetched."""
        known = self.frontier.get(link.key)
        if known is None or known.state in ("waiting", "skipped"):
            self.frontier.put(link, known)

    def add(self, order: LinkOrder, source: StoredLink, origin: Origin, leads: list[Outlink], private: bool) -> int:
        """Note a page's links, given the link that led to the page. Returns how many are new."""
        if len(self._settled) > _REMEMBERED:
            self._settled.clear()
        before = self.frontier.waiting
        for lead in leads:
            if lead.url not in self._settled or order.keeps_graph:
                link = self._add(order, source, origin, lead, private)
                if order.keeps_graph and source.id and not lead.nofollow:
                    self.frontier.add_edge(source, link)
                if link.state in ("taken", "done") or (link.state == "waiting" and not order.revises):
                    self._settled.add(lead.url)
        return self.frontier.waiting - before

    def _add(self, order: LinkOrder, source: StoredLink, origin: Origin, lead: Outlink, private: bool) -> StoredLink:
        key = self.traps.key(lead.url)
        known = self.frontier.get(key)
        if known and (known.state in ("taken", "done") or known.priority >= FIRST):
            return known
        if known and known.state == "waiting" and not order.revises:
            return known
        detour = 0 if order.is_promising(lead.clue) else source.detour
        link = StoredLink(lead.url, key, origin.url, source.depth + 1, detour, private, 0)
        ranked = None if lead.nofollow else order.rank(lead.url, lead.clue, origin, known.evidence if known else None)
        if ranked is None:
            if known:
                return known
            link.reason = NOFOLLOW if lead.nofollow else UNRANKED
        else:
            link.priority, link.evidence = ranked
            if known and known.reason not in (NOFOLLOW, UNRANKED):
                link.detour = min(link.detour, known.detour)
                if known.depth <= link.depth:
                    link.url, link.parent, link.depth, link.private = (
                        known.url,
                        known.parent,
                        known.depth,
                        known.private,
                    )
            link.reason = self._why_not(link)
        link.state = "skipped" if link.reason else "waiting"
        if link.state == "waiting" or not known or link.reason != known.reason or link.depth != known.depth:
            self.frontier.put(link, known)
            return link
        return known

    def reconsider(self) -> None:
        """Give the skipped links another chance, under limits that have changed."""
        self.frontier.change(
            "state = 'waiting', reason = NULL", "state = 'skipped' AND reason NOT IN (?, ?)", NOFOLLOW, UNRANKED
        )
