"""The sources that the user named, as the start of a crawl."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from hyperslice.core.errors import SourceError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import is_web
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.frontier import MemoryFrontier, Tier
from hyperslice.sources.named import Source, SourceLike, expand_sources


@dataclass
class Starts:
    """`linked` are those whose links are followed; `members` the files of folders; `stored` the pages of archives."""

    linked: list[Candidate]
    members: list[Candidate]
    stored: Iterator[Candidate]
    given: list[str]
    """The web addresses with any logins in them, for the fetcher."""
    all_linked: bool = True
    """There is no folder or archive, which would be read whole."""
    held_back: set[str] = field(default_factory=set)
    """Those of the `linked` that are fetched only if the index has no answer."""


def _candidate(source: Source, kind: Kind) -> Candidate:
    return Candidate(source.url, kind, load=None if source.is_remote else source.load)


def gather_starts(sources: list[SourceLike], options: FetchOptions, *, offline: bool = False) -> Starts:
    """Archives are left unread, since they may be larger than memory."""
    linked: list[Candidate] = []
    members: list[Candidate] = []
    archives, given = [], []
    for named in sources:
        expanded = expand_sources(named, options=options)
        for source in expanded:
            if isinstance(source.content, Resource) and not isinstance(named, Resource):
                archives.append((source, expanded))
                break
            if offline and source.is_remote:
                error = SourceError("missing", "it is not in the index, and --offline makes no request", source.url)
                linked.append(_candidate(replace(source, content=error), Kind.NAMED))
                continue
            alone = source.path is None or (not isinstance(named, Resource | Source) and _is_file(source, named))
            (linked if alone else members).append(_candidate(source, Kind.NAMED if alone else Kind.MEMBER))
            given += [source.named_url] if is_web(source.url) else []

    def stored() -> Iterator[Candidate]:
        for first, rest in archives:
            yield _candidate(first, Kind.STORED)
            yield from (_candidate(source, Kind.STORED) for source in rest)

    return Starts(linked, members, stored(), given, not (members or archives))


def _is_file(source: Source, named: object) -> bool:
    return str(named) in (source.name, source.url)


class FindFrontier(MemoryFrontier):
    """The named pages come first, then the pages of archives, then the links."""

    def __init__(self, starts: Starts, wanted: Callable[[str], bool]) -> None:
        super().__init__()
        self._stored = (page for page in starts.stored if wanted(page.url))
        self.on_local: Callable[[], None] = lambda: None
        """Called for each page of a folder or an archive that is given out."""
        self.is_futile: Callable[[Candidate], bool] = lambda _: False
        for candidate in starts.linked:
            if candidate.url not in starts.held_back:
                self.add(candidate, Tier.NAMED)

    def pop(self, ready: Callable[[str], bool]) -> Candidate | None:
        best = self.best(ready)
        candidate = None
        if best is None or best[0] is not Tier.NAMED:
            candidate = next((page for page in self._stored if self._is_new(page)), None)
        candidate = candidate or super().pop(ready)
        while candidate and self.is_futile(candidate):
            candidate = super().pop(ready)
        if candidate and candidate.offline:
            self.on_local()
        return candidate

    def _is_new(self, page: Candidate) -> bool:
        return page.url.startswith("file:") or self.claim(page.url)
