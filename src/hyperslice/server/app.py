"""The application: every route, behind the gate."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from hyperslice.core.errors import HypersliceError
from hyperslice.server import extension, finding, interests, kept, pages
from hyperslice.server.about import about
from hyperslice.server.assets import Assets
from hyperslice.server.foreign import Images
from hyperslice.server.gate import PAGE_PATHS, Gate
from hyperslice.server.openapi import document
from hyperslice.server.options import ServerOptions
from hyperslice.server.replies import Refusal, error_reply, json_reply
from hyperslice.server.service import Service

Handler = Callable[[Service, Request], Awaitable[Response]]


def create_app(options: ServerOptions, service: Service) -> ASGIApp:
    handlers = dict.fromkeys((HTTPException, HypersliceError, Exception), _on_error)
    app = Starlette(routes=routes(service), exception_handlers=handlers)
    app.router.redirect_slashes = False
    return Gate(app, options)


def routes(service: Service) -> list[Route]:
    assets = Assets()

    def api(method: str, path: str, handler: Handler) -> Route:
        route = Route(f"/api/{path}", partial(handler, service), methods=[method])
        route.methods = {method}  # or HEAD would run a whole crawl for nothing
        return route

    return [
        *(Route(path, assets.page) for path in PAGE_PATHS),
        Route("/static/{name:path}", assets.file),
        Route("/image", Images(service).get),
        Route("/openapi.json", _openapi),
        api("GET", "server", about),
        api("GET", "find", finding.find),
        api("POST", "find/{id}/stop", finding.stop),
        api("GET", "index", kept.show),
        api("POST", "index/add", kept.add),
        api("POST", "index/remove", kept.remove),
        api("GET", "read", pages.read),
        api("GET", "inspect", pages.inspect),
        api("GET", "rank", pages.rank),
        api("GET", "profile", interests.show),
        api("POST", "profile/add", interests.add),
        api("POST", "profile/forget", interests.forget),
        *extension.routes(service),
    ]


async def _openapi(_: Request) -> Response:
    return json_reply(document())


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"there is no {request.method} {request.url.path[:200]}; /openapi.json lists the routes"
        error = Refusal(error.status_code, "missing", message, error.headers)
    return error_reply(error)
