"""Reading each start's sitemaps beside the crawl. Its host waits meanwhile, and the other hosts go on."""

import asyncio

from hyperslice.collect.collector import Collector
from hyperslice.collect.options import CrawlOptions
from hyperslice.core.running import cancel_all
from hyperslice.core.urls import authority_of
from hyperslice.discover.sitemaps import sitemap_urls
from hyperslice.fetch.fetcher import Fetcher

_BATCH = 500
_TOPICAL_LIMIT = 50_000  # a topical crawl takes only the addresses that name its topic, and should not wait long


class Seeds:
    def __init__(self, plan: CrawlOptions, collector: Collector, fetcher: Fetcher) -> None:
        self._plan, self._collector, self._fetcher = plan, collector, fetcher
        self._started: set[str] = set()
        self.tasks: set[asyncio.Task[None]] = set()

    def tend(self) -> None:
        """Start on the sitemaps of the start pages that have been read, and raise what a finished task raised."""
        for origin in self._collector.unseeded.keys() - self._started:
            self._started.add(origin)
            self._collector.held.add(authority_of(origin))
            self.tasks.add(asyncio.create_task(self._seed(origin)))
        for task in [task for task in self.tasks if task.done()]:
            self.tasks.remove(task)
            task.result()

    async def _seed(self, origin: str) -> None:
        collector, plan = self._collector, self._plan
        start, private = collector.unseeded[origin]
        before, listed = collector.frontier.waiting, list[str]()
        try:
            if plan.depth == 0:
                return
            limit = _TOPICAL_LIMIT if plan.is_topical else None
            declared = collector.declared_sitemaps(start)
            async for url in sitemap_urls(self._fetcher, start, declared, private=private, limit=limit):
                listed.append(url)
                if len(listed) == _BATCH:
                    collector.add_listed(listed, start, private)
                    listed.clear()
                    if plan.max_pages and collector.frontier.waiting - before >= plan.max_pages:
                        return  # enough for this budget; a larger one reads the sitemaps again
            collector.add_listed(listed, start, private)
            del collector.unseeded[origin]
        finally:
            collector.held.discard(authority_of(origin))

    async def aclose(self) -> None:
        await cancel_all(self.tasks)
