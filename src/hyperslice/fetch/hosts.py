"""Politeness: how many requests a host gets at once, and how far apart."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from math import inf

from hyperslice.core.turns import Turns
from hyperslice.fetch.identity import is_wikimedia

PER_HOST, _WIKIMEDIA_WIDTH = 6, 3
_REMEMBERED = 5000


class Host:
    def __init__(self, width: int = PER_HOST) -> None:
        self.width = width
        """The most requests at once."""
        self.crawl_delay = 0.0
        self.latency = 0.0
        """Its recent response time."""
        self.least_latency = inf
        """Its best, which unlike the recent one is not inflated by our own load."""
        self.paused_until = 0.0
        self.refusal = 0
        """The status with which it asked for the pause."""
        self._last_start = -inf
        self._open = asyncio.Semaphore(width)
        self._users = 0

    def pause(self, seconds: float, status: int = 429) -> None:
        self.refusal = status
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    def note_latency(self, seconds: float) -> None:
        self.least_latency = min(self.least_latency, seconds)
        self.latency = (self.latency + seconds) / 2 if self.latency else seconds

    def _wait(self, delay: float) -> float:
        return max(self.paused_until, self._last_start + delay) - time.monotonic()

    @property
    def idle(self) -> bool:
        return not self._users and self._wait(max(self.crawl_delay, 60)) <= 0

    @asynccontextmanager
    async def turn(self, delay: float | None, overall: asyncio.Semaphore) -> AsyncIterator[None]:
        """Wait for the right to send a request. `delay` is None for one that is outside the pacing, as robots.txt is.

        A request that waits for this host holds none of the `overall` places, so other hosts are not held up.
        """
        self._users += 1
        try:
            async with self._open:
                while True:
                    while (wait := self._wait(delay or 0)) > 0:
                        await asyncio.sleep(wait)
                    async with overall:
                        if self._wait(delay or 0) <= 0:
                            if delay is not None:
                                self._last_start = time.monotonic()
                            yield
                            return
        finally:
            self._users -= 1


class Hosts:
    """The state of every host. Fetchers on one event loop that share it share each host's limits, and take turns."""

    def __init__(self) -> None:
        self._hosts: dict[str, Host] = {}
        self._tidy_at = _REMEMBERED
        self._wikimedia = Host(_WIKIMEDIA_WIDTH)  # its limits hold for all its sites together
        self.turns = Turns()
        self.deadline: float | None = None
        """On the event loop's clock: a fetch that has not ended by then fails."""

    def for_seconds(self, seconds: float) -> "Hosts":
        """The same hosts, for a job that must end in time however many of them hang."""
        view = copy(self)
        view.deadline = asyncio.get_running_loop().time() + seconds
        return view

    def __getitem__(self, authority: str) -> Host:
        if authority not in self._hosts:
            if len(self._hosts) >= self._tidy_at:
                for name in [name for name, host in self._hosts.items() if host.idle]:
                    del self._hosts[name]
                self._tidy_at = len(self._hosts) + _REMEMBERED
            self._hosts[authority] = self._wikimedia if is_wikimedia(authority) else Host()
        return self._hosts[authority]
