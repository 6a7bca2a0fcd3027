"""An open index, written on a thread of its own."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import Any, TypeVar

from hyperslice.core.threads import SerialThread
from hyperslice.store.index_format import Recipe, index_errors
from hyperslice.store.index_writer import IndexWriter, writing_index

T = TypeVar("T")
_COMMIT_SECONDS = 0.5


class Writing:
    def __init__(self, index: IndexWriter, thread: SerialThread) -> None:
        self.index, self._thread = index, thread
        self._committed = 0.0

    async def call(self, function: Callable[..., T], *args: Any) -> T:
        """Each call is saved whole or not at all."""
        return await self._thread.call(self._run, function, *args)

    def _run(self, function: Callable[..., T], *args: Any) -> T:
        with index_errors(self.index.path):
            try:
                result = function(*args)
                if time.monotonic() > self._committed + _COMMIT_SECONDS:
                    self.index.commit()
                    self._committed = time.monotonic()
            except BaseException:
                self.index.database.rollback()
                raise
            return result


@asynccontextmanager
async def open_for_writing(recipe: Recipe) -> AsyncIterator[Writing]:
    thread, stack = SerialThread(), ExitStack()
    try:
        writing = Writing(await thread.call(stack.enter_context, writing_index(recipe)), thread)
        try:
            yield writing
        finally:
            await writing.call(writing.index.commit)
    finally:
        closed = thread.call(stack.close)
        thread.close()
        await asyncio.shield(closed)
