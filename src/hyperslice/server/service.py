"""What every request of one server shares."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from hyperslice.api.keeping import Keeper
from hyperslice.core.errors import UsageError
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import host_of
from hyperslice.fetch import guard
from hyperslice.fetch.cookies import read_cookies
from hyperslice.fetch.hosts import Hosts
from hyperslice.server.options import ServerOptions, is_shared
from hyperslice.server.replies import Refusal
from hyperslice.sources.addresses import web_address
from hyperslice.store.profiles import load_or_start, profile_path

_LAST_SECONDS = 1.0
_FETCHING_SHARE = 0.75


class Service:
    def __init__(self, options: ServerOptions) -> None:
        self.fetch = replace(options.fetch, allow_private=options.allow_private, allow_files=False)
        if self.fetch.cookies:
            read_cookies(self.fetch.cookies)  # a bad file should stop the server now, not fail each search
        self.limits = options.limits
        self.profile = profile_path(options.profile)
        self.hosts = Hosts()
        self.keeper = Keeper(self.fetch, self.hosts)
        self.is_shared = is_shared(options.host, options.allow_hosts)
        self.secret = secrets.token_bytes(32)
        """Signs the addresses of images. It lasts as long as the server runs."""
        self.stops: dict[str, asyncio.Event] = {}
        """What stops each running search, by its id."""
        self.busy = 0
        self.closed = asyncio.Event()

    def close(self) -> None:
        """Let each search deliver what it has, then end whatever is still running."""
        for stop in self.stops.values():
            stop.set()
        asyncio.get_running_loop().call_later(_LAST_SECONDS, self.closed.set)

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Hold one of the places for a request that fetches pages, or refuse."""
        if self.busy >= self.limits.searches:
            message = f"the server is busy: it runs {self.limits.searches} at once (--search-limit); try again shortly"
            raise Refusal(429, "busy", message, {"Retry-After": "2"})
        self.busy += 1
        try:
            yield
        finally:
            self.busy -= 1

    def check_pages(self, count: int) -> None:
        if count > self.limits.pages:
            raise Refusal(429, "limit", f"this server reads at most {self.limits.pages} pages a request (--page-limit)")

    async def required_profile(self) -> Path:
        if not (await in_thread(load_or_start, self.profile)).words:
            state = "the profile is empty" if self.profile.exists() else "there is no profile yet"
            raise UsageError(f"{state}: add some pages to it on the Profile tab")
        return self.profile

    def job(self) -> dict[str, Any]:
        """The arguments of a job on many pages. It gives up on the slow ones in time to answer with the rest."""
        return {"fetch": self.fetch, "hosts": self.hosts.for_seconds(self.limits.time * _FETCHING_SHARE)}

    def listed(self, texts: list[str]) -> list[str]:
        """As `addresses`, but while any line is an address, the others are left to fail as pages of their own."""
        self.check_pages(len(texts))
        self.addresses(list(filter(web_address, texts)) or texts)
        return [web_address(text) or text for text in texts]

    def addresses(self, texts: list[str]) -> list[str]:
        """The web addresses that a client means. Nothing that a client writes is ever taken for a file."""
        self.check_pages(len(texts))
        urls = []
        for text in texts:
            if not (url := web_address(text)):
                raise UsageError(f"{text[:200]!r} is not a web address, and the server reads no local files")
            urls.append(url)
        # An early, clear answer only. The fetcher checks every address that it dials.
        if urls and not self.fetch.allow_private and all(guard.is_private(host_of(url)) for url in urls):
            raise guard.refusal(urls[0], named=True)
        return urls
