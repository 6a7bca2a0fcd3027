"""`rank`: pages or search results, in the order that the reader wants."""

from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any, Unpack

from hyperslice.api.records import RankRecord
from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.events import Event, Notice, Record
from hyperslice.core.running import records_of
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import identity, without_credentials
from hyperslice.fetch.hosts import Hosts
from hyperslice.measure.criteria import criteria_of, language_codes, passes_filters
from hyperslice.measure.inspector import Inspector
from hyperslice.measure.ordering import PROFILE, Criterion, order, value_of
from hyperslice.measure.term_counts import count_terms
from hyperslice.options.fields import checked, job
from hyperslice.options.pages import InspectArguments, RankArguments
from hyperslice.options.shared import batch_of
from hyperslice.page.model import Page
from hyperslice.reports.measures_facts import counted
from hyperslice.sources.named import Sources, as_iterable
from hyperslice.store.search_log import LoggedPage, LoggedSearch, append_search
from hyperslice.workers.batch import PageRecord
from hyperslice.workers.inspection import Inspection

_TERM_COUNTS = "_term_counts"  # travels in the record from the worker, and is taken out again


@job
async def arank(
    sources: Sources = (), *, hosts: Hosts | None = None, **options: Unpack[RankArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `rank`: Progress and Notice events, and at the end a Record for each page, best first."""
    search, engine, site = options["search"], options["engine"], options["site"]
    by, profile = options["by"], options["profile"]
    criteria = criteria_of(by if by is not None else PROFILE if profile else "difficulty", options["level"])
    languages, pages = language_codes(options["language"]), as_iterable(sources)
    if search is None and not pages:
        raise UsageError("give the pages to rank, or a query with --search")
    reader = None
    if any(criterion.name == PROFILE for criterion in criteria):
        from hyperslice.store.profiles import load_profile  # it brings NumPy

        reader = load_profile(profile)
    inspection = Inspection(checked(InspectArguments, {**batch_of(options), "images": options["images"]}), hosts)

    found: set[str] = set()
    if search is not None:
        from hyperslice.api import rank_search

        results = await rank_search.search(
            search, engine=engine, site=site, count=options["count"], fetch=inspection.fetch, hosts=inspection.hosts
        )
        for message in results.notices if results.urls else [*results.notices, "the search found nothing"]:
            yield Notice(message)
        engine, found = results.engine, set(results.urls)
        pages = list(chain(pages, rank_search.result_sources(results, site, inspection.fetch)))

    records: list[dict[str, Any]] = []
    listed = Counter[tuple[str, str]]()
    work = partial(_with_term_counts, inspection.inspector) if reader else inspection.inspector
    async with aclosing(inspection.events(pages, work)) as events:
        async for event in events:
            if not isinstance(event, PageRecord):
                yield event
                continue
            listed[key := _page_key(event)] += 1
            if listed[key] == 1:
                origin = {"engine": engine} if event.source.url in found else {}
                records.append({"original_rank": len(records) + 1, **origin, **event.record})
    if repeated := sum(count > 1 for count in listed.values()):
        yield Notice(
            f"{counted(repeated, 'page')} came more than once, and {'is' if repeated == 1 else 'are'} ranked once"
        )
    if reader:
        from hyperslice.workers.profile_model import embedder_for

        embedder, notices = await in_thread(embedder_for, reader, options["semantic"])
        for notice in notices:
            yield notice
        read = [record for record in records if _TERM_COUNTS in record]
        counts = [record.pop(_TERM_COUNTS) for record in read]
        matches = await in_thread(partial(reader.match_all, counts, expand=options["expand"], embedder=embedder))
        for record, match in zip(read, matches, strict=True):
            record[PROFILE] = asdict(match)
    kept = [record for record in records if passes_filters(record, languages, options["min_words"])]
    if len(kept) < len(records):
        yield Notice(f"the filters left out {len(records) - len(kept)} of {len(records)} pages")
    ranked = order(kept, criteria, reverse=options["reverse"])
    if options["log"]:
        try:
            append_search(_log_entry(search, engine, site and without_credentials(site), criteria, ranked))
        except StorageError as error:
            yield Notice(f"the search was not logged: {error}")
    for record in ranked:
        yield Record(record)


def rank(sources: Sources = (), **options: Unpack[RankArguments]) -> list[RankRecord]:
    """The records of `inspect`, best first, each with `rank`, `original_rank` and `score`.

    The options are those of `hyperslice rank`; `by` may also be a dict of weights, and `expand` names a mode. A page
    that cannot be read or measured comes last, and its `unranked` says why.
    """
    return list(records_of(arank(sources, **options)))


def _page_key(page: PageRecord) -> tuple[str, str]:
    """Where it was found in the end. Pages from memory or an archive may share an address and yet differ."""
    is_held = not page.fetched and page.source.path is None
    return identity(page.record["url"]), str(page.record.get("counts")) if is_held else ""


def _with_term_counts(inspector: Inspector, page: Page) -> dict[str, Any]:
    return inspector(page) | {_TERM_COUNTS: count_terms(page)}


def _log_entry(
    query: str | None, engine: str | None, site: str | None, criteria: list[Criterion], ranked: list[dict[str, Any]]
) -> LoggedSearch:
    pages = [
        LoggedPage(page["url"], page["original_rank"], "unranked" not in page, value_of(page, criteria[0].name))
        for page in ranked
    ]
    names = [criterion.name for criterion in criteria]
    return LoggedSearch(datetime.now().astimezone(), query, engine if query else None, site, names, pages)
