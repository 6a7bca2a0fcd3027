"""`map`: the addresses of a site's pages."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from time import monotonic
from typing import Unpack

from hyperslice.api.records import MapRecord
from hyperslice.core.events import Event, Record
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import records_of
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import page_address, without_credentials
from hyperslice.crawling.scope import Scope
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.fetch.hosts import Hosts
from hyperslice.options.fields import job
from hyperslice.options.site_map import MapArguments
from hyperslice.passages.query import parse_query
from hyperslice.search.site_map import SiteMap
from hyperslice.sources.named import to_url
from hyperslice.workers.page_task import failure


@job
async def amap_site(
    url: str, *, hosts: Hosts | None = None, **options: Unpack[MapArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `map_site`: Progress, which counts the addresses found, and Notice; then a Record for each."""
    deadline = options["time"] and monotonic() + options["time"]
    given, fetch = to_url(url, allow_files=False), options["fetch"] or FetchOptions.from_settings()
    start = page_address(without_credentials(given), routes=fetch.render)
    scope = Scope([start], options["scope"], options["include"], options["exclude"])
    site = SiteMap(start, scope, parse_query(options["query"]) if options["query"] else None, options["limit"])
    async with (
        Fetcher(fetch, [given], hosts) as fetcher,
        aclosing(site.explore(fetcher, options["max_pages"], deadline)) as events,
    ):
        async for event in events:
            yield event
    if site.error:
        yield Record(failure(start, site.error))
    for page in await in_thread(site.pages):
        yield Record({"url": page.url, "title": page.title or None, "found_in": page.found_in})


def map_site(url: str, **options: Unpack[MapArguments]) -> Iterator[MapRecord]:
    """Yield the site's pages: `url`, `title`, and `found_in`. The options are those of `hyperslice map`.

    If the start page fails, the only record has `url`, `error` and `error_kind`.
    """
    return records_of(amap_site(url, **options))
