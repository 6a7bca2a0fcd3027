"""The routes for the browser extension, which posts the page that the user has open."""

from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hyperslice.api.find import afind
from hyperslice.api.profile_build import profile_add
from hyperslice.core.errors import UsageError
from hyperslice.core.resource import Resource
from hyperslice.core.settings import folder
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import host_of, is_web, resolve, without_fragment
from hyperslice.fetch.guard import is_private
from hyperslice.fetch.limits import check_size
from hyperslice.options.find import TIME, FindArguments
from hyperslice.search.results import FindDone
from hyperslice.server.finding import GRACE, SearchResponse
from hyperslice.server.gate import EXTENSION_PREFIX
from hyperslice.server.json_schema import schema_of
from hyperslice.server.leaving import while_connected
from hyperslice.server.pairing import CODE_SECONDS, PairingCode, Pairings
from hyperslice.server.replies import Refusal, json_body, json_reply
from hyperslice.server.service import Service
from hyperslice.text.words import printable

_LOGIN_MARK = b'<input type="password">'
_KEYS = ("url", "html", "query", "tolerance")


def routes(service: Service) -> list[Route]:
    api = _Api(service)
    calls = (api.pair, api.unpair, api.status, api.filter, api.passages, api.search, api.learn)
    return [
        Route("/api/pairing", api.list_paired, methods=["GET"]),
        Route("/api/pairing", api.new_code, methods=["POST"]),
        Route("/api/pairing/{id}", api.revoke, methods=["DELETE"]),
        *(Route(EXTENSION_PREFIX + call.__name__, call, methods=["POST"]) for call in calls),
    ]


class _Api:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._code = PairingCode()
        self._pairings = Pairings(folder("data") / "extensions.json")

    async def new_code(self, _: Request) -> Response:
        return json_reply({"code": self._code.renew(), "expires_in": CODE_SECONDS})

    async def list_paired(self, _: Request) -> Response:
        return json_reply({"paired": self._pairings.listed()})

    async def revoke(self, request: Request) -> Response:
        if not await in_thread(self._pairings.remove, request.path_params["id"]):
            raise Refusal(404, "missing", "no extension with this id is paired")
        return json_reply({})

    async def pair(self, request: Request) -> Response:
        body = await json_body(request, ("code", "name"))
        name = printable(_text(body, "name"))[:60]
        if not self._code.redeem(_text(body, "code")):
            raise Refusal(403, "pairing", "that code is wrong, used or expired; get a new one from the server's page")
        return json_reply({"key": await in_thread(self._pairings.add, name)})

    async def unpair(self, request: Request) -> Response:
        await in_thread(self._pairings.remove, self._caller(request))
        return json_reply({})

    async def status(self, request: Request) -> Response:
        return json_reply({"id": self._caller(request)})

    async def filter(self, request: Request) -> Response:
        from hyperslice.passages.page_filter import filter_page

        page, body = await self._posted(request)
        tolerance = body.get("tolerance", 0)
        if type(tolerance) is not int or tolerance < 0:
            raise UsageError("'tolerance' must be a whole number from 0")
        with self._service.slot():
            return json_reply(await in_thread(filter_page, page, _text(body, "query"), tolerance))

    async def passages(self, request: Request) -> Response:
        from hyperslice.search.in_place import passages_in_place

        (page, body), service = await self._posted(request), self._service
        page = replace(page, body=page.body.replace(_LOGIN_MARK, b""))  # whatever the user sees can be filtered
        limits: FindArguments = {"depth": 0, "max_pages": 1, "site_search": False, "index": False}
        limits |= {"time": min(TIME, service.limits.time), "fetch": service.fetch}

        async def run() -> Response:
            async with aclosing(afind(_text(body, "query"), [page], **limits)) as events:
                [result] = [event.result async for event in events if isinstance(event, FindDone)]
            return json_reply(await in_thread(passages_in_place, page, result))

        with service.slot():
            return await while_connected(service, request.receive, run(), GRACE)

    async def search(self, request: Request) -> Response:
        page, body = await self._posted(request)
        self._service.addresses([page.url])  # refuses a file, and a private site unless those are allowed
        return SearchResponse(self._service, _text(body, "query"), [page], marked=True)

    async def learn(self, request: Request) -> Response:
        page, _ = await self._posted(request)
        if not is_web(page.url):
            raise UsageError("only web pages are added to the profile")
        add = partial(profile_add, profile=self._service.profile, allow_private=self._service.fetch.allow_private)
        with self._service.slot():
            return json_reply(await in_thread(add, page.url, page.body.decode()))

    def _caller(self, request: Request) -> str:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if identifier := self._pairings.identify(key):
            return identifier
        raise Refusal(401, "pairing", "this extension is not paired with the server", {"WWW-Authenticate": "Bearer"})

    async def _posted(self, request: Request) -> tuple[Resource, dict[str, Any]]:
        """The page that a paired extension sent, and the whole of its message."""
        self._caller(request)
        options = self._service.fetch
        body = await json_body(request, _KEYS, limit=2 * options.max_html_bytes + 100_000)  # JSON's escapes take room
        if not (url := resolve(_text(body, "url"))):
            raise UsageError("'url' must be the page's absolute address")
        html = _text(body, "html").encode(errors="replace")
        check_size("", len(html), options, pdf=False)
        # Judged by spelling alone: a public site's name may resolve otherwise here than it did for the browser.
        private = options.allow_private and is_web(url) and is_private(host_of(url))
        headers = {"content-type": "text/html; charset=utf-8"}
        return Resource(without_fragment(url), html, headers, private=private), body


