"""`read`, `inspect` and `rank` over HTTP: one record a page, answered all at once."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from hyperslice.api.inspect import ainspect
from hyperslice.api.rank import arank
from hyperslice.api.read import aread
from hyperslice.core.errors import UsageError
from hyperslice.core.events import Event, Notice, Record, Result
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import is_web
from hyperslice.measure.criteria import criteria_of
from hyperslice.measure.ordering import PROFILE
from hyperslice.options.fields import options_of
from hyperslice.options.pages import InspectArguments, RankArguments, ReadArguments
from hyperslice.page.render.safe_html import markdown_html
from hyperslice.reports.measures import render
from hyperslice.server.foreign import shown_html
from hyperslice.server.leaving import while_connected
from hyperslice.server.parameters import parameter, read_parameters
from hyperslice.server.replies import json_reply, report_reply, source_status
from hyperslice.server.service import Service

_URL = parameter("url", "The page's address. Repeat it for several.", required=True, many=True, example="example.org")
_FORMAT = parameter("format", "The reply's format.", choices=("json", "csv", "xml", "markdown", "html"), default="json")

READ = (
    _URL,
    *options_of(ReadArguments, "http"),
    parameter("html", "Add `html`: the Markdown, rendered and sanitised.", bool),
)
INSPECT = (_URL, *options_of(InspectArguments, "http"), _FORMAT)
RANK = (
    parameter(
        "url",
        "A page to rank, beside or in place of a search. Repeat it for several.",
        many=True,
        example="example.org",
    ),
    *options_of(RankArguments, "http"),
    parameter("reports", "Add `reports` to the JSON: the whole ranking as XML and as CSV.", bool),
    _FORMAT,
)
_RANK_DEFAULTS = {option.name: option.shown_default for option in RANK}


@dataclass
class Gathered:
    pages: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    result: dict[str, Any] = field(default_factory=dict)

    def reply(self, **extra: Any) -> Response:
        """A failed page is a record like any other. If every page failed, the status says so too."""
        data = {"pages": self.pages, "notices": self.notices, **extra}
        if not self.failed:
            return json_reply(data)
        first = self.pages[0]
        error = {"error": f"{first['url']}: {first['error']}", "error_kind": first["error_kind"]}
        return json_reply(error | data, source_status(first["error_kind"]))

    @property
    def failed(self) -> bool:
        return bool(self.pages) and all("error" in page for page in self.pages)


async def gather(service: Service, request: Request, events: AsyncGenerator[Event, None]) -> Gathered:
    """Run a job within the server's limits, for as long as its client waits."""

    async def run() -> Gathered:
        gathered = Gathered()
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Record):
                    gathered.pages.append(event.record)
                elif isinstance(event, Notice):
                    gathered.notices.append(event.message)
                elif isinstance(event, Result):
                    gathered.result = event.result
        return gathered

    with service.slot():
        return await while_connected(service, request.receive, run())


async def read(service: Service, request: Request) -> Response:
    values = read_parameters(request.query_params, READ)
    urls, html = service.listed(values.pop("url")), values.pop("html", False)
    gathered = await gather(service, request, aread(urls, **values, **service.job()))

    def reply() -> Response:
        for page in gathered.pages:
            if html and "markdown" in page:
                page["html"] = shown_html(
                    service, markdown_html(page["markdown"]), page=page["url"], named=list(filter(is_web, urls))
                )
        return gathered.reply()

    return await in_thread(reply)


async def inspect(service: Service, request: Request) -> Response:
    values = read_parameters(request.query_params, INSPECT)
    urls, output = service.listed(values.pop("url")), values.pop("format", "json")
    gathered = await gather(service, request, ainspect(urls, **values, **service.job()))
    return await in_thread(_measures_reply, gathered, output)


async def rank(service: Service, request: Request) -> Response:
    values = read_parameters(request.query_params, RANK)
    urls = service.listed(values.pop("url", []))
    output, reports = values.pop("format", "json"), values.pop("reports", False)
    if "search" not in values and not urls:
        raise UsageError("give a search, or the addresses of the pages to rank")
    if "search" in values:
        service.check_pages(len(urls) + values.setdefault("count", min(_RANK_DEFAULTS["count"], service.limits.pages)))
    if "site" in values:
        [values["site"]] = service.addresses([values["site"]])
    by = [criterion.name for criterion in criteria_of(values.setdefault("by", _RANK_DEFAULTS["by"]))]
    profile = await service.required_profile() if PROFILE in by else None
    events = arank(urls, **values, profile=profile, **service.job())
    return await in_thread(_measures_reply, await gather(service, request, events), output, by, reports)


def _measures_reply(gathered: Gathered, output: str, by: Sequence[str] = (), reports: bool = False) -> Response:
    if output != "json" and not gathered.failed:
        return report_reply(render(gathered.pages, output, by=by), output)
    if reports:
        return gathered.reply(reports={name: render(gathered.pages, name, by=by) for name in ("xml", "csv")})
    return gathered.reply()
