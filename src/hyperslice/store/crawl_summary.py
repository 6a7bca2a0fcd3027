"""The figures of a crawl, read from its folder."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hyperslice.store.crawl_folder import reading, stored_fact

BEST_KNOWN = 100
_CURVE_POINTS = 200
_BEST_PAGES = 25
_EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class UrlGroup:
    """Addresses that share a fate."""

    name: str
    count: int
    examples: list[tuple[str, str]]
    """An address, and a detail or nothing."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """What the queue's links suggest. Pages that no link has led to yet are in none of these."""

    queued_hot: float
    best_share: float
    """The fetched share of the best pages, among those that are fetched or queued."""
    hot_share: float
    """Likewise, of the hot ones."""


@dataclass(frozen=True, slots=True)
class CrawlSummary:
    facts: dict[str, Any]
    pages: int
    hot: int
    queued: int
    estimate: Estimate | None
    curve: list[tuple[int, float]]
    """Pages fetched, and the harvest rate up to there."""
    best: list[tuple[str, str, float | None, int]]
    """Address, title, relevance and depth."""
    failed: list[UrlGroup]
    skipped: list[UrlGroup]
    changes: list[UrlGroup]


def counts(database: sqlite3.Connection) -> tuple[int, int, int]:
    """How many pages were read, how many of those are hot, and how many failed."""
    rows, hot, errors = database.execute("SELECT count(*), total(hot), count(error) FROM pages").fetchone()
    return rows - errors, int(hot), errors


def latest_changes(database: sqlite3.Connection) -> dict[str, int]:
    latest = "(SELECT value FROM facts WHERE name = 'round')"
    return dict(database.execute(f"SELECT change, count(*) FROM changes WHERE round = {latest} GROUP BY change"))


def estimate(database: sqlite3.Connection, hot: int) -> Estimate:
    """A waiting link counts by its priority, which under the default order is the chance that it is on the topic."""
    waiting = "FROM links WHERE state IN ('waiting', 'taken') AND priority <= 1"
    known = f"SELECT relevance, 1 FROM pages WHERE error IS NULL UNION ALL SELECT priority, 0 {waiting}"
    best = [fetched for _, fetched in database.execute(f"{known} ORDER BY 1 DESC LIMIT {BEST_KNOWN}")]
    (queued_hot,) = database.execute(f"SELECT total(priority) {waiting}").fetchone()
    return Estimate(queued_hot, sum(best) / max(1, len(best)), hot / max(1, hot + queued_hot))


def summarise(path: Path) -> CrawlSummary:
    with reading(path) as database:
        facts = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM facts")}
        pages, hot, errors = counts(database)
        best = "SELECT url, title, relevance, depth FROM pages WHERE error IS NULL ORDER BY relevance DESC, depth, id"
        return CrawlSummary(
            facts=facts,
            pages=pages,
            hot=hot,
            queued=database.execute("SELECT count(*) FROM links WHERE state IN ('waiting', 'taken')").fetchone()[0],
            estimate=estimate(database, hot) if facts.get("purpose", {}).get("order") == "best" else None,
            curve=_curve(database, pages + errors),
            best=database.execute(f"{best} LIMIT {_BEST_PAGES}").fetchall(),
            failed=_groups(database, "pages", "error_kind", "error"),
            skipped=_groups(database, "links", "reason"),
            changes=_groups(database, f"(SELECT * FROM changes WHERE round = {int(facts.get('round', 0))})", "change"),
        )


def _curve(database: sqlite3.Connection, total: int) -> list[tuple[int, float]]:
    curve, hot, step = [], 0, max(1, total // _CURVE_POINTS)
    for fetched, (is_hot,) in enumerate(database.execute("SELECT hot FROM pages ORDER BY id"), 1):
        hot += bool(is_hot)
        if fetched % step == 0 or fetched == total:
            curve.append((fetched, hot / fetched))
    return curve


def _groups(database: sqlite3.Connection, table: str, column: str, detail: str = "''") -> list[UrlGroup]:
    counted = f"SELECT {column}, count(*) FROM {table} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC"
    examples = f"SELECT url, {detail} FROM {table} WHERE {column} = ? LIMIT {_EXAMPLES}"
    rows = database.execute(counted).fetchall()
    return [UrlGroup(name, count, database.execute(examples, (name,)).fetchall()) for name, count in rows]


def failed_in_refresh(database: sqlite3.Connection) -> list[str]:
    """The addresses of the stored pages that the latest refresh could not confirm."""
    query = "SELECT url FROM changes WHERE change = 'failed' AND round = ?"
    return [url for (url,) in database.execute(query, (stored_fact(database, "round"),))]
