"""Static search indexes, as the real generators wrote them: scripts/search_samples makes the samples."""

import json
import random
import tarfile
import time
from pathlib import Path

import pytest

from hyperslice import FetchOptions, Inquiry, SourceError, find
from hyperslice.core.resource import Resource
from hyperslice.discover.guides import read_guide
from hyperslice.discover.indexes.recognise import search_indexes
from hyperslice.discover.llms import llms_txt
from hyperslice.page.parse import parse

CONE = "Put a pyrometric cone on each shelf. It bends when the firing is done."
MANUALS = ["sphinx", "sphinx-old", "sphinx-folders", "mkdocs", "mkdocs-material", "mdbook"]
INDEX = "/docs/search/search_index.json"
MKDOCS = '<html lang=en><script src="search/main.js"></script><p>Welcome to the pottery and its kiln.</p>'


@pytest.fixture(scope="module")
def generated():
    with tarfile.open(Path(__file__).parents[1] / "samples" / "generated.tar.xz") as tar:
        return {member.name[2:]: tar.extractfile(member).read() for member in tar}


@pytest.fixture
def manual(generated, serve):
    def start(name):
        files = {
            f"/docs/{path.partition('/')[2]}": body for path, body in generated.items() if path.startswith(f"{name}/")
        }
        return serve(files | {path.removesuffix("index.html"): body for path, body in files.items()})

    return start


def first(result):
    return result.fragments[0].text if result.fragments else None


def budget(name):
    """The start, the index and one page. mdBook also has its contents in a frame."""
    return 3 + (name == "mdbook")


def indexes(site):
    return [path for path in site.paths if path.endswith((".js", ".json", ".inv"))]


@pytest.mark.parametrize("name", MANUALS)
def test_the_index_leads_straight_to_a_word_that_no_link_has(manual, name):
    site = manual(name)
    result = find("pyrometric", site.url + "docs/", max_pages=budget(name), explain=True)
    assert first(result) == CONE
    assert sum("search index" in page.why for page in result.pages) == 1
    assert len(site.paths) == budget(name) + 1  # with robots.txt: nothing was guessed


@pytest.mark.parametrize("name", MANUALS)
def test_it_is_found_from_a_page_in_a_folder_and_matches_other_forms(manual, name):
    site = manual(name)
    start = next(path for path in site.routes if "workshop" in path)
    assert "Saturdays" in first(find("saturday", site.url + start[1:], max_pages=budget(name)))


def test_without_site_search_it_is_left_alone(manual, run):
    site = manual("sphinx")
    run("find", "pyrometric", site.url + "docs/", "--no-site-search")
    assert len(site.paths) > 5
    assert indexes(site) == []


def test_the_inventory_stands_in_for_a_missing_or_cut_index(manual):
    for damage in (lambda body: lambda request: request.reply(status=404), lambda body: body[:300]):
        site = manual("sphinx")
        site.routes["/docs/searchindex.js"] = damage(site.routes["/docs/searchindex.js"])
        assert "top temperature" in first(find("set_soak_time", site.url + "docs/room1.html", max_pages=6))
        assert indexes(site) == ["/docs/searchindex.js", "/docs/objects.inv"]


def test_javadoc_names_the_page_of_a_method(manual):
    result = find("setSoakTime", manual("javadoc").url + "docs/", max_pages=5, explain=True)
    assert any(one.page.endswith("/pottery/Workshop.html") for one in result.fragments)
    assert any("(Javadoc)" in page.why for page in result.pages)


def test_javadoc_with_modules_asks_where_each_package_lies(serve):
    routes = {
        "/": '<script>var pathtoroot = "./";</script><p>The modules: <a href="art/module-summary.html">art</a></p>',
        "/package-search-index.js": 'packageSearchIndex = [{"l":"art","m":"art"},{"m":"art","l":"a.clay"}];',
        "/member-search-index.js": 'memberSearchIndex = [{"p":"a.clay","c":"Kiln.Door","l":"soak(int)"}];',
        "/art/a/clay/Kiln.Door.html": "<p>soak holds the top temperature.</p>",
    }
    assert first(find("soak", serve(routes).url, max_pages=7)) == "soak holds the top temperature."


def test_the_index_is_cached(manual):
    site = manual("mkdocs")
    assert [first(find(word, site.url + "docs/", max_pages=3)) for word in ("pyrometric", "cone")] == [CONE] * 2
    assert indexes(site) == [INDEX]


