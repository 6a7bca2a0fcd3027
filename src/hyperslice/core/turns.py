"""Sharing the interpreter between the jobs of one event loop, so that each keeps its deadline."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from hyperslice.core.threads import in_thread

T = TypeVar("T")
_THREADS = 3  # each busy thread delays every step of the event loop


class Turns:
    """Work that waits for its turn costs nothing if it is cancelled, unlike work that is already on the loop."""

    def __init__(self) -> None:
        self._loop = asyncio.Lock()
        self._threads = asyncio.Semaphore(_THREADS)

    def queue(self) -> "Queue":
        """One job's place. Jobs take turns, however much work each has waiting."""
        return Queue(self._loop, self._threads)


class Queue:
    def __init__(self, loop: asyncio.Lock, threads: asyncio.Semaphore) -> None:
        self._loop, self._threads = loop, threads
        self._own_light, self._own_heavy = asyncio.Lock(), asyncio.Semaphore(2)

    async def light(self, function: Callable[..., T], *args: Any) -> T:
        """Run it on the loop, which sees to its timers and sockets between any two such calls."""
        async with self._own_light, self._loop:
            await asyncio.sleep(0)
            return function(*args)

    async def heavy(self, function: Callable[..., T], *args: Any) -> T:
        async with self._own_heavy, self._threads:
            return await in_thread(function, *args)
