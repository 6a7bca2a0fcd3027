"""A site's own search, and guides in general."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from hyperslice import FetchOptions, find
from hyperslice.core.resource import Resource
from hyperslice.discover.site_search.forms import search_forms
from hyperslice.discover.site_search.results import is_results_page
from hyperslice.page.parse import parse

CONE = "Put a pyrometric cone on each shelf."
FORM = '<form role="search" action="/find"><input type="hidden" name="in" value="all"><input name="q"></form>'
ROOMS = {f"/room{n}": f"<p>Room {n} has shelves.</p>" for n in range(20)}
MENU = "<nav>" + "".join(f'<a href="{path}">{path}</a> ' for path in ROOMS) + "</nav>"
OPENSEARCH = '<link rel="search" type="application/opensearchdescription+xml" href="/os.xml">'
ACTION = {"@type": "SearchAction", "target": {"urlTemplate": "/find?in=all&q={search_term_string}"}}
DOKUWIKI = Path("/usr/share/dokuwiki")


def results(request):
    asked = parse_qs(urlsplit(request.path).query)
    found = asked["in"] == ["all"] and all(word in CONE for word in asked["q"][0].split())
    items = '<p><a href="/a?highlight=cone">Heat</a> a pyrometric snippet of a cone</p>' if found else "<p>None.</p>"
    head = "<meta name=robots content=none><title>Search results</title>"
    request.reply(f"{head}{MENU}{items}<a href='{request.path}&page=2'>Next</a>")


@pytest.fixture
def pottery(serve):
    def start(head=FORM, **routes):
        home = f"<html lang=en>{head}{MENU}<p>Welcome to the pottery, whose members share the kiln.</p>"
        return serve({"/": home, "/find": results, "/a": f"<p>{CONE}</p>"} | ROOMS | routes)

    return start


def texts(query, site, **options):
    return [fragment.text for fragment in find(query, site.url, **{"max_pages": 9} | options).fragments]


def sent(site):
    return [parse_qs(urlsplit(path).query)["q"][0] for path in site.paths if path.startswith("/find")]


@pytest.mark.parametrize(
    "head", [FORM, OPENSEARCH, f'<script type="application/ld+json">{json.dumps({"potentialAction": ACTION})}</script>']
)
def test_each_way_of_announcing_a_search(pottery, head):
    way = '<Url type="text/html" template="/find?in=all&amp;q={searchTerms}&amp;p={startPage?}"/>'
    site = pottery(
        head, **{"/os.xml": f'<OpenSearchDescription><Url type="x/json" template="/no"/>{way}</OpenSearchDescription>'}
    )
    assert texts("what does pyrometric mean?", site) == [CONE]
    assert sent(site) == ["pyrometric"]
    assert "/a" in site.paths


@pytest.mark.parametrize(
    ("head", "address", "reply"),
    [
        ('<link rel="https://api.w.org/" href="/wp-json/">', "/wp-json/wp/v2/search", [{"url": "/a", "title": "Heat"}]),
        (
            '<meta name="generator" content="Discourse 3.2">',
            "/search.json",
            {"topics": [{"slug": "heat", "id": 7, "title": "Heat"}]},
        ),
        (
            '<link rel="EditURI" href="/w/api.php?action=rsd">',
            "/w/api.php",
            {"query": {"pages": [{"fullurl": "/a", "index": 1}]}},
        ),
    ],
)
def test_platforms_are_asked_in_their_own_way_and_else_by_their_form(pottery, head, address, reply):
    routes = {address: json.dumps(reply), "/t/heat/7": f"<p>{CONE}</p>"}
    site = pottery(head + FORM, **routes)
    assert texts("pyrometric", site) == [CONE]
    assert (next(path for path in site.paths if "pyrometric" in path).partition("?")[0], sent(site)) == (address, [])
    site = pottery(head + FORM, **routes, **{"/robots.txt": f"User-agent: *\nDisallow: {address}"})
    assert texts("pyrometric", site) == [CONE]
    assert not any(path.startswith(address) for path in site.paths)


def test_the_rarest_words_are_sent_then_fewer_and_never_more_than_three_times(pottery):
    site = pottery()
    result = find(
        "where do people put a pyrometric cone in the zzyzxian house", [site.url, site.url + "?again"], explain=True
    )
    assert result.fragments[0].text == CONE
    assert sent(site) == ["pyrometric zzyzxian cone", "zzyzxian cone", "pyrometric"]
    assert [page.why for page in result.pages if "/find" in page.url][
        -1
    ] == 'the site\'s own search, which was sent "pyrometric"'


@pytest.mark.parametrize(
    ("routes", "options"),
    [({"/robots.txt": "User-agent: *\nDisallow: /find"}, {}), ({}, {"site_search": False}), ({}, {"exclude": "/find"})],
)
def test_no_word_is_sent_where_that_is_not_wanted(pottery, routes, options):
    site = pottery(**routes)
    assert (texts("pyrometric", site, **options), sent(site)) == ([], [])


def test_no_word_goes_to_another_site(pottery, serve):
    other = serve({"*": results})
    texts("pyrometric", pottery(FORM.replace("/find", other.url + "find")), scope="any")
    texts("pyrometric", pottery(**{"/find": lambda r: r.reply(status=302, Location=other.url + r.path[1:])}))
    assert other.paths == []


@pytest.mark.parametrize(
    "answer",
    ["", b"\x00\x01" * 99, "<a href=/x>x</a>" * 200_000, lambda r: r.reply(status=500), lambda r: time.sleep(8)],
    ids=range(5),
)
def test_a_broken_search_costs_only_itself_and_is_shown(pottery, answer):
    site = pottery(**{"/find": answer, "/room3": f"<p>{CONE}</p>"})
    result = find("pyrometric", site.url, time=3, max_pages=12, explain=True, fetch=FetchOptions(retries=0))
    assert [fragment.text for fragment in result.fragments] == [CONE]
    assert sum("was sent" in (page.why or "") for page in result.pages) == 1


def test_a_result_may_be_in_the_menu_too(pottery):
    menu = MENU.replace("nav>", "div>")
    found = f'<title>Search results</title>{menu}<ol><li><a href="/room17">/room17</a></li></ol>'
    site = pottery(**{"/": f"{FORM}{menu}<p>Welcome.</p>", "/find": found, "/room17": f"<p>{CONE}</p>"})
    assert texts("pyrometric", site, max_pages=3) == [CONE]


def test_a_search_that_goes_straight_to_a_page(pottery):
    assert texts("pyrometric", pottery(**{"/find": lambda r: r.reply(status=302, Location="/a")})) == [CONE]


@pytest.mark.parametrize("options", [{}, {"tolerance": 0}])
def test_a_results_page_that_the_user_names_gives_links_and_no_passage(pottery, options):
    site = pottery()
    with pytest.warns(UserWarning, match="page of search results"):
        result = find("pyrometric", site.url + "find?in=all&q=cone", max_pages=2, **options)
    assert [fragment.text for fragment in result.fragments] == [CONE]


@pytest.mark.parametrize(
    ("url", "markup", "expected"),
    [
        ("/find?q=a", FORM, True),
        ("/search?query=a", "<title>Pottery</title>", True),
        ("/search/kiln/", "<title>Search Results for “kiln”</title>", True),
        ("/search/ranking/", "<title>Ranking search results</title>", False),
        ("/kiln?q=a", FORM + "<title>Kiln</title>", False),
        ("/kiln?q=a", "<form role=search><input name=q></form>", False),
        ("/search?version=2", "<title>Search results, explained</title>", False),
    ],
)
def test_what_counts_as_a_results_page(url, markup, expected):
    assert is_results_page(parse(Resource(f"http://a.org{url}", f"<html>{markup}<p>Text.</p>".encode()))) is expected


@pytest.mark.parametrize(
    ("form", "address"),
    [
        (
            '<form action="/s?old=1"><input type=search name=k><input type=submit name=go value=Go>',
            "/s?go=Go&k=%ED%95%9C",
        ),
        ('<meta charset="euc-kr"><form action=/s><input name=k><button>Search</button>', "/s?k=%C7%D1"),
        (
            "<form action=/s><input name=q><select name=in><option>a<option value=2 selected>b</select>"
            "<input type=checkbox name=c checked><input type=checkbox name=d><input type=hidden name=e disabled>",
            "/s?in=2&c=on&q=%ED%95%9C",
        ),
        ("<form action=/s method=POST><input type=search name=q>", None),
        ("<form action=/s><input type=search name=q><button formmethod=post>Go</button>", None),
        ("<form action=/s><input name=name><button>Go</button>", None),
        ("<form action=/s role=search><input name=q><input type=password name=p>", None),
        ("<form action=/s role=search><input name=q><input name=town>", None),
        ("<form action=/subscribe><input name=q placeholder='Search alerts'>", None),
        ("<form action=/s class=searchbox><input name=title><input type=hidden name=action value=edit>", None),
        ("<form action='javascript:go()'><input type=search name=q>", None),
    ],
)
def test_only_a_form_that_is_plainly_a_search_box_is_sent_as_a_browser_would(form, address):
    forms = search_forms(parse(Resource("http://a.org/", f"<html>{form}</form>".encode())))
    assert [one.url("한").removeprefix("http://a.org") for one in forms] == [address] * bool(address)


def test_a_stale_sitemap_is_given_up(pottery):
    stale = "".join(f"<url><loc>/old/pyrometric-cone-{n}</loc></url>" for n in range(100))
    site = pottery("", **{"/sitemap.xml": f"<urlset>{stale}</urlset>", "/room15": f"<p>{CONE}</p>"})
    assert texts("pyrometric cone", site, max_pages=25, fetch=FetchOptions(concurrency=1)) == [CONE]
    assert sum(path.startswith("/old/") for path in site.paths) == 3


def test_a_plug_in_adds_a_guide_and_a_faulty_one_costs_only_itself(pottery, run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from hyperslice import Guide, Suggestion\n"
        "def read(reply): return [Suggestion(*line.split()) for line in reply.body.decode().splitlines()]\n"
        "def listed(inquiry): return [Guide('/pages.txt', read, kind='index', label='mine')]\n"
        "def faulty(inquiry): raise KeyError('lost')\n"
    )
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hyperslice.guides]\nlisted = mine:listed\nfaulty = mine:faulty\n")
    site = pottery("", **{"/pages.txt": "room1 shelves\na pyrometric"})
    done = run("find", "pyrometric", site.url, "--max-pages", 3, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert CONE in done.stdout
    assert "the guide faulty failed: KeyError: 'lost'" in done.stderr


def test_the_settings_turn_the_search_off_in_every_front_end(pottery, home):
    (home / "settings.toml").write_text("[plugins]\nsite_search = false\n")
    site = pottery()
    assert (texts("pyrometric", site), sent(site)) == ([], [])


@pytest.fixture
def dokuwiki(tmp_path):
    """Debian's real DokuWiki, with its own pages and settings. Yields its address."""
    if not (DOKUWIKI.is_dir() and shutil.which("php")):
        pytest.skip("needs dokuwiki and php")
    root = tmp_path / "wiki"
    shutil.copytree(DOKUWIKI, root, ignore_dangling_symlinks=True, ignore=shutil.ignore_patterns("preload.php"))
    shutil.copytree("/etc/dokuwiki", root / "conf", ignore=shutil.ignore_patterns("local.php", "*.auth.php*"))
    settings = "<?php $conf['updatecheck'] = $conf['indexdelay'] = 0; $conf['savedir'] = './data';"
    (root / "conf" / "local.php").write_text(settings)
    for name in [
        "attic",
        "cache",
        "index",
        "locks",
        "log",
        "media",
        "media_attic",
        "media_meta",
        "meta",
        "pages",
        "tmp",
    ]:
        (root / "data" / name).mkdir(parents=True)
    pages = {f"note{n}": f"====== Note {n} ======\nServer {n} was restarted." for n in range(60)}
    pages["note41"] += "\n\nEADDRINUSE says that another program has the port."
    for name, text in (pages | {"start": "".join(f"  * [[{name}]]\n" for name in pages)}).items():
        (root / "data" / "pages" / f"{name}.txt").write_text(text)
    subprocess.run(["php", "bin/indexer.php", "-q"], cwd=root, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(["php", "-S", f"127.0.0.1:{port}"], cwd=root, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/doku.php"
        finally:
            server.kill()


def test_the_real_dokuwiki(dokuwiki):
    result = find("EADDRINUSE", dokuwiki, max_pages=3, time=None)
    assert result.fragments[0].page == dokuwiki + "?id=note41"
    assert "another program has the port" in result.fragments[0].text
    assert not find("EADDRINUSE", dokuwiki, max_pages=20, time=None, site_search=False).fragments
