"""`index add` and `index update`: keeping whole sites and folders, for quicker and better answers."""

import os
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Unpack

from hyperslice.api.index_list import IndexSources, folders_of_source, source_name
from hyperslice.collect.options import listed_entries
from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.events import Event
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import last_of
from hyperslice.core.urls import page_address, without_credentials
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.models import semantic_by_default
from hyperslice.indexing.events import IndexResult
from hyperslice.indexing.run import Errand, SourceRun
from hyperslice.indexing.writing import open_for_writing
from hyperslice.options.fields import job
from hyperslice.options.index import IndexAddArguments, IndexUpdateArguments
from hyperslice.store.index_access import is_owner, login_of, may_see
from hyperslice.store.index_format import DATABASE, Recipe, index_errors
from hyperslice.store.index_reader import index_folders, open_index
from hyperslice.store.index_writer import delete_index
from hyperslice.workers.cluster import check_address


@job
async def aindex_add(
    sources: IndexSources, *, hosts: Hosts | None = None, **options: Unpack[IndexAddArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `index_add`: IndexProgress, Notice, and at last IndexResult."""
    fetch = options["fetch"] or FetchOptions.from_settings()
    entries = [entry for text in _texts(sources) for entry in (listed_entries(text) if is_owner(fetch) else [text])]
    if not (names := [source_name(entry, fetch) for entry in entries]):
        raise UsageError("name a site, a folder, a WARC file or a crawl's folder to add")
    recipes = {
        name: Recipe(
            source=page_address(without_credentials(name), routes=fetch.render) if "://" in name else name,
            scope=options["scope"],
            include=list(options["include"]),
            exclude=list(options["exclude"]),
            depth=options["depth"],
            max_pages=options["max_pages"],
            render=fetch.render,
            login=login_of(fetch, name) if "://" in name else "",
        )
        for name in names
    }
    async with aclosing(_run(recipes.items(), options, hosts, IndexResult(), refresh=False, prune=False)) as events:
        async for event in events:
            yield event


@job
async def aindex_update(
    sources: IndexSources = (), *, hosts: Hosts | None = None, **options: Unpack[IndexUpdateArguments]
) -> AsyncGenerator[Event, None]:
    """The events of `index_update`, which are those of `aindex_add`."""
    fetch, result, recipes = options["fetch"] or FetchOptions.from_settings(), IndexResult(), []
    named = [(text, path) for text in _texts(sources) for path in folders_of_source(text)]
    for text, path in named or [("", path) for path in index_folders()]:
        try:
            if (index := open_index(path)) is None:
                continue
        except StorageError as error:
            result.failed[without_credentials(text) or path.name] = str(error)
            continue
        index.close()
        recipe = index.recipe
        address = source_name(text, fetch) if text != without_credentials(text) else recipe.source
        if recipe.login and not (login := login_of(fetch, address)):
            result.failed[recipe.source] = "it was read with a login: give --cookies, --header or the password again"
        else:
            recipes.append((address, replace(recipe, login=login) if recipe.login else recipe))
    if not (recipes or result.failed):
        raise UsageError("the index is empty: `hyperslice index add SOURCE` puts a site or a folder in it")
    async with aclosing(_run(recipes, options, hosts, result, refresh=True, prune=options["prune"])) as events:
        async for event in events:
            yield event


def _texts(sources: IndexSources) -> list[str]:
    return [os.fspath(one) for one in ([sources] if isinstance(sources, str | os.PathLike) else sources)]


async def _run(
    recipes: Iterable[tuple[str, Recipe]],
    options: IndexAddArguments | IndexUpdateArguments,
    hosts: Hosts | None,
    result: IndexResult,
    *,
    refresh: bool,
    prune: bool,
) -> AsyncGenerator[Event, None]:
    fetch, cluster, semantic = options["fetch"] or FetchOptions.from_settings(), options["cluster"], options["semantic"]
    deadline = options["time"] and time.monotonic() + options["time"]
    if cluster is not None:
        check_address(cluster)
    for named, recipe in recipes:
        errand = Errand(
            recipe=recipe,
            named=named if recipe.login else recipe.source,
            refresh=refresh,
            prune=prune,
            deadline=deadline,
            semantic=False if semantic is None and not semantic_by_default() else semantic,
            cluster=cluster,
            fetch=fetch if recipe.login else replace(fetch, headers={}, cookies=None),
            hosts=hosts,
        )
        try:
            async with aclosing(_run_one(errand, result)) as events:
                async for event in events:
                    yield event
        except StorageError as error:
            result.failed[recipe.source] = str(error)
    yield result


async def _run_one(errand: Errand, result: IndexResult) -> AsyncGenerator[Event, None]:
    recipe = errand.recipe
    if (recipe.folder / DATABASE).exists() and (index := open_index(recipe.folder)):
        with closing(index), index_errors(recipe.folder):
            if not may_see(index, errand.fetch):
                raise StorageError("this address cannot be kept from here")
    async with open_for_writing(recipe) as writing:
        run = SourceRun(errand, writing)
        async with aclosing(run.run()) as events:
            async for event in events:
                yield event
        summary = await writing.call(writing.index.summary)
    if run.failure or (summary.complete and not summary.pages):
        result.failed[recipe.source] = run.failure or "it has no text that could be read"
    if summary.pages or recipe.source not in result.failed:
        result.sources.append(summary)
        result.changes[recipe.source] = dict(+run.changes)
    else:
        delete_index(recipe.folder)


def index_add(sources: IndexSources, **options: Unpack[IndexAddArguments]) -> IndexResult:
    """Read whole sites, folders, WARC files or crawl folders into the index. The same call again resumes.

    The options are those of `hyperslice index add`. A source that fails does not raise: it is in the result's `failed`.
    """
    return last_of(aindex_add(sources, **options), IndexResult)


def index_update(sources: IndexSources = (), **options: Unpack[IndexUpdateArguments]) -> IndexResult:
    """Revisit these sources of the index, or all. The options are those of `hyperslice index update`."""
    return last_of(aindex_update(sources, **options), IndexResult)
