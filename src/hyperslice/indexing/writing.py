"""An open index, written on a thread of its own."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import Any, TypeVar

from hyperslice.core.running import cancel_all
from hyperslice.core.threads import SerialThread
from hyperslice.store.index_format import Recipe, index_errors
from hyperslice.store.index_writer import IndexWriter, writing_index

T = TypeVar("T")
_COMMIT_SECONDS = 0.5


class Writing:
    def __init__(self, index: IndexWriter, thread: SerialThread) -> None:
        self.index, self._thread = index, thread
        self._saver = asyncio.create_task(self._save_regularly())

    async def call(self, function: Callable[..., T], *args: Any) -> T:
        """Each call is saved whole or not at all, within a moment."""
        if self._saver.done():
            self._saver.result()
        return await self._thread.call(self._run, function, *args)

    def _run(self, function: Callable[..., T], *args: Any) -> T:
        with index_errors(self.index.path):
            try:
                return function(*args)
            except BaseException:
                self.index.database.rollback()
                raise

    async def finish(self) -> None:
        try:
            await self.call(self.index.commit)
        finally:
            await cancel_all([self._saver])

    async def _save_regularly(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            await self.call(self.index.commit)


@asynccontextmanager
async def open_for_writing(recipe: Recipe) -> AsyncIterator[Writing]:
    thread, stack = SerialThread(), ExitStack()
    try:
        writing = Writing(await thread.call(stack.enter_context, writing_index(recipe)), thread)
        try:
            yield writing
        finally:
            await writing.finish()
    finally:
        closed = thread.call(stack.close)
        thread.close()
        await asyncio.shield(closed)
