import csv
import io
import json

import pytest
from lxml import etree, html
from markdown_it import MarkdownIt

from hyperslice.api.inspect import inspect
from hyperslice.api.rank import rank
from hyperslice.core.resource import Resource
from hyperslice.measure import features
from hyperslice.reports.measures import render
from hyperslice.reports.measures_xml import SCHEMA

TITLE = '=SUM(A1);@x <script>a</script> [b](c) | *d* \\| "é"'
HOSTILE = f"""<html lang=en><title>{TITLE}</title><meta name=description content="-1+1 &#27;[31m &#xffff; [bold]">
<meta name=keywords content="a,b; a"><meta name=robots content=all><p>The sea comes in. The sea goes out.</p>
<a href="/a?b&c" title="<t>">a</a><img src=a.png width=900000 height=900000><img src=b.png><embed src=c.swf>"""
FORMATS = ("text", "markdown", "json", "jsonl", "csv", "html", "xml")


@pytest.fixture
def pages(tmp_path):
    kind = {"content-type": "text/html; charset=utf-8"}
    return [tmp_path / "gone.html", Resource("https://example.org/a|b(c)", HOSTILE.encode(), kind)]


def valid(document):
    root = etree.fromstring(document.encode())
    etree.XMLSchema(file=str(SCHEMA)).assertValid(root)
    return root


def test_xml(pages):
    page, failed = valid(render(rank(pages), "xml", by=["difficulty"]))
    assert (page.get("orden"), page.get("ordenOriginal"), page.get("titulo")) == ("1", "2", TITLE)
    children = "general descripcion clasificacion flash keywords idioma links imagenes meta indices"
    assert [child.tag for child in page] == children.split()
    assert page.find("general/resultado").get("palabras") == "8"
    assert page.find("imagenes/resultado").attrib == {"cantidad": "2", "superficie": "810000000000"}
    assert page.find("links/listado/item").attrib == {"id": "1", "valor": "https://example.org/a?b&c", "titulo": "<t>"}
    assert [(word.get("id"), word.get("valor")) for word in page.find("keywords")] == [("1", "a,b; a")]
    indices = {index.get("indicador"): index.get("valor") for index in page.find("indices")}
    assert (indices["Szigriszt"], indices["Flesh"], indices["locales/cantidad"]) == ("", "118.175", "1.0")
    assert failed.get("error") == "no such file or folder"


def test_the_schema_refuses_what_is_wrong_and_is_printed(pages, run):
    with pytest.raises(etree.DocumentInvalid):
        valid(render(inspect(pages), "xml").replace('palabras="8"', 'palabras="many"'))
    keywords = '<resultado id="1" valor="a,b; a" />'
    with pytest.raises(etree.DocumentInvalid):
        valid(render(inspect(pages), "xml").replace(keywords, keywords * 2))
    assert run("inspect", "--xsd").stdout == SCHEMA.read_text("utf-8")


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_csv_cell_is_a_formula(pages, delimiter):
    rows = csv.reader(io.StringIO(render(inspect(pages), "csv")), delimiter=delimiter)
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@", "-1+"))]


def test_csv_has_every_column_even_if_the_first_page_failed(pages):
    document = render(inspect(pages), "csv")
    assert document.startswith("\ufeff")
    failed, page = csv.DictReader(io.StringIO(document[1:]))
    assert (failed["error"], failed["flesch"]) == ("no such file or folder", "")
    assert (page["words"], page["flesch"], page["szigriszt"]) == ("8", "118.175", "")
    assert float(page["flesch_kincaid"]) < 0


@pytest.mark.parametrize("by", [(), ("difficulty",), ("difficulty", "original")])
def test_page_text_stays_text(pages, by):
    records = rank(pages, by=",".join(by)) if by else list(inspect(pages, explain=True))
    as_html = MarkdownIt().enable("table").render(render(records, "markdown", by=by))
    for document in (as_html, render(records, "html", by=by, title="<script>")):
        tree = html.fromstring(document)
        assert TITLE in tree.text_content()
        assert not tree.xpath("//script | //em | //a[@href='c']")
    for output in FORMATS:
        assert "\x1b" not in render(records, output, by=by)
    assert "[bold]" in render(records, "text", by=by)


def test_rankings_say_why_a_page_is_last_and_html_has_charts(pages):
    records = rank(pages)
    for output in ("text", "markdown", "html"):
        assert "Not ranked: no such file" in render(records, output, by=["difficulty"])
    captions = html.fromstring(render(records, "html", by=["difficulty"])).xpath("//figcaption/text()")
    assert captions == ["School grade", "Key terms", "Links"]


def test_no_pages_and_no_features_still_give_whole_documents(pages, settings):
    assert (json.loads(render([], "json")), len(valid(render([], "xml")))) == ([], 0)
    settings("[plugins]\n" + "".join(f"{name} = false\n" for name in features.BUILT_IN))
    records = rank(pages)
    assert not any("plugin_errors" in record for record in records)
    valid(render(records, "xml"))
    for output in FORMATS:
        assert "example.org" in render(records, output)
        assert "example.org" in render(records, output, by=["difficulty"])


@pytest.mark.parametrize("output", ["text", "markdown", "html"])
@pytest.mark.parametrize("by", [(), ("difficulty",)])
def test_a_grade_has_its_band_and_a_short_text_a_warning(output, by):
    def report(times):
        text = "<html lang=en><p>" + "The dog is in the house. " * times
        return render(
            rank(Resource("https://example.org/", text.encode(), {"content-type": "text/html"})), output, by=by
        )

    assert "early primary" in report(16) and "too short to judge" in report(16)
    assert "early primary" in report(17) and "too short" not in report(17)
