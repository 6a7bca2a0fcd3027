"""The JSON Schemas of the API's replies. Any object may gain fields."""

from typing import Annotated, Any

from hyperslice.api.keeping import Keeping
from hyperslice.api.records import InspectRecord, RankRecord, ReadRecord
from hyperslice.search.results import FindResult, Fragment, ModelDownload, PageOutcome
from hyperslice.server.json_schema import Schema, schema_of
from hyperslice.server.options import Limits
from hyperslice.store.index_reader import IndexedSource


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(items: Schema) -> Any:
    return Annotated[list[Any], {"items": items}]


def _event(name: str, schema: Schema) -> Schema:
    return {"title": name, "allOf": [schema_of({"event": Annotated[str, {"const": name}]}), schema]}


def _pages(record: Schema, **extra: Any) -> Schema:
    return schema_of({"pages": _list(record), "notices": list[str]}, **extra)


_FAILURE = {"error": Annotated[str, "One line that names the cause."], "error_kind": str}
_TERMS = _list(schema_of({"term": str, "weight": float}))
_HTML = Annotated[str, "Sanitised. Its images have addresses relative to the server's root."]

SCHEMAS: dict[str, Schema] = {
    "Error": schema_of(_FAILURE),
    "Fragment": schema_of(Fragment, html=_HTML),
    "Page": schema_of(PageOutcome),
    "Result": schema_of(
        FindResult,
        fragments=Annotated[_list(ref("Fragment")), "Best first."],
        pages=_list(ref("Page")),
        notices=list[str],
        reports={"markdown": str, "html": str},
    ),
    "Event": {
        "description": "The `data` of one server-sent event. The last is `done` or `error`.",
        "oneOf": [
            _event("notice", schema_of({"message": str})),
            _event("download", schema_of(ModelDownload)),
            _event("page", ref("Page")),
            _event("fragment", ref("Fragment")),
            _event("done", ref("Result")),
            _event("error", ref("Error")),
        ],
    },
    "Read": _pages(schema_of(ReadRecord, html=_HTML)),
    "Inspection": _pages(schema_of(InspectRecord)),
    "Ranking": _pages(schema_of(RankRecord), reports={"xml": str, "csv": str}),
    "Profile": schema_of(
        {
            "pages": int,
            "updated": str | None,
            "terms": _TERMS,
            "key_terms": _TERMS,
            "interests": _list(schema_of({"name": str, "pages": int, "share": float, "terms": _TERMS})),
            "sites": _list(schema_of({"site": str, "pages": int})),
        }
    ),
    "Add": schema_of({"urls": Annotated[list[str], "The pages to learn from."]}),
    "Added": schema_of(
        {
            "added": int,
            "known": Annotated[int, "How many of those were there already."],
            "pages": int,
            "expired": int,
            "failed": _list(schema_of({"url": str, **_FAILURE})),
        }
    ),
    "Forget": schema_of(
        {},
        terms=Annotated[list[str], "Words to forget."],
        sites=Annotated[list[str], "Sites whose pages are to be forgotten."],
        everything=Annotated[bool, "Forget the whole profile."],
        undo=Annotated[bool, "Let these words and sites be learned again, which forgetting them prevents."],
    ),
    "Forgotten": schema_of({"terms": int, "pages": int}),
    "Server": schema_of(
        {
            "version": str,
            "limits": Limits,
            "running": Annotated[int, "Requests that are fetching pages now."],
            "allow_private": bool,
            "semantic": Annotated[bool, "Whether searches rank by meaning unless told not to."],
            "engine": Annotated[str | None, "The search engine that `rank` asks."],
            "indices": Annotated[dict[str, str], "What `rank` can order by, each with a description."],
        }
    ),
    "Index": schema_of({"sources": list[IndexedSource], "jobs": list[Keeping]}),
    "Site": schema_of({"url": Annotated[str, "The site's address."]}),
    "Keeping": schema_of(Keeping),
    "Freed": schema_of({"bytes": int}),
    "Empty": {"type": "object"},
}
