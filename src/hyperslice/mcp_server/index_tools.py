"""The tools for the index. Their docstrings and the descriptions of their arguments are what the model reads."""

import asyncio
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import Field

from hyperslice.api.index_list import listing
from hyperslice.api.keeping import Keeper, Keeping
from hyperslice.core.errors import UsageError
from hyperslice.core.threads import in_thread
from hyperslice.fetch.hosts import Hosts
from hyperslice.mcp_server.access import Access
from hyperslice.mcp_server.advice import tool_errors
from hyperslice.mcp_server.results import KeptSites
from hyperslice.mcp_server.tools import Call
from hyperslice.reports.index import sources_markdown
from hyperslice.text.words import printable

_LONGEST_WAIT, _POLL_SECONDS = 40, 0.2  # clients commonly give up on a call after 60


class IndexTools:
    def __init__(self, access: Access, hosts: Hosts) -> None:
        self._access, self._keeper = access, Keeper(access.fetch, hosts)

    async def index_add(
        self,
        url: Annotated[str, Field(description="The front page of the manual or site. What lies below it is kept.")],
        call: Call,
        **options: Any,
    ) -> Annotated[CallToolResult, KeptSites]:
        """Keep a whole site on the user's disk, so that `find` answers from all of it at once.

        Use it when the user asks for it, or for a site that you will ask many times. It reads every page, which takes
        minutes for a large site and goes on after this call returns. `find` can use the site meanwhile.
        """
        with tool_errors():
            if isinstance(place := self._access.locate(url), Path):
                raise UsageError("only websites can be kept from here. Give a folder to find, which reads all of it")
            job, until = self._keeper.start(place, **options), time.monotonic() + _LONGEST_WAIT
        reported, pages = -1, 0
        while job.stage in ("reading", "embedding") and time.monotonic() < until:
            pages = job.done if job.stage == "reading" else pages
            if (done := job.done + pages * (job.stage == "embedding")) > reported:  # progress may only rise
                await call.report_progress(reported := done, job.total and done - job.done + job.total, _state(job))
            await asyncio.sleep(_POLL_SECONDS)
        if job.stage == "failed":
            raise ToolError(printable(f"{job.source}: {job.error}."))
        return await self.index_list()

    async def index_list(self) -> Annotated[CallToolResult, KeptSites]:
        """List the sites that are kept, with their size and age, and how far those that are being added have come."""
        notes = [f"{job.source}: {_state(job)}." for job in self._keeper.jobs.values() if job.stage != "done"]
        sources, _ = await in_thread(listing, self._access.fetch)
        kept = KeptSites.model_validate({"sources": list(map(asdict, sources)), "notes": notes})
        return kept.reply(sources_markdown(sources) if sources else "No site is kept.")


def _state(job: Keeping) -> str:
    if job.stage == "failed":
        return f"it could not be kept: {job.error}"
    return (
        f"{job.stage} goes on, at {job.done} of {job.total or '?'} {'pages' if job.stage == 'reading' else 'passages'}"
    )
