"""Running a job at the terminal: its events go to a display, and Ctrl-C ends it with what it has."""

import asyncio
import shutil
import signal
import sys
import threading
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from hyperslice.cli.shared import say
from hyperslice.core.events import Event, Notice
from hyperslice.core.running import INTERRUPT
from hyperslice.core.threads import SerialThread

_TICK_SECONDS = 0.4
_MOST_UNWRITTEN = 64


class Display:
    """A pager that stops reading must not make requests time out, so all of these run on one thread of their own."""

    def show(self, event: Event) -> None:
        """Write or keep an event. A Notice is on standard error already."""

    def tick(self) -> None:
        """Draw the progress again."""

    def clear(self) -> None:
        """Wipe the progress, to make room for a line."""


def show_live_line(line: str) -> None:
    """Replace the line of progress, on a terminal."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


def run_job(events: AsyncGenerator[Event, None], display: Display) -> bool:
    """Run the job to its end. Returns whether Ctrl-C came; a second one ends the program at once."""
    return asyncio.run(_JobRunner(events, display).run())


class _JobRunner:
    def __init__(self, events: AsyncGenerator[Event, None], display: Display) -> None:
        self._events, self._display = events, display
        self._writer = SerialThread()
        self._unwritten: deque[asyncio.Future[None]] = deque()
        self._in_job = self._interrupted = False

    async def run(self) -> bool:
        job, ticker = asyncio.create_task(self._consume()), asyncio.create_task(self._tick())
        in_main = threading.current_thread() is threading.main_thread()
        previous = signal.signal(signal.SIGINT, partial(self._on_signal, job)) if in_main else None
        try:
            await job
        except asyncio.CancelledError:
            if not self._interrupted:
                raise
        finally:
            ticker.cancel()
            await self._writer.call(self._display.clear)
            self._writer.close()
            faults = await asyncio.gather(*self._unwritten, return_exceptions=True)
            if in_main and not self._interrupted:
                signal.signal(signal.SIGINT, previous)
        if fault := next(filter(None, faults), None):
            raise fault
        return self._interrupted

    async def _consume(self) -> None:
        async with aclosing(self._events):
            self._in_job = True
            async for event in self._events:
                self._in_job = False
                self._unwritten.append(self._writer.call(self._deliver, event))
                while self._unwritten and (self._unwritten[0].done() or len(self._unwritten) > _MOST_UNWRITTEN):
                    await self._unwritten.popleft()
                self._in_job = True

    def _deliver(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._display.clear()
            say(event.message)
        self._display.show(event)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            await self._writer.call(self._display.tick)

    def _on_signal(self, job: asyncio.Task[None], *_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._interrupted = True
        job.get_loop().call_soon_threadsafe(self._interrupt, job)

    def _interrupt(self, job: asyncio.Task[None]) -> None:
        """Only the job itself can catch an INTERRUPT, so it is held back while we wait for the writer."""
        if self._in_job:
            job.cancel(INTERRUPT)
        elif not job.done():
            job.get_loop().call_later(0.02, self._interrupt, job)
