"""The links that wait to be fetched, in memory, best first."""

import heapq
from collections.abc import Callable
from itertools import count
from math import inf

from hyperslice.core.urls import authority_of, identity
from hyperslice.crawling.loop import Candidate


class MemoryFrontier:
    """The highest priority comes first, and among equals the one that was added first."""

    def __init__(self) -> None:
        self._queues: dict[str, list[tuple[float, int, str]]] = {}  # one for each host
        self._pending: dict[str, tuple[float, Candidate]] = {}
        self._taken: set[str] = set()
        self._order = count()

    def __len__(self) -> int:
        return len(self._pending)

    def is_taken(self, key: str) -> bool:
        """`key` is an address's identity."""
        return key in self._taken

    def priority(self, key: str) -> float:
        return self._pending[key][0] if key in self._pending else -inf

    def add(self, candidate: Candidate, priority: float, *, key: str | None = None, lower: bool = False) -> None:
        """Add a link, or raise its priority; with `lower`, set it even if it falls. `key` is its identity, if known."""
        key = key or identity(candidate.url)
        known = self._pending.get(key)
        if key in self._taken or (known and (priority == known[0] or (priority < known[0] and not lower))):
            return
        self._pending[key] = priority, candidate
        heapq.heappush(self._queues.setdefault(authority_of(candidate.url), []), (-priority, next(self._order), key))

    def best(self, ready: Callable[[str], bool]) -> tuple[float, Candidate, str] | None:
        """The priority, candidate and identity of what `pop` would give."""
        heads = []
        for authority, queue in list(self._queues.items()):
            while queue and self._pending.get(queue[0][2], (None,))[0] != -queue[0][0]:
                heapq.heappop(queue)  # taken since, or added again with another priority
            if not queue:
                del self._queues[authority]
            elif ready(authority):
                heads.append(queue[0])
        if not heads:
            return None
        key = min(heads)[2]
        return *self._pending[key], key

    def pop(self, ready: Callable[[str], bool]) -> Candidate | None:
        if (best := self.best(ready)) is None:
            return None
        self._take(best[2])
        return best[1]

    def claim(self, url: str) -> bool:
        key = identity(url)
        if key in self._taken:
            return False
        self._take(key)
        return True

    def _take(self, key: str) -> None:
        self._pending.pop(key, None)
        self._taken.add(key)
