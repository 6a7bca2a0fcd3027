"""Adding sites to the index in the background, for a server whose clients cannot wait that long."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from hyperslice.api.index import aindex_add
from hyperslice.core.errors import HypersliceError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.running import cancel_all
from hyperslice.core.urls import page_address, without_credentials
from hyperslice.fetch.hosts import Hosts
from hyperslice.indexing.events import IndexProgress, IndexResult
from hyperslice.store.index_format import index_root

_MOST_AT_ONCE, _MOST_REMEMBERED = 2, 20


@dataclass(slots=True)
class Keeping:
    """How far one site has come."""

    source: str
    stage: Literal["reading", "embedding", "done", "failed"] = "reading"
    done: Annotated[int, "Pages while reading, and then passages."] = 0
    total: int | None = None
    error: str | None = None


class Keeper:
    def __init__(self, fetch: FetchOptions, hosts: Hosts) -> None:
        self._shared: dict[str, Any] = {"fetch": fetch, "hosts": hosts}
        self.jobs: dict[str, Keeping] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, url: str, **options: Any) -> Keeping:
        """Add the site, or go on with that. `options` are those of `index_add`. A job under way is only returned."""
        if url != without_credentials(url):
            raise UsageError("a site with a password in its address can be kept only from the command line")
        if (source := page_address(url, routes=False)) not in self._tasks:
            if len(self._tasks) >= _MOST_AT_ONCE:
                raise UsageError(f"{_MOST_AT_ONCE} sites are being kept already: wait until one is done")
            self.jobs = {name: job for name, job in self.jobs.items() if name != source and name in self._recent()}
            self.jobs[source] = job = Keeping(source)
            self._tasks[source] = task = asyncio.create_task(self._run(job, options))
            task.add_done_callback(lambda _: self._tasks.pop(source))
        return self.jobs[source]

    def _recent(self) -> list[str]:
        return [*self._tasks, *list(self.jobs)[-_MOST_REMEMBERED:]]

    async def _run(self, job: Keeping, options: dict[str, Any]) -> None:
        try:
            async with aclosing(aindex_add(job.source, **options, **self._shared)) as events:
                async for event in events:
                    if isinstance(event, IndexProgress):
                        job.stage, job.done, job.total = event.stage, event.done, event.total
                    elif isinstance(event, IndexResult):
                        job.error = next(iter(event.failed.values()), None)
            job.stage = "failed" if job.error else "done"
        except HypersliceError as error:
            job.error = str(error)
        finally:
            job.stage = "done" if job.stage == "done" else "failed"
            # Where the files lie is no client's business.
            job.error = job.error and job.error.replace(str(index_root()), "index")

    async def stop(self, source: str | None = None) -> None:
        """End one job, or all. What they have done is saved."""
        await cancel_all([task for name, task in self._tasks.items() if source in (None, name)])
        self.jobs.pop(source or "", None)
