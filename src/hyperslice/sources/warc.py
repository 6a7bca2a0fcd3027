"""Reading the pages in a WARC file."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from typing import Any

from hyperslice.core.errors import SourceError, import_extra
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import HTML_TYPES, Resource, joined_headers
from hyperslice.core.urls import is_web, path_of, resolve
from hyperslice.fetch.limits import check_body
from hyperslice.sources.files import file_url, unreadable

_PAGE_TYPES = (*HTML_TYPES, "application/pdf", "text/plain", "text/markdown", "text/xml", "application/xml")
_HEADER_ROOM = 1 << 16
_DECODED = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?a-zA-Z][ -~]|%PDF-)")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+[ \t]*(;[^\n]*)?\r?\n")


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

    A conversion that directly follows its original, as a rendered page does, stands in for it.
    If the file is damaged, the last item is an error that gives the place.
    """
    warc = import_extra("fastwarc.warc", "warc", "Reading a WARC file")
    most = max(options.max_html_bytes, options.max_pdf_bytes) + 1
    try:
        with open(path, "rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            stream = _Unpacked(gzip.GzipFile(fileobj=file) if packed else file)
            whole, start, fault = 0, None, None
            held: dict[str, Resource | SourceError] = {}  # the last page, by its record's id
            try:
                for record in warc.ArchiveIterator(stream, parse_http=False):
                    start = record.stream_pos
                    block = record.reader.read(min(record.content_length, most + _HEADER_ROOM))
                    if not _is_whole(record, len(block) + record.reader.consume()):
                        raise EOFError
                    whole, start = whole + 1, None
                    if page := _page_of(record, block, most, options):
                        held.pop(record.headers.get("WARC-Refers-To", "-"), None)
                        yield from held.values()
                        held = {record.headers.get("WARC-Record-ID", ""): page}
            except (OSError, EOFError) as error:
                fault = error
            yield from held.values()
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


def _is_whole(record: Any, size: int) -> bool:
    """fastwarc returns a record that is cut short, in its header or its block, without complaint."""
    declared = record.headers.get("Content-Length", "").strip()
    return declared.isdecimal() and int(declared) == size


def _page_of(record: Any, block: bytes, most: int, options: FetchOptions) -> Resource | SourceError | None:
    url = resolve(record.headers.get("WARC-Target-URI", "").strip("<> "))
    if not url or not is_web(url) or path_of(url) == "/robots.txt":
        return None
    try:
        match record.headers.get("WARC-Type", "").lower():
            case "response":
                page = _response(record, block, url, most)
            case "resource" | "conversion":
                page = Resource(url, block, {"content-type": record.headers.get("Content-Type", "")})
            case _:
                return None
        if not _is_page(page):
            return None
        if reason := record.headers.get("WARC-Truncated"):
            raise SourceError("damaged", f"the WARC file has only its beginning (WARC-Truncated: {reason})", url)
        check_body(url, page.body, options)
    except SourceError as error:
        return error
    return page


def _is_page(resource: Resource) -> bool:
    return resource.status in (200, 203) and (not resource.media_type or resource.media_type in _PAGE_TYPES)


def _response(record: Any, block: bytes, url: str, most: int) -> Resource:
    """Some crawlers store a body decoded, yet keep the headers which say that it is chunked or compressed."""
    try:
        response = _parse_http(record, block, "none")
        headers = response.http_headers
        stored = Resource(url, b"", joined_headers(headers.astuples()), headers.status_code or 0)
        if not _is_page(stored):
            return stored
        body = _read_up_to(response.reader, most)
        is_coded = "content-encoding" in stored.headers or "transfer-encoding" in stored.headers
        if is_coded and not _DECODED.match(body):
            response = _parse_http(record, block, "all" if _CHUNK_SIZE.match(body) else "content")
            body = _read_up_to(response.reader, most)
    except (OSError, ValueError) as error:
        raise SourceError("damaged", f"its response in the WARC file cannot be decoded: {error}", url) from None
    return replace(stored, body=body)


def _parse_http(record: Any, block: bytes, decode: str) -> Any:
    """A record of its own for the block, since a record parses its HTTP headers only once."""
    response = type(record)()
    response.set_bytes_payload(block)
    response.is_http = True
    response.parse_http(auto_decode=decode, max_header_len=_HEADER_ROOM, quirks_mode=True)
    return response


def _read_up_to(reader: Any, most: int) -> bytes:
    body = bytearray()
    while len(body) < most and (data := reader.read(1 << 18)):
        body += data
    return bytes(body)
