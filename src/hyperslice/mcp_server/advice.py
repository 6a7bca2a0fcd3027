"""Failures, worded for a model: what went wrong, and what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError

from hyperslice.core.errors import HypersliceError, MissingExtraError, SourceError
from hyperslice.search.results import FindResult
from hyperslice.text.words import printable

_ELSEWHERE = "Look for another source"
_NEXT_STEPS = {
    "unreachable": "Check the spelling of the address, or try again later",
    "certificate": f"Tell the user that the site's certificate is not trusted. {_ELSEWHERE}",
    "timeout": "Try once more; if it fails again, the site is too slow",
    "http": "If the page has moved, call find on the site's home page to locate it; if the site is busy, try later",
    "robots": f"The site does not want this page read by programs, so do not retry. {_ELSEWHERE}",
    "private": "If the user wants this address read, ask them to start this server with --allow-private",
    "limit": "Look for a smaller form of the page, such as one chapter",
    "missing": "Check the path",
    "unsupported": "Name an HTML, XML, PDF, Markdown or text document",
    "login": "Ask the user to paste the page, or to start this server with --cookies FILE",
    "challenge": f"Do not retry. {_ELSEWHERE}, or ask the user to paste the page",
    "script_only": f"{_ELSEWHERE}, or ask the user to start this server with --render",
}


def failure(url: str, message: str | None, kind: str | None) -> str:
    return printable(f"{url}: {message}. {_NEXT_STEPS.get(kind or '', _ELSEWHERE)}.")


def search_advice(result: FindResult) -> str | None:
    """What to try when a search has no clear answer."""
    if result.match == "strong":
        return None
    verdict = "These passages may not answer the question." if result.match == "weak" else "No answer was found."
    if result.stopped in ("time", "max_pages"):
        step = f"The search ended at its `{result.stopped}` limit: raise that, or start from a page nearer the topic."
    elif result.stopped == "certain":
        step = "More pages brought nothing better: give a larger `max_pages` to read on, or start from another page."
    elif result.indexed:
        step = "All of the kept copy was searched: try another site."
    else:
        step = "Every page in reach was read: start from another page, or widen `scope`."
    return f"{verdict} {step} It also helps to ask in the words that the site would use."


@contextmanager
def tool_errors() -> Iterator[None]:
    """Only a ToolError's message reaches the client."""
    try:
        yield
    except SourceError as error:
        raise ToolError(failure(error.url, str(error), error.kind)) from None
    except MissingExtraError as error:
        raise ToolError(f"{error}. Tell the user, or call again without that option.") from None
    except HypersliceError as error:
        raise ToolError(printable(f"{error}.")) from None
