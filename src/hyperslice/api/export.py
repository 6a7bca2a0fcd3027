"""`read --out`: a folder of Markdown files."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from itertools import islice
from pathlib import Path

from hyperslice.core.events import Event
from hyperslice.core.threads import SerialThread
from hyperslice.reports.export import write_files
from hyperslice.sources.files import file_url
from hyperslice.store.export_folder import ExportFolder
from hyperslice.workers.batch import PageRecord


async def export(events: AsyncGenerator[Event, None], path: Path) -> AsyncGenerator[Event, None]:
    """Failures come at once, and the other records as their files are written, after the last page is read."""
    disk = SerialThread()
    folder: ExportFolder | None = None
    try:
        async with aclosing(events):
            async for event in events:
                folder = folder or await disk.call(partial(ExportFolder, path))
                if isinstance(event, PageRecord) and "error" not in event.record:
                    root = event.source.folder and f"{file_url(event.source.folder).rstrip('/')}/"
                    title, description = event.record.pop("listed")
                    await disk.call(partial(folder.stage, event.record, title, description, root))
                else:
                    yield event
        written = write_files(folder) if folder else iter(())
        while some := await disk.call(lambda: list(islice(written, 16))):
            for event in some:
                yield event
    finally:
        try:
            if folder:
                await disk.call(folder.close)
        finally:
            disk.close()
