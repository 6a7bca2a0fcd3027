"""Turning what the user named into pages: addresses, files, folders, WARC files, crawl folders and lists."""

import io
import os
import stat
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from hyperslice.core.errors import SourceError, StorageError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import resolve, without_credentials
from hyperslice.sources import files
from hyperslice.sources.addresses import has_scheme, web_address

STDIN_URL = "file:///dev/stdin"
CRAWL_FIELDS = ("hot", "relevance", "depth")
_MOST_COUNTED = 100_000  # counting more would delay the start


@dataclass(frozen=True, slots=True)
class Source:
    """One page to read."""

    name: str
    """As the user would know it."""
    url: str
    path: str | None = None
    """Set for a file of its own, whose links may lead to other files."""
    content: Resource | SourceError | None = field(default=None, repr=False)
    """Set for a page that is already in memory, or that is known to be unreadable."""
    led_private: bool | None = None
    """None for an address that the user named. For one that a resource led to, that resource's `private`."""
    folder: str | None = None
    """The named folder that it was found in, whose pages make one site."""
    options: FetchOptions = field(default=FetchOptions(), repr=False, compare=False)
    given: str | None = field(default=None, repr=False, compare=False)
    """The address that the user gave for this host, with any login in it. It is for the fetcher, and never shown."""
    crawled: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """For a page of a crawl's folder, its CRAWL_FIELDS."""

    @property
    def named_url(self) -> str:
        """What to pass to `Fetcher.name`."""
        return self.given or self.url

    @property
    def is_remote(self) -> bool:
        return self.path is None and self.content is None

    def load(self) -> Resource:
        """The bytes of a source that is not remote."""
        if isinstance(self.content, SourceError):
            raise self.content
        if self.content is not None:
            return self.content
        if self.path is None:
            raise ValueError(f"{self.url} has to be fetched")
        return files.read_file(self.path, self.url, self.options)


SourceLike: TypeAlias = str | os.PathLike[str] | Resource | Source
Sources: TypeAlias = SourceLike | Iterable[SourceLike]


def to_url(text: str | os.PathLike[str], *, allow_files: bool = True) -> str:
    """The address that the user means: a file: address for something on the disk, else a web address."""
    text = os.fspath(text)
    if allow_files and (path := _local_path(text)) is not None:
        return files.file_url(path) + ("/" if os.path.isdir(path) and os.path.abspath(path) != os.sep else "")
    if url := web_address(text):
        return url
    raise UsageError(f"{without_credentials(text)!r} is not an http or https address")


def as_iterable(sources: Sources) -> Iterable[SourceLike]:
    return [sources] if isinstance(sources, str | os.PathLike | Resource | Source) else sources


def expand_sources(sources: Sources, *, options: FetchOptions | None = None) -> Generator[Source, None, None]:
    """Each page that the sources stand for, in order, found as it is needed. `options` gives the size limits.

    What cannot be read is a Source too, whose `load` raises the reason.
    """
    expander = _Expander(options or FetchOptions())
    for source in as_iterable(sources):
        yield from expander.expand(source)


def count_sources(sources: Sources, *, allow_files: bool = True) -> int | None:
    """How many pages the sources stand for, or None if only reading them would tell."""
    sources = as_iterable(sources)
    if not isinstance(sources, list | tuple):
        return None
    counter = _Counter(FetchOptions(allow_files=allow_files))
    try:
        count = sum(1 for _ in islice(chain.from_iterable(map(counter.expand, sources)), _MOST_COUNTED))
    except _Uncountable:
        return None
    return count if count < _MOST_COUNTED else None


def _local_path(text: str) -> str | None:
    """The path that the text means, which may not exist, or None if it is an address."""
    if has_scheme(text.strip()):
        url = resolve(text)
        return files.path_from_url(url) if url and url.startswith("file:") else None
    if os.path.lexists(text):
        return text
    return None if not text.strip() or web_address(text) else os.path.expanduser(text)


def _failed(name: str, error: SourceError) -> Source:
    return Source(name, error.url or name, content=error)


def _held(page: Resource | SourceError) -> Source:
    return Source(page.url, page.url, content=page)


