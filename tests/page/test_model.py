import gc
import random
import weakref

import pytest

from hyperslice.core.resource import Resource
from hyperslice.core.urls import resolve
from hyperslice.page.dates import iso_date
from hyperslice.page.dom import parse_html
from hyperslice.page.links import Addresses
from hyperslice.page.parse import parse
from hyperslice.page.problems import find_problem


def page_of(markup, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return parse(Resource("http://h/d/p", markup.encode(), {"content-type": "text/html; charset=utf-8", **headers}))


def json_ld(source):
    return f'<script type="application/ld+json">{source}</script>'


def test_blocks_know_their_place():
    page = page_of(
        '<section id="top"><h1>Tides<a class="headerlink" href="#top">¶</a></h1>'
        '<h2><a name="api"></a>API <a href="#api">§</a></h2>'
        '<dl><dt id="f">f(x)<dt>g(x)<dd><p>Both <span id="late">rise</span>.<pre>f(1)</pre></dl>'
        '<div class="note"><h2>Note</h2><p>Careful.</div>'
        '<table id="t"><tr><th>Port<th>Height<tr><td>Looe<td>5</table>'
    )
    assert [(b.kind, b.text, b.anchor, b.headings, b.context) for b in page.blocks] == [
        ("heading", "Tides", "top", (), ""),
        ("heading", "API", "api", ("Tides",), ""),
        ("term", "f(x)", "f", ("Tides", "API"), ""),
        ("term", "g(x)", "f", ("Tides", "API"), ""),
        ("definition", "Both rise.", "f", ("Tides", "API"), "f(x); g(x)"),
        ("code", "f(1)", "late", ("Tides", "API"), "f(x); g(x)"),
        ("heading", "Note", "late", ("Tides", "API"), ""),
        ("paragraph", "Careful.", "late", ("Tides", "API", "Note"), ""),
        ("row", "Port | Height", "t", ("Tides", "API"), ""),
        ("row", "Looe | 5", "t", ("Tides", "API"), "Port | Height"),
    ]


def test_an_index_entry_has_only_its_own_term():
    page = page_of('<dl><dt><a href="a">A</a><dt><a href="b">B</a><dd>under B</dl>')
    assert page.blocks[-1].context == "B"


def test_links_of_the_whole_page():
    page = page_of(
        '<p>x</p><p><a href="a#f" rel="ugc NoFollow" title=" T ">one</a> <a href="/b"><img alt="two"></a></p>'
        '<a hidden href="c">three</a><a href="javascript:x()">no</a><a href="http://[">no</a>'
        '<pre><a href="d">four</a></pre><a href="e"><h3>five</h3><p>six</p></a><iframe src="f"></iframe>'
    )
    assert [(link.url, link.text, link.title, link.nofollow, link.block) for link in page.links] == [
        ("http://h/d/a#f", "one", "T", True, 1),
        ("http://h/b", "two", "", False, 1),
        ("http://h/d/c", "three", "", False, None),
        ("http://h/d/d", "four", "", False, 3),
        ("http://h/d/e", "five six", "", False, 4),
    ]
    assert [frame.url for frame in page.frames] == ["http://h/d/f"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<meta http-equiv=Refresh content=\"3; URL='n?a=1'\">", (3, "http://h/d/n?a=1")),
        ('<meta http-equiv=refresh content="0,/n">', (0, "http://h/n")),
        ('<meta http-equiv=refresh content="60">', None),
        ('<noscript><meta http-equiv=refresh content="0;url=/plain"></noscript>', None),
    ],
)
def test_refresh(markup, expected):
    assert page_of(markup).refresh == expected


@pytest.mark.parametrize(
    ("markup", "header", "expected"),
    [
        ('<meta name="ROBOTS" content="NOINDEX,follow">', "", (True, False)),
        ('<meta name="robots" content="max-image-preview:none">', "", (False, False)),
        ("", "none", (True, True)),
        ("", "otherbot: noindex, nofollow", (False, False)),
        ("", "otherbot: noindex, hyperslice: nofollow", (False, True)),
    ],
)
def test_robots_directives(markup, header, expected):
    page = page_of(markup, x_robots_tag=header)
    assert (page.noindex, page.nofollow) == expected


SPANISH = "El puerto estará cerrado durante toda la semana porque los barcos no pueden entrar con la marea baja."


