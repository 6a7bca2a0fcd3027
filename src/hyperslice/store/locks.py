"""Letting one process at a time write a folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hyperslice.core.errors import StorageError


@contextmanager
def exclusive(file: Path, refusal: str) -> Iterator[None]:
    """SQLite's lock on an empty database works on every system, and ends with the process however that ends."""
    with closing(sqlite3.connect(file, timeout=0.2, check_same_thread=False)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise StorageError(refusal) from None
        yield