def _text(body: dict[str, Any], name: str) -> str:
    if not isinstance(value := body.get(name), str):
        raise UsageError(f"'{name}' must be given, as a string")
    return value


def _operation(summary: str, reply: str, **fields: type) -> dict[str, Any]:
    """An OpenAPI operation, whose JSON body has `fields` of these types."""
    operation: dict[str, Any] = {
        "tags": ["extension"],
        "summary": summary,
        "responses": {"200": {"description": reply}},
    }
    if fields:
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema_of(fields)}}}
    return operation


_PAGE = {"url": str, "html": str}
_EXTENSION_CALLS = {
    "pair": _operation(
        "Exchange a pairing code for a key",
        "`key`, which the extension's other calls send as `Authorization: Bearer KEY`.",
        code=str,
        name=str,
    ),
    "unpair": _operation("Give up the key", "An empty object."),
    "status": _operation("Check the key", "The extension's `id`."),
    "filter": _operation(
        "Slice a page whose elements are numbered by `data-n`",
        "`keep`, the numbers of the elements to show; `parts`, how many match; and the `words` to highlight.",
        **_PAGE,
        query=str,
        tolerance=int,
    ),
    "passages": _operation(
        "The best passages of a page whose elements are numbered by `data-n`",
        "`passages`, best first; the `words` to highlight; and the `match`. Each passage has the spot of its `key` "
        "sentence, and `widths`: the spots to show for the sentence, the paragraph, its neighbours and its section. "
        "A spot is an element's number, and a stretch of its text or null for all of it.",
        **_PAGE,
        query=str,
    ),
    "search": _operation(
        "Search a page and those it leads to",
        "The events of /api/find. Each fragment also has `marked_url`, at which a browser marks its key sentence.",
        **_PAGE,
        query=str,
    ),
    "learn": _operation(
        "Add a page to the profile", "`added`, the `reason` if not, and the count of `pages`.", **_PAGE
    ),
}
OPENAPI_PATHS: dict[str, Any] = {
    "/api/pairing": {
        "get": _operation("List the paired extensions", "`paired`, each with `id`, `name` and `since`."),
        "post": _operation("Make a pairing code", "`code`, good for one use within `expires_in` seconds."),
    },
    "/api/pairing/{id}": {
        "delete": _operation("Unpair an extension", "An empty object.")
        | {"parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}]}
    },
    **{EXTENSION_PREFIX + name: {"post": operation} for name, operation in _EXTENSION_CALLS.items()},
}
