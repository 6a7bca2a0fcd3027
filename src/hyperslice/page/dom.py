"""The only module that imports turbohtml: trees, decoding and language detection."""

import re

import turbohtml
from turbohtml import CData as CData
from turbohtml import Comment as Comment
from turbohtml import DocumentFragment as DocumentFragment
from turbohtml import Element as Element
from turbohtml import Node as Node
from turbohtml import Text as Text

# The detector's ISO 639-3 codes, each with its two-letter code.
_LANGUAGES = (
    "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el eng:en "
    "epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka "
    "khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:no ori:or pan:pa pes:fa pol:pl "
    "por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr "
    "ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu"
)
_FORMATTING = rb"(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)"
_OPENING = re.compile(rb"(<(?=[befinstuBEFINSTUcC])(?i:" + _FORMATTING + rb"))\s[^<>]*+>")
_CLOSING = re.compile(rb"</" + _FORMATTING + rb">", re.IGNORECASE)
_LARGE, _MOST_UNCLOSED, _MOST_DIFFERENT = 300_000, 1000, 20_000


def _tamed(markup: str | bytes) -> str | bytes:
    """HTML's tree builder compares each formatting tag with all the different ones that are open, and cannot be
    interrupted. So where thousands may be open, they lose their attributes."""
    data = markup.encode(errors="replace") if isinstance(markup, str) else markup
    opened = [match[0] for match in _OPENING.finditer(data)]
    different = len(set(opened))
    if different <= _MOST_UNCLOSED or (
        different <= _MOST_DIFFERENT and len(opened) - len(_CLOSING.findall(data)) <= _MOST_UNCLOSED
    ):
        return markup
    data = _OPENING.sub(rb"\1>", data)
    return data.decode() if isinstance(markup, str) else data


def parse_html(markup: str | bytes, encoding: str | None = None) -> Element:
    """The root of the tree that a browser without scripts would build."""
    document = turbohtml.parse(
        _tamed(markup) if len(markup) > _LARGE else markup,
        encoding=encoding,
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
    return document.root or Element("html")


def parse_xml(markup: str) -> Element:
    """The root of an XML document. Raises ValueError, naming the fault and its line, if it is not well-formed."""
    try:
        return turbohtml.parse_xml(markup).root or Element("xml")
    except turbohtml.HTMLParseError as error:
        raise ValueError(
            f"{error.error.code.removeprefix('xml-').replace('-', ' ')} at line {error.error.line}"
        ) from None


def html_encoding(body: bytes, encoding: str | None = None) -> str:
    """The name of the encoding that `parse_html` reads these bytes in."""
    return turbohtml.parse(_tamed(body), encoding=encoding, detect_encoding=True).encoding or "windows-1252"


def is_encoding(label: str) -> bool:
    """Whether the WHATWG Encoding Standard knows this label."""
    try:
        turbohtml.parse(b"", encoding=label)
    except (LookupError, ValueError):
        return False
    return True


def decode(body: bytes, label: str) -> str:
    """Decode as browsers do under a WHATWG label, replacing what is malformed."""
    from turbohtml import detect  # noqa: F401  (importing it registers the whatwg-* codecs)

    return body.decode(f"whatwg-{html_encoding(b'', label)}", "replace")


def marked_codec(body: bytes) -> str | None:
    """The codec that a byte order mark names. It is one that drops the mark."""
    from turbohtml.detect import detect

    match = detect(body[:3])
    return match.encoding.removesuffix("LE").removesuffix("BE") if match.bom and match.encoding else None


def guess_encoding(body: bytes) -> str:
    """The likeliest encoding of plain text that does not declare one."""
    from turbohtml.detect import detect

    return detect(body[:65536].replace(b"<", b" ")).encoding or "windows-1252"


def detect_language(text: str) -> str | None:
    """The two-letter code of the language of a paragraph or more. It is unreliable on a few words."""
    from turbohtml.detect import detect_language as detect

    match = detect(text[:4000])
    if match.language is None or match.confidence < 0.3:
        return None
    return _LANGUAGES.partition(f"{match.language}:")[2][:2] or None
