"""What kind of document some bytes are, and what text they hold."""

import codecs
import re
from urllib.parse import urlsplit

from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.office import OFFICE_NAME, ZIP, office_kind
from hyperslice.core.resource import HTML_TYPES, Resource
from hyperslice.core.saved_text import detect_encoding
from hyperslice.page import dom
from hyperslice.page.model import PageKind

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([^\s\"';,]+)", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}encoding\s*=\s*[\"']([\w.:-]+)")
_BINARY_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_COMPOUND_FILE = b"\xd0\xcf\x11"
_SIGNATURES = (
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    ZIP,
    b"\x1f\x8b",
    b"\x7fELF",
    _COMPOUND_FILE,
)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|script|div|p|h[1-6]|table|a|b|br|ul|article|main|section|span)[\s>/]",
    re.IGNORECASE,
)
_XML_PROLOGUE = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_SUFFIXES: dict[str, PageKind] = {
    **dict.fromkeys(("html", "htm", "shtml", "xhtml", "xht"), "html"),
    **dict.fromkeys(("xml", "rss", "atom", "rdf"), "xml"),
    **dict.fromkeys(("md", "markdown", "mdx"), "markdown"),
    **dict.fromkeys(("txt", "text", "rst"), "text"),
}
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")
_TEXT_TYPES = ("application/json", "application/yaml", "application/toml", "application/x-sh")
_NOT_PROSE = ("text/css", "text/javascript", "text/event-stream")


def check_encoding(label: str) -> None:
    """Refuse an encoding that neither browsers nor Python know."""
    if not dom.is_encoding(label):
        try:
            b"abcd".decode(label, "replace")
        except (LookupError, ValueError):
            raise UsageError(f"unknown encoding {label!r}: try utf-8, windows-1252, euc-kr or the like") from None


def declared_encoding(resource: Resource) -> str | None:
    """The charset of the Content-Type header, if browsers know it."""
    match = _CHARSET.search(resource.headers.get("content-type", ""))
    return match[1] if match and dom.is_encoding(match[1]) else None


def unicode_form(body: bytes) -> str | None:
    """The codec of text that shows its encoding, by a byte order mark or by the zero bytes of UTF-16 and UTF-32."""
    if b"\0" not in body[:16]:
        return dom.marked_codec(body)
    # The parser knows no UTF-32, and UTF-16 only by its mark.
    codec = detect_encoding(body[:4096])
    return codec if codec.lower().startswith(("utf-16", "utf-32")) else None


def xml_encoding(body: bytes) -> str | None:
    match = _XML_ENCODING.match(body)
    label = match[1].decode() if match else ""
    return label if label and dom.is_encoding(label) and not label.lower().startswith("utf-16") else None


def decode_text(body: bytes, label: str | None) -> str:
    """A byte order mark decides; then the label; then UTF-8 if the bytes are that; then a guess."""
    if codec := unicode_form(body):
        return body.decode(codec, "replace")
    if label:
        return dom.decode(body, label) if dom.is_encoding(label) else body.decode(label, "replace")
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        return dom.decode(body, dom.guess_encoding(body))


def kind_of(resource: Resource) -> PageKind:
    """By the bytes where they leave no doubt, else by the media type, the name, and how the text opens."""
    body, media_type = resource.body, resource.media_type
    suffix = urlsplit(resource.url).path.rpartition(".")[2].lower()
    called_pdf = media_type == "application/pdf" or (suffix == "pdf" and media_type in _VAGUE_TYPES)
    if body[:1024].lstrip().startswith(b"%PDF-") or (called_pdf and b"%PDF-" in body[:1024]):
        return "pdf"
    if body.startswith(ZIP) and (office := office_kind(body)):
        return office
    if OFFICE_NAME.match(f".{suffix}") and body.startswith((ZIP, _COMPOUND_FILE)):
        cause = "damaged or cut short" if body.startswith(ZIP) else "locked or in an old format: save a plain copy"
        raise SourceError("damaged", f"the {suffix.upper()} file is {cause}", resource.url)
    opening = body[:4096].decode(unicode_form(body) or "latin-1", "replace").lstrip()
    is_html = bool(_HTML_START.match(opening, _XML_PROLOGUE.match(opening).end()))  # type: ignore[union-attr]
    if called_pdf and not is_html:
        return "pdf"
    kind = _named_kind(media_type, suffix, called_pdf)
    if media_type not in _VAGUE_TYPES and kind is None and not called_pdf:
        raise SourceError("unsupported", f"cannot read {media_type[:80]}: only HTML, XML, text and PDF", resource.url)
    if not is_html and _is_binary(body):
        raise SourceError("unsupported", "this is binary data, not HTML, XML, text or PDF", resource.url)
    if kind == "xml" and is_html and re.search(r"<html[\s>]", opening):
        return "html"
    if kind:
        return kind
    if is_html or (opening.startswith("<") and _HTML_START.search(opening) and not opening.startswith("<?xml")):
        return "html"
    return "xml" if re.match(r"<[?!a-zA-Z]", opening) else "text"


def _named_kind(media_type: str, suffix: str, called_pdf: bool) -> PageKind | None:
    if media_type in _VAGUE_TYPES or called_pdf:
        return _SUFFIXES.get(suffix)
    if media_type in HTML_TYPES:
        return "html"
    if media_type.endswith(("/xml", "+xml")) and not media_type.startswith("image/"):
        return "xml"
    if media_type.endswith("markdown"):
        return "markdown"
    if (media_type.startswith("text/") and media_type not in _NOT_PROSE) or media_type in _TEXT_TYPES:
        return "markdown" if _SUFFIXES.get(suffix) == "markdown" else "text"
    return None


def _is_binary(body: bytes) -> bool:
    sample = body[:2048]
    if unicode_form(sample):
        return False
    return sample.startswith(_SIGNATURES) or len(_BINARY_BYTES.findall(sample)) > 2 + len(sample) // 50
