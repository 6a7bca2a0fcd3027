"""`find`: the passages of a site that answer a question."""

import asyncio
import time as clock
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from pathlib import Path
from typing import Any, TypeVar, Unpack

from hyperslice.core.errors import SourceError, StorageError, UsageError
from hyperslice.core.events import Event, Notice
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import last_of
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import authority_of, is_web, without_credentials
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.models import model_name, warm_up
from hyperslice.options.fields import job
from hyperslice.options.find import TIME, FindArguments
from hyperslice.search.coverage import Covered, cover
from hyperslice.search.engine import Search
from hyperslice.search.indexed import IndexSearch
from hyperslice.search.options import FindOptions
from hyperslice.search.results import FindDone, FindResult, IndexHint
from hyperslice.search.starts import Starts, gather_starts
from hyperslice.sources.addresses import is_swapped
from hyperslice.sources.named import SourceLike, Sources, as_iterable
from hyperslice.store.asked_sites import note_asked
from hyperslice.store.index_format import UnusableIndex
from hyperslice.text.languages import query_language

T = TypeVar("T")
_ENGINE_RESULTS = 10
_NO_SOURCE = (
    "name a site, file or folder to search, keep one with `index add`, or start from a search engine with --search"
)
_LEAST_WAIT, _HEAD_START = 0.2, 0.02


@job
async def afind(
    query: str,
    sources: Sources = (),
    *,
    hosts: Hosts | None = None,
    stop: asyncio.Event | None = None,
    started: float | None = None,
    **options: Unpack[FindArguments],
) -> AsyncGenerator[Event, None]:
    """Search, yielding a PageVisited for each page, a FragmentFound for each early passage, and at last FindDone.

    The options are those of `hyperslice find`. A limit of None is no limit. "auto" is 10 seconds, 100 pages and
    1,000 words, except that folders and archives are read whole and exact slices are not cut. `semantic` may name a
    model; if it is None, meaning is used where a model can be had. Setting `stop` ends the search early with what it
    has. `time` counts from `started` on time.monotonic's clock, if that is given. With no `sources`, the whole
    index is searched.
    """
    async with aclosing(search_events(FindOptions.of(query, options), sources, hosts, stop, started)) as events:
        async for event in events:
            yield event


async def search_events(
    plan: FindOptions,
    sources: Sources,
    hosts: Hosts | None,
    stop: asyncio.Event | None = None,
    started: float | None = None,
) -> AsyncGenerator[Event, None]:
    started = clock.monotonic() if started is None else started
    fetch, named = plan.arguments["fetch"] or FetchOptions.from_settings(), list(as_iterable(sources))
    if is_swapped(plan.query.text, named):
        asked = " ".join(map(str, named))
        raise UsageError(f'the question comes first, and then the site: find "{asked}" {plan.query.text}')
    damaged: dict[Path, StorageError] = {}
    while True:
        try:
            async with aclosing(_search(plan, named, fetch, hosts, stop, started, damaged)) as events:
                async for event in events:
                    if isinstance(event, FindDone) and (hint := _index_hint(event.result, named, fetch)):
                        yield hint
                    yield event
            return
        except UnusableIndex as error:  # the index is read before anything else, so the search can begin again
            if error.path in damaged:
                raise
            damaged[error.path] = error


