"""Connecting to a Dask cluster, and running functions on it in a way that notices when it is gone."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from hyperslice.core.errors import HypersliceError, UsageError, import_extra
from hyperslice.core.options import VERSION

T = TypeVar("T")
CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_CHECK_SECONDS = 2
_ADDRESS = re.compile(r"((tcp|tls)://)?(\[[0-9a-fA-F:]+\]|[\w.-]+):(?P<port>\d{1,5})/?")


class ClusterError(HypersliceError):
    """The cluster cannot be reached, or can no longer do the work."""


class WorkerDied(Exception):
    """The process that ran some work ended before it answered."""


def check_address(address: str) -> None:
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if address != "local" and not (match and 0 < int(match["port"]) < 65536):
        raise UsageError(f"cluster must be 'local' or a scheduler's address such as tcp://HOST:8786, not {address!r}")


class Cluster:
    """An open connection. `client` is an asynchronous distributed.Client."""

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address

    async def workers(self) -> dict[str, int]:
        """The address of each live worker, with its number of threads."""
        try:
            if self.client.status == "running":
                return dict(await asyncio.wait_for(self.client.nthreads(), CONNECT_SECONDS * 3))
        except OSError:
            pass
        raise self._lost()

    async def run(self, function: Callable[..., T], *arguments: Any, **placement: Any) -> T:
        """Run a function on a worker. `placement` goes to Client.submit.

        Dask runs it again elsewhere if its worker dies, and after a few deaths this raises WorkerDied.
        """
        from distributed import KilledWorker

        if self.client.status != "running":
            raise self._lost()
        # The arguments are bound here, so that Dask does not search them for futures and keys.
        future = self.client.submit(
            partial(function, *arguments), key=f"hyperslice-{os.urandom(12).hex()}", **placement
        )
        result = asyncio.ensure_future(self._result(future))
        try:
            while not (await asyncio.wait([result], timeout=_CHECK_SECONDS))[0]:
                await self.wait_for_workers()
            value: T = result.result()
        except KilledWorker:
            raise WorkerDied from None
        finally:
            result.cancel()
            future.release()
        return value

    async def _result(self, future: Any) -> Any:

        try:
            return await future
        except CancelledError:  # Dask cancels every future when it loses the scheduler
            raise self._lost() from None

    async def wait_for_workers(self, count: int = 1) -> dict[str, int]:
        for _ in range(NO_WORKER_SECONDS * 10):
            if len(workers := await self.workers()) >= count:
                return workers
            await asyncio.sleep(0.1)
        raise ClusterError(f"the cluster at {self.address} has had no worker for {NO_WORKER_SECONDS} seconds")

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the connection to the cluster's scheduler at {self.address}")


@asynccontextmanager
async def connect(address: str, *, local_workers: int | None = None) -> AsyncIterator[Cluster]:
    """Connect to a scheduler, or for "local" start one on loopback with a worker a core, and wait for a worker."""
    check_address(address)
    distributed = import_extra("distributed", "cluster", "Running on a cluster")
    async with AsyncExitStack() as stack:
        # Dask logs tracebacks for what is reported here in one line, or is recovered from.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        target, expected = address.rstrip("/"), 1
        if address == "local":
            from hyperslice.workers.local_cluster import local_cluster

            expected = local_workers or cores()
            target = await stack.enter_async_context(local_cluster(expected))
        client = distributed.Client(target, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS)
        try:
            await stack.enter_async_context(client)
        except (OSError, TypeError) as error:  # TypeError: a tls:// address without certificates
            raise ClusterError(f"no Dask scheduler answers at {address}: {error}") from None
        cluster = Cluster(client, address)
        await cluster.wait_for_workers(expected)
        await _check_versions(cluster)
        yield cluster


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def _check_versions(cluster: Cluster) -> None:
    def installed() -> str | None:  # nested, so that it is sent whole and runs where hyperslice is missing
        try:
            from hyperslice.core.options import VERSION
        except ImportError:
            return None
        return VERSION

    for worker, version in (await cluster.client.run(installed, on_error="ignore")).items():
        if version != VERSION:
            found = f"hyperslice {version}" if version else "no hyperslice"
            raise ClusterError(f"the worker at {worker} has {found} installed; it needs version {VERSION}")
