"""Which of a search's sources the index answers for, and which are read live."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from math import log
from pathlib import Path

from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.urls import authority_of, identity, is_web, without_credentials
from hyperslice.crawling.scope import Scope
from hyperslice.search.options import FindOptions
from hyperslice.sources.files import file_url, is_warc, path_from_url
from hyperslice.sources.named import Source, SourceLike, to_url
from hyperslice.sources.stamps import file_stamps
from hyperslice.store.crawl_folder import is_crawl_folder
from hyperslice.store.index_access import is_owner, login_of, may_see
from hyperslice.store.index_format import index_errors, slug_of
from hyperslice.store.index_reader import IndexReader, index_folders, open_index
from hyperslice.text.words import fold, words

Wanted = Callable[[str, str], bool]
"""Whether a page, given its address and origin, is part of the search."""


@dataclass
class Covered:
    """`used` has, for each source of the index that is searched, the tests of which a page must pass one."""

    live: list[SourceLike] = field(default_factory=list)
    fallback: list[str] = field(default_factory=list)
    """Sites that are crawled only if the index has no answer."""
    used: dict[IndexReader, list[Wanted | None]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def close(self) -> None:
        for index in self.used:
            index.close()


def cover(
    named: list[SourceLike], options: FindOptions, fetch: FetchOptions, damaged: Mapping[Path, StorageError]
) -> Covered:
    """`damaged` are the index's folders that are known to be of no use."""
    places = [_place(source, fetch) for source in named]
    covered, faults, indexes = Covered(), dict(damaged), []
    for path in index_folders() if options.uses_index and (any(places) or not named) else ():
        try:
            if path not in faults and (index := open_index(path)):
                with index_errors(path):
                    indexes += [index] if may_see(index, fetch) else []
        except StorageError as error:
            faults[path] = error
    coverer = _Coverer(covered, indexes, options, fetch)
    for source, place in zip(named, places, strict=True):
        coverer.add(source, place)
    for index in () if named else indexes:
        coverer.add_whole(index)
    for index in set(indexes) - covered.used.keys():
        index.close()
    slugs = tuple(f"{slug_of(place)}-" for place in places if place)
    errors = [error for path, error in faults.items() if is_owner(fetch) and (not named or path.name.startswith(slugs))]
    if errors and not covered.used and (not named or (options.offline and any(map(is_web, filter(None, places))))):
        raise errors[0]
    covered.notices += [f"going on without a part of the index: {error}" for error in errors]
    return covered


def leading_source(covered: Covered, query: str) -> IndexReader:
    """The source in which the query's words, stop words included, are commonest. It sets the language and the model."""

    def fit(index: IndexReader) -> float:
        with index_errors(index.path):
            return sum(log(1 + index.holding(word)) for word in words(fold(query))) / log(2 + index.totals()[1])

    kinds = {language_and_model(index) for index in covered.used}
    return max(covered.used, key=fit) if len(kinds) > 1 else next(iter(covered.used))


def language_and_model(index: IndexReader) -> tuple[str | None, str | None]:
    with index_errors(index.path):
        return next((language for language, _ in index.languages() if language), None), index.fact("model")


def _place(source: SourceLike, fetch: FetchOptions) -> str | None:
    """The address or the absolute path that a source names, if the index could have it."""
    if isinstance(source, os.PathLike):
        return os.path.abspath(source) if fetch.allow_files else None
    with suppress(UsageError):
        if isinstance(source, str) and source != "-" and not source.startswith("@"):
            url = to_url(source, allow_files=fetch.allow_files)
            return url if is_web(url) else os.path.abspath(path_from_url(url) or source)
    return None


