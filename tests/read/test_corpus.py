"""Sections, chunks, further fields and CSV."""

import csv
import io
import json
import random

import pytest
from markdown_it import MarkdownIt

import hyperslice
from hyperslice.core.resource import Resource

GUIDE = """<title>Guide</title><main><h1>Guide</h1><p>Read this first.</p>
<section id="boats"><span id="old-name"></span><h2>2.1. Small boats</h2><p>Boats moor at the quay.</p>
<h3 id="fees">Fees</h3><p>A night costs <span id="sum">ten</span> pounds.</p></section>
<h2 id="api">Reference</h2><dl><dt id="moor">moor(boat)</dt><dd><p>Ties it up.</p>
<dl><dt>Returns</dt><dd>The berth.</dd></dl>
</dd><dt id="sail">sail(boat)</dt><dd><p>Casts it off.</p></dd></dl></main>"""
TABLE = """<h1>Tides</h1><table><caption>June</caption>
<tr><th rowspan=2>Day<th colspan=2>Water<tr><th>High<th>Low{}</table>"""
PRODUCT = """<title>Kettle</title><h1>Kettle</h1><p>It boils a litre of water in two minutes.</p>{}"""
JSON_LD = """<script type="application/ld+json">
{"@type": "Product", "name": "Kettle", "offers": {"price": "24.50"}}</script>"""
MICRODATA = """<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" content="Kettle">
<div itemprop="offers" itemscope><meta itemprop="price" content="24.50"></div></div>"""


def page(markup):
    return Resource("http://host/a", markup.encode(), {"content-type": "text/html"})


@pytest.mark.parametrize(
    ("spot", "first", "last"),
    [
        *((spot, "2.1. Small boats", "A night costs ten pounds.") for spot in ("boats", "old-name", "small BOATS")),
        *((spot, "Fees", "A night costs ten pounds.") for spot in ("fees", "sum", ":~:text=night%20costs")),
        (":~:text=Boats%20moor", "2.1. Small boats", "Boats moor at the quay."),
        *((spot, "moor(boat)", "The berth.") for spot in ("moor", "api:~:text=The%20berth")),
        ("api", "Reference", "Casts it off."),
    ],
)
def test_a_section_is_what_holds_the_spot(tmp_path, spot, first, last):
    (tmp_path / "a.html").write_text(GUIDE)
    (record,) = hyperslice.read(f"{tmp_path / 'a.html'}#{spot}", section=True)
    lines = record["text"].splitlines()
    assert (record["title"], lines[0], lines[-1]) == ("Guide", first, last)


def test_a_section_that_is_not_there_or_not_named_is_an_error(run, serve):
    site = serve({"/": GUIDE})
    assert "no id, heading or text 'whales'" in run("read", f"{site.url}#whales", "--section").stderr
    assert "needs #ID or #HEADING" in run("read", site.url, "--section").stderr


@pytest.mark.parametrize("size", [None, 100, 300])
def test_chunks_hold_all_the_text_and_close_their_listings(size):
    for seed in range(15):
        chance, words = random.Random(seed), (f"w{number}" for number in range(10**6))
        shapes = ("<p>{}</p>", "<pre>{}</pre>", "<h2>Part</h2><p>{}</p>", "<ul><li>{}</ul>")
        texts = ["\n".join(f"A {next(words)} here." for _ in range(chance.randrange(1, 90))) for _ in range(8)]
        chunks = list(
            hyperslice.read(
                page("".join(chance.choice(shapes).format(t) for t in texts)), chunks=True, chunk_words=size
            )
        )
        assert " ".join(chunk["text"] for chunk in chunks).split() == " ".join(texts).split()
        assert all(chunk["markdown"].count("```") % 2 == 0 and "…" not in chunk["markdown"] for chunk in chunks)
        assert all(chunk["words"] == len(chunk["text"].split()) <= max(size or 0, 140) for chunk in chunks)
        assert len({chunk["id"] for chunk in chunks}) == len(chunks)


def test_a_chunks_id_outlasts_changes_elsewhere():
    before, after = (
        {chunk["id"]: chunk["text"] for chunk in hyperslice.read(page(markup), chunks=True)}
        for markup in (GUIDE, GUIDE.replace("Read this first.", "New.</p><h2>More</h2><p>Newer."))
    )
    assert [text for name, text in before.items() if name not in after] == ["Read this first."]


def test_each_chunk_of_a_table_has_its_header_over_the_right_columns():
    markup = TABLE.format("".join(f"<tr><td>Day {day}<td>{day}.5 m<td>0.{day} m" for day in range(40)))
    chunks = [chunk for chunk in hyperslice.read(page(markup), chunks=True) if "Day 3" in chunk["text"]]
    assert len(chunks) > 1
    for chunk in chunks:
        shown = MarkdownIt().enable("table").render(chunk["markdown"])
        assert "<th>Day</th>\n<th>Water High</th>\n<th>Water Low</th>" in shown.replace(" / ", " ").replace(": ", " ")


def test_headings_and_tables_are_fields():
    (record,) = hyperslice.read(page(TABLE.format("<tr><td>1<td>4.5<td>-0.2")), fields="headings,tables")
    assert record["headings"] == [{"level": 1, "text": "Tides", "id": None}]
    (table,) = record["tables"]
    assert (table["caption"], table["header"][0], len(table["header"]), table["rows"]) == (
        "June",
        "Day",
        3,
        [["1", "4.5", "-0.2"]],
    )


@pytest.mark.parametrize("data", [JSON_LD, MICRODATA], ids=["JSON-LD", "microdata"])
def test_a_stated_price_is_a_field_and_is_found(data, tmp_path):
    (tmp_path / "a.html").write_text(PRODUCT.format(data))
    (record,) = hyperslice.read(tmp_path, fields="structured,text")
    assert [(item["@type"], item["offers"]["price"]) for item in record["structured"]] == [("Product", "24.50")]
    assert "24.50" not in record["text"]
    assert hyperslice.find("price", tmp_path).fragments[0].text == "Kettle: price 24.50"


def test_csv_has_a_row_for_each_page_and_no_formula(run, tmp_path):
    (tmp_path / "a.html").write_text("<title>=1+1</title><h1>A, b</h1><p>Text.</p>")
    done = run("read", tmp_path / "none.html", tmp_path / "a.html", "--format", "csv", "--fields", "title,headings")
    failed, read = csv.DictReader(io.StringIO(done.stdout.removeprefix("\ufeff")))
    assert (bool(failed["error"]), read["title"], json.loads(read["headings"])[0]["text"]) == (True, "'=1+1", "A, b")


def test_a_topical_crawls_folder_gives_its_judgements(serve, tmp_path):
    otter = "<title>Otter</title><p>" + "The otter is a mammal that swims. Otters eat fish. " * 9
    site = serve({"/": '<title>Town</title><p>Our town has a quay.</p><a href="/otter">Otter</a>', "/otter": otter})
    hyperslice.crawl(site.url, topic="otter", out=tmp_path / "topic")
    records = hyperslice.read(tmp_path / "topic", fields="title,hot,depth")
    assert [(one["title"], one["hot"], one["depth"]) for one in records] == [("Town", False, 0), ("Otter", True, 1)]
    assert [one["title"] for one in hyperslice.read(tmp_path / "topic", hot=True)] == ["Otter"]
    with pytest.raises(hyperslice.UsageError, match="crawl with a topic"):
        list(hyperslice.read(site.url, hot=True))
