"""Who may see which sources of the index."""

import hashlib
import os

from hyperslice.core.options import FetchOptions
from hyperslice.core.urls import without_credentials
from hyperslice.store.index_reader import IndexReader


def login_of(fetch: FetchOptions, url: str = "") -> str:
    """A hash of the credentials that a fetch of this address sends, or nothing if it sends none."""
    cookies = fetch.cookies and os.path.realpath(os.path.expanduser(fetch.cookies))
    given = sorted(fetch.headers.items()), cookies, url != without_credentials(url) and url.split("/")[2]
    return hashlib.scrypt(repr(given).encode(), salt=b"hyperslice", n=1024, r=8, p=1).hex()[:24] if any(given) else ""


def is_owner(fetch: FetchOptions) -> bool:
    """A job that may read any file may read the index's too. A server's jobs may not."""
    return fetch.allow_files


def may_see(index: IndexReader, fetch: FetchOptions) -> bool:
    """Only what a job with these options would be allowed to read itself."""
    recipe = index.recipe
    if not recipe.is_site:
        return is_owner(fetch)
    has_login = not recipe.login or is_owner(fetch) or recipe.login == login_of(fetch)
    return has_login and (fetch.allow_private or not index.is_private())
