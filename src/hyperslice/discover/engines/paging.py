"""Asking an engine for page after page of results."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import quote, quote_plus

from hyperslice.core import plugins
from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import (
    authority_of,
    identity,
    is_web,
    origin_of,
    path_of,
    resolve,
    without_credentials,
    without_fragment,
)
from hyperslice.discover.engines.base import Engine, SearchError
from hyperslice.discover.engines.configured import Configured
from hyperslice.discover.suggestion import Suggestion
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.fetch.freshness import retry_after
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.identity import contact_advice

_MOST_PAGES = 30
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 60  # seconds of Retry-After that are worth waiting out
_FILE_NAME = re.compile(r"[^/]*\.(?:[sx]?html?|php|aspx?|jsp)$")


@dataclass
class Results:
    engine: str
    urls: list[str] = field(default_factory=list)
    private: bool = False
    """The engine is at a private address, so its results may be too. Fetch them with this as `private`."""
    notices: list[str] = field(default_factory=list)


@dataclass
class EngineSuggester:
    configured: Configured
    count: int
    notices: list[str] = field(default_factory=list)
    private: bool = False

    async def suggest(self, query: str, site: str | None, fetcher: Fetcher) -> list[Suggestion]:
        results = await ask_engine(self.configured, query, site, self.count, fetcher.options, None)
        self.notices += results.notices
        self.private = results.private
        return [Suggestion(url, rank=rank) for rank, url in enumerate(results.urls)]


async def ask_engine(
    configured: Configured, query: str, site: str | None, count: int, fetch: FetchOptions, hosts: Hosts | None
) -> Results:
    """Up to `count` different web addresses. If a later page fails, the results so far are kept, with a notice."""
    site = site and _FILE_NAME.sub("", re.split("[?#]", without_credentials(site))[0])
    results, seen = Results(configured.name), set[str]()
    # An address from the settings is the owner's own choice, even where callers may not name private ones.
    private = fetch.allow_private or "url" in configured.settings
    options = replace(fetch, allow_private=private, headers={}, cookies=None, cache=False)
    try:
        async with Fetcher(options, hosts=hosts) as fetcher:
            with _named_failures(configured):
                engine = configured.engine(configured.settings, query, site)
                for page in range(1, _MOST_PAGES + 1):
                    if len(results.urls) >= count or (url := engine.url(page)) is None:
                        break
                    await asyncio.sleep(engine.pause if page > 1 else 0)
                    reply = await _request(fetcher, engine, url)
                    results.private = reply.private
                    found = _new_addresses(engine.results(reply), reply.url, seen)
                    if not found:
                        break
                    without_key = (url for url in found if _hide_key(url, configured) == url)
                    results.urls += [url for url in without_key if _is_within(url, site)]
    except SearchError as error:
        if not results.urls:
            raise
        results.notices.append(f"after {len(results.urls)} results, {error}")
    del results.urls[count:]
    return results


@contextmanager
def _named_failures(configured: Configured) -> Iterator[None]:
    """Make every failure one line that names the engine and holds no key."""
    name = configured.name
    try:
        yield
    except UsageError as error:
        message = f"the search engine {name} is not set up: {error} (see {configured.where})"
        raise UsageError(_hide_key(message, configured)) from None
    except SearchError as error:
        raise SearchError(error.kind, _hide_key(error.detail, configured)[:400], name) from None
    except SourceError as error:
        detail = _hide_key(str(error), configured)
        raise SearchError("refused" if error.kind == "robots" else "unreachable", detail, name) from None
    except plugins.FAILURES as error:
        detail = f"its reply was not understood ({type(error).__name__}: {_hide_key(str(error), configured)[:200]})"
        raise SearchError("failed", detail, name) from None


def _hide_key(text: str, configured: Configured) -> str:
    if key := configured.settings.get("key"):
        for spelling in (key, quote(key, safe=""), quote_plus(key)):
            text = text.replace(spelling, "[key]")
    return text


async def _request(fetcher: Fetcher, engine: Engine, address: str) -> Resource:
    url, headers = resolve(address), engine.headers()
    if not url or not is_web(url):
        raise UsageError("its url is not an http or https address")
    reply = await _follow(fetcher, url, headers, engine.obeys_robots)
    wait = retry_after(reply) if "retry-after" in reply.headers else 1
    if reply.status in (429, 502, 503, 504) and wait is not None and wait <= _LONGEST_WAIT and fetcher.options.retries:
        await asyncio.sleep(wait)
        reply = await _follow(fetcher, url, headers, engine.obeys_robots)
    if reply.status >= 300:
        error = engine.error(reply)
        raise SearchError(error.kind, error.detail + contact_advice(reply, fetcher.options))
    return reply


async def _follow(fetcher: Fetcher, url: str, headers: Mapping[str, str], robots: bool) -> Resource:
    """Unlike `Fetcher.fetch`, this keeps the body of an error, where an API says what is wrong."""
    own, private = (origin_of(url), f"https://{authority_of(url)}"), True
    for _ in range(_MOST_REDIRECTS + 1):
        if robots:
            await fetcher.check_robots(url, private=private)
        reply = await fetcher.fetch_raw(url, private=private, headers=headers if origin_of(url) in own else {})
        if not (300 <= reply.status < 400 and "location" in reply.headers):
            return reply
        url, private = resolve(reply.headers["location"], url) or "", reply.private
    raise SearchError("failed", f"it redirects more than {_MOST_REDIRECTS} times")


def _new_addresses(references: list[str], base: str, seen: set[str]) -> list[str]:
    found = []
    for reference in references:
        url = resolve(reference, base)
        if url and is_web(url) and identity(url) not in seen:
            seen.add(identity(url))
            found.append(without_fragment(url))
    return found


def _is_within(url: str, site: str | None) -> bool:
    """Engines treat site: as a hint, or ignore it. A site takes in its subdomains and what is below its path."""
    if site is None:
        return True
    on_host = f".{authority_of(url)}".endswith(f".{authority_of(site).removeprefix('www.')}")
    return on_host and f"{path_of(url)}/".startswith(f"{path_of(site).rstrip('/')}/")
