"""The events that are `crawl`'s own."""

from dataclasses import dataclass
from typing import ClassVar

from hyperslice.core.events import Event, Progress


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlProgress(Progress):
    """`done` counts the pages fetched, across resumes, and `total` is the budget."""

    errors: int
    queued: int
    hot: int | None
    """None, like the three shares, for a crawl without a topic."""
    harvest_rate: float | None
    best_share: float | None
    """An estimate of the fetched share of the 100 best known pages. Only the default order has it."""
    hot_share: float | None
    """Likewise, of the hot pages that are fetched or queued."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlResult(Event):
    """How a crawl ended. The counts are those of the whole folder."""

    event: ClassVar[str] = "done"
    out: str
    stopped: str
    """Why it ended: exhausted, max_pages or time."""
    pages: int
    errors: int
    queued: int
    hot: int | None
    harvest_rate: float | None
    changes: dict[str, int] | None
    """After a refresh, how many pages are new, changed, gone and failed."""
    failed: dict[str, str]
    """The start pages and files that could not be read, each with the reason."""
