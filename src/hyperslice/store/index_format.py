"""How the index is laid out. Each source has a folder with one SQLite file, and for a site, its crawl beside that.

A passage's id is made of its page's id, its section's number and its own, 20 bits each. So sorted ids say by
themselves how often a word stands in a section or on a page. Section 0 holds the page's template.
"""

import hashlib
import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hyperslice.core.errors import StorageError
from hyperslice.core.settings import folder
from hyperslice.core.urls import authority_of, identity, is_web
from hyperslice.passages.chunks import Chunk
from hyperslice.passages.passage import Part, Passage
from hyperslice.store.files import check_version

VERSION = 1
DATABASE, CRAWL, LOCK = "index.sqlite", "crawl", "index.lock"
SECTION_SHIFT, PAGE_SHIFT = 20, 40
_APPLICATION = 0x48534C49
SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, title TEXT NOT NULL, language TEXT,
    private INTEGER NOT NULL, origin TEXT NOT NULL, stamp TEXT NOT NULL, checked REAL NOT NULL, lifetime REAL NOT NULL,
    validators TEXT NOT NULL, fingerprint TEXT NOT NULL, words INTEGER NOT NULL, passages INTEGER NOT NULL,
    unembedded INTEGER NOT NULL, digest TEXT NOT NULL
);
CREATE INDEX to_embed ON pages (id) WHERE unembedded;
CREATE TABLE passages (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE vectors (page INTEGER PRIMARY KEY, ids BLOB NOT NULL, data BLOB NOT NULL);
CREATE TABLE citations (target TEXT, page INTEGER, PRIMARY KEY (target, page)) WITHOUT ROWID;
CREATE INDEX by_citing_page ON citations (page);
CREATE VIRTUAL TABLE words USING fts5(tokens, tokenize = "ascii tokenchars '_+#'", columnsize = 0);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What a source is, and how it is read."""

    source: str
    """An address without a login, or an absolute path."""
    scope: str = "path"
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    depth: int | None = None
    max_pages: int | None = None
    render: bool = False
    login: str = ""
    """A hash of the headers, cookie file and password that it was fetched with."""

    @property
    def is_site(self) -> bool:
        return is_web(self.source)

    @property
    def folder(self) -> Path:
        """What a login unlocks is kept apart from the same site without one."""
        key = identity(self.source).rstrip("/") if self.is_site else self.source
        digest = hashlib.sha256(f"{key} {bool(self.login)}".encode(errors="replace")).hexdigest()[:12]
        return index_root() / f"{slug_of(self.source)}-{digest}"


@dataclass(frozen=True, slots=True, eq=False)
class IndexedPage:
    key: str
    url: str
    title: str
    language: str | None
    private: bool
    origin: str
    """The file that it came from; for a page of a site, its host."""
    stamp: str
    """It changes whenever the page may have."""
    checked: float
    """When it was last known to be current."""
    lifetime: float
    """For how many seconds from then it is taken to be."""
    validators: str
    """The headers of a conditional request, as JSON."""
    fingerprint: str
    """The crawl's hash of its text, for a server that answers no such request."""
    words: int


PAGE_COLUMNS = ", ".join(IndexedPage.__slots__)


def index_root() -> Path:
    return folder("data") / "index"


def slug_of(source: str) -> str:
    """How the name of a source's folder begins."""
    return re.sub(r"[^a-z0-9.]+", "_", (authority_of(source) if is_web(source) else Path(source).name).lower())[:60]


def is_set_up(database: sqlite3.Connection, path: Path) -> bool:
    version, application = (database.execute(f"PRAGMA {n}").fetchone()[0] for n in ("user_version", "application_id"))
    if application != _APPLICATION and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is not an index")
    check_version(path / DATABASE, version, VERSION)
    return bool(version)


class UnusableIndex(StorageError):
    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


@contextmanager
def index_errors(path: Path) -> Iterator[None]:
    """Turn what the disk or the database raises into a StorageError that says what to do."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError, zlib.error, ValueError, TypeError, LookupError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if isinstance(error, OSError) or code not in (
            sqlite3.SQLITE_ERROR,
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
        ):
            advice = "what was saved is safe: put that right, then run the same command again"
            raise UnusableIndex(
                f"cannot use {path}: {getattr(error, 'strerror', None) or error}; {advice}", path
            ) from None
        advice = f"it is left as it is: run `hyperslice index remove {path.name}`, then add the source again"
        raise UnusableIndex(f"{path / DATABASE} is damaged ({error}); {advice}", path) from None


def pack(chunk: Chunk, neighbours: tuple[int, int]) -> bytes:
    """`neighbours` are the ids, less the page's, of the passages before and after it."""
    one = chunk.passage
    own = one.headings, one.anchor, one.lead, one.parts, one.section, one.place, one.link_chars, one.list_goes_on
    rest = chunk.url.partition("#")[2], chunk.markdown, chunk.section_words, chunk.opens_page, chunk.aside
    return zlib.compress(json.dumps([own, rest, neighbours], ensure_ascii=False).encode(errors="replace"), 1)


def unpack(data: bytes, page: IndexedPage) -> tuple[Chunk, tuple[int, int]]:
    (headings, anchor, lead, parts, *numbers), (spot, *rest), (before, after) = json.loads(zlib.decompress(data))
    runs = (tuple(Part(*part) for part in run) for run in (lead, parts))
    passage = Passage(page.url, page.title, tuple(headings), anchor, next(runs), next(runs), *numbers)
    return Chunk(passage, page.url.partition("#")[0] + f"#{spot}" * bool(spot), *rest), (before, after)
