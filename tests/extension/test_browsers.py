"""The packed extension, in real Chromium and real Firefox, against a real server."""

import subprocess
import sys
import threading
import time
from pathlib import Path
from zipfile import ZipFile

import pytest
from server.live import LiveServer, RefusingProxy, until

from extension import browsers

PACK = Path(__file__).parents[2] / "scripts" / "pack_extension.py"
STRICT = {"Content_Security_Policy": "default-src 'self'"}

GUIDE = """<!doctype html><html lang="en"><title>Harbour guide</title><link rel="stylesheet" href="/style.css">
<nav>Home and news</nav>
<main>
  <h1>Harbour guide</h1>
  Loose words about parking.
  <section><h2>Crossings</h2><p>The <b>ferry</b> leaves at nine.</p><p>Tickets are sold on board.</p></section>
  <section><h2>Eating</h2><p>The bakery opens early.</p><p id="late"></p></section>
  <ol><li>Park the car.</li><li>Buy a coffee.</li><li id="third">Board the ferries.</li></ol>
  <p class="unseen">A secret about lighthouses.</p>
  <details><summary>More</summary><p>Dogs ride the ferry free.</p></details>
  <input id="note"><textarea id="draft"></textarea><div id="editor" contenteditable>Unsent letter</div>
  <a href="/tides.html">Tide tables</a>
</main><script src="/page.js"></script>"""
SCRIPT = "document.querySelector('#late').textContent = 'Your own mooring is number 12.'"
TIDES = """<!doctype html><html lang="en"><title>Tides &lt;img src=/leak&gt;</title>
<p>🌊🌊 Spring tides flood the causeway twice a month, &lt;script&gt;alert(1)&lt;/script&gt; so plan your walk.</p>"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    subprocess.run([sys.executable, PACK, "--out", folder], check=True, capture_output=True)
    with ZipFile(next(folder.glob(f"*-{request.param}.*"))) as archive:
        archive.extractall(folder / "extension")
    (folder / "profile").mkdir()
    launch = getattr(browsers, request.param)
    with RefusingProxy() as proxy, launch(folder / "extension", folder / "profile", proxy.server_port) as browser:
        yield browser


@pytest.fixture
def browser(installed):
    yield installed
    installed.close_tabs()


@pytest.fixture
def server():
    with LiveServer(allow_private=True) as live:
        yield live


def ask(server, path, method="GET"):
    return server.ask(f"/{path}", method=method).json


def fresh_options(browser):
    options = browser.open(f"{browser.origin}/options.html")
    until(lambda: options.shows("#code") or options.shows("#unpair"))
    if options.shows("#unpair"):
        options.click("#unpair")
        options.wait_for("#code")
    return options


def enter_code(options, address, code):
    options.fill("#server", address)
    options.fill("#code", code)
    options.click("#pair")


@pytest.fixture
def options(browser, server):
    """The options page of the extension, paired with the server."""
    options = fresh_options(browser)
    enter_code(options, server.url, ask(server, "api/pairing", "POST")["code"])
    options.wait_for("#paired")
    return options


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": lambda request: request.reply(GUIDE, **STRICT),
            "/style.css": lambda r: r.reply(".unseen {display: none} nav {display: block !important}", kind="text/css"),
            "/page.js": lambda request: request.reply(SCRIPT, kind="text/javascript"),
            "/tides.html": TIDES,
        }
    )


def submit(popup, query, key="Enter", mode=None):
    popup.wait_for("#query")
    if mode:
        popup.click(f"#{mode}")
    popup.fill("#query", query)
    popup.press("#query", key)


def test_pairing_says_what_is_wrong_and_can_be_ended(browser, server, site):
    options = fresh_options(browser)
    browser.popup(browser.open(site.url)).wait_for("#status", "Pair the extension")
    options = fresh_options(browser)
    code = ask(server, "api/pairing", "POST")["code"]

    enter_code(options, "example.org", code)
    options.wait_for("#status", "must be on this computer")
    enter_code(options, site.url, code)
    options.wait_for("#status", "No hyperslice server answers")
    enter_code(options, server.url, "0000-0000")
    options.wait_for("#status", "wrong, used or expired")
    enter_code(options, server.url.removeprefix("http://"), f" {code.lower()} ")
    options.wait_for("#paired", server.url.rstrip("/"))
    assert [paired["name"] for paired in ask(server, "api/pairing")["paired"]] == [type(browser).__name__]

    options.click("#unpair")
    options.wait_for("#code")
    assert ask(server, "api/pairing") == {"paired": []}


def test_filter_tolerance_and_undo(browser, options, site):
    page = browser.open(site.url)
    before = page.value("document.documentElement.outerHTML")
    popup = browser.popup(page)

    submit(popup, "ferry", mode="exact")
    popup.wait_for("#status", "Showing 3 parts")
    shown = page.text()
    assert all(text in shown for text in ("Harbour guide", "Crossings", "The ferry leaves at nine.", "Dogs ride"))
    assert not any(text in shown for text in ("Home and news", "Loose words", "Tickets", "bakery", "Park the car"))
    assert page.value("[...CSS.highlights.get('hyperslice')].map(String)") == ["ferry", "ferries", "ferry"]
    marked = "getComputedStyle(document.querySelector('b'), '::highlight(hyperslice)').backgroundColor"
    assert page.value(marked) == "rgb(255, 224, 138)"
    assert (
        page.value("[...document.querySelectorAll('li')].map(li => getComputedStyle(li).display)") == ["list-item"] * 3
    )

    for _ in range(2):
        popup.press("#tolerance", "ArrowRight")
    until(lambda: "Tickets are sold" in page.text())
    for _ in range(2):
        popup.press("#tolerance", "ArrowLeft")
    until(lambda: page.text() == shown)

    popup.click("#undo")
    until(lambda: not popup.shows("#undo"))
    assert page.value("document.documentElement.outerHTML") == before
    assert page.value("CSS.highlights.size") == 0


def test_the_page_is_taken_as_the_user_sees_it(browser, options, site):
    page = browser.open(site.url)
    page.fill("#note", "walrus")
    page.fill("#draft", "walrus")
    popup = browser.popup(page)

    submit(popup, "mooring", mode="exact")
    popup.wait_for("#status", "Showing 1 part ")
    assert page.text().split("\n\n")[-1].strip() == "Your own mooring is number 12."
    submit(popup, "lighthouses walrus letter")
    popup.wait_for("#status", "Nothing on this page matches")
    assert "The bakery opens early." in page.text()
    assert page.value("document.querySelector('#draft').value") == "walrus"
    assert site.paths.count("/") == 1

    submit(popup, "?!")
    popup.wait_for("#status", "The query has no word in it.")


def test_shadow_trees_frames_and_trees_that_no_parser_would_build(browser, options, serve):
    site = serve(
        {
            "/": """<p id="host"></p>
                <info-card><p id="slotted">Otters sleep late.</p><p id="other">Gulls.</p></info-card>
                <iframe src="/frame"></iframe><script>
                host.append(Object.assign(document.createElement("div"), {id: "nested", innerText: "An otter den."}),
                            Object.assign(document.createElement("div"), {id: "beside", textContent: "A nest."}));
                document.querySelector("info-card").attachShadow({mode: "open"}).innerHTML =
                    "<p>Otters eat crabs.</p><p>Seals eat fish.</p><slot></slot>";</script>""",
            "/frame": "<p>Otters swim.</p><p>Crabs walk.</p>",
        }
    )
    page = browser.open(site.url)
    popup = browser.popup(page)
    submit(popup, "otter", mode="exact")
    popup.wait_for("#status", "Showing 4 parts")

    assert [page.shows(f"#{name}") for name in ("nested", "beside", "slotted", "other")] == [True, False, True, False]
    assert page.value("[...CSS.highlights.get('hyperslice')].map(String)").count("otter") == 1
    for tree in ("querySelector('info-card').shadowRoot", "querySelector('iframe').contentDocument"):
        assert page.value(f"[...document.{tree}.querySelectorAll('p')].map(p => p.checkVisibility())") == [True, False]


def test_the_filter_outlives_the_popup_and_ends_from_the_page(browser, options, site):
    page = browser.open(site.url)
    popup = browser.popup(page)
    submit(popup, "ferry", mode="exact")
    popup.wait_for("#undo")
    until(lambda: popup.value("chrome.storage.session.get().then(all => JSON.stringify(all).includes('ferry'))"))
    popup.close()

    popup = browser.popup(page)
    popup.wait_for("#status", "Showing 3 parts")
    assert popup.value("document.querySelector('#query').value") == "ferry"
    page.value("document.querySelector('hyperslice-bar').shadowRoot.querySelector('button').click()")
    assert "The bakery opens early." in page.text()

    popup.click("#filter")
    until(lambda: "bakery" not in page.text())
    page.value("history.pushState(null, '', '/elsewhere')")
    until(lambda: "bakery" in page.text())


def test_linked_pages_stream_in_as_text_and_can_be_stopped(browser, options, site):
    release = threading.Event()
    site.routes["/"] = GUIDE + '<a href="/slow.html">Spring tides and the causeway</a>'
    site.routes["/slow.html"] = lambda request: release.wait(30) and request.reply("<p>Late news of the quay.</p>")
    popup = browser.popup(browser.open(site.url))

    submit(popup, "when do spring tides flood the causeway", "Shift+Enter")
    popup.wait_for("#results", "twice a month, <script>alert(1)</script> so")
    popup.click("#stop")
    popup.wait_for("#searched", "Stopped with")

    release.set()
    popup.click("#search")
    popup.wait_for("#searched", "from 3 pages")
    assert popup.text("#results a") == "Tides <img src=/leak>"
    assert popup.value("document.querySelector('#results a').href").startswith(f"{site.url}tides.html")
    marks = popup.value("[...document.querySelectorAll('#results li:first-child mark')].map(m => m.textContent)")
    assert " ".join(marks).endswith("Spring tides flood causeway")
    assert not popup.shows("#stop")
    assert popup.value("document.querySelectorAll('#results img, #results script').length") == 0


FILLER = [f"Notice {n} is about the {thing} and its upkeep." for n, thing in enumerate(["hall", "pier", "well"] * 40)]
LINES = [
    "The market is held on Fridays.",
    "Bread is baked before dawn.",
    "Gulls nest on the roof. The lantern is <em>cleaned</em> every Monday (by hand). Paint is kept in the shed.",
    "Visitors sign the book.",
    "The stairs are steep.",
]


def flat_page(join):
    lines = [f"{line} {' '.join(FILLER[at * 5 : at * 5 + 5])}" for at, line in enumerate(LINES)]
    return (
        '<html lang=en><title>Island</title><ul><li><a href="/l">Lantern</a></li><li><a href="/m">Map</a></li></ul>'
        f"<h2>Village</h2>{join(FILLER[30:])}<h2>Lighthouse</h2>{join(lines)}<h2>Church</h2>"
        f"<p style='height: 2000px'>An old lantern hangs in the porch, and is never cleaned.</p>"
    )


@pytest.mark.parametrize("join", ["<br><br>".join, lambda lines: "".join(f"<p>{line}</p>" for line in lines)])
def test_best_passages_widen_gradually_on_a_flat_page(browser, options, serve, join):
    site = serve({"/": flat_page(join)})
    page = browser.open(site.url)
    before = page.value("document.documentElement.outerHTML")
    popup = browser.popup(page)
    submit(popup, "is the lantern cleaned every Monday")
    popup.wait_for("#status", "Passage 1 of")

    def shown():
        text = page.text()
        return [word for word in ("Monday (by hand).", "Gulls", "Bread", "market", "Village", "Map") if word in text]

    assert shown() == ["Monday (by hand).", "Gulls"]
    for key, name, count in (
        ("Left", "Sentence", 1),
        ("Right", "Paragraph", 2),
        ("Right", "Neighbours", 3),
        ("Right", "Section", 4),
    ):
        popup.press("#width", f"Arrow{key}")
        popup.wait_for("#width-value", name)
        until(lambda count=count: shown() == ["Monday (by hand).", "Gulls", "Bread", "market"][:count])
        assert "Lighthouse" in page.text()
    popup.click("#undo")
    until(lambda: page.value("document.documentElement.outerHTML") == before)
    assert [path for path in site.paths if "favicon" not in path] == ["/"]


def test_next_and_previous_bring_each_passage_into_view(browser, options, serve):
    sections = {"Porch": "An old lantern hangs here.", "Tower": "The lantern is cleaned every Monday."}
    body = "".join(f"<h2>{name}</h2><p style='height: 3000px'>{text}</p>" for name, text in sections.items())
    page = browser.open(serve({"/": f"<html lang=en><title>Island</title><main>{body}</main>"}).url)
    popup = browser.popup(page)
    ranges = "[...CSS.highlights.get('hyperslice-current')]"

    def current():
        assert page.value(f"{ranges}.map(r => r.getBoundingClientRect().top).every(y => y >= 0 && y < innerHeight)")
        return page.value(f"{ranges}.join('')")

    submit(popup, "lantern cleaned")
    popup.wait_for("#status", "Passage 1 of 2")
    assert current() == sections["Tower"]
    popup.click("#next")
    popup.wait_for("#status", "Passage 2 of 2")
    assert current() == sections["Porch"]
    page.value("document.querySelector('hyperslice-bar').shadowRoot.querySelector('[title^=Previous]').click()")
    assert current() == sections["Tower"]


def test_the_slider_leaves_a_linked_search_alone(browser, options, site):
    page = browser.open(site.url)
    popup = browser.popup(page)
    submit(popup, "tides OR ferry", "Shift+Enter")
    popup.wait_for("#searched", "from 2 pages")
    results = popup.text("#results")
    popup.press("#width", "ArrowLeft")
    popup.wait_for("#status", "Passage 1")
    assert "causeway" in results and popup.text("#results") == results


def test_an_opened_result_is_in_view(browser, options, site):
    far = "<p style='height: 3000px'>Times vary.</p><p>Wear boots. Spring tides flood the cause-way, twice a month.</p>"
    site.routes["/tides.html"] = f"<html lang=en><title>Tides</title><h1 id=top>Tides</h1>{far}"
    popup = browser.popup(browser.open(site.url))
    submit(popup, "when do spring tides flood", "Shift+Enter")
    popup.wait_for("#searched", "from 2 pages")
    address = popup.value("document.querySelector('#results a').href")
    assert address.endswith("#top:~:text=Spring%20tides%20flood%20the%20cause%2Dway%2C%20twice%20a%20month.")
    opened = browser.opened_by(lambda: popup.click("#results a"))
    until(lambda: opened.value("window.scrollY > 2000"))


def test_a_private_site_says_how_to_restart_the_server(browser, site):
    with LiveServer() as server:
        options = fresh_options(browser)
        enter_code(options, server.url, ask(server, "api/pairing", "POST")["code"])
        options.wait_for("#paired")
        popup = browser.popup(browser.open(site.url))
        submit(popup, "ferry", "Shift+Enter")
        popup.wait_for("#status", "start it again with “hyperslice serve --allow-private”")
        popup.click("#filter")
        popup.wait_for("#status", "Passage 1")


def test_a_revoked_key_leads_back_to_pairing(browser, options, server, site):
    ask(server, f"api/pairing/{ask(server, 'api/pairing')['paired'][0]['id']}", "DELETE")
    popup = browser.popup(browser.open(site.url))
    submit(popup, "ferry")
    popup.wait_for("#status", "not paired")
    assert popup.shows("#pair")


def test_learning_is_off_until_switched_on_and_gives_its_access_back(browser, options, site):
    from hyperslice.api.profile import profile_show

    def origins():
        return options.value("chrome.permissions.getAll().then(all => all.origins.filter(o => o.includes('://*')))")

    site.routes["/walrus"] = "<title>Walrus</title>" + "<p>A walrus rests on the ice and digs for clams.</p>" * 20
    site.routes["/otter"] = "<title>Otter</title>" + "<p>An otter builds a holt by the river and hunts eels.</p>" * 20
    assert (options.value("document.querySelector('#learn').checked"), origins()) == (False, [])
    browser.agree_to_prompts()
    browser.open(f"{site.url}walrus")

    options = browser.open(f"{browser.origin}/options.html")
    options.wait_for("#paired")
    options.click("#learn")
    until(lambda: options.value("chrome.storage.local.get('learn').then(stored => stored.learn)"))
    browser.open(f"{site.url}otter")
    options.wait_for("#learned", "Pages in the profile: 1.")
    terms = {term["term"].lower() for term in profile_show()["terms"]}
    assert "otter" in terms and "walrus" not in terms

    options.click("#learn")
    until(lambda: not origins())
    browser.open(f"{site.url}walrus")
    time.sleep(2.5)  # longer than the extension lets a page settle
    assert profile_show()["pages"] == 1
