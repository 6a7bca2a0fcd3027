"""What every link order of `find` shares: the frontier, which addresses may enter it, and frames."""

from hyperslice.core.resource import Resource
from hyperslice.core.urls import authority_of, identity, is_web
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.copies import Copies, Looks, Sameness, other_slash
from hyperslice.crawling.frontier import Tier
from hyperslice.crawling.scope import Scope
from hyperslice.page.model import Page
from hyperslice.search.options import FindOptions
from hyperslice.search.starts import FindFrontier, Starts
from hyperslice.sources.opening import embedded_urls, frame_urls

PROMISING = 12.0
"""The score of a guide or an iframe: that of a link which matches the question fairly well."""
_LITTLE_TEXT = 5  # blocks


class LinkQueue:
    def __init__(self, options: FindOptions, starts: Starts) -> None:
        self._options = options
        self.starts = [candidate.url for candidate in starts.linked]
        wide = options.order == "distance" and any(map(is_web, self.starts))
        self.scope = Scope(self.starts, options.scope or ("any" if wide else "site"), options.include, options.exclude)
        self.frontier = FindFrontier(starts, self.scope.passes_filters)
        self._copies, self._ignores_slash = Copies(), set[str]()  # the latter has hosts
        self.frontier.is_futile = lambda candidate: self._copies.misleads(candidate.parent)
        self._keys: dict[str, str | None] = {}
        self._whole_folders = not isinstance(options.max_pages, int) or options.max_pages >= len(starts.members)
        members = [member for member in starts.members if self.scope.passes_filters(member.url)]
        self.waiting_members = [] if self._whole_folders else members
        """The files of folders that are too large to read whole. They wait their turn like links."""
        front = min(members, key=_depth_in_folder, default=None)
        for member in members:
            tier = Tier.URGENT if self._whole_folders else Tier.SCORED
            self.frontier.add(member, Tier.FRONT_PAGE if member is front else tier)
        if self.waiting_members:
            self.scope.add_start(min((member.url for member in members), key=lambda url: url.count("/")))

    def key(self, url: str, parent: str) -> str | None:
        """The identity of an address that may be followed from a page, else None."""
        if url not in self._keys:
            self._keys[url] = (
                identity(url) if self.scope.allows(url) and not (self._options.offline and is_web(url)) else None
            )
        return None if is_web(parent) and not is_web(url) else self._keys[url]

    @property
    def all_filtered(self) -> bool:
        """Whether the user's patterns turned away every link that was in scope."""
        if any(self._keys.values()):
            return False
        return any(self.scope.why_not(url) in ("excluded", "not included") for url in self._keys)

    def judge_sameness(self, origin: Candidate, url: str, looks: Looks) -> Sameness | None:
        """Whether a web page is no page of its own. Its other addresses, where they are known, are not fetched."""
        if origin.load or origin.kind in (Kind.FRAME, Kind.RECHECK):
            return None
        same, host, other = self._copies.judge(url, origin.parent, looks), authority_of(url), other_slash(url)
        if same == "copy" and self.frontier.is_taken(identity(other)):
            self._ignores_slash.add(host)
        if host in self._ignores_slash or looks.canonical == other:
            self.frontier.claim(other)
        return same

    def too_deep(self, depth: float) -> bool:
        return self._options.depth is not None and depth > self._options.depth

    def follows(self, origin: Candidate) -> bool:
        """Whether the links and frames of this page are followed."""
        return origin.kind not in (Kind.STORED, Kind.RECHECK) and not (
            origin.kind is Kind.MEMBER and self._whole_folders
        )

    def add_frames(self, page: Page, resource: Resource, origin: Candidate) -> None:
        """A frame is part of its page, so it is fetched at once and at the same depth. Most iframes are adverts."""
        matters = origin.parent is None or self._options.tolerance is not None or len(page.content()) < _LITTLE_TEXT
        frames = frame_urls(page)
        for url in embedded_urls(page):
            if self.key(url, page.url):
                urgent = url in frames or (matters and origin.kind is not Kind.FRAME)
                candidate = Candidate(url, Kind.FRAME, origin.depth, page.url, resource.private)
                self.frontier.add(candidate, *((Tier.URGENT, 0) if urgent else (Tier.SCORED, PROMISING)))


def _depth_in_folder(member: Candidate) -> tuple[bool, int]:
    return not member.url.endswith(("/index.html", "/index.htm")), member.url.count("/")
