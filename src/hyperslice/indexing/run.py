"""Bringing one source of the index up to date: its pages first, and then their vectors."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from hyperslice.collect.events import CrawlProgress, CrawlResult
from hyperslice.collect.options import CrawlOptions
from hyperslice.collect.run import run_crawl
from hyperslice.core.events import Event, Notice, Remark
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import cancel_all
from hyperslice.core.urls import identity
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.models import ModelError
from hyperslice.indexing.events import IndexProgress
from hyperslice.indexing.feeds import Feed
from hyperslice.indexing.vectors import choose_model, fill_vectors
from hyperslice.indexing.writing import Writing
from hyperslice.options.crawl import CrawlArguments
from hyperslice.options.fields import checked
from hyperslice.page.model import Page
from hyperslice.passages.chunks import page_chunks, tokens_for
from hyperslice.passages.passage import only_leads_on
from hyperslice.sources.named import Source
from hyperslice.store import crawl_folder
from hyperslice.store.crawl_summary import failed_in_refresh
from hyperslice.store.index_format import CRAWL, Recipe
from hyperslice.store.index_writer import rows_of
from hyperslice.workers.batch import PageRecord, map_pages
from hyperslice.workers.cluster import cores

_MOST_JOBS = 8  # one thread stores what they make


def index_record(page: Page) -> dict[str, Any]:
    """The work on one page. It runs in a worker."""
    chunks = page_chunks(page)
    words = sum(chunk.passage.words for chunk in chunks if not chunk.aside)
    rows = rows_of(chunks, tokens_for(page.language))
    prose = {block.index for block in page.content() if block.link_chars and not only_leads_on(block)}
    cites = {identity(page.target(link.url)) for link in page.links if link.block in prose} - {identity(page.url)}
    about = {"url": page.url, "title": page.title, "language": page.language, "words": words}
    return about | {"rows": rows, "cites": cites}


@dataclass(frozen=True, kw_only=True)
class Errand:
    """What is to be done for one source."""

    recipe: Recipe
    named: str
    """Its address as the user gave it, with any login."""
    refresh: bool
    prune: bool
    deadline: float | None
    semantic: bool | str | None
    cluster: str | None
    fetch: FetchOptions
    hosts: Hosts | None


class SourceRun:
    def __init__(self, errand: Errand, writing: Writing) -> None:
        self._errand, self._recipe, self._writing, self._index = errand, errand.recipe, writing, writing.index
        self.changes = Counter[str]()
        self.failure: str | None = None
        self._read, self._known = 0, 0
        self._notices: list[Event] = []

    async def run(self) -> AsyncGenerator[Event, None]:
        feed = Feed(await self._writing.call(self._index.stamps))
        steps = self._read_site(feed) if self._recipe.is_site else self._read_local(feed)
        async with aclosing(steps):
            async for _ in steps:
                while self._notices:
                    yield self._notices.pop(0)
                yield IndexProgress(self._read, self._known or None, source=self._recipe.source, stage="reading")
        for notice in self._notices:
            yield notice
        await self._writing.call(self._index.compact if self.changes else self._index.commit)
        if self._errand.semantic is not False and (await self._writing.call(self._index.totals))[1]:
            async with aclosing(self._embed()) as events:
                async for event in events:
                    yield event

    def _is_late(self) -> bool:
        return self._errand.deadline is not None and time.monotonic() > self._errand.deadline

    async def _store(self, feed: Feed, sources: Iterator[Source]) -> AsyncGenerator[None, None]:
        """Two jobs or more are processes, which leave this one to the crawl."""
        fetch, jobs = replace(self._errand.fetch, render=False), min(cores(), _MOST_JOBS)
        async with aclosing(map_pages(sources, index_record, fetch=fetch, jobs=jobs)) as events:
            async for event in events:
                if isinstance(event, PageRecord):
                    await self._store_page(feed, event.source.url, event.record)
                    yield

    async def _store_page(self, feed: Feed, url: str, record: dict[str, Any]) -> None:
        """A page that has nothing to read is stored too, so that it is not taken for new each time."""
        page, rows = feed.blanks[url], []
        if "error" in record:
            self.changes["failed"] += record["error_kind"] != "empty"
            if record["error_kind"] == "missing":
                return
        elif record["url"] == url:  # and not another file, to which it refreshes
            rows = record["rows"]
            page = replace(page, title=record["title"], language=record["language"], words=record["words"])
        if (change := await self._writing.call(self._index.put, page, rows, record["cites"] if rows else ())) and (
            page.words or change == "changed"
        ):
            self.changes[change] += 1

    async def _finish(
        self, feed: Feed, *, whole: bool, complete: bool, unconfirmed: set[str] | None, began: float
    ) -> None:
        """If the `whole` source was seen, the pages that it no longer has are removed."""
        gone = feed.stamps.keys() - feed.present if whole else set()
        self.changes["removed"] += len(gone)
        self.changes = +self.changes

        def save() -> None:
            self._index.remove(gone)
            if unconfirmed is not None:
                self._index.confirm(began, unconfirmed)
            if whole or complete:
                self._index.set_fact("complete", complete)

        await self._writing.call(save)

    async def _read_local(self, feed: Feed) -> AsyncGenerator[None, None]:
        began = time.time()
        async with aclosing(self._store(feed, feed.local_pages(self._recipe, self._errand.fetch))) as steps:
            async for _ in steps:
                self._read += 1
                yield
                if self._is_late():
                    return
        if feed.errors and not feed.present:
            self.failure = str(feed.errors[0])
        self._notices += [Notice(f"{error.url}: {error}") for error in feed.errors[: 10 * bool(feed.present)]]
        whole = not feed.errors
        unseen = feed.stamps.keys() - feed.present
        await self._finish(
            feed, whole=whole, complete=bool(feed.present) and not feed.is_cut_short, unconfirmed=unseen, began=began
        )

    async def _read_site(self, feed: Feed) -> AsyncGenerator[None, None]:
        folder, ended, began = self._index.path / CRAWL, threading.Event(), time.time()
        storing: asyncio.Task[None] | None = None

        async def store() -> None:
            async with aclosing(self._store(feed, feed.crawled_pages(folder, ended))) as steps:
                async for _ in steps:
                    pass

        try:
            async with aclosing(run_crawl(self._crawl_plan(), self._errand.deadline, self._errand.hosts)) as events:
                async for event in events:
                    storing = storing or asyncio.create_task(store())  # by now the crawl's folder exists
                    if storing.done():
                        storing.result()
                    if isinstance(event, CrawlResult):
                        result = event
                    elif isinstance(event, Notice):
                        self._notices.append(Notice(event.message.replace("--refresh --prune", "index update --prune")))
                    elif isinstance(event, CrawlProgress):
                        self._read, self._known = event.done, event.done + event.queued
                        yield
            ended.set()
            assert storing
            await storing
        finally:
            ended.set()
            await cancel_all([storing] if storing else [])
        self.failure = next(iter(result.failed.values()), None)
        self.changes["failed"] += (result.changes or {}).get("failed", 0) if self._errand.refresh else result.errors
        starts, failed = await self._writing.call(self._after_crawl)
        await self._writing.call(self._index.set_fact, "starts", starts)
        ran_through = result.stopped != "time" and bool(result.pages)
        complete = ran_through and result.stopped == "exhausted"
        confirmed = ran_through and result.changes is not None
        await self._finish(
            feed, whole=ran_through, complete=complete, unconfirmed=failed if confirmed else None, began=began
        )

    def _after_crawl(self) -> tuple[list[str], set[str]]:
        """Its starts with the addresses that they led to, and the keys of the pages that it could not revisit."""
        with crawl_folder.reading(self._index.path / CRAWL) as database:
            return crawl_folder.stored_fact(database, "starts"), set(map(identity, failed_in_refresh(database)))

    def _crawl_plan(self) -> CrawlOptions:
        errand, recipe = self._errand, self._recipe
        limits = {name: getattr(recipe, name) for name in ("scope", "include", "exclude", "depth", "max_pages")}
        given = {"out": self._index.path / CRAWL, "refresh": errand.refresh, "prune": errand.prune}
        given |= {"fetch": replace(errand.fetch, render=recipe.render), "cluster": errand.cluster}
        return replace(CrawlOptions.of(errand.named, checked(CrawlArguments, limits | given)), fields=())

    async def _embed(self) -> AsyncGenerator[Event, None]:
        errand = self._errand
        model = await self._writing.call(choose_model, self._index, errand.semantic)
        try:
            async with aclosing(fill_vectors(self._writing, model, errand.cluster)) as steps:
                async for count in steps:
                    if not self.changes["embedded"] + count:
                        _, total, _, left = await self._writing.call(self._index.totals)
                    self.changes["embedded"] += count
                    done = total - left + self.changes["embedded"]
                    yield IndexProgress(done, total, source=self._recipe.source, stage="embedding")
                    if self._is_late():
                        return
        except ModelError as error:
            message = f"{error}. The index can be searched by words, and `index update` tries again"
            yield (Notice if errand.semantic else Remark)(" ".join(message.split()))
