"""Pages on the local disk: one file, standard input, and the pages of a folder."""

import os
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from hyperslice.core.errors import SourceError
from hyperslice.core.office import OFFICE_NAME, reads_office
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.fetch.limits import check_body

_PAGE_NAME = re.compile(r"\.([sx]?html?|xml|pdf|txt|mdx?|markdown)(\.gz)?$", re.IGNORECASE)
_WARC_NAME = re.compile(r"\.(warc|wet)(\.gz|\.zst|\.lz4)?(\.open)?$", re.IGNORECASE)
_NOT_A_PAGE = re.compile(r"^(robots\.txt|sitemap.*\.xml(\.gz)?)$|\.(css|m?js|json|map|svg|png|jpe?g|gif|woff2?)$", re.I)
_HTML_START = re.compile(rb"<(!doctype\s+html|html|head|title|body)[\s>]", re.IGNORECASE)
_GZIP = b"\x1f\x8b"


def file_url(path: str | os.PathLike[str]) -> str:
    return Path(os.path.abspath(path)).as_uri()


def path_from_url(url: str) -> str | None:
    """The path that a resolved file: address names, or None if it is on another machine."""
    parts = urlsplit(url)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    return None if parts.netloc else path.removeprefix("/") if os.name == "nt" else path


def unreadable(error: OSError | ValueError, url: str) -> SourceError:
    if isinstance(error, FileNotFoundError):
        return SourceError("missing", "no such file or folder", url)
    return SourceError("missing", f"cannot be read: {getattr(error, 'strerror', None) or error}", url)


def read_file(file: str | int, url: str, options: FetchOptions) -> Resource:
    """The page in a file, given by path or descriptor, and unpacked if it is gzipped."""
    most = max(options.max_html_bytes, options.max_pdf_bytes) + 1
    try:
        with open(file, "rb", closefd=isinstance(file, str)) as stream:
            # Asking for `most` at once would allocate that much for every file.
            body = stream.read(min(os.fstat(stream.fileno()).st_size + 1, most))
            if stream.peek(1):
                body += stream.read(most - len(body))
    except (OSError, ValueError) as error:
        raise unreadable(error, url) from None
    if body.startswith(_GZIP):
        body = _gunzip(body, url, most)
    check_body(url, body, options)
    return Resource(url, body, private=True)


def _gunzip(packed: bytes, url: str, most: int) -> bytes:
    from gzip import GzipFile

    try:
        return GzipFile(fileobj=BytesIO(packed)).read(most)
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError("damaged", f"a damaged gzip file: {error}", url) from None


def _start_of(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            return stream.read(1024)
    except OSError:
        return b""


def is_warc(path: str) -> bool:
    """Whether a regular file is a web archive, by its name or else by its first bytes."""
    if _WARC_NAME.search(path):
        return True
    if _PAGE_NAME.search(path) or OFFICE_NAME.search(path):
        return False
    start = _start_of(path)
    try:
        return (zlib.decompressobj(31).decompress(start, 8) if start.startswith(_GZIP) else start).startswith(b"WARC/")
    except zlib.error:
        return False


def is_page_file(path: str) -> bool:
    """Whether a file that the user did not name is worth reading: by its name, or because it starts like HTML."""
    name = os.path.basename(path)
    if _NOT_A_PAGE.search(name) or not os.path.isfile(path):
        return False
    if OFFICE_NAME.search(name):
        return reads_office() and not name.startswith("~$")  # which marks a file that Word has open
    return bool(_PAGE_NAME.search(name) or _WARC_NAME.search(name) or _HTML_START.search(_start_of(path)))


def folder_files(folder: str) -> Iterator[str]:
    """The pages and archives under a folder, in order of name, each folder's own files before its subfolders.

    Hidden files, links to folders and the NAME_files folder of a page saved by a browser are left out.
    A folder that cannot be listed is yielded itself, so that reading it gives the reason.
    """
    refused: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=refused.append):
        attachments = {f"{os.path.splitext(name)[0]}_files" for name in names}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in attachments)
        paths = (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(is_page_file, paths)
    yield from (str(error.filename) for error in refused)
