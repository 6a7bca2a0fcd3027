"""--order distance: following the links inside exact slices."""

from math import inf

from hyperslice.core.resource import Resource
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.distance import DistanceOrder, Way
from hyperslice.crawling.frontier import Tier
from hyperslice.page.model import Page
from hyperslice.passages.exact import Slice
from hyperslice.search.links import LinkQueue
from hyperslice.search.options import FindOptions


class DistanceLinks:
    def __init__(self, options: FindOptions, queue: LinkQueue) -> None:
        self._queue, self._reserve = queue, options.reserve
        self._order = DistanceOrder(options.page_weight, options.domain_weight)
        self._private: dict[str, bool] = {}

    def add(self, pages: list[Page], found: Slice, resource: Resource, origin: Candidate) -> None:
        """`pages` is a page followed by the pages of its frames, and `found` the slice of them together."""
        page, queue = pages[0], self._queue
        self._private[page.url] = resource.private
        links = [
            (part.target(link.url), found.link_distances.get(link.element, inf))
            for part in pages
            for link in part.links
            if not (link.nofollow or part.nofollow) and queue.key(link.url, part.url)
        ]
        inside = [link for link in links if link[1] < inf]
        if page.refresh and queue.key(page.refresh[1], page.url):
            links.append((page.refresh[1], inf))
        for link in self._order.visited(origin.url, page.url, inside, start=origin.parent is None):
            if not queue.too_deep(depth := int(link.way.pages) + 1):
                why = f"distance {link.distance:,.0f} (dT {link.tree:g}, dP {link.way.pages}, dD {link.way.domains})"
                candidate = Candidate(link.url, Kind.LINK, depth, link.page, self._private[link.page], why)
                queue.frontier.add(candidate, Tier.SCORED, -link.distance)
        if self._reserve and origin.parent is None and not queue.too_deep(1):
            for url, _ in links:
                self._order.reach(url, Way().onward(page.url, url))
                queue.frontier.add(Candidate(url, Kind.RESERVE, 1, page.url, resource.private), Tier.LAST)
