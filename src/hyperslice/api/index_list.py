"""`index list` and `index remove`."""

import os
import warnings
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.urls import is_web, without_credentials
from hyperslice.options.fields import File
from hyperslice.sources.files import path_from_url
from hyperslice.sources.named import to_url
from hyperslice.store.index_access import is_owner, may_see
from hyperslice.store.index_format import Recipe, index_errors
from hyperslice.store.index_reader import IndexedSource, folder_size, index_folders, open_index
from hyperslice.store.index_writer import delete_index

IndexSources: TypeAlias = File | Iterable[File]


def source_name(text: str, fetch: FetchOptions) -> str:
    """A web address, or the absolute path of something on the disk."""
    if text == "-":
        raise UsageError("standard input cannot be kept in the index: save it as a file first")
    url = to_url(text, allow_files=fetch.allow_files)
    return url if is_web(url) else os.path.abspath(path_from_url(url) or text)


def folders_of_source(text: str) -> list[Path]:
    """Where the index keeps a source, with a login and without. It may be named as its folder is."""
    folders = index_folders()
    if own := [path for path in folders if path.name == text]:
        return own
    name = without_credentials(source_name(text, FetchOptions()))
    wanted = {Recipe(source=name, login=login).folder for login in ("", "any")}
    if not (own := [path for path in folders if path in wanted]):
        raise UsageError(f"{name} is not in the index; `hyperslice index list` shows what is")
    return own


def listing(fetch: FetchOptions) -> tuple[list[IndexedSource], list[str]]:
    """The sources that a job with these options may see, and what is wrong with any that cannot be opened."""
    sources, faults = [], []
    for path in index_folders():
        try:
            if index := open_index(path):
                with closing(index), index_errors(path):
                    sources += [index.summary()] if may_see(index, fetch) else []
        except StorageError as error:
            faults += [str(error)] if is_owner(fetch) else []
    return sorted(sources, key=lambda source: source.source), faults


def index_list() -> list[IndexedSource]:
    """Each source of the index. One that is damaged is left out, with a warning."""
    sources, faults = listing(FetchOptions())
    for fault in faults:
        warnings.warn(fault, stacklevel=2)
    return sources


def index_remove(sources: IndexSources) -> int:
    """Forget these sources, and return the bytes that were freed. If one is not in the index, none is removed."""
    named = [sources] if isinstance(sources, str | os.PathLike) else sources
    return sum(map(remove_folder, dict.fromkeys([path for one in named for path in folders_of_source(os.fspath(one))])))


def remove_folder(path: Path) -> int:
    size = folder_size(path)
    delete_index(path)
    return size