@pytest.mark.parametrize(
    ("markup", "field", "expected"),
    [
        ('<title>Tides | Harbour</title><meta property="og:site_name" content="Harbour">', "title", "Tides"),
        ("<title>Tides - a guide</title><h1>Other</h1>", "title", "Tides - a guide"),
        ("<title> </title><h1>Tides</h1>", "title", "Tides"),
        ('<meta property="og:title" content="Salt &amp; sand">', "title", "Salt & sand"),
        ('<html lang="PT_br">', "language", "pt"),
        ('<meta http-equiv="Content-Language" content="id, en">', "language", "id"),
        ('<meta property="og:locale" content="ko_KR">', "language", "ko"),
        (f"<p>{SPANISH}", "language", "es"),
        ('<p>x<meta name="Description" content=" a\n b ">', "description", "a b"),
        ('<meta name="description" content=""><meta name="og:description" content="a">', "description", "a"),
        ('<meta name="citation_author" content="A"><meta name="citation_author" content="B">', "author", "A; B"),
        ('<meta property="article:author" content="https://x/a"><a rel="author">By A</a>', "author", "A"),
        (json_ld('{"@graph":[{"@type":["Article"],"author":{"@id":"#a"}},{"@id":"#a","name":"A"}]}'), "author", "A"),
        (json_ld('<!-- {"@type":"Article","author":["A &amp; B",{"name":"C"},],}; -->'), "author", "A & B; C"),
        (json_ld('{"@type":"WebSite"} {"@type":"Article","author":"A\\\'s"}'), "author", "A's"),
        (json_ld("{broken") + json_ld('{"mainEntity":{"@type":"Recipe","author":"A"}}'), "author", "A"),
        (json_ld('{"@type":"Comment","author":"A"}') + json_ld("[" * 5000) + json_ld("null"), "author", None),
        (json_ld('{"@type":"Article","author":[7,null,{"name":{}}],"datePublished":7}'), "author", None),
        ('<meta property="article:published_time" content="2021-03-04T23:30:00-08:00">', "published", "2021-03-04"),
        ('<article><time datetime="2020-01-02">then</time></article>', "published", "2020-01-02"),
        ('<meta name="date" content="0001-01-01">', "published", None),
    ],
)
def test_metadata(markup, field, expected):
    page = page_of(markup)
    assert getattr(page if field in ("title", "language") else page.metadata, field) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2021/3/14",
        "20210314",
        "March 14th, 2021",
        "Sun, 14 Mar 2021 10:00",
        "14 de marzo de 2021",
        "2021년 3월 14일",
        "14/3/2021",
    ],
)
def test_dates(text):
    assert iso_date(text) == "2021-03-14"


def test_a_date_in_doubt_is_not_guessed():
    assert [iso_date("03/04/2021"), iso_date("2021-02-30")] == [None, None]


SCRIPT = '<script src="app.js"></script>'
PROSE = "<p>The reading room is open to members on weekdays, and to everybody on the first Saturday of the month.</p>"


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        ("", "empty"),
        (f'<div id="root"></div>{SCRIPT}', "script_only"),
        (f"<body><noscript>You need to enable JavaScript to run this app.</noscript>{SCRIPT}", "script_only"),
        (f'<nav><a href="/">Home</a></nav><div id="app">Loading…</div>{SCRIPT}', "script_only"),
        (f'<nav><a href="/">Home</a></nav><div id="app"></div><footer>Terms</footer>{SCRIPT}', "script_only"),
        (f"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>{SCRIPT}", "challenge"),
        ("<h1>Please verify you are a human</h1><div class=g-recaptcha></div>", "challenge"),
        ("<h1>Sign in</h1><form><label>Name <input></label><input type=password></form>", "login"),
        (f"<h1>Hours</h1>{PROSE}<form><input type=password></form>", None),
        (f'<form style="display:none"><input type=password></form>{SCRIPT}', "script_only"),
        (f'<div id="app"></div>{"<p><a href=a>A long list of the boats that are for sale</a>" * 9}{SCRIPT}', None),
        (f"<p>Closed today.</p>{SCRIPT}", None),
        (f"<h1>JavaScript</h1><p>A language.</p>{SCRIPT}", None),
        (f'<div id="app"></div>{PROSE}{SCRIPT}', None),
        ('<frameset><frame src="a"></frameset>', None),
    ],
)
def test_problems(markup, kind):
    problem = find_problem(page_of(markup))
    assert (problem and problem.kind) == kind


def test_a_page_is_freed_without_the_cycle_collector():
    gc.collect()
    gc.disable()
    try:
        page = page_of(f"<h1>A</h1><ul><li><a href=a>b</a></ul>{PROSE}<table><tr><th>a<th>b<tr><td>c<td>d</table>")
        assert page.markdown() and page.links and page.title
        watched = [weakref.ref(page), weakref.ref(page.renderer)]
        del page
        assert [reference() for reference in watched] == [None, None]
        assert not [item for item in gc.get_objects(0) if type(item).__name__ in ("Box", "Block")]
    finally:
        gc.enable()


def test_plain_references_are_resolved_as_the_url_standard_does():
    chance = random.Random(5)
    starts = ("", "/", "//", "http://a.example", "https://A.example", "http://1.2", "http://a.0x1", "http://xn--a.b")
    parts = ("/", "/", "a", "B", ".", "..", "-", "~", "%2e", ":80", "?q", " ", "é", "\\", "\n")
    for base in ("http://u:p@host:8080/d/e?x", "file:///d/e"):
        addresses = Addresses(parse_html(""), base)
        for _ in range(5000):
            reference = chance.choice(starts) + "".join(chance.choices(parts, k=chance.randrange(6)))
            assert addresses[reference] == resolve(reference, base), reference
