"""The profile file: versioned JSON that only its owner can read."""

import os
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hyperslice.core.errors import StorageError
from hyperslice.core.settings import folder, load_settings
from hyperslice.learn.profile import LOCAL_SITE, Profile, SeenPage
from hyperslice.options.fields import File
from hyperslice.store.files import read_versioned, write_versioned
from hyperslice.store.shapes import all_typed, numbers, require, typed

FORMAT = "hyperslice profile"
VERSION = 1
_PAGE_FIELDS = ("key", "site", "seen", "language", "interest", "named", "counts")
_LOCK_SECONDS = 60
_LATEST_TIME = 2.5e11  # the year 9892


def profile_path(path: File | None = None) -> Path:
    """The path given, else the setting `profile` of the profile commands, else the default file."""
    path = path or load_settings().get("profile", "profile")
    return Path(path).expanduser() if isinstance(path, str | os.PathLike) else folder("data") / "profile.json"


def load_profile(path: File | None = None) -> Profile:
    """A profile to match pages against. It is an error if there is none, or if it is empty."""
    path = profile_path(path)
    profile = load_or_start(path)
    if not profile.words:
        state = f"the profile {path} is empty" if path.exists() else f"there is no profile at {path}"
        raise StorageError(f"{state}: make one with `hyperslice profile build`")
    return profile


def load_or_start(path: Path) -> Profile:
    """An empty profile where there is no file yet."""
    if not path.exists():
        return Profile()
    data = read_versioned(path, FORMAT, VERSION)
    try:
        return _profile(data)
    except (KeyError, TypeError, ValueError):
        raise StorageError(f"{path} is damaged: its data is not that of a profile") from None


def save_profile(path: Path, profile: Profile) -> None:
    pages = [{name: getattr(page, name) for name in _PAGE_FIELDS} for page in profile.pages]
    for stored, page in zip(pages, profile.pages, strict=True):
        stored |= {"meaning": b64encode(page.meaning).decode()} if page.meaning else {}
    data: dict[str, Any] = {"updated": profile.updated, "days": profile.days, "forgotten": sorted(profile.forgotten)}
    data |= {"contrasted": profile.contrasted} | ({"model": profile.model} if profile.model else {})
    write_versioned(path, FORMAT, VERSION, data | {"kept": profile.kept, "words": profile.words, "pages": pages}, True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold this from loading to saving, so that no change by another writer is lost. Reading needs no lock."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    with ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(target.with_name(f".{target.name}.lock"), _LOCK_SECONDS, mode=0o600))
        except Timeout:
            raise StorageError(f"{path} has been locked by another hyperslice for {_LOCK_SECONDS} s") from None
        except OSError as error:
            raise StorageError(f"cannot write {path}: {error.strerror}") from None
        yield


def _profile(data: dict[str, Any]) -> Profile:
    words, kept = typed(data["words"], dict), typed(data["kept"], dict)
    all_typed(words.values(), str)
    require(kept.keys() <= words.keys())
    for texts in (data["forgotten"], *kept.values()):
        all_typed(typed(texts, list), str)
    numbers([value for value in (data["days"], data["updated"]) if value is not None], 0, _LATEST_TIME)
    # Where the file does not say which pages were named, their times do: a history's pages each have their own.
    times = Counter([data["updated"], *(page["seen"] for page in typed(data["pages"], list))])
    pages = [_page(page, words, named=page["site"] == LOCAL_SITE or times[page["seen"]] > 1) for page in data["pages"]]
    forgotten, model = frozenset(data["forgotten"]), typed(data.get("model", ""), str) or None
    return Profile(
        pages=pages,
        words=words,
        kept=kept,
        forgotten=forgotten,
        days=data["days"],
        updated=data["updated"],
        model=model,
        contrasted=typed(data.get("contrasted", False), bool),
    )


def _page(data: dict[str, Any], words: dict[str, str], *, named: bool) -> SeenPage:
    counts = typed(data["counts"], dict)
    numbers(counts.values(), 1)
    numbers([data["seen"]], 0, _LATEST_TIME)
    require(counts and counts.keys() <= words.keys())
    all_typed([data["key"], data["site"], data["language"]], str)
    interest = None if data["interest"] is None else typed(data["interest"], int)
    named = typed(data.get("named", named), bool)
    meaning = b64decode(typed(data.get("meaning", ""), str), validate=True) or None
    return SeenPage(data["key"], data["site"], data["seen"], data["language"], counts, interest, named, meaning)
