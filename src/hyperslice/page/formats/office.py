"""Word documents, spreadsheets and e-books as HTML."""

import datetime
import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote

from hyperslice.core.errors import MissingExtraError, SourceError, import_extra
from hyperslice.core.office import OfficeKind, text_parts
from hyperslice.core.resource import Resource
from hyperslice.page import decoding, dom
from hyperslice.page.html.tree import html_tree

_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Quote'] => blockquote > p:fresh"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_MOST_CELLS = 20_000_000  # of a sheet, the empty ones between included
_PROPERTIES = {"title": "title", "creator": "author", "description": "description", "created": "date", "date": "date"}


def office_html(body: bytes, url: str, kind: OfficeKind) -> str:
    _check_installed(url, kind)
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            parts = {part.filename: archive.read(part) for part in text_parts(body)}
        return {"docx": _docx, "xlsx": _xlsx, "epub": _epub}[kind](parts, url)
    except SourceError:
        raise
    except Exception as error:  # each library has errors of its own, and lets those of its parsers through
        raise SourceError("damaged", f"the {kind.upper()} file is damaged, and cannot be opened", url) from error


def _check_installed(url: str, kind: OfficeKind) -> None:
    if kind != "epub":
        try:
            import_extra("mammoth" if kind == "docx" else "python_calamine", "office", f"reading {kind.upper()}")
        except MissingExtraError as error:
            raise SourceError("unsupported", str(error), url) from None


def _packed(parts: dict[str, bytes]) -> io.BytesIO:
    """The libraries get only what was unpacked here, which is no larger than the archive declared."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    packed.seek(0)
    return packed


def _xml(content: bytes) -> list[tuple[str, dom.Element]]:
    """Its elements, each with its name less any prefix."""
    root = dom.parse_xml(decoding.decode_text(content, decoding.xml_encoding(content)))
    return [(element.tag.rpartition(":")[2], element) for element in root.select("*")]


def _head(properties: bytes | None) -> str:
    tags = []
    for name, element in _xml(properties) if properties else ():
        if name in _PROPERTIES and (value := html.escape(element.text.strip())):
            tags.append(
                f"<title>{value}</title>" if name == "title" else f'<meta name="{_PROPERTIES[name]}" content="{value}">'
            )
    return "".join(tags)


def _docx(parts: dict[str, bytes], url: str) -> str:
    import mammoth

    no_pictures = mammoth.images.img_element(lambda _: {})
    markup = mammoth.convert_to_html(_packed(parts), style_map=_STYLES, convert_image=no_pictures).value
    # Word has no header cells, and gives every cell a paragraph.
    markup = re.sub(
        r"(?<=<table>)<tr>(?:(?!<table>).)*?</tr>", lambda row: re.sub(r"(</?)td\b", r"\1th", row[0]), markup
    )
    return _head(parts.get("docProps/core.xml")) + re.sub(r' <a href="#(?:foot|end)note-ref-\d+">↑</a>', "", markup)


def _xlsx(parts: dict[str, bytes], url: str) -> str:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if any(_area(content) > _MOST_CELLS for content in parts.values()):
        raise SourceError("limit", f"a sheet spans more than the limit of {_MOST_CELLS:,} cells", url)
    book, markup = CalamineWorkbook.from_filelike(_packed(parts)), [_head(parts.get("docProps/core.xml"))]
    for sheet in (one for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible):
        rows = [[_cell(value) for value in row] for row in book.get_sheet_by_name(sheet.name).to_python()]
        if any(map(any, rows)):
            markup += [f'<h2 id="{html.escape(sheet.name)}">{html.escape(sheet.name)}</h2>', *_sheet(rows)]
    return "".join(markup)


def _area(content: bytes) -> int:
    cells = _FILLED_CELL.findall(content)
    last = max((column.rjust(3, b"@") for column, _ in cells), default=b"")
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
    return int(width * max((int(row) for _, row in cells), default=0))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet shows
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return html.escape(str(value).strip())


def _sheet(rows: list[list[str]]) -> Iterator[str]:
    """Empty rows part tables. Rows of one cell above a table are its titles and notes."""
    for group in (list(group) for is_filled, group in groupby(rows, any) if is_filled):
        first = next((index for index, row in enumerate(group) if sum(map(bool, row)) > 1), len(group))
        yield from (f"<p>{''.join(row)}</p>" for row in group[:first])
        if table := group[first:]:
            columns = [index for index, column in enumerate(zip(*table, strict=True)) if any(column)]
            yield "<table>"
            for number, row in enumerate(table):
                tag = "td" if number or len(table) == 1 else "th"
                yield f"<tr>{''.join(f'<{tag}>{row[index]}</{tag}>' for index in columns)}</tr>"
            yield "</table>"


def _epub(parts: dict[str, bytes], url: str) -> str:
    """The chapters in the order of the spine, each a section that is named after its file."""
    package = next(
        one.attr("full-path") or "" for name, one in _xml(parts["META-INF/container.xml"]) if name == "rootfile"
    )
    elements, folder = _xml(parts[package]), posixpath.dirname(package)
    files = {one.attr("id"): _path(folder, one.attr("href") or "") for name, one in elements if name == "item"}
    spine = (files.get(one.attr("idref")) for name, one in elements if name == "itemref")
    chapters = list(dict.fromkeys(path for path in spine if path and path in parts))
    locked = {one.attr("URI") for _, one in _xml(parts.get("META-INF/encryption.xml", b"<none/>"))}
    if locked.intersection(chapters):
        raise SourceError("login", "the EPUB is locked by its publisher", url)
    markup = [_head(parts[package])]
    for path in chapters:
        body = html_tree(Resource("file:///chapter.xhtml", parts[path]), None).select_one("body")
        for link in body.select("a[href]") if body is not None else ():
            target, _, fragment = (link.attr("href") or "").partition("#")
            if target and ":" not in target:
                link.attrs["href"] = f"#{fragment or _path(posixpath.dirname(path), target)}"
        for picture in body.select("img") if body is not None else ():
            picture.extract()
        markup.append(f'<section id="{html.escape(path)}">{body.inner_html if body is not None else ""}</section>')
    return "".join(markup)


def _path(folder: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(folder, unquote(href)))
