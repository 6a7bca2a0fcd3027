"""Reading one source of the index, as it was at one moment. It may be written meanwhile."""

import json
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from hyperslice.page.dates import timestamp
from hyperslice.store.crawl_folder import read_only_address, stored_fact
from hyperslice.store.index_format import (
    DATABASE,
    PAGE_COLUMNS,
    IndexedPage,
    Recipe,
    index_errors,
    index_root,
    is_set_up,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class IndexedSource:
    """One site, folder or archive of the index."""

    source: Annotated[str, "Its address or path."]
    kind: Literal["site", "local"]
    pages: int
    passages: int
    embedded: Annotated[int, "How many of the passages have vectors so far."]
    model: Annotated[str | None, "The model that made them."]
    bytes: Annotated[int, "On the disk."]
    updated: Annotated[str | None, "When at least half of its pages were last known to be current, in UTC."]
    complete: Annotated[bool, "False while it is being read, or if that was cut short."]


def index_folders() -> list[Path]:
    return sorted(file.parent for file in index_root().glob(f"*/{DATABASE}"))


def folder_size(path: Path) -> int:
    size = 0
    for file in path.rglob("*"):
        with suppress(OSError):  # a log may go at any moment
            size += file.stat().st_size
    return size


class IndexFacts:
    """What reading and writing share."""

    path: Path
    database: sqlite3.Connection

    def fact(self, name: str, default: Any = None) -> Any:
        return stored_fact(self.database, name, default)

    def page(self, number: int) -> IndexedPage:
        return IndexedPage(
            *self.database.execute(f"SELECT {PAGE_COLUMNS} FROM pages WHERE id = ?", (number,)).fetchone()
        )

    def page_vectors(self, number: int) -> dict[int, bytes]:
        """By their passages' ids, less the page's."""
        row = self.database.execute("SELECT ids, data FROM vectors WHERE page = ?", (number,)).fetchone()
        ids = [i for (i,) in struct.iter_unpack("<q", row[0])] if row else []
        width = len(row[1]) // len(ids) if ids else 0
        return {i: row[1][place * width : (place + 1) * width] for place, i in enumerate(ids)}

    def stamps(self) -> dict[str, tuple[str, str]]:
        """By key, each page's origin and stamp."""
        return {
            key: (origin, stamp) for key, origin, stamp in self.database.execute("SELECT key, origin, stamp FROM pages")
        }

    def totals(self) -> tuple[int, int, int, int]:
        """The pages that have passages, their passages, their words, and the passages that lack a vector."""
        query = "SELECT count(*), total(passages), total(words), total(unembedded) FROM pages WHERE passages"
        pages, passages, words, unembedded = map(int, self.database.execute(query).fetchone())
        return pages, passages, words, unembedded

    def languages(self) -> list[tuple[str | None, int]]:
        """Each with its number of words, the commonest first."""
        return self.database.execute("SELECT language, sum(words) FROM pages GROUP BY 1 ORDER BY 2 DESC").fetchall()

    def is_private(self) -> bool:
        return self.database.execute("SELECT 1 FROM pages WHERE private").fetchone() is not None

    def summary(self) -> IndexedSource:
        recipe, (pages, passages, _, unembedded) = Recipe(**self.fact("recipe")), self.totals()
        middle = "SELECT checked FROM pages WHERE passages ORDER BY checked DESC LIMIT 1 OFFSET ?"
        checked = self.database.execute(middle, (pages // 2,)).fetchone()
        return IndexedSource(
            source=recipe.source,
            kind="site" if recipe.is_site else "local",
            pages=pages,
            passages=passages,
            embedded=passages - unembedded,
            model=self.fact("model"),
            bytes=folder_size(self.path),
            updated=checked and timestamp(checked[0]),
            complete=self.fact("complete", False),
        )


class IndexReader(IndexFacts):
    """Its methods raise what SQLite does: call them under `index_errors`."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path, self.database = path, database
        self.recipe = Recipe(**self.fact("recipe"))
        self.totals = cache(self.totals)  # type: ignore[method-assign]

    @cached_property
    def _with_words(self) -> sqlite3.Connection:
        """Most sources are opened only to see whether they cover a search."""
        self.database.execute("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, words, row)")
        self.database.execute("CREATE VIRTUAL TABLE temp.postings USING fts5vocab(main, words, instance)")
        return self.database

    def close(self) -> None:
        self.database.close()

    def addresses(self) -> list[tuple[int, str, str, str]]:
        """The id, key, address and origin of each page."""
        return self.database.execute("SELECT id, key, url, origin FROM pages").fetchall()

    def has_page(self, key: str) -> bool:
        return self.database.execute("SELECT 1 FROM pages WHERE key = ?", (key,)).fetchone() is not None

    def cited(self, key: str) -> int:
        """How many pages link to this one from their prose."""
        return int(self.database.execute("SELECT count(*) FROM citations WHERE target = ?", (key,)).fetchone()[0])

    def tokens(self, beginning: str) -> list[str]:
        """Those that begin so."""
        query = "SELECT term FROM temp.vocabulary WHERE term >= ? AND term <= ?"
        return [term for (term,) in self._with_words.execute(query, (beginning, f"{beginning}\U0010ffff"))]

    def holding(self, token: str) -> int:
        """How many passages have it."""
        row = self._with_words.execute("SELECT doc FROM temp.vocabulary WHERE term = ?", (token,)).fetchone()
        return int(row[0]) if row else 0

    def postings(self, token: str) -> str:
        """A passage's id for each time that it has the token, between commas."""
        query = "SELECT group_concat(doc) FROM temp.postings WHERE term = ?"
        return self._with_words.execute(query, (token,)).fetchone()[0] or ""

    def vectors(self) -> Iterator[tuple[int, bytes, bytes]]:
        """For each page: its id, its passages' ids less the page's, and their vectors."""
        return self.database.execute("SELECT page, ids, data FROM vectors")

    def passages(self, ids: Collection[int]) -> dict[int, bytes]:
        query = "SELECT id, data FROM passages WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(query, (json.dumps(list(ids)),)))


def open_index(path: Path) -> IndexReader | None:
    """None if nothing has been written there yet."""
    with index_errors(path), ExitStack() as stack:
        address = read_only_address((path / DATABASE).resolve())
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True, check_same_thread=False)))
        database.execute("BEGIN")
        if not is_set_up(database, path) or not database.execute("SELECT 1 FROM facts").fetchone():
            return None
        reader = IndexReader(path, database)
        stack.pop_all()
        return reader
