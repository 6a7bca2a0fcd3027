"""`find` over HTTP: a stream of server-sent events, or one document."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hyperslice.api.find import afind
from hyperslice.core.errors import HypersliceError
from hyperslice.core.events import Event, Notice
from hyperslice.core.resource import Resource
from hyperslice.core.threads import in_thread
from hyperslice.options.fields import options_of
from hyperslice.options.find import MAX_PAGES, TIME, FindArguments
from hyperslice.reports.find import find_html, find_markdown, fragment_html
from hyperslice.search.pointing import marked_url
from hyperslice.search.results import FindDone, FindResult, Fragment, FragmentFound, IndexHint
from hyperslice.server.foreign import shown_html
from hyperslice.server.leaving import while_connected
from hyperslice.server.parameters import parameter, read_parameters
from hyperslice.server.replies import Refusal, error_fields, json_reply, report_reply, to_json
from hyperslice.server.service import Service

GRACE = 10.0  # beyond the time limit, for a client that reads slowly
_RANKING_SECONDS = 0.05  # to rank and render one search's passages; about 0.03 s on generated pages
_STREAM_HEADERS = {"Content-Type": "text/event-stream; charset=utf-8", "X-Accel-Buffering": "no"}
_log = logging.getLogger(__name__)

PARAMETERS = (
    parameter("query", 'The question, or words with "phrases", AND, OR and NOT.', required=True, example="deadlocks"),
    parameter(
        "url", "Where to start. Repeat it for several.", required=True, many=True, example="postgresql.org/docs/"
    ),
    *options_of(FindArguments, "http"),
    parameter("html", "Add sanitised `html` to each fragment, with the matches in `mark` elements.", bool),
    parameter("reports", "Add `reports` to the result: the whole of it as Markdown and as HTML.", bool),
    parameter(
        "format",
        "A stream of events, or the result alone when the search ends.",
        choices=("events", "json", "markdown", "html"),
        default="events",
    ),
)


async def find(service: Service, request: Request) -> Response:
    values = read_parameters(request.query_params, PARAMETERS)
    query, urls = values.pop("query"), service.addresses(values.pop("url"))
    if values.pop("profile", False):
        values["profile"] = await service.required_profile()
    return SearchResponse(service, query, urls, output=values.pop("format", "events"), **values)


async def stop(service: Service, request: Request) -> Response:
    if (stopper := service.stops.get(request.path_params["id"])) is None:
        raise Refusal(404, "missing", "no search with this id is running")
    stopper.set()
    return json_reply({})


class SearchResponse(Response):
    """Runs the search while it is being sent, so that the search cannot outlive the connection.

    It keeps within the server's limits. `options` are those of `afind`.
    """

    def __init__(
        self,
        service: Service,
        query: str,
        sources: Sequence[str | Resource],
        *,
        output: str = "events",
        html: bool = False,
        reports: bool = False,
        marked: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        self._service, self._query, self._sources, self._options = service, query, sources, options
        self._output, self._html, self._reports, self._marked = output, html, reports, marked
        self._id = secrets.token_urlsafe(12)
        self._started = time.monotonic()
        self._begun = False
        self._rendered: dict[tuple[str, str], str] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._service.slot():
            self._service.stops[self._id] = asyncio.Event()
            try:
                work = self._stream(send) if self._output == "events" else self._document()
                reply = await while_connected(self._service, receive, work, GRACE)
            except Refusal:
                if not self._begun:
                    raise
                reply = None  # the stream ends without its last event
            finally:
                del self._service.stops[self._id]
        await (reply(scope, receive, send) if reply else send({"type": "http.response.body"}))

    async def _events(self) -> AsyncGenerator[Event, None]:
        service, notices = self._service, self._apply_limits()
        shared: dict[str, Any] = {"fetch": service.fetch, "hosts": service.hosts}
        shared |= {"stop": service.stops[self._id], "started": self._started}
        hurry = asyncio.create_task(self._stop_in_time())
        try:
            async with aclosing(afind(self._query, self._sources, **self._options, **shared)) as events:
                async for event in events:
                    while notices:  # not before the job has accepted its arguments
                        yield notices.pop(0)
                    if isinstance(event, IndexHint):  # it names a command, where the page has a button
                        continue
                    if isinstance(event, FindDone) and hurry.done() and event.result.stopped == "interrupted":
                        event = FindDone(replace(event.result, stopped="time"))
                    yield event
        finally:
            hurry.cancel()

    async def _stop_in_time(self) -> None:
        """The job leaves time to rank its own passages. Here it must also wait while other searches rank theirs."""
        seconds, stop = self._options["time"], self._service.stops[self._id]
        while True:
            reserve = min(seconds / 3, (len(self._service.stops) - 1) * _RANKING_SECONDS)
            if not stop.is_set() and reserve and time.monotonic() >= self._started + seconds - reserve:
                return stop.set()
            await asyncio.sleep(_RANKING_SECONDS)

    def _apply_limits(self) -> list[Notice]:
        limits, notices = self._service.limits, []
        if self._options.keys().isdisjoint(("time", "max_pages", "tolerance", "order")):  # the client set no budget
            self._options.setdefault("stop_early", True)
        for name, default, most, unit in (
            ("time", TIME, limits.time, "s"),
            ("max_pages", MAX_PAGES, limits.pages, "pages"),
        ):
            asked = self._options.get(name, min(default, most))
            if asked is None or asked > most:
                notices.append(Notice(f"this server ends a search after {most:g} {unit}"))
                asked = most
            self._options[name] = asked
        return notices

    async def _stream(self, send: Send) -> None:
        # The job checks its arguments before it first waits, so a bad one still gets a status of its own,
        # while a slow site does not hold back the id that the client needs to stop the search.
        opening = asyncio.create_task(self._begin(send))
        try:
            async with aclosing(self._events()) as events:
                async for event in events:
                    await opening
                    await _send_event(send, await self._describe(event))
        except Exception as error:
            if not self._begun:
                raise
            if not isinstance(error, HypersliceError):
                _log.exception("a search failed")
            await _send_event(send, {"event": "error", **error_fields(error)})
        finally:
            opening.cancel()

    async def _begin(self, send: Send) -> None:
        self._begun = True
        headers = Headers(_STREAM_HEADERS | {"Search-Id": self._id})
        await send({"type": "http.response.start", "status": 200, "headers": headers.raw})

    async def _document(self) -> Response:
        async with aclosing(self._events()) as events:
            kept = [event async for event in events if isinstance(event, Notice | FindDone)]
        done = next(event for event in kept if isinstance(event, FindDone))
        if self._output == "json":
            described = await self._describe(done)
            del described["event"]
            return json_reply(described | {"notices": [event.message for event in kept if isinstance(event, Notice)]})
        return report_reply((await in_thread(_reports, done.result))[self._output], self._output)

    async def _describe(self, event: Event) -> dict[str, Any]:
        adds = self._html or self._marked
        if isinstance(event, FindDone) and (adds or self._reports):
            return await in_thread(self._describe_result, event)
        if isinstance(event, FragmentFound) and adds:
            return event.to_dict() | await in_thread(self._additions, event.fragment)
        return event.to_dict()

    def _describe_result(self, done: FindDone) -> dict[str, Any]:
        described = done.to_dict()
        for fields, fragment in zip(described["fragments"], done.result.fragments, strict=True):
            fields |= self._additions(fragment)
        if self._reports:
            described["reports"] = _reports(done.result)
        return described

    def _additions(self, fragment: Fragment) -> dict[str, str]:
        html = {"html": self._fragment_html(fragment)} if self._html else {}
        return html | ({"marked_url": marked_url(fragment)} if self._marked else {})

    def _fragment_html(self, fragment: Fragment) -> str:
        key = fragment.page, fragment.markdown
        if key not in self._rendered:  # most of the final fragments have been sent before
            named = [source for source in self._sources if isinstance(source, str)]
            html = fragment_html(fragment, images=True)
            self._rendered[key] = shown_html(self._service, html, page=fragment.page, named=named)
        return self._rendered[key]


def _reports(result: FindResult) -> dict[str, str]:
    return {"markdown": find_markdown(result), "html": find_html(result)}


async def _send_event(send: Send, event: dict[str, Any]) -> None:
    body = b"event: %s\ndata: %s\n\n" % (event["event"].encode(), to_json(event))
    await send({"type": "http.response.body", "body": body, "more_body": True})