class _Coverer:
    def __init__(self, covered: Covered, indexes: list[IndexReader], options: FindOptions, fetch: FetchOptions) -> None:
        self._covered, self._options, self._fetch = covered, options, fetch
        # What was read with a login has more.
        self._indexes = sorted(indexes, key=lambda index: (not index.recipe.login, len(index.recipe.source)))
        self._filter = Scope([], "any", options.include, options.exclude).passes_filters
        self._is_filtered = bool(options.include or options.exclude)

    def _use(self, index: IndexReader, wanted: Wanted | None) -> None:
        self._covered.used.setdefault(index, []).append(wanted)

    def add_whole(self, index: IndexReader) -> None:
        source = index.recipe.source
        if index.recipe.is_site or not any(file_stamps(source).values()):  # as on a disk that is not plugged in
            self._use(index, (lambda url, _: self._filter(url)) if self._is_filtered else None)
        else:
            self._add_files(index, source)

    def add(self, source: SourceLike, place: str | None) -> None:
        if place and is_web(place):
            self._add_site(place)
            return
        holders = (index for index in self._indexes if place and not index.recipe.is_site and _holds(index, place))
        if place and (index := next(holders, None)) and any(file_stamps(place).values()):
            self._add_files(index, place)
        elif place and index and place == index.recipe.source:
            self._covered.notices.append(f"{place} cannot be read now, so only the index's copy is searched")
            self.add_whole(index)
        else:
            self._covered.live.append(source)

    def _add_files(self, index: IndexReader, path: str) -> None:
        """The files that have not changed. The others are read now, so that a folder's answers are always current."""
        recipe, now, stored = index.recipe, file_stamps(path), dict[str, set[str]]()
        with index_errors(index.path):
            for origin, stamp in index.stamps().values():
                stored.setdefault(origin, set()).add(stamp)
            is_whole = index.fact("complete")
        is_indexed = Scope([], "any", recipe.include, recipe.exclude).passes_filters
        current = set()
        for file, stamp in now.items():
            is_same = stored.get(file) == {stamp}
            is_archive = not (is_same and is_whole) and (is_crawl_folder(file) or is_warc(file))
            if is_archive:
                self._covered.live.append(Path(file))
            elif is_same:
                current.add(file)
            elif is_indexed(url := file_url(file)):
                self._covered.live.append(Source(file, url, file, folder=path, options=self._fetch))
        if current:
            is_all = current == stored.keys() and not self._is_filtered
            self._use(index, None if is_all else lambda url, origin: origin in current and self._filter(url))

    def _add_site(self, given: str) -> None:
        url, options, covered = without_credentials(given), self._options, self._covered
        key, below = identity(url), Scope([url], "path")
        sites = [index for index in self._indexes if index.recipe.is_site]
        if login_of(self._fetch, given):  # the visitor's copy lacks what the login shows
            sites = [index for index in sites if index.recipe.login]
        sites = [index for index in sites if authority_of(url) in map(authority_of, _starts(index))]
        holders = [index for index in sites if _reaches(index, url)]
        index = next((index for index in holders if _has(index, key)), None)
        one_page = options.depth == 0 or options.max_pages == 1
        scope = Scope([url, *(_starts(index) if index and _is_start(index, key) else ())], options.scope or "site")
        if index:
            scope.settle_start(url, (page[2] for page in index.addresses()) if options.scope == "path" else ())

        def wanted(page: str, _: str) -> bool:
            return identity(page) == key or (not one_page and scope.allows(page) and self._filter(page))

        is_narrow = one_page or self._is_filtered or options.scope in ("path", "host")
        parts = [] if one_page else holders[:1] or [one for one in sites if below.allows(one.recipe.source)]
        for one in [index] if index else parts:
            self._use(one, wanted if is_narrow or one.recipe.scope == "any" else None)
        if not options.offline and index and (one_page or index.fact("complete")):
            covered.fallback.append(given)
        elif not (options.offline and (index or parts)):
            covered.live.append(given)


def _holds(index: IndexReader, path: str) -> bool:
    """A single page is a start for following links, and so is never answered from a folder's index."""
    source = index.recipe.source
    if path == source:
        return not os.path.isfile(path) or is_warc(path)
    return os.path.isdir(path) and Path(path).is_relative_to(source) and not is_crawl_folder(source)


def _starts(index: IndexReader) -> list[str]:
    """With the addresses that they redirected to."""
    with index_errors(index.path):
        starts: list[str] = index.fact("starts", [index.recipe.source])
    return starts


def _is_start(index: IndexReader, key: str) -> bool:
    return key.rstrip("/") in (identity(start).rstrip("/") for start in _starts(index))


def _has(index: IndexReader, key: str) -> bool:
    with index_errors(index.path):
        return (
            _is_start(index, key)
            or index.has_page(key.rstrip("/"))
            or index.has_page(key.rstrip("/") + "/")
            or index.has_page(key)
        )


def _reaches(index: IndexReader, url: str) -> bool:
    return _has(index, identity(url)) or Scope(_starts(index), index.recipe.scope).allows(url)
