"""What PDFium finds on a page, as runs: text in one style with no wide gap, and where it stands."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

WIDE_GAP = 0.8  # between cells or columns, not between words
WORD_GAP = 0.15
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi\b", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono|courier|consol|cmtt|sftt|nimbusmon", re.IGNORECASE)
_SPELLED_OUT = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\x02": "-"})
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_FIELD_SIZE = 10.0  # points

Rectangle = tuple[float, float, float, float]
"""Left, bottom, right, top."""


class Style(NamedTuple):
    baseline: float
    size: float
    bold: bool = False
    monospaced: bool = False
    turns: int = 0
    """Quarter turns from upright. Places are given as if the page were turned to read the text."""


@dataclass(slots=True, eq=False)
class TextRun:
    text: str
    left: float
    right: float
    style: Style
    drawn: int
    """Its place in the order of drawing."""
    after_space: bool = False
    links: list[tuple[str, str]] = field(default_factory=list)
    """Words, and the address that they lead to."""


@dataclass(slots=True)
class Leaf:
    """One page."""

    runs: list[TextRun]
    bottom: float = 0.0
    top: float = 0.0


@dataclass(slots=True)
class _Glyph:
    text: str
    left: float
    right: float
    style: Style
    after_space: bool


def read_leaf(document: pypdfium2.PdfDocument, number: int) -> Leaf:
    """A page that cannot be read has no runs, and costs the others nothing."""
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            glyphs = list(_glyphs(text_page))
            _place_accents(glyphs)
            runs = _runs(glyphs, list(_links(document, page)))
            if document.formenv:
                runs += _field_values(document, page, len(runs))
            turns = Counter(glyph.style.turns for glyph in glyphs).most_common(1)
            _, bottom, _, top = _turned(page.get_bbox(), turns[0][0] if turns else 0)
            return Leaf(runs, bottom, top)
    except pypdfium2.PdfiumError:
        return Leaf([])


def _turned(box: Rectangle, turns: int) -> Rectangle:
    for _ in range(turns):
        box = (box[1], -box[2], box[3], -box[0])
    return box


def _glyphs(text_page: pypdfium2.PdfTextPage) -> Iterator[_Glyph]:
    handle, text = text_page.raw, text_page.get_text_range()
    if len(text) != text_page.count_chars():  # then places in the text are not pdfium's character numbers
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\u200b" for code in codes)
    x, y, matrix, font = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)

    def measure(index: int) -> Style | None:
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        font.value = b""
        raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(size + x.value + y.value + matrix.a + matrix.b):
            return None
        turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        baseline = _turned((x.value, y.value, x.value, y.value), turns)[1]
        bold, monospaced = bool(_BOLD.search(font.value)), bool(_MONOSPACED.search(font.value))
        return Style(round(baseline, 1), max(round(size * 2) / 2, 0.5), bold, monospaced, turns)

    box, height, style, after_space = raw.FS_RECTF(), (0.0, 0.0), None, False
    for index, character in enumerate(text):
        if character.isspace():
            after_space = after_space or character not in "\r\n"  # line ends are only pdfium's guesses
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        left, bottom, right, top = box.left, box.bottom, box.right, box.top
        if (bottom, top) != height or style is None or style.turns:  # one font on one line has one height
            height, style = (bottom, top), measure(index)
        if style is not None and math.isfinite(left + right + bottom + top):
            if style.turns:
                left, _, right, _ = _turned((left, bottom, right, top), style.turns)
            yield _Glyph(character, left, right, style, after_space)
        after_space = False


def _place_accents(glyphs: list[_Glyph]) -> None:
    """TeX draws an accent by itself, over or under its letter."""
    if not (accents := [glyph for glyph in glyphs if glyph.text in _ACCENTS and not glyph.style.monospaced]):
        return
    letters: dict[int, list[_Glyph]] = {}
    for glyph in glyphs:
        if glyph.text.isalpha() and glyph.text not in _ACCENTS:
            letters.setdefault(int(glyph.left // 20), []).append(glyph)
    for accent in accents:
        middle, style = (accent.left + accent.right) / 2, accent.style
        for letter in (one for band in (0, 1) for one in letters.get(int(middle // 20) - band, ())):
            if letter.left < middle < letter.right and abs(style.baseline - letter.style.baseline) < style.size / 2:
                letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
                accent.text, letter.after_space = "", letter.after_space and accent.after_space
                break


def _runs(glyphs: list[_Glyph], links: list[tuple[Rectangle, str]]) -> list[TextRun]:
    groups: list[list[_Glyph]] = []
    last = None
    for glyph in glyphs:
        if not glyph.text:
            continue
        gap = max(glyph.left - last.right, last.left - glyph.right) / glyph.style.size if last else 0.0
        if last is None or glyph.style != last.style or gap > WIDE_GAP:
            groups.append([])
        elif gap > 1.5 * WORD_GAP:
            glyph.after_space = True
        groups[-1].append(last := glyph)
    runs = []
    for drawn, group in enumerate(groups):
        style = group[0].style
        run = TextRun(_text(group), min(one.left for one in group), max(one.right for one in group), style, drawn)
        run.after_space = group[0].after_space
        for box, url in links:
            left, bottom, right, top = _turned(box, style.turns)
            if bottom <= style.baseline + style.size / 4 <= top:
                words = _text([one for one in group if left <= (one.left + one.right) / 2 <= right]).strip(" -")
                run.links += [(words, url)] * bool(words)
        runs.append(run)
    return runs


def _text(glyphs: list[_Glyph]) -> str:
    text = "".join([f" {glyph.text}" if glyph.after_space else glyph.text for glyph in glyphs]).strip()
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLED_OUT)


def _links(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[tuple[Rectangle, str]]:
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI and raw.FPDFLink_GetAnnotRect(link, box):
            url = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
            raw.FPDFAction_GetURIPath(document, action, url, len(url))
            yield _rectangle(box), url.value.decode(errors="replace")


def _rectangle(box: raw.FS_RECTF) -> Rectangle:
    return min(box.left, box.right), min(box.bottom, box.top), max(box.left, box.right), max(box.bottom, box.top)


def _field_values(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, drawn: int) -> list[TextRun]:
    """What was typed, chosen or ticked in a form. Passwords and hidden fields are left out, as viewers leave them."""
    runs, box = [], raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        widget = raw.FPDFPage_GetAnnot(page, index)
        if (value := _field_value(document.formenv, widget)) and raw.FPDFAnnot_GetRect(widget, box):
            left, bottom, right, top = _rectangle(box)
            style = Style(max(top - 1.5 * _FIELD_SIZE, (top + bottom) / 2 - _FIELD_SIZE / 3), _FIELD_SIZE)
            runs.append(TextRun(value, left, min(right, left + len(value) * _FIELD_SIZE / 2), style, drawn + index))
        raw.FPDFPage_CloseAnnot(widget)
    return runs


def _field_value(form: pypdfium2.PdfFormEnv, widget: raw.FPDF_ANNOTATION) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if raw.FPDFAnnot_GetFlags(widget) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
        return ""
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    size = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
    value = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetFormFieldValue(form, widget, value, size)
    return " ".join(bytes(value)[:-2].decode("utf-16-le", "replace").split())