def index_of(*docs):
    return json.dumps({"docs": [{"location": place, "title": "A page", "text": text} for place, text in docs]})


def test_what_is_quoted_comes_from_the_page(serve):
    routes = {"/docs/": MKDOCS, INDEX: index_of(("a/", "A cone is green.")), "/docs/a/": f"<p>{CONE}</p>"}
    assert [one.text for one in find("cone", serve(routes).url + "docs/").fragments] == [CONE]


@pytest.mark.parametrize(
    "body", ["", "{}", '{"docs": [1, null]}', '{"docs": [' + "[" * 100_000, "<html>Hello", b"\xff\x00"]
)
def test_a_broken_index_costs_only_itself(serve, body):
    routes = {"/docs/": MKDOCS, INDEX: body, "/docs/a": f"<p>{CONE}</p>"}
    site = serve(routes | {"/docs/sitemap.xml": "<urlset><url><loc>/docs/a</loc></url></urlset>"})
    assert first(find("cone", site.url + "docs/")) == CONE


def test_a_huge_index_gives_what_comes_before_the_limit(serve):
    routes = {"/docs/": MKDOCS, INDEX: index_of(("a", "cone"), ("b", "x" * 20_000_000)), "/docs/a": f"<p>{CONE}</p>"}
    assert first(find("cone", serve(routes).url + "docs/")) == CONE


def test_pages_are_read_while_the_index_is_on_its_way(serve):
    def late(request):
        while "/docs/a" not in site.paths:
            time.sleep(0.01)
        request.reply(index_of())

    site = serve({"/docs/": MKDOCS + '<a href="a">more</a>', INDEX: late, "/docs/a": f"<p>{CONE}</p>"})
    result = find("cone", site.url + "docs/")
    assert (first(result), result.stopped) == (CONE, "exhausted")


def test_an_index_leads_nowhere_out_of_scope(serve):
    other = serve({"*": f"<p>{CONE}</p>"})
    site = serve({"/": "<p>Welcome.</p>", "/llms.txt": "# A", "/llms-full.txt": f"# Cone\nSource: {other.url}\n\ncone"})
    assert not find("cone", site.url).fragments
    assert "/llms-full.txt" in site.paths
    assert other.paths == []


@pytest.mark.parametrize(
    "page",
    [
        "# {title}\nSource: {url}\n\n{text}\n\n",
        "---\nurl: {url}\n---\n# {title}\n\n{text}\n\n",
        "# {title} ({url})\n\n## More\n\n{text}\n\n",
        "# {title}\r\n\r\n```sh\r\n# Room 1\r\n```\r\n{text}\r\n",
    ],
)
def test_llms_full_txt_in_its_several_forms(serve, page):
    pages = [{"title": f"Room {n}", "url": f"/{n}", "text": CONE if n == 17 else "It has shelves."} for n in range(30)]
    routes = {one["url"]: f"<p>{one['text']}</p>" for one in pages}
    routes["/llms.txt"] = "# Pottery\n" + "".join("- [{title}]({url})\n".format(**one) for one in pages)
    routes["/llms-full.txt"] = "".join(page.format(**one) for one in pages)
    site = serve(routes | {"/": "<p>Welcome.</p>"})
    assert first(find("pyrometric", site.url, max_pages=8, fetch=FetchOptions(concurrency=1))) == CONE
    assert next(path for path in site.paths if path[1:].isdigit()) == "/17"


def test_a_spoiled_index_is_read_or_refused(generated):
    chance, read = random.Random(1), 0
    for name in [*MANUALS, "javadoc"]:
        start = generated["javadoc/pottery/package-summary.html" if name == "javadoc" else f"{name}/index.html"]
        page = parse(Resource(f"http://a.org/{name}/" + "pottery/" * (name == "javadoc"), start))
        inquiry = Inquiry(page=page, keywords=["cone"], matches=lambda text: "o" in text)
        (guide,) = search_indexes(inquiry)
        body = generated[guide.url.removeprefix("http://a.org/")]
        for _ in range(60):
            at = chance.randrange(len(body))
            spoiled = (
                body[:at] + chance.choice([b"", b'"', b"9999", b"[", b"null,"]) + body[at + chance.randrange(30) :]
            )
            for reader in (guide, *llms_txt(inquiry)[:1]):
                try:
                    read += all(
                        lead.url.startswith("http") for lead in read_guide(reader, Resource(guide.url, spoiled))
                    )
                except SourceError as error:
                    assert error.kind == "damaged"
    assert read > 500