@dataclass
class _Expander:
    options: FetchOptions

    def expand(self, source: SourceLike) -> Iterator[Source]:
        if isinstance(source, Resource):
            yield _held(source)
        elif isinstance(source, Source):
            yield source if self.options.allow_files or source.path is None else self._refused(source.name)
        elif not isinstance(source, str | os.PathLike):
            raise UsageError(f"a source must be an address or a path, not {type(source).__name__}")
        elif not self.options.allow_files:
            yield self._remote(source) if isinstance(source, str) else self._refused(os.fspath(source))
        elif not isinstance(source, str):
            yield from self._local(os.fspath(source))
        elif source == "-":
            yield self._stream("standard input", 0, STDIN_URL)
        elif source.startswith("@") and not os.path.lexists(source):
            yield from self._or_empty(self._listed(os.path.expanduser(source[1:])), source[1:], "the list is empty")
        else:
            yield from self._named(source)

    def _named(self, text: str) -> Iterable[Source]:
        path = _local_path(text)
        return [self._remote(text)] if path is None else self._local(path)

    def _remote(self, text: str) -> Source:
        if url := web_address(text):
            return Source(without_credentials(text), without_credentials(url), given=url)
        return self._refused(text)

    def _refused(self, text: str) -> Source:
        rule = "" if self.options.allow_files else ", and local files are not allowed here"
        text = without_credentials(text)
        return _failed(text, SourceError("unsupported", f"not an http or https address{rule}", text))

    def _local(self, path: str) -> Iterator[Source]:
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError) as error:
            yield _failed(path, files.unreadable(error, files.file_url(path)))
            return
        if stat.S_ISDIR(mode):
            yield from self._or_empty(self._folder(path), path, "the folder holds no pages")
        elif stat.S_ISREG(mode):
            yield from self._file(path)
        else:
            yield self._stream(path, path, files.file_url(path))

    def _file(self, path: str, folder: str | None = None) -> Iterator[Source]:
        if files.is_warc(path):
            yield from self._or_empty(self._warc(path), path, "the WARC file holds no pages")
        else:
            yield Source(path, files.file_url(path), path, folder=folder, options=self.options)

    def _folder(self, path: str) -> Iterator[Source]:
        from hyperslice.store.crawl_folder import is_crawl_folder

        if is_crawl_folder(Path(path)):
            yield from self._crawled(path)
        else:
            for member in files.folder_files(path):
                yield from self._file(member, os.path.abspath(path))

    def _crawled(self, path: str) -> Iterator[Source]:
        from hyperslice.store.crawl_folder import stored_pages

        try:
            for page, entry in stored_pages(path):
                hot = None if entry.hot is None else bool(entry.hot)
                facts = dict(zip(CRAWL_FIELDS, (hot, entry.relevance, entry.depth), strict=True))
                yield Source(page.url, page.url, content=page, crawled=facts)
        except StorageError as error:
            yield _failed(path, SourceError("damaged", str(error), files.file_url(path)))

    def _warc(self, path: str) -> Iterator[Source]:
        from hyperslice.sources.warc import warc_pages

        for page in warc_pages(path, self.options):
            yield Source(path, page.url, content=page) if page.url.startswith("file:") else _held(page)

    def _stream(self, name: str, file: str | int, url: str) -> Source:
        """Standard input or a pipe, which can be read only once."""
        try:
            resource = files.read_file(file, url, self.options)
        except SourceError as error:
            return _failed(name, error)
        if resource.body.startswith(b"WARC/1."):
            return _failed(name, SourceError("unsupported", "a WARC file must be named, not piped", url))
        return Source(name, url, content=resource)

    def _listed(self, path: str) -> Iterator[Source]:
        from hyperslice.sources.lists import list_entries

        try:
            with self._open_list(path) as stream:
                for entry in list_entries(stream, spreadsheet=path.lower().endswith((".csv", ".tsv"))):
                    yield from self._named(beside_list(entry, path))
        except OSError as error:
            yield _failed(path, files.unreadable(error, files.file_url(path)))
        except SourceError as error:
            yield _failed(path, SourceError(error.kind, str(error), files.file_url(path)))

    def _open_list(self, path: str) -> BinaryIO:
        if path != "-" and os.path.isfile(path):
            return open(path, "rb")
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as pipe:
            return io.BytesIO(pipe.read())

    def _or_empty(self, sources: Iterator[Source], path: str, reason: str) -> Iterator[Source]:
        yield next(sources, None) or _failed(path, SourceError("empty", reason, files.file_url(path)))
        yield from sources


def beside_list(entry: str, list_path: str) -> str:
    """A relative path in a list is looked for beside the list, then in the working folder."""
    if has_scheme(entry):
        return entry
    beside = os.path.join(os.path.dirname(list_path), entry)
    return beside if os.path.lexists(beside) else entry


class _Uncountable(Exception):
    pass


class _Counter(_Expander):
    """Expands only what is cheap to expand, and can be expanded again."""

    def _crawled(self, path: str) -> Iterator[Source]:
        raise _Uncountable

    def _warc(self, path: str) -> Iterator[Source]:
        raise _Uncountable

    def _stream(self, name: str, file: str | int, url: str) -> Source:
        raise _Uncountable

    def _open_list(self, path: str) -> BinaryIO:
        if path == "-" or not os.path.isfile(path):
            raise _Uncountable
        return super()._open_list(path)
