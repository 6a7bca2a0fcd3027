"""The links that gave no page of their own for a reason that may pass, such as a site's maintenance.

A stored page leaves the crawl only on lasting evidence, and only when a refresh ends and shows how many would.
"""

import sqlite3
import time
from typing import NamedTuple

from hyperslice.core.errors import SourceError

_LASTING_SECONDS = 7 * 86_400
_FEW_PAGES, _MOST_LOST = 5, 1 / 3
_STORED = "(SELECT key FROM pages WHERE error IS NULL)"
# A folder without this table has no doubts, so it is no new version of the format.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS doubts (
    key TEXT PRIMARY KEY, target TEXT, temporary INTEGER, since REAL, round INTEGER, error TEXT, status INTEGER
)"""


class Leaving(NamedTuple):
    key: str
    error: SourceError | None
    """The failure that takes its place."""


class Doubts:
    """With `prune`, no evidence has to last."""

    def __init__(self, database: sqlite3.Connection, *, prune: bool) -> None:
        self._database, self._prune = database, prune
        database.execute(_SCHEMA)

    def note(
        self,
        key: str,
        refresh: int | None,
        *,
        target: str | None = None,
        temporary: bool = False,
        error: SourceError | None = None,
    ) -> None:
        """`target` is the key of the page that is said to stand for it."""
        same = "SELECT since FROM doubts WHERE key = ? AND target IS ? AND temporary = ?"
        (since,) = self._database.execute(same, (key, target, temporary)).fetchone() or (time.time(),)
        row = key, target, temporary, since, refresh, error and str(error), error and error.status
        self._database.execute("REPLACE INTO doubts VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def drop(self, key: str) -> None:
        self._database.execute("DELETE FROM doubts WHERE key = ?", (key,))

    def clear(self) -> None:
        self._database.execute("DELETE FROM doubts")

    def _long_ago(self) -> float:
        return time.time() + (1 if self._prune else -_LASTING_SECONDS)

    def has_lasted(self, key: str) -> bool:
        query = "SELECT 1 FROM doubts WHERE key = ? AND since < ?"
        return self._database.execute(query, (key, self._long_ago())).fetchone() is not None

    def is_shared(self, target: str) -> bool:
        """Whether several pages are said to be this one."""
        query = "SELECT 1 FROM doubts WHERE target = ? LIMIT 1 OFFSET 1"
        return self._database.execute(query, (target,)).fetchone() is not None

    def worth_retrying(self) -> str:
        """A query for the keys of links that never gave a page, and whose redirect may have been an outage."""
        return f"SELECT key FROM doubts WHERE key NOT IN {_STORED} AND (temporary OR target NOT IN {_STORED})"

    def of_refresh(self, refresh: int) -> tuple[list[Leaving], list[str]]:
        """The stored pages that this refresh did not find: those with lasting evidence, and the keys of the others."""
        lasting = f"since < ? OR (NOT temporary AND (target IS NULL OR target IN {_STORED}))"
        query = f"SELECT key, error, status, {lasting} FROM doubts WHERE round = ? AND key IN {_STORED}"
        rows = self._database.execute(query, (self._long_ago(), refresh)).fetchall()
        leaving = [
            Leaving(key, error and SourceError("http", error, status=status)) for key, error, status, ok in rows if ok
        ]
        return leaving, [key for key, *_, ok in rows if not ok]

    def is_too_many(self, lost: int, before: int) -> bool:
        return not self._prune and lost > 0 and (lost == before > 1 or lost > max(_FEW_PAGES, _MOST_LOST * before))
