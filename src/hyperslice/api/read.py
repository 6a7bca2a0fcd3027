"""`read`: each page's own content, with its metadata and links."""

import os
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from hyperslice.api.records import ReadRecord
from hyperslice.core.errors import UsageError
from hyperslice.core.events import Event
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import records_of
from hyperslice.fetch.hosts import Hosts
from hyperslice.options.fields import job
from hyperslice.options.pages import ReadArguments
from hyperslice.options.shared import batch_of
from hyperslice.page.model import Page
from hyperslice.page.record import FIELDS, FURTHER_FIELDS, page_record
from hyperslice.sources.named import CRAWL_FIELDS, Source, Sources, as_iterable, expand_sources
from hyperslice.workers.batch import PageRecord, map_pages
from hyperslice.workers.page_task import Work

_ALL_FIELDS = (*FIELDS, *FURTHER_FIELDS, *CRAWL_FIELDS)


def check_fields(fields: str | Iterable[str] | None) -> tuple[str, ...]:
    """The names in a list of fields, or in one string with commas."""
    if fields is None:
        return FIELDS
    given = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    names = tuple(dict.fromkeys(str(name).lower() for name in given))
    unknown = [name for name in names if name not in _ALL_FIELDS]
    if unknown or not names:
        problem = f"there is no field {unknown[0]!r}" if unknown else "no field was given"
        raise UsageError(f"{problem}; the fields are {', '.join(_ALL_FIELDS)}")
    return names


@job
async def aread(
    sources: Sources, *, hosts: Hosts | None = None, **options: Unpack[ReadArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `read`: a Record for each page, in order, with Progress and Notice events between them."""
    events = _pages(sources, hosts, options)
    if options["out"] is not None:
        from hyperslice.api.export import export

        events = export(events, Path(options["out"]).expanduser())
    async with aclosing(events):
        async for event in events:
            yield event


def read(sources: Sources, **options: Unpack[ReadArguments]) -> Iterator[ReadRecord]:
    """Yield a record of each page's own content, in the order of the sources. The options are `hyperslice read`'s.

    `sources` is one or many: addresses, files, folders, WARC files, crawl folders, "-" or "@LIST". A page that fails
    does not raise: its record has `url`, `error` and `error_kind`.
    """
    if (fields := options.get("fields")) is not None:
        options["fields"] = check_fields(fields)
    return records_of(aread(sources, **options))


async def _pages(sources: Sources, hosts: Hosts | None, options: ReadArguments) -> AsyncGenerator[Event, None]:
    names = check_fields(options["fields"])
    work = _work(None if options["fields"] is None else names, options)
    menus = options["explain"] or "links" in names or "markdown" in names or options["out"] is not None
    batches = [(sources, work)]
    if options["section"]:
        batches = [(source, partial(_in_section, work, spot)) for source, spot in map(_with_spot, as_iterable(sources))]
    for batch, work in batches:
        batch = _hot(batch, options["fetch"] or FetchOptions.from_settings()) if options["hot"] else batch
        async with aclosing(map_pages(batch, work, hosts=hosts, menus=menus, **batch_of(options))) as events:
            async for event in events:
                for one in _finished(event, names) if isinstance(event, PageRecord) else [event]:
                    yield one


def _work(names: tuple[str, ...] | None, options: ReadArguments) -> Work:
    own = names and tuple(name for name in names if name not in CRAWL_FIELDS)
    if options["chunks"] or options["chunk_words"]:
        if names or options["explain"] or options["out"] is not None:
            raise UsageError("chunks have fields of their own, and do not go with --fields, --explain or --out")
        return partial(_chunks, options["chunk_words"])
    if options["out"] is None:
        return partial(page_record, fields=FIELDS if own is None else own, explain=options["explain"])
    from hyperslice.reports.export import FRONT_MATTER, export_record

    if options["explain"] or options["section"]:
        raise UsageError("--out writes whole pages, and does not go with --explain or --section")
    return partial(export_record, fields=FRONT_MATTER if own is None else own)


def _finished(event: PageRecord, names: tuple[str, ...]) -> list[PageRecord]:
    if "chunks" in event.record:
        return [replace(event, record=chunk) for chunk in event.record["chunks"]]
    event.note_redirect()
    if "error" not in event.record:
        event.record.update({name: event.source.crawled.get(name) for name in names if name in CRAWL_FIELDS})
    return [event]


def _chunks(most_words: int | None, page: Page) -> dict[str, Any]:
    from hyperslice.passages.corpus import chunk_records

    return {"url": page.url, "chunks": chunk_records(page, most_words)}


def _with_spot(source: object) -> tuple[str, str]:
    text = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    address, _, spot = text.partition("#")
    if not spot or not address:
        raise UsageError(f"--section needs #ID or #HEADING after each address or file, and {text!r} has none")
    return address, spot


def _in_section(work: Work, spot: str, page: Page) -> dict[str, Any]:
    from hyperslice.page.sections import keep_section

    keep_section(page, spot)
    return work(page)


def _hot(sources: Sources, fetch: FetchOptions) -> Iterator[Source]:
    for source in expand_sources(sources, options=fetch):
        if source.crawled.get("hot") or isinstance(source.content, Exception):
            yield source
        elif source.crawled.get("hot") is None:
            raise UsageError(f"--hot needs the folder of a crawl with a topic, and {source.name} is not from one")
