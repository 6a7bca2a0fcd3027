"""A PDF's text as HTML: a section for each page, with paragraphs, headings, list items, tables and links."""

import html
import re
from collections import Counter
from contextlib import closing
from itertools import groupby

import pypdfium2
from pypdfium2 import raw

from hyperslice.core.errors import SourceError
from hyperslice.page.formats.pdf.margins import running_rows
from hyperslice.page.formats.pdf.order import Table, in_reading_order
from hyperslice.page.formats.pdf.paragraphs import BULLET, paragraphs, runs_on
from hyperslice.page.formats.pdf.rows import LEVEL, LOWERED, RAISED, Row, joined, rows_of
from hyperslice.page.formats.pdf.runs import TextRun, read_leaf
from hyperslice.page.formats.pdf.spelling import Spelling
from hyperslice.page.formats.plain import linked

_LONGEST_HEADING = 150  # characters
_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]*){LEVEL}")
_NOTE_MARK = re.compile(rf"(^|(?<=[^\W\d]{{4}})|(?<=[.,;:”’])){RAISED}(\d[\d, ]*){LEVEL}")

_Part = list[TextRun] | Table


def pdf_html(body: bytes, url: str) -> str:
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            head = _head(document)
            document.init_forms()
            leaves = [read_leaf(document, number) for number in range(len(document))]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise SourceError("login", "the PDF is locked: save a copy without its password", url) from error
        raise SourceError("damaged", "the PDF is damaged or cut short, and cannot be opened", url) from error
    pages = [rows_of(leaf.runs) for leaf in leaves]
    writer = _Markup([piece for rows in pages for row in rows for piece in row])
    running = running_rows(leaves, pages, writer.body_size)
    contents = [_parts([row for row in rows if row not in margin]) for rows, margin in zip(pages, running, strict=True)]
    _join_cut_paragraphs(contents)
    sections = [head]
    for number, (parts, margin) in enumerate(zip(contents, running, strict=True), 1):
        footers = (f"<footer>{writer.text([joined(row)])}</footer>" for row in margin)
        sections += [f'<section id="page={number}">', *map(writer.element, parts), *footers, "</section>"]
    return "".join(sections)


def _head(document: pypdfium2.PdfDocument) -> str:
    tags = []
    for key, name in (("Title", "title"), ("Author", "author"), ("Subject", "description"), ("CreationDate", "date")):
        try:
            value = html.escape(document.get_metadata_value(key).strip())
        except UnicodeError:
            continue
        if name != "title":
            tags.append(f'<meta name="{name}" content="{value}">')
        elif not re.search(r"^untitled|\.(?:docx?|dvi|indd|pdf)$", value, re.IGNORECASE):
            tags.append(f"<title>{value}</title>")
    return "".join(tags)


def _parts(rows: list[Row]) -> list[_Part]:
    parts: list[_Part] = []
    for _, group in groupby(in_reading_order(rows), type):
        found = list(group)
        parts += paragraphs([one for one in found if isinstance(one, TextRun)])
        parts += [one for one in found if isinstance(one, Table)]
    return parts


def _join_cut_paragraphs(pages: list[list[_Part]]) -> None:
    """A paragraph that footnotes or a page's end cut belongs where it starts."""
    before: list[list[TextRun]] = []  # the last paragraph, and the larger ones that it may interrupt
    for parts in pages:
        kept: list[_Part] = []
        for part in parts:
            if isinstance(part, Table):
                before = []
            else:
                is_cut = part is parts[0]
                while before and before[-1][-1].style.size < part[0].style.size:
                    is_cut = bool(before.pop())
                if before and is_cut and runs_on(before[-1][-1], part[0]):
                    before[-1] += part
                    continue
                before = [*(one for one in before if one[-1].style.size > part[0].style.size), part]
            kept.append(part)
        parts[:] = kept


class _Markup:
    def __init__(self, pieces: list[TextRun]) -> None:
        sizes: Counter[float] = Counter()
        for piece in pieces:
            sizes[piece.style.size] += len(piece.text)
        self.body_size = sizes.most_common(1)[0][0] if sizes else 0.0
        larger = sorted((size for size in sizes if size > 1.1 * self.body_size), reverse=True)
        self._levels = {size: min(level, 5) for level, size in enumerate(larger, 1)}
        self._spelling = Spelling(piece.text for piece in pieces)

    def element(self, part: _Part) -> str:
        if isinstance(part, Table):
            tags = ["th"] + ["td"] * len(part.rows)
            if any(line.text[0].isdigit() and not line.style.bold for cell in part.rows[0] for line in cell):
                tags[0] = "td"  # figures, as where a table goes on from the page before
            rows = (
                "".join(f"<{tag}>{self.text(cell)}</{tag}>" for cell in row)
                for tag, row in zip(tags, part.rows, strict=False)
            )
            return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        if all(line.style.monospaced for line in part):
            margin = min(line.left for line in part)
            code = (" " * min(40, round((line.left - margin) / (0.6 * line.style.size))) + line.text for line in part)
            return "<pre>{}</pre>".format(_scripts(html.escape("\n".join(code))))
        text = self.text(part)
        if sum(len(line.text) for line in part) <= _LONGEST_HEADING and any(map(str.isalpha, text)):
            is_label = all(line.style.bold for line in part) and not text.endswith((".", ","))
            if level := self._levels.get(part[0].style.size) or (is_label and min(len(self._levels) + 1, 6)):
                return f"<h{level}>{text}</h{level}>"
        if bullet := BULLET.match(text):
            return f"<li>{text[bullet.end() :]}</li>"
        return f"<p>{text}</p>"

    def text(self, lines: list[TextRun]) -> str:
        rest, parts = _NOTE_MARK.sub(r"[\2]", self._spelling.join(line.text for line in lines)), []
        for words, url in (link for line in lines for link in line.links):
            before, found, after = rest.partition(words)
            if found:
                parts += [linked(before), f'<a href="{html.escape(url)}">{html.escape(found)}</a>']
                rest = after
        return _scripts("".join(parts) + linked(rest))


def _scripts(markup: str) -> str:
    return _SCRIPT.sub(lambda match: "<{0}>{1}</{0}>".format("sup" if match[1] == RAISED else "sub", match[2]), markup)
