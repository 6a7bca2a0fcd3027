"""Running a search in a terminal or a pipe: progress, output and exit status."""

import asyncio
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from hyperslice.api.find import afind
from hyperslice.cli.run import Display, run_job
from hyperslice.cli.shared import say
from hyperslice.core.events import Event, Notice
from hyperslice.core.running import stop_on_interrupt
from hyperslice.options.find import TIME
from hyperslice.reports.find import find_html, find_markdown, to_json
from hyperslice.search.results import FindDone, FindResult

if TYPE_CHECKING:
    from hyperslice.cli.find_live import LiveView

_MOST_FAILURES_SHOWN = 10


class _FindDisplay(Display):
    def __init__(self, query: str, stream: bool, live: "LiveView | None") -> None:
        self._stream, self._live = stream, live
        self.result = FindResult(query=query, stopped="interrupted")

    def show(self, event: Event) -> None:
        if self._stream and not isinstance(event, Notice):
            print(to_json(event.to_dict()), flush=True)
        if self._live:
            self._live.show(event)
        if isinstance(event, FindDone):
            self.result = event.result


def run_search(
    query: str, sources: tuple[str, ...], output: str, started: float, options: dict[str, Any], *, brief: bool
) -> int:
    view: AbstractContextManager[LiveView | None] = nullcontext()
    if sys.stderr.isatty() and not (output == "jsonl" and sys.stdout.isatty()):
        from hyperslice.cli import find_live

        view = find_live.LiveView(started, options.get("time", TIME))
    with view as live:
        stop, display = asyncio.Event(), _FindDisplay(query, output == "jsonl", live)
        run_job(stop_on_interrupt(afind(query, sources, stop=stop, started=started, **options), stop), display)
    result = display.result
    failed = result.failed_sources
    for page in failed[:_MOST_FAILURES_SHOWN]:
        say(f"{page.url}: {page.error}")
    if len(failed) > _MOST_FAILURES_SHOWN:
        say(f"{len(failed) - _MOST_FAILURES_SHOWN} more sources could not be read; --format json lists them")
    if output == "json":
        print(to_json(result.to_dict(), indent=2))
    elif output == "html":
        sys.stdout.write(find_html(result))
    elif output != "jsonl" and (not failed or result.indexed or any(page.status == "read" for page in result.pages)):
        _print_text(result, brief) if output == "text" else sys.stdout.write(find_markdown(result))
    return 130 if result.stopped == "interrupted" else 3 if failed else 0 if result.fragments else 1


def _print_text(result: FindResult, brief: bool) -> None:
    from hyperslice.reports.console import OutputConsole
    from hyperslice.reports.find_text import find_text

    console = OutputConsole(highlight=False)
    for part, wrap in find_text(result, brief=brief):
        console.print(part, soft_wrap=not wrap, width=min(console.width, 110) if wrap else None)
