"""The JSON Schemas of the API's replies. Any object may gain fields."""

from typing import Any

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_WHOLE: Schema = {"type": "integer"}
_NUMBER: Schema = {"type": "number"}
_FLAG: Schema = {"type": "boolean"}
_OBJECT: Schema = {"type": "object"}


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _map(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def _about(schema: Schema, description: str) -> Schema:
    return schema | {"description": description}


def _object(always: dict[str, Schema], **sometimes: Schema) -> Schema:
    return {"type": "object", "required": list(always), "properties": always | sometimes}


def _event(name: str, schema: Schema) -> Schema:
    return {"title": name, "allOf": [_object({"event": {"const": name}}), schema]}


def _pages(record: Schema, **extra: Schema) -> Schema:
    return _object({"pages": _list(record), "notices": _list(_TEXT)}, **extra)


_FAILURE = {"error": _about(_TEXT, "One line that names the cause."), "error_kind": _TEXT}
_TERMS = _list(_object({"term": _TEXT, "weight": _NUMBER}))
_MEASURES = {
    "title": _or_null(_TEXT),
    "counts": _or_null(_OBJECT),
    "indices": _about(_map(_or_null(_NUMBER)), "Null where an index does not apply."),
    "terms": _or_null(_TERMS),
}

SCHEMAS: dict[str, Schema] = {
    "Error": _object(_FAILURE),
    "Fragment": _object(
        {
            "url": _about(_TEXT, "Leads to the spot."),
            "page": _TEXT,
            "title": _TEXT,
            "headings": _list(_TEXT),
            "text": _about(_TEXT, "Verbatim. A gap is marked […]."),
            "markdown": _TEXT,
            "score": _NUMBER,
            "position": _about(_WHOLE, "Orders the fragments of one page as the page does."),
            "highlights": _about(_list(_list(_WHOLE)), "Start and end of each match in `text`, in code points."),
        },
        why=_or_null(_map(_NUMBER)),
        html=_about(_TEXT, "Sanitised. Its images have addresses relative to the server's root."),
    ),
    "Page": _object(
        {
            "url": _TEXT,
            "status": {"enum": ["read", "failed", "skipped", "unfinished"]},
            "title": _TEXT,
            "depth": _WHOLE,
            "parent": _about(_or_null(_TEXT), "The page whose link led here; null for an address that was given."),
            "cached": _FLAG,
        },
        error=_or_null(_TEXT),
        error_kind=_or_null(_TEXT),
        why=_or_null(_TEXT),
    ),
    "Result": _object(
        {
            "query": _TEXT,
            "fragments": _about(_list(ref("Fragment")), "Best first."),
            "match": {"enum": ["strong", "weak", "none"]},
            "strength": _NUMBER,
            "stopped": {"enum": ["exhausted", "max_pages", "time", "certain", "interrupted"]},
            "pages": _list(ref("Page")),
            "seconds": _NUMBER,
        },
        notices=_list(_TEXT),
        reports=_object({"markdown": _TEXT, "html": _TEXT}),
    ),
    "Event": {
        "description": "The `data` of one server-sent event. The last is `done` or `error`.",
        "oneOf": [
            _event("notice", _object({"message": _TEXT})),
            _event("page", ref("Page")),
            _event("fragment", ref("Fragment")),
            _event("done", ref("Result")),
            _event("error", ref("Error")),
        ],
    },
    "Read": _pages(
        _object(
            {"url": _TEXT},
            **dict.fromkeys(("title", "description", "language", "author", "published"), _or_null(_TEXT)),
            **dict.fromkeys(("text", "markdown", "html"), _TEXT),
            links=_list(_object({"url": _TEXT, "text": _TEXT})),
            **_FAILURE,
        )
    ),
    "Inspection": _pages(_object({"url": _TEXT}, **_MEASURES, **_FAILURE)),
    "Ranking": _pages(
        _object(
            {"url": _TEXT, "rank": _WHOLE, "original_rank": _WHOLE, "score": _or_null(_NUMBER)},
            unranked=_about(_TEXT, "Why the page comes last."),
            **_MEASURES,
            **_FAILURE,
        ),
        reports=_object({"xml": _TEXT, "csv": _TEXT}),
    ),
    "Profile": _object(
        {
            "pages": _WHOLE,
            "updated": _or_null(_TEXT),
            "terms": _TERMS,
            "interests": _list(_object({"name": _TEXT, "pages": _WHOLE, "share": _NUMBER, "terms": _TERMS})),
            "sites": _list(_object({"site": _TEXT, "pages": _WHOLE})),
        }
    ),
    "Add": _object({"urls": _about(_list(_TEXT), "The pages to learn from.")}),
    "Added": _object({"added": _WHOLE, "pages": _WHOLE, "failed": _list(_object({"url": _TEXT, **_FAILURE}))}),
    "Forget": _object(
        {},
        terms=_about(_list(_TEXT), "Words to forget."),
        sites=_about(_list(_TEXT), "Sites whose pages are to be forgotten."),
        everything=_about(_FLAG, "Forget the whole profile."),
    ),
    "Forgotten": _object({"terms": _WHOLE, "pages": _WHOLE}),
    "Server": _object(
        {
            "version": _TEXT,
            "limits": _object({"time": _NUMBER, "pages": _WHOLE, "searches": _WHOLE}),
            "running": _about(_WHOLE, "Requests that are fetching pages now."),
            "allow_private": _FLAG,
            "semantic": _about(_FLAG, "Whether the `semantic` extra is installed."),
            "engine": _about(_or_null(_TEXT), "The search engine that `rank` asks."),
            "indices": _about(_map(_TEXT), "What `rank` can order by, each with a description."),
        }
    ),
    "Empty": _OBJECT,
}