async def _search(
    plan: FindOptions,
    named: list[SourceLike],
    fetch: FetchOptions,
    hosts: Hosts | None,
    stop: asyncio.Event | None,
    started: float,
    damaged: dict[Path, StorageError],
) -> AsyncGenerator[Event, None]:
    query, engine = plan.query.text, plan.arguments["engine"]
    asks_engine = bool(plan.arguments["search"] or engine)
    seconds = TIME if plan.time == "auto" else plan.time
    deadline = None if seconds is None else started + seconds

    def gather() -> tuple[Covered, Starts]:
        covered = Covered(live=named) if asks_engine else cover(named, plan, fetch, damaged)
        if not (named or asks_engine or covered.used or covered.live):
            raise UsageError(_NO_SOURCE)
        starts = gather_starts([*covered.live, *covered.fallback], fetch, offline=plan.offline)
        starts.held_back = set(map(without_credentials, covered.fallback))
        return covered, starts

    gathered = await _unless_stopped(in_thread(gather), stop, None if plan.time == "auto" else deadline)
    covered, starts = gathered or (Covered(), None)
    async with Fetcher(fetch, starts.given if starts else [], hosts) as fetcher:
        if starts and asks_engine:
            covered.notices += await _unless_stopped(_add_results(starts, query, engine, fetcher), stop, deadline) or ()
        for message in covered.notices:
            yield Notice(message)
        if starts is None or (stop and stop.is_set()):
            seconds = round(clock.monotonic() - started, 3)
            yield FindDone(FindResult(query=query, stopped="interrupted", seconds=seconds))
            return
        if covered.used:
            search: Search = IndexSearch(plan, starts, fetcher, started, covered)
        else:
            search = Search(plan, starts, fetcher, started)
            if plan.by_meaning:  # once the first request is on its way
                model = model_name(plan.semantic, query_language(query, None))
                asyncio.get_running_loop().call_later(_HEAD_START, warm_up, model)
        async with aclosing(search.run(stop)) as events:
            async for event in events:
                yield event


def _index_hint(result: FindResult, named: list[SourceLike], fetch: FetchOptions) -> IndexHint | None:
    """For a site that has been asked before, the first time that a search of it runs out of budget."""
    start = next((page for page in result.pages if page.parent is None and page.status == "read"), None)
    if not (start and is_web(start.url) and len(named) == 1 and fetch.cache) or result.indexed:
        return None
    ran_out = result.stopped in ("time", "max_pages") and len(result.pages) > 1
    if not note_asked(authority_of(start.url), would_suggest=ran_out):
        return None
    return IndexHint(
        f"you have asked this site before: `hyperslice index add {start.url}` keeps all of it, to answer at once"
    )


async def _unless_stopped(work: Coroutine[Any, Any, T], stop: asyncio.Event | None, deadline: float | None) -> T | None:
    """The result of a step that comes before the crawl, or None if `stop` is set first."""
    task, watcher = asyncio.create_task(work), asyncio.create_task((stop or asyncio.Event()).wait())
    try:
        left = None if deadline is None else max(_LEAST_WAIT, deadline - clock.monotonic())
        if not (await asyncio.wait((task, watcher), timeout=left, return_when=asyncio.FIRST_COMPLETED))[0]:
            raise SourceError("timeout", "the time ran out while waiting for the sources or the search engine (--time)")
        return task.result() if task.done() else None
    finally:
        task.cancel()
        watcher.cancel()


async def _add_results(starts: Starts, query: str, engine: str | None, fetcher: Fetcher) -> list[str]:
    """Start from the engine's best results too, within each of the named sites if there are any. Returns notices."""
    from hyperslice.core.settings import load_settings
    from hyperslice.discover.engines.configured import CRAWL, configure, default_engine
    from hyperslice.discover.engines.paging import EngineSuggester

    settings = load_settings()
    engine = engine or default_engine(settings)
    if engine is None or engine == CRAWL:
        raise UsageError("--search needs an engine: give --engine mediawiki for Wikipedia, or set one in the settings")
    suggester = EngineSuggester(configure(engine, settings), _ENGINE_RESULTS)
    within: list[str | None] = [*starts.given] or [None]
    found = [one for site in within for one in await suggester.suggest(query, site, fetcher)]
    starts.linked += [Candidate(one.url, Kind.SUGGESTED, 0, f"search:{engine}", suggester.private) for one in found]
    return suggester.notices


def find(
    query: str,
    sources: Sources = (),
    *,
    hosts: Hosts | None = None,
    stop: asyncio.Event | None = None,
    started: float | None = None,
    **options: Unpack[FindArguments],
) -> FindResult:
    """The passages that answer `query`. It takes the options of `afind`, and also works inside a running event loop.

    If none of the sources can be read, it raises the first one's SourceError.
    """
    result = last_of(afind(query, sources, hosts=hosts, stop=stop, started=started, **options), FindDone).result
    failed: Any = next(iter(result.failed_sources), None)
    if failed and not result.indexed and not any(page.status == "read" for page in result.pages):
        raise SourceError(failed.error_kind, failed.error, failed.url)
    return result
