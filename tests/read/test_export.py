import random
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
import yaml

import hyperslice
from hyperslice.core.resource import Resource
from hyperslice.store.export_folder import LEDGER, ExportFolder
from hyperslice.store.export_paths import folded

SITE = {
    "/": '<title>Home: "the" start</title><p>See <a href="a/b.html#x">b</a>, <a href="/gone">c</a>.</p>'
    "<pre>[b](http://h/a/b.html)</pre>",
    "/a/b.html": '<title>B</title><p>Go <a href="/index.html">home</a> now.</p>'
    "<table><tr><th>x<th>y<tr><td>-1<td>=2</table>",
}


def export(pages, out, **options):
    sources = [
        Resource(f"http://h{path}", text.encode(), {"content-type": "text/html"}) for path, text in pages.items()
    ]
    return [record["change"] for record in hyperslice.read(sources, out=out, template=False, **options)]


def test_pages_become_files_with_front_matter_and_relative_links(tmp_path):
    assert export(SITE, tmp_path) == ["written", "written"]
    _, front, body = (tmp_path / "h/index.md").read_text().split("---\n")
    assert yaml.safe_load(front)["title"] == 'Home: "the" start'
    assert body == "\nSee [b](a/b.md#x), [c](http://h/gone).\n\n```\n[b](http://h/a/b.html)\n```\n"
    assert "[home](../index.md)" in (tmp_path / "h/a/b.md").read_text()
    assert re.findall(r"\]\((.*)\)", (tmp_path / "llms.txt").read_text()) == ["h/a/b.md", "h/index.md"]


def test_tables_become_csv_files(tmp_path):
    export(SITE, tmp_path, fields="title,tables")
    assert (tmp_path / "h/a/b.table-1.csv").read_text("utf-8-sig") == "x,y\n-1,'=2\n"
    assert 'tables: ["b.table-1.csv"]' in (tmp_path / "h/a/b.md").read_text()


def test_again_it_rewrites_only_what_changed_and_what_is_its_own(tmp_path):
    (tmp_path / "h").mkdir()
    for name in ("h/index.md", "llms.txt"):
        (tmp_path / name).write_text("mine")
    changed = SITE | {"/a/b.html": "<p>New text.</p>"}
    with pytest.warns(UserWarning, match="left as it is"):
        assert export(SITE, tmp_path) == ["written", "written"]
        assert export(changed, tmp_path) == ["unchanged", "written"]
        (tmp_path / "h/a/b.md").write_text("mine")
        assert export(SITE, tmp_path) == ["unchanged", "left"]
    assert [(tmp_path / name).read_text() for name in ("h/index.md", "llms.txt", "h/a/b.md")] == ["mine"] * 3


def test_paths_are_safe_distinct_and_inside(tmp_path):
    chance = random.Random(3)
    parts = [
        "a",
        "A",
        "a.html",
        "a.md",
        "%2e%2e",
        "%2F",
        "%5C",
        "CON",
        "nul.txt",
        "é",
        "e%CC%81",
        "x" * 300,
        "a.",
        "a%20",
        "%00",
        "?q=/../",
        "",
    ]
    pages = {"/" + "/".join(chance.choices(parts, k=chance.randrange(1, 5))): f"<p>Page {n}.</p>" for n in range(250)}
    count = len(export(pages, tmp_path / "out"))
    names = [file.relative_to(tmp_path / "out/h").as_posix() for file in tmp_path.rglob("*.md") if file.is_file()]
    assert len(set(map(folded, names))) == count > 150
    assert [name for name in names if len(name) > 220 or re.search(r'[<>:"\\|?*\0]|[. ]/|(^|/)(CON|nul)\b', name)] == []


def test_a_link_that_leads_out_of_the_folder_is_not_followed(tmp_path):
    for name in ("out", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/h").symlink_to(tmp_path / "other")
    with pytest.warns(UserWarning):
        assert export(SITE, tmp_path / "out") == ["left", "left"]
    assert list((tmp_path / "other").iterdir()) == []


def test_a_folder_is_mirrored_from_the_command_line(run, tmp_path):
    (tmp_path / "site/a").mkdir(parents=True)
    (tmp_path / "site/a/b.html").write_text(SITE["/a/b.html"])
    (tmp_path / "site/index.html").write_text(SITE["/"])
    assert "2 written" in run("read", tmp_path / "site", "--out", tmp_path / "out").stderr
    assert "[b](a/b.md#x)" in (tmp_path / "out/index.md").read_text()


def test_a_ledger_that_is_busy_newer_or_damaged_is_an_error(tmp_path):
    busy = ExportFolder(tmp_path)
    with pytest.raises(hyperslice.StorageError, match="another export"):
        export(SITE, tmp_path)
    busy.close()
    (ledger := sqlite3.connect(tmp_path / LEDGER)).execute("PRAGMA user_version = 99")
    ledger.close()
    with pytest.raises(hyperslice.StorageError, match="newer hyperslice"):
        export(SITE, tmp_path)
    (tmp_path / LEDGER).write_text("not a database at all")
    with pytest.raises(hyperslice.StorageError, match="not a database"):
        export(SITE, tmp_path)


def test_a_folder_of_version_1_is_still_its_own(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "samples/export-1", tmp_path / "out")
    assert export({"/": "<p>New text.</p>"}, tmp_path / "out") == ["written"]
    assert "New text." in (tmp_path / "out/h/index.md").read_text()
