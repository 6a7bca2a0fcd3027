"""Size limits, and reading a local file within them."""

from pathlib import Path

from hyperslice.core.errors import SourceError
from hyperslice.core.office import ZIP, is_document, text_parts
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource
from hyperslice.core.urls import path_of


def check_size(url: str, size: int, options: FetchOptions, *, pdf: bool) -> None:
    name, limit = ("max_pdf_bytes", options.max_pdf_bytes) if pdf else ("max_html_bytes", options.max_html_bytes)
    if size > limit:
        raise SourceError("limit", f"larger than the limit of {limit:,} bytes (the setting {name})", url)


def check_body(url: str, body: bytes, options: FetchOptions) -> None:
    """An office file counts as it is once unpacked, too."""
    unpacked = sum(part.file_size for part in text_parts(body)) if body.startswith(ZIP) else 0
    check_size(url, max(len(body), unpacked), options, pdf=is_document(body))


def read_file_url(url: str, options: FetchOptions, first_bytes: int | None = None) -> Resource:
    """The file at a file: address. A folder stands for its index.html."""
    from urllib.request import url2pathname

    path = Path(url2pathname(path_of(url)))
    try:
        if path.is_dir():
            path /= "index.html"
        if path.exists() and not path.is_file():
            raise SourceError("unsupported", "not an ordinary file", url)
        with path.open("rb") as file:
            body = file.read(first_bytes or 1024)
            if first_bytes is None:
                check_size(url, path.stat().st_size, options, pdf=is_document(body))
                check_body(url, body := body + file.read(), options)
    except (OSError, ValueError) as error:
        raise SourceError("missing", str(getattr(error, "strerror", error)).lower(), url) from None
    return Resource(path.as_uri(), body, private=True)
