"""One run of a crawl, from opening its folder to its result."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from time import monotonic

from hyperslice.collect.collector import Collector
from hyperslice.collect.events import CrawlProgress, CrawlResult
from hyperslice.collect.local import fetch_here
from hyperslice.collect.options import CrawlOptions
from hyperslice.collect.seeds import Seeds
from hyperslice.collect.topic import ModelTopic, Topic
from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.events import Event
from hyperslice.core.threads import in_thread
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.models import ModelError
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.page.problems import find_problem
from hyperslice.sources.named import expand_sources
from hyperslice.store.crawl_folder import CrawlFolder, storage_errors
from hyperslice.store.crawl_summary import counts, estimate, latest_changes

_PROGRESS_SECONDS = 0.25
_MOST_EXAMPLES = 200


async def run_crawl(
    plan: CrawlOptions, deadline: float | None, hosts: Hosts | None = None
) -> AsyncGenerator[Event, None]:
    topic = _model_topic(plan)
    async with AsyncExitStack() as stack:
        fetcher = await stack.enter_async_context(Fetcher(plan.fetch, plan.named, hosts, adaptive=True))
        if plan.cluster:
            from hyperslice.collect.spread import Spread
            from hyperslice.workers.cluster import connect

            cluster = await stack.enter_async_context(connect(plan.cluster))
        stack.enter_context(storage_errors(plan.out))
        folder = stack.enter_context(CrawlFolder(plan.out, warc=plan.warc))
        collector = Collector(plan, folder, topic)
        if plan.has_words:
            await _set_topic(plan, collector, fetcher, deadline)
        seeds, refreshed = Seeds(plan, collector, fetcher), collector.refreshing
        if plan.cluster:
            steps = Spread(plan, collector, seeds, cluster).fetch(deadline)
        else:
            steps = fetch_here(collector, seeds, fetcher, plan.max_pages, deadline)
        try:
            async with aclosing(_with_events(steps, seeds, plan, collector, folder)) as events:
                async for event in events:
                    yield event
        except (asyncio.CancelledError, GeneratorExit):  # these come only between pages, so the state is whole
            deque(collector.finish("interrupted"), maxlen=0)
            raise
        stopped = _why_stopped(plan, collector, deadline)
        for event in collector.finish(stopped):
            yield event
        last = _progress(plan, collector, folder)
        result = CrawlResult(
            out=str(plan.out),
            stopped=stopped,
            pages=counts(folder.database)[0],
            errors=last.errors,
            queued=last.queued,
            hot=last.hot,
            harvest_rate=last.harvest_rate,
            changes=latest_changes(folder.database) if refreshed else None,
            failed=collector.failed,
        )
    yield result


async def _with_events(
    steps: AsyncGenerator[None, None], seeds: Seeds, plan: CrawlOptions, collector: Collector, folder: CrawlFolder
) -> AsyncGenerator[Event, None]:
    due = 0.0
    async with aclosing(seeds), aclosing(steps):
        while True:
            for event in collector.events():
                yield event
            if (now := monotonic()) >= due:
                progress = _progress(plan, collector, folder)
                due = now + max(_PROGRESS_SECONDS, 50 * (monotonic() - now))  # counting a large crawl takes a while
                yield progress
            if await anext(steps, "ended"):
                return


async def _set_topic(plan: CrawlOptions, collector: Collector, fetcher: Fetcher, deadline: float | None) -> None:
    """Unless its language is known, it is left for the first page."""
    stored, subject = collector.stored_terms, collector.subject
    try:
        async with asyncio.timeout(deadline and (deadline - monotonic()) / 2):
            subject.use_model(await in_thread(subject.load_model, stored))
    except (ModelError, TimeoutError) as error:
        subject.go_without_model(str(error) or "the model was not ready in time")
    if stored:
        collector.resume_topic(stored)
    elif plan.language or plan.examples:
        examples = await _read_examples(plan, fetcher)
        collector.learn_topic(plan.language or examples[0].language, examples)


def _why_stopped(plan: CrawlOptions, collector: Collector, deadline: float | None) -> str:
    if plan.max_pages and collector.spent >= plan.max_pages and (collector.frontier.waiting or collector.unseeded):
        return "max_pages"
    return "time" if deadline and monotonic() >= deadline else "exhausted"


def _progress(plan: CrawlOptions, collector: Collector, folder: CrawlFolder) -> CrawlProgress:
    pages, hot, errors = counts(folder.database)
    guess = estimate(folder.database, hot) if plan.order_name == "best" else None
    return CrawlProgress(
        done=collector.spent,
        total=plan.max_pages,
        errors=errors,
        queued=collector.frontier.waiting,
        hot=hot if plan.is_topical else None,
        harvest_rate=hot / max(1, pages + errors) if plan.is_topical else None,
        best_share=guess.best_share if guess else None,
        hot_share=guess.hot_share if guess else None,
    )


def _model_topic(plan: CrawlOptions) -> Topic | None:
    if plan.model is None:
        return None
    from hyperslice.store.models import load_model

    model = load_model(plan.model)
    if plan.label is None or plan.label not in model.labels:
        raise UsageError(f"the model has no label {plan.label!r}; its labels are {', '.join(model.labels)}")
    return ModelTopic(model, plan.label)


async def _read_examples(plan: CrawlOptions, fetcher: Fetcher) -> list[Page]:
    pages = []
    for source in expand_sources(plan.examples, options=plan.fetch):
        try:
            if source.is_remote:
                fetcher.name(source.named_url)
            page = parse(
                await fetcher.fetch(source.url, private=source.led_private) if source.is_remote else source.load()
            )
            if problem := find_problem(page):
                raise problem
        except SourceError as error:
            raise SourceError(error.kind, f"cannot be used as an example: {error}", source.name) from None
        pages.append(page)
        if len(pages) == _MOST_EXAMPLES:
            break
    return pages
