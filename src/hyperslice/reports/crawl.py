"""`crawl` as it is offered: the job, and then report.html in its folder."""

import functools
import inspect
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import ParamSpec

from hyperslice.core.errors import StorageError
from hyperslice.core.events import Event
from hyperslice.jobs import crawl as job
from hyperslice.jobs.collecting.events import CrawlProgress, CrawlResult
from hyperslice.jobs.sync import iterate
from hyperslice.reports.crawl_html import crawl_html
from hyperslice.storage.crawl_folder import REPORT
from hyperslice.storage.crawl_summary import summarise
from hyperslice.storage.files import write_atomically

__all__ = ["CrawlProgress", "CrawlResult", "acrawl", "crawl"]

P = ParamSpec("P")
Events = AsyncGenerator[Event, None]


def _write_report(out: Path) -> None:
    write_atomically(out / REPORT, crawl_html(summarise(out)).encode())


def _with_report(run: Callable[P, Events]) -> Callable[P, Events]:
    @functools.wraps(run)
    async def reporting(*arguments: P.args, **options: P.kwargs) -> Events:
        owed = False  # the first event shows that the folder is this crawl's
        try:
            async with aclosing(run(*arguments, **options)) as events:
                async for event in events:
                    out, owed = Path(str(options["out"])).expanduser(), not isinstance(event, CrawlResult)
                    if not owed:
                        _write_report(out)
                    yield event
        finally:
            if owed:
                with suppress(StorageError):  # it would only hide what ended the crawl
                    _write_report(out)

    return reporting


def _to_the_end(run: Callable[P, Events]) -> Callable[P, CrawlResult]:
    def crawl(*arguments: P.args, **options: P.kwargs) -> CrawlResult:
        return [event for event in iterate(run(*arguments, **options)) if isinstance(event, CrawlResult)][-1]

    crawl.__doc__ = run.__doc__
    crawl.__dict__["__signature__"] = inspect.signature(run).replace(return_annotation=CrawlResult)
    return crawl


acrawl = _with_report(job.acrawl)
crawl = _to_the_end(acrawl)
