"""JSON in and out, and errors as HTTP statuses."""

import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from hyperslice.core.errors import HypersliceError, SourceError, StorageError, UsageError

_SOURCE_STATUS = {"private": 403, "timeout": 504}


class Refusal(HypersliceError):
    """A request that the server will not carry out."""

    def __init__(self, status: int, kind: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.kind, self.headers = status, kind, headers


def to_json(data: Any) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def json_reply(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(data) + b"\n", status, headers, "application/json")


def report_reply(report: str, output: str) -> Response:
    """A report in the format `output`. A browser that opens it gives it no share in our origin."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox allow-top-navigation"
    return Response(report.encode(errors="replace"), 200, {"Content-Security-Policy": policy}, f"text/{output}")


def source_status(kind: str | None) -> int:
    """The status for a request whose page failed with this kind of error."""
    return _SOURCE_STATUS.get(kind or "", 502)


def as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case UsageError():
            return Refusal(400, "usage", str(error))
        case SourceError():
            return Refusal(source_status(error.kind), error.kind, f"{error.url}: {error}" if error.url else str(error))
        case StorageError():
            return Refusal(500, "storage", str(error))
        case HypersliceError():
            return Refusal(502, "failed", str(error))
    return Refusal(500, "internal", "the server failed; its terminal shows why")


def error_fields(error: Exception) -> dict[str, str]:
    refusal = as_refusal(error)
    return {"error": str(refusal), "error_kind": refusal.kind}


def error_reply(error: Exception) -> Response:
    refusal = as_refusal(error)
    return json_reply(error_fields(refusal), refusal.status, refusal.headers)


async def json_body(request: Request, keys: Sequence[str], limit: int = 100_000) -> dict[str, Any]:
    """The JSON object that was posted, with no other `keys` and of at most `limit` bytes."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise Refusal(413, "limit", f"the request's body is over {limit:,} bytes")
        data = json.loads(body)
    except json.JSONDecodeError as error:
        raise UsageError(f"the request's body is not JSON: {error}") from None
    except (ValueError, RecursionError, ClientDisconnect):
        data = None
    if not isinstance(data, dict):
        raise UsageError("the request's body must be a JSON object")
    for key in data.keys() - keys:
        raise UsageError(f"there is no key {key[:40]!r}; {nearest(key, keys)}")
    return data


def nearest(name: str, known: Sequence[str]) -> str:
    """A hint for a name that the route does not know."""
    close = get_close_matches(name, known, 1, 0.5)
    return f"did you mean {close[0]}?" if close else f"this route takes {', '.join(known) or 'none'}"
