"""Links in order of the least hypersyntactic distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hyperslice.core.urls import identity, site_of
from hyperslice.options.shared import DOMAIN_WEIGHT, PAGE_WEIGHT


class Way(NamedTuple):
    """The links (dP) and changes of domain (dD) from a start to a page. The lesser of two is the shorter."""

    pages: float = 0
    domains: float = 0

    def onward(self, page: str, target: str) -> "Way":
        return Way(self.pages + 1, self.domains + (site_of(target) != site_of(page)))

    def distance(self, tree: float, page_weight: float = PAGE_WEIGHT, domain_weight: float = DOMAIN_WEIGHT) -> float:
        """D, for a link of that page which is `tree` edges (dT) from a key node."""
        return tree + page_weight * self.pages + domain_weight * self.domains


@dataclass(frozen=True, slots=True)
class DistanceLink:
    """A link inside the slice of `page`."""

    url: str
    page: str
    distance: float
    tree: float
    way: Way


class DistanceOrder:
    """Keeps the graph of the pages seen, so that a shorter way to a page brings its links closer too."""

    def __init__(self, page_weight: float = PAGE_WEIGHT, domain_weight: float = DOMAIN_WEIGHT) -> None:
        self._weights = page_weight, domain_weight
        self._ways: dict[str, Way] = {}
        self._pages: dict[str, tuple[str, list[tuple[str, float]]]] = {}

    def visited(
        self, requested: str, url: str, links: list[tuple[str, float]], *, start: bool
    ) -> Iterator[DistanceLink]:
        """Note a page, with the links inside its slice and their dT. Yields every link whose distance is new."""
        key = identity(requested)
        self._pages[key] = url, [link for link in links if identity(link[0]) not in (key, identity(url))]
        if start:
            self._ways[key] = Way()
        pending = [key]
        while pending:
            key = pending.pop()
            page, inside = self._pages[key]
            way = self._ways.setdefault(key, Way(1))
            for target, tree in inside:
                yield DistanceLink(target, page, way.distance(tree, *self._weights), tree, way)
                if self.reach(target, way.onward(page, target)) and identity(target) in self._pages:
                    pending.append(identity(target))

    def reach(self, target: str, way: Way) -> bool:
        """Note a way to an address. True if it is the shortest known."""
        key = identity(target)
        shorter = key not in self._ways or way < self._ways[key]
        if shorter:
            self._ways[key] = way
        return shorter
