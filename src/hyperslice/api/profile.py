"""`profile show`, `merge` and `forget`: looking after a reader's profile. `profile_build` makes it.

Each takes `profile`, the file; None means the user's default. A change holds the file's lock, so the command line, a
server and their threads may all work on one profile at once.
"""

import os
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Unpack

from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.urls import authority_of, is_web, resolve
from hyperslice.learn.profile import Profile, SeenPage
from hyperslice.options.fields import checked
from hyperslice.options.learning import ForgetArguments, ProfileArguments, ShowArguments
from hyperslice.sources.addresses import has_scheme
from hyperslice.store.profiles import load_or_start, locked, profile_path, save_profile
from hyperslice.text.vectors import Vector, heaviest
from hyperslice.workers.profile_model import embedder_at_hand
from hyperslice.workers.profile_update import site_name

_INTEREST_TERMS = 10
_INTEREST_SITES = 3


def profile_show(**options: Unpack[ShowArguments]) -> dict[str, Any]:
    """The profile's `interests`, `sites`, its `count` heaviest `terms`, and the words `kept` from older pages.

    `key_terms` are those that set the interests apart. Where there is no file yet, all are empty.
    """
    options = checked(ShowArguments, options)
    path = profile_path(options["profile"])
    reader = load_or_start(path)
    interests = [
        {
            "name": interest.name,
            "pages": len(interest.pages),
            "share": round(len(interest.pages) / len(reader.pages), 4),
            "terms": _terms(reader, interest.terms, _INTEREST_TERMS),
            "sites": [site for site, _ in _sites(interest.pages)[:_INTEREST_SITES]],
        }
        for interest in reader.interests.values()
    ]
    return {
        "path": str(path),
        "pages": len(reader.pages),
        "updated": reader.updated and datetime.fromtimestamp(reader.updated, UTC).isoformat(timespec="seconds"),
        "days": reader.days,
        "interests": interests,
        "terms": _terms(reader, reader.weights, options["count"]),
        "key_terms": _terms(reader, reader.key_terms, options["count"]),
        "kept": [reader.words[term] for term in reader.kept],
        "sites": [{"site": site, "pages": pages} for site, pages in _sites(reader.pages)],
    }


def _terms(reader: Profile, weights: Vector, count: int) -> list[dict[str, Any]]:
    return [
        {"term": reader.words[term], "weight": round(weight, 4), "kept": term in reader.kept}
        for term, weight in heaviest(weights, count).items()
    ]


def _sites(pages: list[SeenPage]) -> list[tuple[str, int]]:
    return Counter(page.site for page in pages).most_common()


def profile_merge(others: Iterable[str | os.PathLike[str]], **options: Unpack[ProfileArguments]) -> dict[str, Any]:
    """Join other profiles, which are left as they are, into this one. Returns its `path`, `pages` and `interests`."""
    path = profile_path(checked(ProfileArguments, options)["profile"])
    paths = [Path(other) for other in ([others] if isinstance(others, str | os.PathLike) else others)]
    if missing := next((other for other in paths if not other.exists()), None):
        raise StorageError(f"there is no profile at {missing}")
    profiles = list(map(load_or_start, paths))
    with locked(path):
        own = load_or_start(path)
        merged = own.merge(*profiles, embedder=embedder_at_hand(own))
        save_profile(path, merged)
    return {
        "path": str(path),
        "pages": len(merged.pages),
        "interests": len({p.interest for p in merged.pages} - {None}),
    }


def profile_forget(**options: Unpack[ForgetArguments]) -> dict[str, Any]:
    """Remove words or sites, and do not learn them again; or delete the file. Returns the `terms` and `pages` removed.

    A word goes in all its forms, and a domain with its subdomains. `undo` lets them be learned again instead.
    """
    options = checked(ForgetArguments, options)
    words, names = list(options["terms"]), list(map(_site, options["sites"]))
    everything, undo = options["everything"], options["undo"]
    if everything == bool(words or names) or (everything and undo):
        raise UsageError("name the terms or sites to forget, or else everything (--all)")
    path = profile_path(options["profile"])
    if everything and not path.exists():
        return {"path": str(path), "terms": 0, "pages": 0}
    with locked(path):
        before = load_or_start(path)  # so that a file which is not a profile is never deleted
        if everything:
            after = Profile()
            path.resolve().unlink(missing_ok=True)
        else:
            if vague := next((word for word in words if not before.terms_for(word)), None):
                raise UsageError(f"{vague!r} has no word that a profile would hold")
            after = before.forget(words=words, sites=names, undo=undo, embedder=embedder_at_hand(before))
            save_profile(path, after)
    removed = {"terms": len(before.words) - len(after.words), "pages": len(before.pages) - len(after.pages)}
    return {"path": str(path), **removed}


def _site(text: str) -> str:
    text = text.strip().removeprefix("*.")
    url = resolve(text if has_scheme(text) else f"https://{text}")
    if not url or not (is_web(url) and authority_of(url)):
        raise UsageError(f"{text!r} is not a domain or a web address")
    return site_name(url)
