"""`profile build`: adding the pages that a reader has seen to a profile."""

import time
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Unpack, cast

from hyperslice.core.errors import SourceError
from hyperslice.core.events import Event, Notice, Result
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.running import result_of
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import resolve
from hyperslice.fetch.hosts import Hosts
from hyperslice.learn.profile import MOST_PAGES
from hyperslice.options.fields import File, job
from hyperslice.options.learning import BuildArguments
from hyperslice.options.shared import batch_of
from hyperslice.page.parse import parse
from hyperslice.page.problems import find_problem
from hyperslice.sources.named import Sources
from hyperslice.sources.reading_list import ReadingList
from hyperslice.sources.revisit import reason_to_skip
from hyperslice.store.profiles import load_or_start, profile_path
from hyperslice.workers.batch import PageRecord, map_pages
from hyperslice.workers.profile_model import embedder_at_hand, embedder_for
from hyperslice.workers.profile_update import ProfileUpdate, fetch_again, page_terms, site_name


@job
async def aprofile_build(
    sources: Sources = (), *, hosts: Hosts | None = None, **options: Unpack[BuildArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `profile_build`: Progress, Notice, a Record for each named page that fails, and then a Result."""
    days, allow_private, batch = options["days"], options["allow_private"], batch_of(options)
    batch["fetch"] = fetch = options["fetch"] or FetchOptions.from_settings()
    path, seen = profile_path(options["profile"]), ProfileUpdate(time.time())
    existing = await in_thread(load_or_start, path)  # a damaged file should stop the job now, not after the fetching
    span = existing.days if days == "same" else days
    reading = ReadingList(seen.now, 0 if span is None else seen.now - span * 86400, allow_private, fetch.allow_files)
    await in_thread(reading.gather, sources, cast(tuple[File, ...], options["browser"]))
    embedder, notices = await in_thread(embedder_for, existing, options["semantic"])
    for notice in (*map(Notice, reading.notices), *notices):
        yield notice
    visits = [visit for visit in reading.remembered.values() if existing.allows(site_name(visit[0]))]
    reading.skipped["forgotten site"] = len(reading.remembered) - len(visits)
    times = dict(sorted(visits, key=lambda visit: visit[1])[-MOST_PAGES:])

    unreadable = Counter[str]()
    if times:
        async with aclosing(fetch_again(list(times), fetch, allow_private, batch, hosts)) as events:
            async for event in events:
                if not isinstance(event, PageRecord):
                    yield event
                elif "error" in event.record:
                    unreadable[event.record["error_kind"]] += 1
                else:
                    visited = times.get(event.source.name, seen.now)  # only a history knows of earlier times
                    seen.add(event.record, visited, named=visited == seen.now)
    interrupted = len(seen.pages) + unreadable.total() < len(times)

    failed = []
    if reading.named and not interrupted:
        async with aclosing(map_pages(reading.named, page_terms, hosts=hosts, **batch)) as events:
            async for event in events:
                if not isinstance(event, PageRecord):
                    yield event
                elif "error" in event.record:
                    failed.append(event.record)
                    yield event
                else:
                    seen.add(event.record, seen.now, named=True)

    result = await in_thread(seen.save, path, days, lambda _: embedder)
    reading.skipped["forgotten site"] += result.pop("forgotten")
    yield Result(result | {"skipped": dict(+reading.skipped), "unreadable": dict(unreadable), "failed": failed})


def profile_build(sources: Sources = (), **options: Unpack[BuildArguments]) -> dict[str, Any]:
    """Make a profile, or update it. Returns how many pages were `added`, `expired`, `skipped` and so on.

    Of those added, so many were `known` already.

    `sources` are what `read` takes, and HAR files, exported bookmarks and browsers' history files. `days` is how long a
    page of a history counts: None for ever, or "same" for the profile's own span, which starts at 14.
    """
    return result_of(aprofile_build(sources, **options))


def profile_add(url: str, html: str, *, profile: File | None = None, allow_private: bool = False) -> dict[str, Any]:
    """Add one page that the caller already has, as a browser extension does. Nothing is fetched.

    Returns whether it was `added`, the `reason` if not, the profile's `pages`, and `expired` if some did. It counts
    as browsing history, and what would be skipped in a history is skipped here too.
    """
    path, seen, address = profile_path(profile), ProfileUpdate(time.time()), resolve(url) or ""
    if not (reason := reason_to_skip(address, allow_private=allow_private)):
        body = html.encode(errors="replace")
        try:
            page = parse(Resource(address, body, {"content-type": "text/html; charset=utf-8"}))
            if problem := find_problem(page):
                raise problem
            seen.add(page_terms(page), seen.now, named=False)
        except SourceError as error:
            reason = str(error).partition(":")[0]  # without the advice, which is about fetching
    result = seen.save(path, "same", embedder_at_hand)
    if not result["added"] and not reason:
        reason = "forgotten site" if result["forgotten"] else "forgotten terms"
    expired = {"expired": result["expired"]} if result["expired"] else {}
    return {"added": bool(result["added"]), "reason": reason, "pages": result["pages"], **expired}
