"""The tools that read. Their docstrings and the descriptions of their arguments are what the model reads.

A tool's `**options` are those that its command offers to MCP; `server.py` adds them to its arguments.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import Field

from hyperslice.api.find import afind
from hyperslice.api.index_list import listing
from hyperslice.api.inspect import ainspect
from hyperslice.api.rank import arank
from hyperslice.api.site_map import amap_site
from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.events import Event, Notice, Progress, Record
from hyperslice.core.settings import load_settings
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import without_fragment
from hyperslice.discover.engines.configured import CRAWL, default_engine
from hyperslice.fetch.hosts import Hosts
from hyperslice.mcp_server.access import Access
from hyperslice.mcp_server.advice import failure, search_advice, tool_errors
from hyperslice.mcp_server.paging import SMALLEST_BUDGET
from hyperslice.mcp_server.reading import document_record, one_page
from hyperslice.mcp_server.results import Document, Found, Inspected, Mapped, Ranked, without_own_links
from hyperslice.measure.criteria import criteria_of
from hyperslice.measure.ordering import PROFILE, value_of
from hyperslice.options.find import MAX_PAGES, MOST_MCP_WORDS, TIME
from hyperslice.options.pages import MOST_MCP_RANKED
from hyperslice.reports.measures_text import page_markdown, ranking_markdown
from hyperslice.search.results import FindDone, FindResult, IndexHint, PageVisited
from hyperslice.sources.named import Source
from hyperslice.workers.batch import map_pages

MOST_INSPECTED = 20
_MOST_LOCAL_PAGES = 20_000
_MOST_SITES = 10

Render = Annotated[bool | None, Field(description="Run the pages' scripts first, if the server allows it. It is slow.")]
Call = Context[Any, Any]
Records = list[dict[str, Any]]


class Tools:
    def __init__(self, access: Access, hosts: Hosts) -> None:
        self._access = access
        self._shared: dict[str, Any] = {"fetch": access.fetch, "hosts": hosts}

    async def find(
        self,
        query: Annotated[str, Field(description='A question or key words. "Phrases", AND, OR and NOT work too.')],
        call: Call,
        url: Annotated[
            str | None,
            Field(
                description="Where to start: best the contents page of the relevant manual. Without it, all kept sites."
            ),
        ] = None,
        urls: Annotated[
            list[str] | None, Field(description="Several sites to search at once.", max_length=_MOST_SITES)
        ] = None,
        render: Render = None,
        **options: Any,
    ) -> Annotated[CallToolResult, Found]:
        """Ask a website a question and get the passages that answer it, verbatim, each with a link to cite.

        It follows the most promising links from `url`, so you need to know the site but not the page. Use it first
        for any specific question about documentation or a site, and to get one fact out of a long page (with
        max_pages=1): it returns a few hundred words where reading would take thousands. It does not search the
        whole web. Ask one question a call.
        """
        notes: list[str] = []
        result, visited = FindResult(query=query), 0
        with tool_errors():
            sources = await self._sources([*([] if url is None else [url]), *(urls or ())], _MOST_LOCAL_PAGES, notes)
            if len({isinstance(source, Source) for source in sources}) > 1:
                raise UsageError("web addresses and local files cannot be searched in one call. Make a call for each")
            if not sources and not (await in_thread(listing, self._access.fetch))[0]:
                raise UsageError("no site is kept, so there is nothing to search. Give `url`")
            if sources and isinstance(sources[0], Source):  # local pages: all of them, and none that they link to
                options |= {"max_pages": None, "depth": 0}
            else:  # the budgets have values even if the model gave none
                options["stop_early"] = (options["time"], options["max_pages"]) == (TIME, MAX_PAGES)
            pages = options["max_pages"] or len(sources)
            async with aclosing(afind(query, sources, **options, **self._rendering(render))) as events:
                async for event in events:
                    if isinstance(event, PageVisited):
                        visited += 1
                        await call.report_progress(visited, max(pages, visited), event.page.url)
                    elif isinstance(event, IndexHint):
                        notes.append("This site has been asked before: index_add keeps all of it, to answer at once.")
                    elif isinstance(event, Notice):
                        notes.append(event.message)
                    elif isinstance(event, FindDone):
                        result = event.result
        return _found(result, notes)

    async def read(
        self,
        url: Annotated[str, Field(description="An HTML, PDF, Markdown or text document.")],
        call: Call,
        page: Annotated[
            int | None, Field(description="By default the first, or the one that the #fragment of `url` is on.", ge=1)
        ] = None,
        max_words: Annotated[
            int,
            Field(
                description="The size of a page. Keep it the same while paging.", ge=SMALLEST_BUDGET, le=MOST_MCP_WORDS
            ),
        ] = 2000,
        links: Annotated[bool, Field(description="Also list the document's links, those of its menus too.")] = False,
        section: Annotated[
            bool, Field(description="Only the section that the #fragment names: an id or a heading's text.")
        ] = False,
        render: Render = None,
    ) -> Annotated[CallToolResult, Document]:
        """Read one document as clean Markdown, without menus and banners, a page of at most `max_words` at a time.

        Use it when you know the address and need the whole text, or to see what surrounds a passage from `find`
        (pass that passage's url, with section=true). A long document comes with an outline that gives each heading's
        page. To answer a specific question, `find` costs fewer words.
        """
        notes: list[str] = []
        with tool_errors():
            sources = await self._sources([url], 2, notes)
            if len(sources) > 1:
                raise UsageError("that is a folder or an archive. Call find on it, then read a url that it returns")
            if not (spot := url.strip().partition("#")[2]) and section:
                raise UsageError("`section` needs a #fragment in `url`: an id, or a heading's text")
            work = partial(document_record, spot=spot, section=section)
            (record,), _ = await _collect(map_pages(sources, work, **self._rendering(render)), call, notes)
            fields = await in_thread(partial(one_page, record, page, max_words, links=links))
        if section:
            fields["markdown"] = without_own_links(fields["markdown"], fields["url"])
        if fields["next_page"]:
            again = f"{'section=true, ' * section}page={fields['next_page']} and max_words={max_words}"
            notes.append(f"To go on, call read with {again}.")
        document = Document.model_validate(fields | {"notes": notes})
        return document.reply(document.as_markdown())

    async def map(
        self,
        url: Annotated[str, Field(description="The site, or the part of it, to list.")],
        call: Call,
        render: Render = None,
        **options: Any,
    ) -> Annotated[CallToolResult, Mapped]:
        """List a site's pages, with their titles where it gives them, from its sitemaps, search index or links.

        Use it to see what a site holds, or with `query` to choose pages to `read`. For a question, use `find`.
        """
        notes: list[str] = []
        with tool_errors():
            pages, _ = await _collect(amap_site(url, **options, **self._rendering(render)), call, notes)
        notes = [
            note.replace("--time", "`time`").replace("raise --max-pages", "name a part of the site") for note in notes
        ]
        if len(pages) == options["limit"]:
            notes.append("There may be more pages. Give `query`, a deeper `url` or a higher `limit`.")
        mapped = Mapped.model_validate({"pages": pages, "notes": notes})
        return mapped.reply(mapped.as_markdown())

    async def inspect(
        self,
        urls: Annotated[list[str], Field(description="The pages to measure.", min_length=1, max_length=MOST_INSPECTED)],
        call: Call,
    ) -> Annotated[CallToolResult, Inspected]:
        """Measure pages without reading them: title, author, date, language, length, reading level and key terms.

        Use it to judge what a page is about, how long or how hard it is, or whether it is worth reading. It returns
        none of the page's text. To put several pages in order, use `rank`.
        """
        notes: list[str] = []
        with tool_errors():
            sources = await self._sources(urls, MOST_INSPECTED, notes)
            pages, failed = await _collect(ainspect(sources, **self._shared), call, notes)
        inspected = Inspected.model_validate({"pages": pages, "failed": failed, "notes": notes})
        return inspected.reply("\n".join(map(page_markdown, pages)))

    async def rank(
        self,
        call: Call,
        urls: Annotated[list[str] | None, Field(description="The pages to rank.", max_length=MOST_MCP_RANKED)] = None,
        **options: Any,
    ) -> Annotated[CallToolResult, Ranked]:
        """Put pages in order of reading difficulty, easiest first, or of another measure.

        Use it to choose material for a reader's level: give `urls`, or a `search` with a `site` (without one, it
        needs a search engine in the user's settings). It ranks pages, not answers: for a question, use `find`.
        """
        notes: list[str] = []
        search, site = options["search"], options["site"]
        with tool_errors():
            if not urls and not search:
                raise UsageError("there is nothing to rank. Give `urls`, or `search` and `site`")
            if search and not site and default_engine(load_settings()) in (None, CRAWL):
                raise UsageError("the user has set up no search engine. Give `site` to search one site, or give `urls`")
            names = [criterion.name for criterion in criteria_of(options["by"], options["level"])]
            sources = await self._sources(urls or [], MOST_MCP_RANKED, notes)
            records, failed = await _collect(arank(sources, **options, **self._shared), call, notes)
        for record in records:
            record["values"] = {name: value_of(record, name) for name in names}
            record["words"] = (record.get("counts") or {}).get("words")
            if PROFILE in record:  # the model is told how well a page suits the user, not what the user reads
                record[PROFILE] = {"score": value_of(record, PROFILE)}
        ranked = Ranked.model_validate({"pages": records, "failed": failed, "notes": notes})
        return ranked.reply(ranking_markdown(records, names) if records else "")

    def _rendering(self, render: bool | None) -> dict[str, Any]:
        if render and not self._access.may_render:
            raise UsageError("this server runs no scripts. Ask the user to start it with --allow-render")
        return self._shared | ({} if render is None else {"fetch": replace(self._access.fetch, render=render)})

    async def _sources(self, texts: list[str], most: int, notes: list[str]) -> list[str | Source]:
        sources: list[str | Source] = []
        for text in texts:
            try:
                place = self._access.locate(text)
            except UsageError as error:
                if len(texts) == 1:
                    raise
                sources.append(Source(text, text, content=SourceError("unsupported", str(error))))
                continue
            if isinstance(place, Path):
                pages, whole = await in_thread(self._access.load, place, most - len(sources))
                sources += pages
                if not whole:
                    notes.append(f"Only the first {len(pages)} pages of {place} were taken: name a smaller folder.")
            else:
                sources.append(without_fragment(place))
        return sources


async def _collect(events: AsyncGenerator[Event, None], call: Call, notes: list[str]) -> tuple[Records, Records]:
    """The records of the pages that were read, and of those that failed. It is an error if all did."""
    read: Records = []
    failed: Records = []
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Record):
                (failed if "error" in event.record else read).append(event.record)
            elif isinstance(event, Progress):
                await call.report_progress(event.done, event.total)
            elif isinstance(event, Notice):
                notes.append(event.message)
    failures = [failure(record["url"], record["error"], record["error_kind"]) for record in failed]
    if failures and not read:
        raise ToolError("\n".join(failures))
    notes += failures
    return read, failed


def _found(result: FindResult, notes: list[str]) -> CallToolResult:
    read = sum(page.status == "read" for page in result.pages)
    failed = [page for page in result.pages if page.status == "failed"]
    if failed and not (read or result.indexed):
        raise ToolError(failure(failed[0].url, failed[0].error, failed[0].error_kind))
    if advice := search_advice(result):
        if failed:
            notes.append(f"Pages that could not be read: {len(failed)}, such as {failed[0].url} ({failed[0].error}).")
        notes.append(advice)
    elif any("#" in fragment.url for fragment in result.fragments):
        notes.append("For the text around a passage, call read with its url, section=true and max_words=300.")
    fragments = [asdict(fragment) | {"score": round(fragment.score, 3)} for fragment in result.fragments]
    found = Found.model_validate(
        {"match": result.match, "fragments": fragments, "pages_read": read, "stopped": result.stopped, "notes": notes}
        | {"ranked_by": result.ranked_by}
    )
    return found.reply(found.as_markdown())
