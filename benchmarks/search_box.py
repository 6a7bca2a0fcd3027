"""A search box for a folder of pages, of the plainest kind: the ten best pages that hold every word, unstemmed."""

import re
import sqlite3
from html import escape
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qs, quote, urlsplit

from hyperslice.core.resource import Resource
from hyperslice.page.parse import parse

FORM = b'<form role="search" action="/search"><input type="search" name="q"></form>'
INDEXES = ("searchindex.js", "search/search_index.json")


class FolderSearch:
    def __init__(self, site: Path) -> None:
        self._database, self._lock = sqlite3.connect(":memory:", check_same_thread=False), Lock()
        self._database.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, title, text)")
        for file in site.rglob("*.html"):
            page = parse(Resource(file.absolute().as_uri(), file.read_bytes()), menus=False)
            row = file.relative_to(site).as_posix(), page.title, page.text()
            self._database.execute("INSERT INTO pages VALUES (?, ?, ?)", row)

    def results(self, address: str) -> bytes:
        words = re.findall(r"\w+", parse_qs(urlsplit(address).query).get("q", [""])[0])
        with self._lock:
            query = "SELECT path, title FROM pages(?) ORDER BY rank LIMIT 10"
            rows = self._database.execute(query, [" ".join(f'"{word}"' for word in words) or '""']).fetchall()
        items = "".join(f'<li><a href="/{quote(path)}">{escape(title)}</a></li>' for path, title in rows)
        return f'<meta charset="utf-8"><title>Search results</title><h1>Search results</h1><ol>{items}</ol>'.encode()


def with_form(body: bytes) -> bytes:
    return body + FORM
