"""The server's profile over HTTP."""

from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from hyperslice.api.profile import profile_forget, profile_show
from hyperslice.api.profile_build import aprofile_build
from hyperslice.core.errors import UsageError
from hyperslice.core.threads import in_thread
from hyperslice.server.pages import gather
from hyperslice.server.parameters import read_parameters
from hyperslice.server.replies import json_body, json_reply
from hyperslice.server.service import Service


async def show(service: Service, request: Request) -> Response:
    read_parameters(request.query_params, ())
    return _reply(await in_thread(partial(profile_show, profile=service.profile)))


async def add(service: Service, request: Request) -> Response:
    if not (urls := service.listed(_texts(await json_body(request, ["urls"]), "urls"))):
        raise UsageError("'urls' must list the pages to add")
    events = aprofile_build(urls, profile=service.profile, **service.job())
    return _reply((await gather(service, request, events)).result)


async def forget(service: Service, request: Request) -> Response:
    body = await json_body(request, ("terms", "sites", "everything", "undo"))
    terms, sites, everything = _texts(body, "terms"), _texts(body, "sites"), _truth(body, "everything")
    undo = _truth(body, "undo")
    if everything == bool(terms or sites) or (everything and undo):
        raise UsageError("name the 'terms' or 'sites' to forget, or else set 'everything' alone")
    work = partial(profile_forget, terms=terms, sites=sites, everything=everything, undo=undo, profile=service.profile)
    return _reply(await in_thread(work))


def _texts(body: dict[str, Any], name: str) -> list[str]:
    texts = body.get(name, [])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise UsageError(f"'{name}' must be a list of strings")
    return texts


def _truth(body: dict[str, Any], name: str) -> bool:
    if not isinstance(value := body.get(name), bool | None):
        raise UsageError(f"'{name}' must be true or false")
    return bool(value)


def _reply(summary: dict[str, Any]) -> Response:
    """Where the file lies is no client's business."""
    return json_reply({name: value for name, value in summary.items() if name != "path"})
