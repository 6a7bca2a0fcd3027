"""What `find` returns, and the events that it yields on the way.

The HTTP API's schemas come from these, and the text in an `Annotated` is the field's description there.
"""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from hyperslice.core.events import Event, Remark
from hyperslice.store.index_reader import IndexedSource

RankedBy = Literal["meaning", "words"]
_ENDINGS = ["exhausted", "max_pages", "time", "certain", "interrupted"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fragment:
    """A passage of one page."""

    url: Annotated[str, "Leads to the spot: the nearest id, else a text fragment."]
    page: str
    title: str
    headings: list[str]
    text: Annotated[str, "Verbatim. A gap is marked […]."]
    markdown: str
    score: float
    position: Annotated[int, "Orders the fragments of one page as the page does."]
    highlights: Annotated[list[tuple[int, int]], "Where the query's words begin and end in `text`, in code points."]
    answer: Annotated[
        tuple[int, int] | None, "For the first few: where the sentence that answers best begins and ends in `text`."
    ] = None
    why: Annotated[dict[str, float] | None, "Under `explain`: what each kind of evidence added to the score."] = None
    indexed: Annotated[
        str | None, "If it comes from the index: when its page was last known to be current, in UTC."
    ] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PageOutcome:
    """What became of one page."""

    url: str
    status: Literal["read", "failed", "skipped", "unfinished"]
    title: str = ""
    depth: int = 0
    parent: Annotated[
        str | None, "The `url` of the page whose link led here; None for a source that the user named."
    ] = None
    cached: bool = False
    error: str | None = None
    error_kind: str | None = None
    why: Annotated[str | None, "Under `explain`: why the link was followed."] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FindResult:
    query: str
    fragments: Annotated[list[Fragment], "Best first."] = field(default_factory=list)
    match: Literal["strong", "weak", "none"] = "none"
    strength: Annotated[float, "From 0 to 1: the estimated chance that the passages hold an answer."] = 0.0
    ranked_by: Annotated[RankedBy, "Whether an embedding model took part."] = "words"
    stopped: Annotated[str, "Why the search ended.", {"enum": _ENDINGS}] = "exhausted"
    pages: list[PageOutcome] = field(default_factory=list)
    seconds: float = 0.0
    indexed: Annotated[list[IndexedSource], "The sources of the index that were searched."] = field(
        default_factory=list
    )

    @property
    def failed_sources(self) -> list[PageOutcome]:
        """The sources that the user named and that could not be read."""
        return [page for page in self.pages if page.parent is None and page.status == "failed"]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class PageVisited(Event):
    event: ClassVar[str] = "page"
    page: PageOutcome

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, **asdict(self.page)}


@dataclass(frozen=True, slots=True)
class FragmentFound(Event):
    """A passage that is among the best so far. The final list may drop it, or trim it differently."""

    event: ClassVar[str] = "fragment"
    fragment: Fragment

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, **asdict(self.fragment)}


@dataclass(frozen=True, slots=True)
class FindDone(Event):
    event: ClassVar[str] = "done"
    result: FindResult

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, **self.result.to_dict()}


@dataclass(frozen=True, slots=True)
class IndexHint(Remark):
    """That the site is worth keeping in the index."""


@dataclass(frozen=True, slots=True)
class ModelDownload(Event):
    """Bytes of the embedding model's file that have arrived."""

    event: ClassVar[str] = "download"
    done: int
    total: int
