"""The index over HTTP."""

from contextlib import closing, suppress
from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import Response

from hyperslice.api.index_list import folders_of_source, listing, remove_folder
from hyperslice.core.errors import UsageError
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import without_credentials
from hyperslice.server.parameters import read_parameters
from hyperslice.server.replies import Refusal, json_body, json_reply
from hyperslice.server.service import Service
from hyperslice.store.index_access import may_see
from hyperslice.store.index_reader import open_index


async def show(service: Service, request: Request) -> Response:
    read_parameters(request.query_params, ())
    jobs = list(map(asdict, service.keeper.jobs.values()))  # first, so that a job that is done has its source listed
    sources, _ = await in_thread(listing, service.fetch)
    return json_reply({"sources": list(map(asdict, sources)), "jobs": jobs})


async def add(service: Service, request: Request) -> Response:
    limit = {"max_pages": service.limits.pages} if service.is_shared else {}
    return json_reply(asdict(service.keeper.start(await _address(service, request), **limit)))


async def remove(service: Service, request: Request) -> Response:
    url = without_credentials(await _address(service, request))
    was_a_job = url in service.keeper.jobs
    await service.keeper.stop(url)
    if (freed := await in_thread(_remove_visible, service, url)) is None and not was_a_job:
        raise Refusal(404, "missing", f"{url} is not in the index")
    return json_reply({"bytes": freed or 0})


def _remove_visible(service: Service, url: str) -> int | None:
    visible = []
    with suppress(UsageError):
        for path in folders_of_source(url):
            if index := open_index(path):
                with closing(index):
                    visible += [path] if may_see(index, service.fetch) else []
    return sum(map(remove_folder, visible)) if visible else None


async def _address(service: Service, request: Request) -> str:
    body = await json_body(request, ["url"])
    if not isinstance(body.get("url"), str):
        raise UsageError("the request's body must have one key, 'url', with the site's address")
    return service.addresses([body["url"]])[0]
