"""Which sites have been asked before, so that `index add` is suggested for each once. Only hashes are kept."""

import hashlib
from contextlib import suppress

from hyperslice.core.errors import StorageError
from hyperslice.core.settings import folder
from hyperslice.store.files import read_versioned, write_versioned

_FORMAT, _VERSION = "hyperslice asked sites", 1
_MOST = 500


def note_asked(site: str, *, would_suggest: bool) -> bool:
    """Returns whether to suggest it now. The file is part of the cache, so nothing that is wrong with it matters."""
    path, key = folder("cache") / "asked-1.json", hashlib.sha256(site.encode(errors="replace")).hexdigest()[:16]
    suggested: dict[str, bool] = {}
    with suppress(StorageError, KeyError, TypeError, ValueError):
        suggested = dict(read_versioned(path, _FORMAT, _VERSION)["suggested"])
    if key in suggested and (suggested[key] or not would_suggest):
        return False
    suggested[key] = key in suggested
    with suppress(StorageError):
        write_versioned(path, _FORMAT, _VERSION, {"suggested": dict(list(suggested.items())[-_MOST:])}, private=True)
        return suggested[key]
    return False
