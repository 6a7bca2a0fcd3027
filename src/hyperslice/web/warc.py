"""Reading the pages in a WARC file."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from typing import Any

from hyperslice.core.errors import SourceError, import_extra
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import is_web, path_of, resolve
from hyperslice.web.files import check_body, file_url, unreadable

_PAGE_TYPES = frozenset(
    (
        "text/html",
        "application/xhtml+xml",
        "application/pdf",
        "text/plain",
        "text/markdown",
        "text/xml",
        "application/xml",
    )
)
_HEADER_ROOM = 1 << 16


class _Unpacked:
    """A stream that hands over all the data before a fault, and then ends and keeps the fault."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream
        self.fault: Exception | None = None
        self.position = 0

    def read(self, size: int = -1) -> bytes:
        try:
            data = b"" if self.fault else self._stream.read1(size)
        except (OSError, EOFError, zlib.error) as error:
            self.fault, data = error, b""
        self.position += len(data)
        return data

    def tell(self) -> int:
        return self.position


def warc_pages(path: str, options: FetchOptions) -> Iterator[Resource | SourceError]:
    """Each successful response that is a page, or the reason why it cannot be read.

    If the file is damaged, the last item is an error that gives the place.
    """
    warc = import_extra("fastwarc.warc", "warc", "Reading a WARC file")
    most = max(options.max_html_bytes, options.max_pdf_bytes) + 1
    try:
        with open(path, "rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            stream = _Unpacked(gzip.GzipFile(fileobj=file) if packed else file)
            whole, start, fault = 0, None, None
            try:
                for record in warc.ArchiveIterator(stream, parse_http=False):
                    start = record.stream_pos
                    block = record.reader.read(min(record.content_length, most + _HEADER_ROOM))
                    size = len(block) + record.reader.consume()
                    if record.headers.get("Content-Length", "").strip().lstrip("0") != str(size).lstrip("0") or (
                        not record.headers.get("Content-Length")
                    ):
                        raise EOFError
                    whole, start = whole + 1, None
                    if page := _page_of(record, block, most, options):
                        yield page
            except (OSError, EOFError) as error:
                fault = error
            if cause := stream.fault or fault:
                yield SourceError("damaged", _describe(cause, whole, start, packed), file_url(path))
    except OSError as error:
        yield unreadable(error, file_url(path))


def _describe(cause: Exception, whole: int, start: int | None, packed: bool) -> str:
    place = f"record {whole + 1}"
    if start is not None:
        place += f", which starts at byte {start:,}{' of the unpacked data' if packed else ''}"
    state = f"cut off in {place}" if isinstance(cause, EOFError) else f"damaged or cut off at {place} ({cause})"
    return f"the WARC file is {state}" + ("; the records before it were read" if whole else "")


def _page_of(record: Any, block: bytes, most: int, options: FetchOptions) -> Resource | SourceError | None:
    url = resolve(record.headers.get("WARC-Target-URI", "").strip("<> "))
    kind = record.headers.get("WARC-Type", "").lower()
    if (
        not url
        or not is_web(url)
        or kind not in ("response", "resource", "conversion")
        or path_of(url) == "/robots.txt"
    ):
        return None
    headers, body = {"content-type": record.headers.get("Content-Type", "")}, block
    try:
        if kind == "response":
            record.set_bytes_payload(block)
            record.is_http = True
            record.parse_http(auto_decode="all", max_header_len=_HEADER_ROOM, quirks_mode=True)
            if record.http_headers.status_code not in (200, 203):
                return None
            headers = {name.lower(): value for name, value in record.http_headers.items()}
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type and media_type not in _PAGE_TYPES:
            return None
        if kind == "response":
            body = _read_up_to(record.reader, most)
        check_body(body, url, options)
    except (OSError, ValueError) as error:
        return SourceError("damaged", f"its response in the WARC file cannot be decoded: {error}", url)
    except SourceError as error:
        return error
    return Resource(url, body, headers)


def _read_up_to(reader: Any, most: int) -> bytes:
    body = bytearray()
    while len(body) < most and (data := reader.read(1 << 18)):
        body += data
    return bytes(body)
