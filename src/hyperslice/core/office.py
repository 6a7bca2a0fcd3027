"""Telling office documents and e-books, which are ZIP archives, from other archives."""

import io
import re
import zipfile
from functools import cache
from importlib.util import find_spec
from typing import Literal

OfficeKind = Literal["docx", "xlsx", "epub"]

ZIP = b"PK\x03\x04"
OFFICE_NAME = re.compile(r"\.(docx|xlsx|epub)$", re.IGNORECASE)
_MARKS: tuple[tuple[OfficeKind, str], ...] = (
    ("epub", "META-INF/container.xml"),
    ("docx", "word/document"),
    ("xlsx", "xl/workbook.xml"),
)
_MEDIA = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|webp|svg|bin|mp[34]|o?[ot]tf|odttf|woff2?)$", re.IGNORECASE)


def text_parts(body: bytes) -> list[zipfile.ZipInfo]:
    """An archive's members, but for its pictures and fonts, which are never unpacked. None if it is no archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            return [part for part in archive.infolist() if not _MEDIA.search(part.filename)]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []


def is_document(start: bytes) -> bool:
    """Whether data opens like a PDF or an office file. They have their own size limit, and are slow to read."""
    return start.startswith(ZIP) or b"%PDF-" in start[:1024]


def office_kind(body: bytes) -> OfficeKind | None:
    names = [part.filename for part in text_parts(body)]
    return next((kind for kind, mark in _MARKS if any(name.startswith(mark) for name in names)), None)


@cache
def reads_office() -> bool:
    """Whether the `office` extra is installed. Without it, such links and files are passed over."""
    return all(map(find_spec, ("mammoth", "python_calamine")))
