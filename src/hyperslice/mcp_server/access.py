"""What a model may name. Files are opened here and nowhere else: the jobs run with no right to read any."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import resolve
from hyperslice.sources import files
from hyperslice.sources.addresses import has_scheme, web_address
from hyperslice.sources.named import Source, expand_sources
from hyperslice.store.crawl_folder import is_crawl_folder

_MOST_BYTES = 200_000_000


class Access:
    def __init__(
        self,
        fetch: FetchOptions,
        *,
        allow_private: bool = False,
        allow_render: bool = False,
        folders: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        # Headers would go to any host that the model names, or that a page talks it into naming.
        self.fetch = replace(fetch, allow_private=allow_private, allow_files=False, headers={})
        self.may_render = allow_render or fetch.render
        self._local = replace(fetch, allow_files=True)
        self.folders = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in folders]
        for folder in self.folders:
            if not folder.is_dir():
                raise UsageError(f"--allow-folder: {folder} is not a folder")

    def locate(self, text: str) -> str | Path:
        """The web address or the allowed path that the text means. A relative path starts at an allowed folder."""
        text = text.strip()
        candidates = [path for path in self._paths(text) if self._allows(path)]
        if found := next(filter(os.path.exists, candidates), None):
            return found
        if url := web_address(text):
            return url
        if not self.folders:
            raise UsageError(
                f"{text[:200]!r} is not an http or https address. To search or read local files, "
                "ask the user to start this server with --allow-folder DIR"
            )
        # One answer for what is absent and what is forbidden, so that it tells nothing about the rest of the disk.
        raise UsageError(
            f"{text[:200]!r} is neither a web address nor a file under {', '.join(map(str, self.folders))} "
            "(hidden files are not read). Check the path, or ask the user to add its folder with --allow-folder"
        )

    def load(self, path: Path, most: int) -> tuple[list[Source], bool]:
        """The pages at a located path, and whether they are all. Being in memory, none leads on to another file."""
        pages: list[Source] = []
        size = 0
        for source in self._sources(path):
            if len(pages) >= most or size > _MOST_BYTES:
                return pages, False
            pages.append(source)
            size += len(source.content.body) if isinstance(source.content, Resource) else 0
        if not pages:
            raise UsageError(f"{path} holds no HTML, XML, PDF, Markdown or text files. Name another folder")
        return pages, True

    def _sources(self, path: Path) -> Iterator[Source]:
        for member in self._members(path):
            for source in expand_sources(Path(member), options=self._local):
                content: Resource | SourceError
                try:
                    content = source.load()
                except SourceError as error:
                    content = error
                yield Source(source.name, source.url, content=content)

    def _members(self, path: Path) -> Iterable[str | Path]:
        if not path.is_dir() or (is_crawl_folder(path) and all(map(self._is_inside, path.rglob("*")))):
            return [path]
        return (name for name in files.folder_files(str(path)) if os.path.isfile(name) and self._allows(Path(name)))

    def _paths(self, text: str) -> list[Path]:
        if has_scheme(text):
            url = resolve(text) or ""
            text = (url.startswith("file:") and files.path_from_url(url)) or ""
        if not text or "\0" in text:
            return []
        return [Path(os.path.realpath(folder / os.path.expanduser(text))) for folder in self.folders]

    def _is_inside(self, path: Path) -> bool:
        return any(map(Path(os.path.realpath(path)).is_relative_to, self.folders))

    def _allows(self, path: Path) -> bool:
        """A folder or an ordinary file that, with links resolved, is under an allowed folder and not hidden."""
        real = Path(os.path.realpath(path))
        below = (real.relative_to(folder).parts for folder in self.folders if real.is_relative_to(folder))
        visible = any(not any(part.startswith(".") for part in parts) for parts in below)
        return visible and (os.path.isfile(real) or os.path.isdir(real))
