"""The one interface for whatever suggests addresses."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from hyperslice.core.resource import Resource
from hyperslice.page.model import Page

if TYPE_CHECKING:
    from hyperslice.fetch.fetcher import Fetcher


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A page, or with a fragment in `url`, one section of it."""

    url: str
    label: str = ""
    """What it is called."""
    summary: str = ""
    _: KW_ONLY
    text: str = ""
    """What it says. It is used to choose pages, and is never quoted."""
    size: int = 0
    """How many words it has, if `text` is only some of them."""
    rank: int | None = None
    """Its place among the results of a search, from 0."""


@dataclass(frozen=True, slots=True)
class Guide:
    """A file that is fetched within the budget, and that `read` turns into suggestions and further guides."""

    url: str
    read: "Callable[[Resource], Leads]"
    _: KW_ONLY
    kind: Literal["list", "index", "description", "search"] = "list"
    """An index has the pages' words. A description leads to a search, which sends words of the question."""
    label: str = ""
    fallback: "Guide | None" = None
    """It is tried if this one cannot be fetched or read."""


Leads = Sequence[Suggestion | Guide]


@dataclass(frozen=True, slots=True, kw_only=True)
class Inquiry:
    """A start page, and what is being looked for on its site."""

    page: Page
    query: str = ""
    keywords: Sequence[str] = ()
    """The query's telling words, the rarest first."""
    matches: Callable[[str], bool] = lambda _: False
    """Whether a text holds one of them, in any form."""
    sitemaps: Sequence[str] = ()
    """Those that robots.txt names."""


class Suggester(Protocol):
    async def suggest(self, query: str, site: str | None, fetcher: "Fetcher") -> Leads:
        """Where to look for `query`, starting from the address `site`."""
