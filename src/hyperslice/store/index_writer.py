"""Writing one source of the index. A page goes in whole or not at all, with its words."""

import json
import shutil
import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, astuple
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from hyperslice.passages.chunks import Chunk, Tokeniser
from hyperslice.store.index_format import (
    DATABASE,
    LOCK,
    PAGE_COLUMNS,
    PAGE_SHIFT,
    SCHEMA,
    SECTION_SHIFT,
    IndexedPage,
    Recipe,
    index_errors,
    is_set_up,
    pack,
    unpack,
)
from hyperslice.store.index_reader import IndexFacts, open_index
from hyperslice.store.locks import exclusive

_MOST_ON_A_PAGE = (1 << SECTION_SHIFT) - 2


class Row(NamedTuple):
    """One passage, ready to be stored."""

    id: int
    """Less the page's."""
    data: bytes
    tokens: str


def rows_of(chunks: Sequence[Chunk], tokens: Tokeniser) -> list[Row]:
    sections: dict[int, int] = {}
    ids = [
        (0 if chunk.aside else sections.setdefault(chunk.passage.section, len(sections) + 1)) << SECTION_SHIFT | number
        for number, chunk in enumerate(chunks[:_MOST_ON_A_PAGE], 1)
    ]
    around = zip(ids, chunks, [0, *ids], [*ids[1:], 0], strict=False)
    return sorted(Row(own, pack(chunk, (before, after)), tokens.of(chunk)) for own, chunk, before, after in around)


def _in_use(path: Path) -> str:
    return f"the index {path.name} is being written by another job: wait for that, or stop it"


def delete_index(path: Path) -> None:
    with index_errors(path):
        with exclusive(path / LOCK, _in_use(path)):
            for ending in ("", "-wal", "-shm"):  # first, so that what a crash leaves is no index
                (path / f"{DATABASE}{ending}").unlink(missing_ok=True)
        shutil.rmtree(path)


@contextmanager
def writing_index(recipe: Recipe) -> Iterator["IndexWriter"]:
    """Nothing counts as saved until `commit`."""
    path = recipe.folder
    with ExitStack() as stack:
        if (path / DATABASE).exists() and (reader := open_index(path)):  # one that is damaged must stay untouched
            with closing(reader), index_errors(path):
                if (verdict := reader.database.execute("PRAGMA main.quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(" ".join(verdict.split()))
        with index_errors(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.mkdir(mode=0o700, exist_ok=True)
            stack.enter_context(exclusive(path / LOCK, _in_use(path)))
            database = stack.enter_context(closing(sqlite3.connect(path / DATABASE, check_same_thread=False)))
            if not is_set_up(database, path):
                database.executescript(SCHEMA)
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            writer = IndexWriter(path, database)
            writer.set_fact("recipe", asdict(recipe))
            database.commit()
        yield writer


class IndexWriter(IndexFacts):
    """Its methods raise what SQLite does: call them under `index_errors`, and on one thread at a time."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path, self.database = path, database

    def set_fact(self, name: str, value: Any) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def commit(self) -> None:
        self.database.commit()

    def put(self, page: IndexedPage, rows: list[Row], cites: Iterable[str]) -> str | None:
        """Returns "new", "changed" or None. `cites` has the keys of the pages that its prose links to.

        A passage that the page had before keeps its vector.
        """
        run = self.database.execute
        digest = blake2b(page.title.encode() + b"".join(row.data for row in rows), digest_size=12).hexdigest()
        number, before = run("SELECT id, digest FROM pages WHERE key = ?", (page.key,)).fetchone() or (None, None)
        marks = ", ".join("?" * len(IndexedPage.__slots__))
        if before == digest:
            run(f"UPDATE pages SET ({PAGE_COLUMNS}) = ({marks}) WHERE id = ?", (*astuple(page), number))
            return None
        known = {text: vector for _, text, vector in self._embedded(number) if vector} if number else {}
        if number:
            self._clear(number)
        content = [row for row in rows if row.id >> SECTION_SHIFT]
        values = number, *astuple(page), len(content), len(content), digest
        number = run(f"REPLACE INTO pages VALUES (?, {marks}, ?, ?, ?)", values).lastrowid or 0
        first = number << PAGE_SHIFT
        self.database.executemany("INSERT INTO passages VALUES (?, ?)", [(first | row.id, row.data) for row in rows])
        words = [(first | row.id, row.tokens) for row in rows]
        self.database.executemany("INSERT INTO words (rowid, tokens) VALUES (?, ?)", words)
        self.database.executemany("INSERT INTO citations VALUES (?, ?)", [(key, number) for key in cites])
        if known:
            self.put_vectors(number, {i: known[text] for i, text, _ in self._embedded(number) if text in known})
        return "changed" if before else "new"

    def _clear(self, number: int) -> None:
        for table in ("passages", "words"):
            self.database.execute(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", _span(number))
        for table in ("vectors", "citations"):
            self.database.execute(f"DELETE FROM {table} WHERE page = ?", (number,))

    def remove(self, keys: Iterable[str]) -> None:
        for key in keys:
            for (number,) in self.database.execute("DELETE FROM pages WHERE key = ? RETURNING id", (key,)).fetchall():
                self._clear(number)

    def confirm(self, when: float, unconfirmed: Iterable[str]) -> None:
        """Note that all pages but those with these keys were current at that time."""
        query = "UPDATE pages SET checked = max(checked, ?) WHERE key NOT IN (SELECT value FROM json_each(?))"
        self.database.execute(query, (when, json.dumps(list(unconfirmed))))

    def use_model(self, name: str, probe: list[float], *, same: bool) -> None:
        """`probe` is its vector for a fixed text. Unless it is the `same` model, all vectors are dropped."""
        if not same:
            self.database.execute("DELETE FROM vectors")
            self.database.execute("UPDATE pages SET unembedded = passages")
            self.set_fact("probe", probe)
        self.set_fact("model", name)

    def unembedded_after(self, number: int) -> tuple[int, dict[int, str]] | None:
        """The next page that lacks vectors, and by their ids less the page's, the texts to embed."""
        row = self.database.execute("SELECT min(id) FROM pages WHERE unembedded AND id > ?", (number,)).fetchone()
        return row[0] and (row[0], {i: text for i, text, vector in self._embedded(row[0]) if not vector})

    def _embedded(self, number: int) -> list[tuple[int, str, bytes | None]]:
        """For each passage of a page's content: its id less the page's, the text that is embedded, and its vector."""
        page, vectors, (first, last) = self.page(number), self.page_vectors(number), _span(number)
        query = "SELECT id - ?, data FROM passages WHERE id BETWEEN ? AND ?"
        rows = self.database.execute(query, (first, first + (1 << SECTION_SHIFT), last))
        return [(i, unpack(data, page)[0].passage.with_context(), vectors.get(i)) for i, data in rows]

    def put_vectors(self, number: int, new: dict[int, bytes]) -> None:
        if vectors := dict(sorted((self.page_vectors(number) | new).items())):
            row = number, struct.pack(f"<{len(vectors)}q", *vectors), b"".join(vectors.values())
            self.database.execute("REPLACE INTO vectors VALUES (?, ?, ?)", row)
            self.database.execute("UPDATE pages SET unembedded = passages - ? WHERE id = ?", (len(vectors), number))

    def compact(self) -> None:
        """Make look-ups quick, and give back the space of what was removed."""
        self.database.execute("INSERT INTO words (words) VALUES ('optimize')")
        self.database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")


def _span(number: int) -> tuple[int, int]:
    return number << PAGE_SHIFT, ((number + 1) << PAGE_SHIFT) - 1
