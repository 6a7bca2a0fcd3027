"""An address that is worth fetching."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from hyperslice.core.resource import Resource


class Kind(Enum):
    NAMED = auto()
    MEMBER = auto()
    """A file of a named folder."""
    STORED = auto()
    """A page of a named archive."""
    LINK = auto()
    FRAME = auto()
    RESERVE = auto()
    """A link of a start page that lies outside its exact slice."""
    SUGGESTED = auto()
    """A search engine's result."""
    RECHECK = auto()
    """A page of the index that may have changed."""
    GUIDE = auto()
    """A sitemap or the like: it is not parsed as a page, and costs none of the budget if it does not exist."""
    INDEX = auto()
    """A guide that may be large, and that is worth waiting for."""
    SEARCH = auto()
    """A guide that is worth waiting for, and whose address holds words of the question."""


@dataclass(frozen=True, slots=True)
class Candidate:
    url: str
    kind: Kind
    depth: int = 0
    parent: str | None = None
    private: bool | None = None
    """`private` of the resource that led here; None for an address that the user named."""
    evidence: str = ""
    """For --explain: how the link order scored it."""
    key: str = ""
    """The frontier's own name for it, which stays when a refresh changes the address."""
    headers: Mapping[str, str] | None = None
    load: Callable[[], Resource] | None = None
    """Gives the bytes of a local source, in place of the fetcher."""
    refreshed_from: tuple[str, ...] = ()
    read: Callable[[Resource], Any] | None = None
    """For a guide: makes its digest, on a thread."""

    @property
    def guide(self) -> bool:
        return self.kind in (Kind.GUIDE, Kind.INDEX, Kind.SEARCH)

    @property
    def offline(self) -> bool:
        """Whether it is part of a folder or an archive, which leads nowhere by itself."""
        return self.kind in (Kind.MEMBER, Kind.STORED)
