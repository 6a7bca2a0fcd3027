"""The API's OpenAPI document."""

from collections.abc import Sequence
from typing import Any

from hyperslice.core.options import VERSION
from hyperslice.options.fields import Option
from hyperslice.server import extension, finding, pages
from hyperslice.server.parameters import to_openapi
from hyperslice.server.schemas import SCHEMAS, ref

_ERRORS = {
    "400": "A parameter is wrong.",
    "401": "The server's token is missing or wrong.",
    "403": "A private address, an unknown Host, or a request from another website.",
    "429": "The server is busy, or too many pages were asked for.",
    "default": "Another failure: 502 if no page could be read, 504 at the time limit.",
}
_BODIES = {
    "Add": {"urls": ["example.org/article"]},
    "Forget": {"terms": ["butter"]},
    "Site": {"url": "postgresql.org/docs/current/"},
}
_SEARCH_ID = {"description": "Names the search, for stopping it. Only with a stream.", "schema": {"type": "string"}}


def document() -> dict[str, Any]:
    error = {"application/json": {"schema": ref("Error")}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "hyperslice",
            "version": VERSION,
            "description": "Ask a website a question and get the passages that answer it, each with its link.",
        },
        "servers": [{"url": "."}],
        "security": [{}, {"token": []}],
        "paths": _paths() | extension.OPENAPI_PATHS,
        "components": {
            "schemas": SCHEMAS,
            "responses": {status: {"description": text, "content": error} for status, text in _ERRORS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _paths() -> dict[str, Any]:
    find = _operation(
        "find",
        "The passages that answer a question",
        "A stream of server-sent events: `page` for each page visited, `fragment` for each passage that is among the "
        "best so far, `notice`, and at last `done` with the result. Closing the connection cancels the search.",
        "Result",
        finding.PARAMETERS,
    )
    find["responses"]["200"]["headers"] = {"Search-Id": _SEARCH_ID}
    find["responses"]["200"]["content"]["text/event-stream"] = {"schema": ref("Event")}
    stop = _operation(
        "stopSearch", "End a search early", "Its stream then ends with `done`, which holds what was found.", "Empty"
    )
    stop["parameters"] = [
        _SEARCH_ID | {"name": "id", "in": "path", "required": True, "description": "Its `Search-Id`."}
    ]
    one_each = "`pages` has a record for each address, in order. One that failed has `error` and `error_kind`."
    ranked = "`pages` has the records of `inspect`, best first. One that could not be measured comes last."
    gets = (
        ("read", "Each page's own content", one_each, "Read", pages.READ),
        ("inspect", "Each page's metadata, counts, indices and key terms", one_each, "Inspection", pages.INSPECT),
        ("rank", "Pages or search results, in the order you want", ranked, "Ranking", pages.RANK),
        ("server", "The server's version, limits and features", "It also checks the token.", "Server", ()),
        ("index", "The sites that are kept", "`jobs` says how far those added lately have come.", "Index", ()),
        ("profile", "The interests in the profile", "Without a profile, `pages` is 0.", "Profile", ()),
    )
    add = _operation(
        "addToProfile", "Learn from pages", "`failed` lists any that were unreadable.", "Added", body="Add"
    )
    forget = _operation(
        "forget", "Forget words, sites or everything", "It answers with how many went.", "Forgotten", body="Forget"
    )
    keep = _operation(
        "keepSite", "Keep a site in the index", "It answers at once, and goes on.", "Keeping", body="Site"
    )
    remove = _operation("removeSite", "Remove a kept site", "Any job on it is stopped.", "Freed", body="Site")
    return {
        "/api/find": {"get": find},
        "/api/find/{id}/stop": {"post": stop},
        **{f"/api/{get[0]}": {"get": _operation(*get)} for get in gets},
        "/api/index/add": {"post": keep},
        "/api/index/remove": {"post": remove},
        "/api/profile/add": {"post": add},
        "/api/profile/forget": {"post": forget},
    }


def _operation(
    name: str, summary: str, description: str, reply: str, parameters: Sequence[Option] = (), body: str | None = None
) -> dict[str, Any]:
    formats = next((parameter.choices for parameter in parameters if parameter.name == "format"), ())
    content = {f"text/{kind}": {"schema": {"type": "string"}} for kind in formats if kind not in ("json", "events")}
    done = {"description": summary, "content": {"application/json": {"schema": ref(reply)}, **content}}
    errors = {status: {"$ref": f"#/components/responses/{status}"} for status in _ERRORS}
    operation = {
        "operationId": name,
        "tags": ["hyperslice"],
        "summary": summary,
        "description": description,
        "parameters": list(map(to_openapi, parameters)),
        "responses": {"200": done, **errors},
    }
    if body:
        operation["requestBody"] = {
            "required": True,
            "content": {"application/json": {"schema": SCHEMAS[body], "example": _BODIES[body]}},
        }
    return operation
