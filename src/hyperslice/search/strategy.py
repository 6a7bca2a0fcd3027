"""What a search asks of its way of choosing text and links."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

from hyperslice.core.events import Event
from hyperslice.core.resource import Resource
from hyperslice.crawling.candidate import Candidate
from hyperslice.crawling.loop import Visit
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.page.model import Page
from hyperslice.passages.hits import Hit
from hyperslice.search.clock import Clock
from hyperslice.search.links import LinkQueue
from hyperslice.search.options import FindOptions
from hyperslice.search.results import Fragment, RankedBy

Digest = TypeVar("Digest")


@dataclass(frozen=True)
class Answer:
    fragments: list[Fragment] = field(default_factory=list)
    match: Literal["strong", "weak", "none"] = "none"
    strength: float = 0.0
    ranked_by: RankedBy = "words"


@dataclass(frozen=True)
class Setting:
    """What a search gives its strategy to work with."""

    options: FindOptions
    queue: LinkQueue
    fetcher: Fetcher
    clock: Clock
    say: Callable[[Event], None]
    """Passes an event on to the user. It may be called from any thread."""
    interests: Callable[[Hit, str | None], float] | None

    @property
    def repeatable(self) -> bool:
        """With one request at a time, nothing may depend on how quickly texts are embedded."""
        return self.fetcher.options.concurrency == 1


class Strategy(Protocol[Digest]):
    """One is made when the first page has settled the query's language."""

    def digest(self, page: Page) -> Digest:
        """The heavy work on one page. For a large page it runs on a thread."""

    def take(self, page: Page, resource: Resource, origin: Candidate, digest: Digest, *, quote: bool) -> list[Fragment]:
        """Queue a page's links, and if it may `quote`, keep its text. Returns what to show of it at once."""

    def settle(self, visit: Visit) -> None:
        """Called for every page and guide, failed ones too."""

    async def prepare(self) -> None:
        """Called after each page or guide, before the next requests are chosen."""

    async def is_settled(self) -> bool:
        """Whether more pages are unlikely to change the answer."""

    async def finish(self) -> Answer: ...

    def close(self) -> None:
        """End any work that goes on beside the search."""
