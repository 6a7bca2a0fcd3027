"""Fetching an address with good manners: robots.txt, pacing, redirects, retries and the cache."""

import asyncio
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote_to_bytes

from hyperslice.core.errors import SourceError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import HTML_TYPES, TEMPORARY_REDIRECTS, Resource
from hyperslice.core.running import cancel_all
from hyperslice.core.settings import folder
from hyperslice.core.urls import authority_of, is_web, origin_of, resolve, without_credentials, without_fragment
from hyperslice.fetch import freshness, guard
from hyperslice.fetch.cookies import Jar, newest_cookies, read_cookies
from hyperslice.fetch.hosts import Hosts
from hyperslice.fetch.identity import contact_advice, user_agent
from hyperslice.fetch.limits import read_file_url
from hyperslice.fetch.refusals import is_challenge, status_error
from hyperslice.fetch.robots import KEPT_SECONDS, MAX_BYTES, Robots
from hyperslice.store.cache import Cache

if TYPE_CHECKING:
    from hyperslice.fetch.browser import Browser
    from hyperslice.fetch.transport import Transport

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_PASSING = (408, 429, 500, 502, 503, 504)
_BACK_OFF = 0.25
_LONGEST_PAUSE = 120.0


class Fetcher:
    """One job's connection to the outside.

    `named` are the addresses that the user gave: only their hosts get the user's headers and cookies.
    `adaptive` paces each host by its response time, unless the options give a delay.
    """

    def __init__(
        self, options: FetchOptions, named: Iterable[str] = (), hosts: Hosts | None = None, adaptive: bool = False
    ) -> None:
        self.options = options
        self._hosts = hosts or Hosts()
        self.work = self._hosts.turns.queue()
        self._adaptive = adaptive and options.delay is None
        self._overall = asyncio.Semaphore(options.concurrency)
        self._cookies = read_cookies(options.cookies) if options.cookies else Jar()
        self._cache = Cache(folder("cache"), options.max_cache_bytes) if options.cache else None
        self._robots: dict[tuple[str, bool], asyncio.Task[Robots | SourceError]] = {}
        self._robots_until: dict[tuple[str, bool], float] = {}
        self._transport: Transport | None = None
        self._browser: Browser | None = None
        self._named: set[str] = set()
        self._logins: dict[str, str] = {}
        for url in named:
            self.name(url)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await cancel_all(self._robots.values())
        try:
            if self._browser:
                await self._browser.close()
        finally:
            if self._cache:
                self._cache.close()
            if self._transport:
                await self._transport.close()

    def name(self, url: str) -> None:
        """Count this address among those that the user gave. An http host is trusted over https too."""
        self._named |= {origin_of(url), f"https://{authority_of(url)}"}
        self._keep_login(url)

    def _keep_login(self, url: str) -> None:
        if (bare := without_credentials(url)) != url:
            login = unquote_to_bytes(url.split("/")[2].rpartition("@")[0])
            self._logins[origin_of(bare)] = f"Basic {b64encode(login + b':' * (b':' not in login)).decode()}"

    def width(self, authority: str) -> int:
        """How many requests it is worth having under way to a host. More would only queue behind its delay."""
        host, delay = self._hosts[authority], self._delay(authority)
        return min(host.width, 1 + round(host.latency / delay)) if delay else host.width

    def distance(self, authority: str) -> float:
        """The least time in which a host has answered; 0 if it has not been asked."""
        host = self._hosts[authority]
        return host.least_latency if host.latency else 0

    def _delay(self, authority: str) -> float:
        host = self._hosts[authority]
        own = host.latency / 2 if self._adaptive else self.options.delay or 0
        return own if self.options.ignore_robots else max(own, host.crawl_delay)

    async def fetch(
        self,
        url: str,
        *,
        private: bool | None = None,
        headers: Mapping[str, str] | None = None,
        first_bytes: int | None = None,
        robots: bool = True,
        redirect_check: Callable[[str], None] | None = None,
        render: bool = True,
        usual_freshness: float = 0,
    ) -> Resource:
        """The resource at the end of any redirects, or a SourceError.

        `private` is None for an address that the user named, else `private` of the resource that led here.
        `headers` go to this origin only; if they make the request conditional, the status may be 304.
        `redirect_check` sees each redirect's target before it is requested, and may raise a SourceError.
        `usual_freshness` is for how many seconds the cache may reuse a response that does not say.
        """
        url, _, fragment = url.partition("#")
        if private is None:
            self._keep_login(url)
        url = without_credentials(url)  # a login must not show in any result
        if url.startswith("file:") and self.options.allow_files and private is not False:
            return read_file_url(url, self.options, first_bytes)
        allowed = self.options.allow_private and private is not False
        try:
            async with asyncio.timeout_at(self._hosts.deadline):
                resource = await self._follow(
                    url, allowed, headers or {}, first_bytes, robots, redirect_check, usual=usual_freshness
                )
        except TimeoutError:
            raise SourceError("timeout", "no answer in the time that there was for all the pages", url) from None
        except SourceError as error:
            if error.kind == "private" and private is None and not allowed:
                raise guard.refusal(url, named=True) from None
            raise
        if resource.status >= 300 and not (resource.status == 304 and headers):
            raise status_error(resource, self.options)
        is_html = resource.media_type in HTML_TYPES and resource.status != 304
        if self.options.render and render and is_html and first_bytes is None:
            if self._browser is None:
                from hyperslice.fetch.browser import Browser

                self._browser = Browser(self)
            return await self._browser.render(resource, fragment=fragment, redirect_check=redirect_check)
        return resource

    async def fetch_raw(
        self,
        url: str,
        *,
        private: bool,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        credentials: bool = True,
    ) -> Resource:
        """One request, under the guard and the limits, with no redirect followed and any status returned.

        Without `credentials`, the user's headers and cookies are left out even for a named host.
        """
        _require_web(url)
        sent = self._headers(url if credentials else "", headers or {})
        async with self._hosts[authority_of(url)].turn(None, self._overall):
            private = private and self.options.allow_private
            return await self._connection().send(without_fragment(url), sent, private=private, method=method, body=body)

    async def check_robots(self, url: str, *, private: bool) -> None:
        """Raise a SourceError if robots.txt forbids the address."""
        if not self.options.ignore_robots and not (await self.robots(url, private=private)).allows(url):
            raise SourceError("robots", "robots.txt forbids this page (--ignore-robots, if the site is yours)", url)

    async def robots(self, url: str, *, private: bool) -> Robots:
        """The robots.txt that governs an address. It is fetched once a day."""
        key = origin_of(url), private and self.options.allow_private
        if time.monotonic() > self._robots_until.get(key, -inf):
            self._robots_until[key] = time.monotonic() + KEPT_SECONDS
            self._robots[key] = asyncio.create_task(self._load_robots(*key))
        task = self._robots[key]
        rules = task.result() if task.done() else await asyncio.shield(task)
        if isinstance(rules, SourceError):
            raise SourceError(rules.kind, str(rules), url, rules.status)
        return rules

    async def _load_robots(self, origin: str, private: bool) -> Robots | SourceError:
        try:
            resource = await self._follow(f"{origin}/robots.txt", private, {}, MAX_BYTES, robots=False, paced=False)
        except SourceError as error:
            return Robots() if error.kind in ("limit", "unsupported", "damaged") else error
        if resource.status >= 500 or resource.status == 429:
            message = f"robots.txt answered HTTP {resource.status}, which closes the whole site (--ignore-robots)"
            message += contact_advice(resource, self.options)
            return SourceError("robots", message, status=resource.status)
        rules = Robots(resource.body if resource.status < 300 else b"")
        if not self.options.ignore_robots:  # then it is read only for its sitemaps
            self._hosts[authority_of(origin)].crawl_delay = rules.crawl_delay
        return rules

    async def _follow(
        self,
        url: str,
        private: bool,
        headers: Mapping[str, str],
        first_bytes: int | None,
        robots: bool,
        redirect_check: Callable[[str], None] | None = None,
        paced: bool = True,
        usual: float = 0,
    ) -> Resource:
        first, hops, detoured = url, Counter[str](), False
        handed = Jar()  # some sites set a cookie and redirect until it comes back
        try:
            while True:
                _require_web(url)
                if robots:
                    await self.check_robots(url, private=private)
                sent = self._headers(url, headers if origin_of(url) == origin_of(first) else {}, handed)
                resource = await self._through_cache(url, private, sent, first_bytes, paced, usual)
                if self.options.cookies and (resource.is_redirect or origin_of(url) in self._named):
                    self._cookies.take(resource)
                if not resource.is_redirect:
                    return replace(resource, detoured=True) if detoured else resource
                handed.take(resource)
                detoured |= resource.status in TEMPORARY_REDIRECTS
                url, private = without_fragment(resolve(resource.headers["location"], url) or ""), resource.private
                hops[url] += 1
                self._check_hop(first, url, hops)
                if redirect_check:
                    redirect_check(url)
        except SourceError as error:
            error.detoured = detoured
            raise

    def _check_hop(self, first: str, url: str, hops: Counter[str]) -> None:
        if hops[url] > 2:
            raise SourceError("limit", "it redirects in a loop", first)
        if hops.total() > self.options.max_redirects:
            message = f"more than {self.options.max_redirects} redirects (the setting max_redirects)"
            raise SourceError("limit", message, first)
        if not is_web(url):
            raise SourceError("unsupported", "it redirects to something that is not a web address", first)

    async def _through_cache(
        self, url: str, private: bool, headers: dict[str, str], first_bytes: int | None, paced: bool, usual: float
    ) -> Resource:
        personal = headers != self._headers("", {})
        if self._cache is None or personal:  # what a login unlocks is never written to disk
            return await self._with_retries(url, private, headers, first_bytes, paced)
        longest = inf if paced else KEPT_SECONDS  # only robots.txt, and where it redirects, is not paced
        key = f"{url} {user_agent(self.options)}"
        stored, fresh = self._cache.get(key, longest) or (None, False)
        if stored and (
            (stored.private and not private) or len(stored.body) > max(self.options.max_html_bytes, first_bytes or 0)
        ):
            stored = None
        if stored and fresh:
            return replace(stored, body=stored.body[:first_bytes])
        asking = freshness.validators(stored.headers) if stored else {}
        resource = await self._with_retries(url, private, headers | asking, first_bytes, paced)
        if stored and resource.status == 304:
            kept = {name: value for name, value in stored.headers.items() if name not in ("age", "date")}
            news = {name: value for name, value in resource.headers.items() if not name.startswith("content-")}
            resource = replace(stored, headers=kept | news, private=resource.private)
            if freshness.fresh_for(resource, usual) <= 0:
                return resource
        if len(resource.body) != first_bytes and freshness.worth_storing(resource, usual):
            self._cache.put(key, resource, min(longest, freshness.fresh_for(resource, usual)))
        elif stored:
            self._cache.remove(key)
        return resource

    async def _with_retries(
        self, url: str, private: bool, headers: dict[str, str], first_bytes: int | None, paced: bool
    ) -> Resource:
        from hyperslice.fetch.transport import Interrupted

        authority, transport, attempt = authority_of(url), self._connection(), 0
        while True:
            host, last = self._hosts[authority], attempt == self.options.retries
            if (pause := host.paused_until - time.monotonic()) > _LONGEST_PAUSE:
                raise SourceError(
                    "http", f"HTTP {host.refusal}: the site asks to be left alone for {pause:.0f} s", url, host.refusal
                )
            try:
                async with host.turn(self._delay(authority) if paced else None, self._overall):
                    started = time.monotonic()
                    resource = await transport.send(
                        url, headers, private=private, first_bytes=first_bytes, pages_only=first_bytes is None
                    )
            except Interrupted as error:
                if last:
                    raise SourceError(error.kind, str(error), url) from None
            else:
                host.note_latency(time.monotonic() - started)
                if resource.status in (429, 503):
                    host.pause(freshness.retry_after(resource) or _BACK_OFF * 2**attempt, resource.status)
                if last or resource.status not in _PASSING or is_challenge(resource):
                    return resource
            await asyncio.sleep(_BACK_OFF * 2**attempt)
            attempt += 1

    def _connection(self) -> "Transport":
        if self._transport is None:
            from hyperslice.fetch.transport import Transport  # slow to import, and local files do not need it

            self._transport = Transport(self.options)
        return self._transport

    def _headers(self, url: str, extra: Mapping[str, str], handed: Jar | None = None) -> dict[str, str]:
        headers = {"User-Agent": user_agent(self.options), "Accept": _ACCEPT}
        if login := self._logins.get(origin_of(url)):
            headers["Authorization"] = login
        cookies = []
        if origin_of(url) in self._named:
            headers |= {name.title(): value for name, value in self.options.headers.items()}
            cookies = [headers.pop("Cookie", ""), self._cookies.header(url)]
        extra = {name.title(): value for name, value in extra.items()}
        cookie = newest_cookies(*cookies, extra.pop("Cookie", ""), handed.header(url) if handed else "")
        return headers | extra | ({"Cookie": cookie} if cookie else {})


def _require_web(url: str) -> None:
    if not is_web(url):
        raise SourceError("unsupported", "only http and https addresses can be fetched here", url)
