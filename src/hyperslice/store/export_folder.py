"""A folder of exported pages. Its ledger says which files we wrote, and what we wrote in them."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, Literal

from hyperslice.core.errors import StorageError
from hyperslice.core.urls import identity
from hyperslice.store.export_paths import folded, mirror_stem, short_hash
from hyperslice.store.files import check_version, disk_errors, write_atomically

VERSION = 1
LEDGER = ".hyperslice-export.sqlite"
_SCHEMA = f"""
PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = FILE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, path TEXT, folded TEXT UNIQUE, title TEXT, description TEXT);
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, digest BLOB);
CREATE TEMP TABLE staged (key TEXT UNIQUE, record TEXT);
CREATE TEMP TABLE redirects (source TEXT PRIMARY KEY, key TEXT);
PRAGMA user_version = {VERSION};
COMMIT;
"""

Change = Literal["written", "unchanged", "left"]


class ExportFolder:
    """Records wait on the disk until all pages have their paths, so that they can link to one another."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with disk_errors("create", path):
            path.mkdir(parents=True, exist_ok=True)
            self._real = path.resolve()
        if not self._is_inside(LEDGER):
            raise StorageError(f"{path / LEDGER} is a link that leads out of the folder: remove it")
        with self._errors():
            self._ledger = sqlite3.connect(path / LEDGER, timeout=0, check_same_thread=False)
        try:
            with self._errors():
                check_version(path / LEDGER, self._ledger.execute("PRAGMA user_version").fetchone()[0], VERSION)
                self._ledger.executescript(_SCHEMA)
        except StorageError:
            self._ledger.close()
            raise

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cause = "another export is writing there" if "locked" in str(error) else str(error)
            raise StorageError(f"cannot use {self.path / LEDGER}: {cause}") from None

    def close(self) -> None:
        with self._errors():
            try:
                self._ledger.commit()
            finally:
                self._ledger.close()

    def stage(self, record: dict[str, Any], title: str, description: str, root: str | None) -> None:
        key = identity(record["url"])
        with self._errors():
            path = self._path_of_key(key) or self._free_path(key, mirror_stem(record["url"], root))
            self._ledger.execute(
                "REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", (key, path, folded(path), title, description)
            )
            self._ledger.execute("INSERT OR IGNORE INTO staged VALUES (?, ?)", (key, json.dumps(record)))
            if source := record.get("redirected_from"):
                self._ledger.execute("REPLACE INTO redirects VALUES (?, ?)", (identity(source), key))

    def _free_path(self, key: str, stem: str) -> str:
        for number in count():
            path = f"{stem}-{short_hash(f'{key} {number}')}.md" if number else f"{stem}.md"
            is_taken = self._ledger.execute("SELECT 1 FROM pages WHERE folded = ?", (folded(path),)).fetchone()
            if not is_taken and not os.path.lexists(self.path / path):
                break
        return path

    def _path_of_key(self, key: str) -> str | None:
        row = self._ledger.execute("SELECT path FROM pages WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def path_of(self, url: str) -> str | None:
        """Where the page at this address is, if it has been exported."""
        key = identity(url)
        led = self._ledger.execute("SELECT key FROM redirects WHERE source = ?", (key,)).fetchone() or ()
        return next(filter(None, map(self._path_of_key, (key, *led, f"{key}/", key.removesuffix("/")))), None)

    def staged(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each page's path and record. The paths are committed first, so a run that is killed keeps its files."""
        with self._errors():
            self._ledger.commit()
            query = "SELECT path, record FROM staged JOIN pages USING (key) ORDER BY staged.rowid"
            yield from ((path, json.loads(record)) for path, record in self._ledger.execute(query))

    def listed(self) -> Iterator[tuple[str, str, str]]:
        """The path, title and description of each page whose file is there, those of earlier runs too."""
        with self._errors():
            rows = self._ledger.execute("SELECT path, title, description FROM pages ORDER BY folded")
            yield from (row for row in rows if os.path.isfile(self.path / row[0]))

    def _is_inside(self, name: str) -> bool:
        return Path(os.path.realpath(self.path / name)).is_relative_to(self._real)

    def write(self, name: str, text: str) -> Change:
        """A file is left as it is unless it is absent, or still holds what we last wrote."""
        file, data = self.path / name, text.encode(errors="replace")
        if not self._is_inside(name) or file.is_symlink() or (file.exists() and not file.is_file()):
            return "left"
        with self._errors(), disk_errors("read", file):
            old = file.read_bytes() if file.exists() else None
            ours = self._ledger.execute("SELECT digest FROM files WHERE path = ?", (name,)).fetchone()
            if old not in (None, data) and ours != (sha256(old or b"").digest(),):
                return "left"
            if old != data:
                write_atomically(file, data)
            self._ledger.execute("REPLACE INTO files VALUES (?, ?)", (name, sha256(data).digest()))
        return "unchanged" if old == data else "written"
