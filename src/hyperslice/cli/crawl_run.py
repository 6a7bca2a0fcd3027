"""Running a crawl at the terminal."""

import json
import sys
from collections.abc import AsyncGenerator

from hyperslice.cli.run import Display, run_job, show_live_line
from hyperslice.cli.shared import say
from hyperslice.collect.events import CrawlProgress, CrawlResult
from hyperslice.core.events import Event
from hyperslice.reports.crawl_text import progress_line, result_text
from hyperslice.text.words import printable


class _CrawlDisplay(Display):
    def __init__(self, stream: bool) -> None:
        self._stream = stream
        self.result: CrawlResult | None = None

    def show(self, event: Event) -> None:
        if isinstance(event, CrawlResult):
            self.result = event
        elif isinstance(event, CrawlProgress) and not (self._stream and sys.stdout.isatty()):
            show_live_line(progress_line(event))
        if self._stream:
            print(json.dumps(event.to_dict()), flush=True)

    def clear(self) -> None:
        show_live_line("")


def show_crawl(events: AsyncGenerator[Event, None], output: str) -> int:
    """Show the events, and return the exit status."""
    run_job(events, display := _CrawlDisplay(output == "jsonl"))
    if (result := display.result) is None:
        say("interrupted; what was fetched is saved, and the same command goes on")
        return 130
    for name, reason in result.failed.items():
        say(f"{name}: {reason}")
    if output != "jsonl":
        print(json.dumps(result.to_dict(), indent=2) if output == "json" else printable(result_text(result)))
    return 3 if result.failed else 0 if result.pages else 1
