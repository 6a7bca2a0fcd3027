"""A crawl's folder. crawl.sqlite is the truth; pages.jsonl and the WARC file are appended beside it.

Each commit records how long those files are. After a crash they are cut back to that length, and if they differ in
another way they are written again from the database. So a page is in all of them or in none. A file that holds
something which the database lacks is never touched.
"""

import json
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, Self
from urllib.parse import quote

from hyperslice.core.errors import StorageError
from hyperslice.core.resource import Resource
from hyperslice.page.dates import timestamp
from hyperslice.store.crawl_outputs import ends_in_own_tail, holds_only, json_line, set_aside
from hyperslice.store.files import check_version
from hyperslice.store.journal import Journal
from hyperslice.store.locks import exclusive
from hyperslice.store.warc import warc_header, warc_records

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

VERSION = 1
DATABASE, PAGES, CHANGES, WARC, REPORT = "crawl.sqlite", "pages.jsonl", "changes.jsonl", "pages.warc.gz", "report.html"
_RENDERED = "x-hyperslice-rendered"  # among the stored headers
_APPLICATION = 0x48534C43
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE links (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, host TEXT NOT NULL, parent TEXT,
    depth INTEGER NOT NULL, detour INTEGER NOT NULL, private INTEGER, state TEXT NOT NULL, reason TEXT,
    priority REAL NOT NULL, evidence TEXT
);
CREATE INDEX waiting ON links (host, priority DESC, id) WHERE state = 'waiting';
CREATE TABLE edges (source INTEGER, target INTEGER, PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, host TEXT NOT NULL, depth INTEGER NOT NULL,
    fetched REAL NOT NULL, title TEXT, relevance REAL, hot INTEGER, error TEXT, error_kind TEXT, status INTEGER,
    fingerprint TEXT
);
CREATE INDEX by_host ON pages (host, id);
CREATE INDEX by_fingerprint ON pages (fingerprint);
CREATE TABLE contents (page INTEGER PRIMARY KEY, private INTEGER, headers TEXT, record BLOB, body BLOB);
CREATE TABLE changes (id INTEGER PRIMARY KEY, round INTEGER, url TEXT, change TEXT, time REAL);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@dataclass(frozen=True, slots=True)
class Entry:
    """What the folder knows of a page, apart from its body and its record."""

    key: str
    url: str
    host: str
    depth: int
    fetched: float
    title: str | None = None
    relevance: float | None = None
    hot: bool | None = None
    error: str | None = None
    error_kind: str | None = None
    status: int | None = None
    fingerprint: str | None = None
    """A hash of its text."""


_ENTRY = ", ".join(Entry.__slots__)


def is_crawl_folder(path: str | PathLike[str]) -> bool:
    return (Path(path) / DATABASE).is_file()


def stored_pages(path: str | PathLike[str]) -> Iterator[tuple[Resource, Entry]]:
    """The pages that a crawl kept, in the order of their first fetch. The crawl may still be running."""
    with reading(Path(path)) as database:
        yield from resources_where(database)


def stored_entries(database: sqlite3.Connection, *, after: int) -> list[tuple[int, Entry]]:
    """The pages that were read, with their ids."""
    rows = database.execute(f"SELECT id, {_ENTRY} FROM pages WHERE id > ? AND error IS NULL ORDER BY id", (after,))
    return [(number, Entry(*fields)) for number, *fields in rows]


