import datetime
import io
import json
import random
import zipfile

import docx
import openpyxl
import pytest

import hyperslice
from hyperslice.core.errors import SourceError
from hyperslice.core.resource import Resource
from hyperslice.page.formats.office import office_html
from hyperslice.page.parse import parse


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word(text="A resident's parking permit costs 40 pounds a year."):
    document = docx.Document()
    document.core_properties.title = "Parking <permits>"
    document.add_heading("Fees", 1)
    document.add_paragraph(text)
    document.add_paragraph("Bring proof of address", style="List Bullet")
    table = document.add_table(2, 2)
    for cell, value in zip(table._cells, ("Zone", "Fee", "North", "40"), strict=True):
        cell.text = value
    return saved(document)


def workbook(**cells):
    book = openpyxl.Workbook()
    book.active.title = "Bin days"
    for row in (
        ["Collections in 2026"],
        ["Street", "First day", "Bins"],
        ["Mill <Lane>", datetime.date(2026, 1, 5), 2],
    ):
        book.active.append(row)
    for name, value in cells.items():
        book.active[name] = value
    hidden = book.create_sheet("Workings")
    hidden.sheet_state, hidden["A1"] = "hidden", "draft"
    return saved(book)


def ebook(**more):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a/book.opf"/></rootfiles></container>',
        "a/book.opf": '<package xmlns:dc="d"><metadata><dc:title>Walks</dc:title></metadata><manifest>'
        '<item id="x" href="the%20end.xhtml"/><item id="y" href="start.xhtml"/></manifest>'
        '<spine><itemref idref="y"/><itemref idref="x"/></spine></package>',
        "a/the end.xhtml": "<html><head><title/></head><body><h1>Return</h1><p>Take the café path.</p></body></html>",
        "a/start.xhtml": '<html><body><h1>Start</h1><p>At the <a href="the%20end.xhtml">gate</a>.</p></body></html>',
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (parts | more).items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_word_document_keeps_its_headings_lists_and_tables():
    page = parse(Resource("http://host/download?id=3", word(), {"content-type": "application/octet-stream"}))
    assert page.title == "Parking <permits>"
    assert page.markdown().strip() == (
        "# Fees\n\nA resident's parking permit costs 40 pounds a year.\n\n- Bring proof of address\n\n"
        "| Zone | Fee |\n| --- | --- |\n| North | 40 |"
    )


def test_a_sheet_is_a_table_under_its_name_and_hidden_sheets_are_left_out():
    page = parse(Resource("http://host/bins.xlsx", workbook()))
    assert [(block.text, block.context) for block in page.blocks] == [
        ("Bin days", ""),
        ("Collections in 2026", ""),
        ("Street | First day | Bins", ""),
        ("Mill <Lane> | 2026-01-05 | 2", "Street | First day | Bins"),
    ]


def test_an_ebook_is_read_in_the_order_of_its_spine():
    page = parse(Resource("http://host/walks.epub", ebook()))
    assert [block.text for block in page.blocks] == ["Start", "At the gate.", "Return", "Take the café path."]
    assert (page.title, page.blocks[-1].anchor) == ("Walks", "a/the end.xhtml")
    assert [link.url.partition("#")[0] for link in page.links] == ["http://host/walks.epub"]


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        ("a.docx", word()[:3000], "damaged or cut short"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "locked or in an old format"),
        ("a.xlsx", workbook(XFD1000000="far"), "spans more than the limit"),
        ("a.epub", ebook(**{"a/book.opf": "<package"}), "EPUB file is damaged"),
        ("a.epub", ebook(**{"META-INF/encryption.xml": '<e><r URI="a/start.xhtml"/></e>'}), "locked by its publisher"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_says_why(name, body, message):
    with pytest.raises(SourceError, match=message):
        parse(Resource(f"http://host/{name}", body))


def test_a_spoilt_file_is_read_or_refused():
    chance, refused = random.Random(1), 0
    for kind, whole in (("docx", word()), ("xlsx", workbook()), ("epub", ebook())):
        for _ in range(10):
            body = bytearray(whole)
            body[chance.randrange(len(body))] ^= 0xFF
            try:
                assert "</" in office_html(bytes(body), "a", kind)
            except SourceError:
                refused += 1
    assert refused > 10


def test_find_follows_a_link_to_an_office_file(serve):
    start = '<h1>Council</h1><p><a href="/permits.docx">Parking permits</a> <a href="/bins.xlsx">Bins</a></p>'
    site = serve({"/": start, "/permits.docx": lambda request: request.reply(word())})
    found = hyperslice.find("parking permit costs", site.url)
    assert "40 pounds" in found.fragments[0].text


def test_a_folder_is_read_with_its_office_files_but_not_their_lock_files(run, tmp_path):
    for name, body in {"a.docx": word(), "~$a.docx": b"\x05owner", "b.XLSX": workbook(), "c.epub": ebook()}.items():
        (tmp_path / name).write_bytes(body)
    records = map(json.loads, run("read", tmp_path, "--format", "jsonl").stdout.splitlines())
    assert [record["text"].split("\n")[0] for record in records] == ["Fees", "Bin days", "Start"]


def test_the_size_limit_counts_a_file_as_it_is_once_unpacked(run, serve, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 50_000_001)
    site = serve({"/a.docx": lambda request: request.reply((tmp_path / "a.docx").read_bytes())})
    for source in (tmp_path / "a.docx", f"{site.url}a.docx"):
        assert "larger than the limit of 50,000,000 bytes" in run("read", source).stderr
