"""Writing the index at the terminal."""

import json
import sys
import time
from collections.abc import AsyncGenerator

from hyperslice.cli.run import Display, run_job, show_live_line
from hyperslice.cli.shared import say
from hyperslice.core.events import Event
from hyperslice.indexing.events import IndexProgress, IndexResult
from hyperslice.reports.index import outcome_line
from hyperslice.text.words import single_line

_REDRAW_SECONDS = 0.2


class _IndexDisplay(Display):
    def __init__(self, stream: bool) -> None:
        self._stream = stream
        self.result: IndexResult | None = None
        self._began: tuple[tuple[str, str], float, int] = ("", ""), 0.0, 0  # a stage, when, and with how many done
        self._drawn = 0.0

    def show(self, event: Event) -> None:
        if isinstance(event, IndexResult):
            self.result = event
        elif isinstance(event, IndexProgress):
            if (event.source, event.stage) != self._began[0]:
                self._begin(event)
            elif time.monotonic() < self._drawn + _REDRAW_SECONDS:
                return
            self._drawn = time.monotonic()
            if not (self._stream and sys.stdout.isatty()):
                show_live_line(self._line(event))
        if self._stream:
            print(json.dumps(event.to_dict()), flush=True)

    def _begin(self, event: IndexProgress) -> None:
        self._began = (event.source, event.stage), time.monotonic(), event.done
        if event.stage == "embedding" and (left := (event.total or 0) - event.done):
            self.clear()
            say(f"{event.source} can be searched now; embedding {left:,} passage{'s' * (left != 1)} for meaning")

    def _line(self, event: IndexProgress) -> str:
        of = f" of {event.total:,}" if event.total else ""
        if event.stage == "reading":
            return single_line(f"{event.done:,}{of} pages read from {event.source}")
        seconds, done = time.monotonic() - self._began[1], event.done - self._began[2]
        left = (
            f", about {((event.total or 0) - event.done) * seconds / done / 60:.1f} min left"
            if done and seconds > 2
            else ""
        )
        return f"{event.done:,}{of} passages embedded{left}"

    def clear(self) -> None:
        show_live_line("")


def show_indexing(events: AsyncGenerator[Event, None], output: str) -> int:
    """Show the events, and return the exit status."""
    run_job(events, display := _IndexDisplay(output == "jsonl"))
    if (result := display.result) is None:
        say("interrupted; what was done is saved and can be searched, and the same command goes on")
        return 130
    for name, reason in result.failed.items():
        say(f"{name}: {reason}")
    if output == "json":
        print(json.dumps(result.to_dict(), indent=2))
    elif output != "jsonl":
        sys.stdout.writelines(outcome_line(one, result.changes[one.source]) + "\n" for one in result.sources)
    return 3 if result.failed else 0