def stored_fact(database: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else default


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """The folder's database, for reading only."""
    address = read_only_address((path / DATABASE).resolve())
    with storage_errors(path), closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        if not _is_set_up(database, path):
            raise StorageError(f"{path} holds no pages yet")
        yield database


def read_only_address(file: PurePath) -> str:
    """SQLite takes no host in an address, so that of a Windows network share goes into the path."""
    path = file.as_posix()
    return f"file://{'/' * (not path.startswith('/'))}{quote(path, safe='/:', errors='surrogateescape')}?mode=ro"


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Turn what the disk or the database raises into a StorageError that says what to do."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        advice = "what was saved is safe: put that right, then run the same command again"
        raise StorageError(f"cannot use {path}: {cause}; {advice}") from None
    except (sqlite3.DatabaseError, zstd.ZstdError) as error:
        raise StorageError(f"{path / DATABASE} is damaged: {error}") from None


def _is_set_up(database: sqlite3.Connection, path: Path) -> bool:
    (version,), (application,) = (
        database.execute(f"PRAGMA {n}").fetchone() for n in ("user_version", "application_id")
    )
    if application != _APPLICATION and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StorageError(f"{path / DATABASE} is not the state of a crawl")
    check_version(path, version, VERSION)
    return bool(version)


def resources_where(
    database: sqlite3.Connection, where: str = "error IS NULL", *values: object
) -> Iterator[tuple[Resource, Entry]]:
    """One short query a page, so that a slow reader never holds a lock."""
    query = (
        f"SELECT id, private, headers, body, {_ENTRY} FROM pages JOIN contents ON page = id "
        f"WHERE id > ? AND body IS NOT NULL AND {where} ORDER BY id LIMIT 1"
    )
    last = 0
    while rows := database.execute(query, (last, *values)).fetchall():
        last, private, headers, body, *fields = rows[0]
        entry = Entry(*fields)
        rendered = bool((headers := json.loads(headers)).pop(_RENDERED, False))
        yield Resource(entry.url, zstd.decompress(body), headers, private=bool(private), rendered=rendered), entry


class CrawlFolder:
    """The folder, open for writing by this one process. Nothing counts as saved until `commit`."""

    def __init__(self, path: Path, *, warc: bool = False) -> None:
        self.path = path
        if path.exists() and not path.is_dir():
            raise StorageError(f"{path} is a file, not a folder")
        if not is_crawl_folder(path):
            self._refuse_outputs(f"no {DATABASE}")
        with storage_errors(path), ExitStack() as stack:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(exclusive(path / "crawl.lock", f"{path} is in use by another crawl"))
            has_log = (path / f"{DATABASE}-wal").exists()
            self.database = stack.enter_context(closing(sqlite3.connect(path / DATABASE, check_same_thread=False)))
            if is_set_up := _is_set_up(self.database, path):
                lengths = self.fact("lengths", {})
            else:
                self._refuse_outputs(f"an empty {DATABASE} (was {DATABASE}-wal lost?)")
                lengths = {}
            names = dict.fromkeys([PAGES, *lengths, *([WARC] if warc else [])])
            spoiled = [name for name in names if self._is_spoiled(name, lengths.get(name, 0), has_log)]
            self.database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000"
            )
            if not is_set_up:
                self.database.executescript(_SCHEMA)
            if WARC in spoiled:  # it may hold responses that a refresh has replaced in the database
                set_aside(path / WARC)
            self._journals = {
                name: stack.enter_context(Journal(path / name, None if name in spoiled else lengths.get(name, 0)))
                for name in names
            }
            self._stack = stack
            self._mend()
            self._stack = stack.pop_all()

    def _refuse_outputs(self, state: str) -> None:
        for name in (PAGES, CHANGES, WARC, REPORT):
            if (self.path / name).exists():
                raise StorageError(f"{self.path} has a {name} but {state}, so it is left alone: choose another folder")

    def _is_spoiled(self, name: str, length: int, has_log: bool) -> bool:
        """Whether a file has to be written again. It is an error if something would be lost by that."""
        file = self.path / name
        size = file.stat().st_size if file.exists() else 0
        crashed = self.database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        if size in (0, length) or (crashed and size > length and ends_in_own_tail(file, length, has_log=has_log)):
            return False
        if name == WARC or holds_only(file, self._contents(name)):
            return True
        raise StorageError(
            f"{file} holds records that {DATABASE} does not: it was edited, or {DATABASE}-wal was lost. "
            f"It is left alone; move it away, and it is written again from {DATABASE}"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack, suppress(sqlite3.Error):
            self.database.rollback()
            # Without its write-ahead log, the database can be read from a read-only disk.
            self.database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def fact(self, name: str, default: Any = None) -> Any:
        return stored_fact(self.database, name, default)

    def set_fact(self, name: str, value: Any) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def commit(self) -> None:
        self.set_fact("lengths", {name: journal.length for name, journal in self._journals.items()})
        self.database.commit()
        for journal in self._journals.values():
            journal.keep()

    def entry(self, key: str) -> Entry | None:
        row = self.database.execute(f"SELECT {_ENTRY} FROM pages WHERE key = ?", (key,)).fetchone()
        return Entry(*row) if row else None

    def twins(self, fingerprint: str) -> list[str]:
        """The addresses of some pages with this text."""
        query = "SELECT url FROM pages WHERE fingerprint = ? ORDER BY id DESC LIMIT 50"
        return [url for (url,) in self.database.execute(query, (fingerprint,))]

    def headers(self, key: str) -> dict[str, str]:
        query = "SELECT headers FROM pages JOIN contents ON page = id WHERE key = ? AND error IS NULL"
        row = self.database.execute(query, (key,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def resources(self, host: str) -> Iterator[Resource]:
        return (resource for resource, _ in resources_where(self.database, "host = ? AND error IS NULL", host))

    def has_pages(self, host: str, count: int) -> bool:
        query = "SELECT 1 FROM pages WHERE host = ? AND error IS NULL LIMIT 1 OFFSET ?"
        return self.database.execute(query, (host, count - 1)).fetchone() is not None

    def unwritten(self, host: str) -> Iterator[tuple[Resource, Entry]]:
        """The pages that were stored without a record."""
        return resources_where(self.database, "host = ? AND record IS NULL", host)

    def unwritten_hosts(self) -> list[str]:
        query = "SELECT DISTINCT host FROM contents JOIN pages ON page = id WHERE record IS NULL"
        return [host for (host,) in self.database.execute(query)]

    def store(self, entry: Entry, resource: Resource | None, record: dict[str, Any] | None) -> None:
        """Add a page, or replace it. Its record may be given later, with `write`."""
        old = self.database.execute("SELECT id FROM pages WHERE key = ?", (entry.key,)).fetchone()
        if old:
            self.set_fact("stale", True)
        values = [old and old[0], *(getattr(entry, name) for name in Entry.__slots__)]
        page = self.database.execute(f"REPLACE INTO pages VALUES ({', '.join('?' * len(values))})", values).lastrowid
        private = headers = body = None
        if resource:
            kept = {name: value for name, value in resource.headers.items() if name != "set-cookie"}
            kept |= {_RENDERED: "1"} if resource.rendered else {}
            private, headers, body = resource.private, json.dumps(kept), zstd.compress(resource.body)
            if WARC in self._journals:
                self._journals[WARC].append(warc_records(resource, entry.fetched))
        packed = self._append(record) if record else None
        self.database.execute("REPLACE INTO contents VALUES (?, ?, ?, ?, ?)", (page, private, headers, packed, body))

    def write(self, key: str, record: dict[str, Any]) -> None:
        query = "UPDATE contents SET record = ? WHERE page = (SELECT id FROM pages WHERE key = ?)"
        self.database.execute(query, (self._append(record), key))

    def rescore(self, key: str, relevance: float, hot: bool) -> None:
        """For a page whose record is still to be written."""
        self.database.execute("UPDATE pages SET relevance = ?, hot = ? WHERE key = ?", (relevance, hot, key))

    def _append(self, record: dict[str, Any]) -> bytes:
        line = json_line(record)
        if not self.fact("stale"):  # else pages.jsonl is going to be written again
            self._journals[PAGES].append(line)
        return zstd.compress(line, 1)

    def remove(self, key: str) -> None:
        for (page,) in self.database.execute("DELETE FROM pages WHERE key = ? RETURNING id", (key,)).fetchall():
            self.database.execute("DELETE FROM contents WHERE page = ?", (page,))
            self.set_fact("stale", True)

    def clear(self) -> None:
        for table in ("facts", "links", "edges", "pages", "contents", "changes"):
            self.database.execute(f"DELETE FROM {table}")
        self.set_fact("stale", True)

    def start_changes(self) -> None:
        if CHANGES not in self._journals:
            if (file := self.path / CHANGES).exists() and file.stat().st_size:
                set_aside(file)
            self._journals[CHANGES] = self._stack.enter_context(Journal(self.path / CHANGES, 0))

    def note_change(self, round_number: int, url: str, change: str) -> None:
        row = round_number, url, change, time.time()
        self.database.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", row)
        self._journals[CHANGES].append(_change_line(*row))

    def tidy(self) -> None:
        """Commit, and write pages.jsonl again if a page in it was replaced or removed."""
        self.commit()
        self._mend()

    def _mend(self) -> None:
        for name, journal in self._journals.items():
            if journal.broken or (name == PAGES and self.fact("stale")) or (name == WARC and not journal.length):
                journal.rewrite(self._contents(name))
        self.set_fact("stale", False)
        self.commit()

    def _contents(self, name: str) -> Iterator[bytes]:
        if name == WARC:
            yield warc_header()
            yield from (warc_records(page, entry.fetched) for page, entry in resources_where(self.database, "TRUE"))
        elif name == CHANGES:
            rows = self.database.execute("SELECT round, url, change, time FROM changes ORDER BY id")
            yield from (_change_line(*row) for row in rows)
        else:
            rows = self.database.execute("SELECT record FROM contents WHERE record IS NOT NULL ORDER BY page")
            yield from (zstd.decompress(record) for (record,) in rows)


def _change_line(round_number: int, url: str, change: str, when: float) -> bytes:
    return json_line({"url": url, "change": change, "refresh": round_number, "time": timestamp(when)})
