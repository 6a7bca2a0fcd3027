"""The web page, in Chromium."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from server.live import until
from server.town import page, unfinished_site

from hyperslice.server import finding

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def search(tab, server, url, query="ferry", more=""):
    tab.goto(f"{server.url}?query={query}&url={url}{more}")
    expect(tab.locator("#export")).to_be_visible()


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=name, exact=True).click()
    return download.value.suggested_filename, Path(download.value.path()).read_text(encoding="utf-8")


def test_a_search_by_keyboard_alone(tab, server, site):
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(server.url)
    expect(tab.get_by_role("textbox", name="Website")).to_be_focused()
    tab.keyboard.type(site.url)
    tab.keyboard.press("Tab")
    tab.keyboard.type("when does the ferry leave\n")
    expect(tab.locator("#summary")).to_contain_text("4 pages read in")
    best = tab.locator(".passage").first
    expect(best.locator("h2 a")).to_have_text("BoatsTimes")
    expect(best.locator("h2 a")).to_have_attribute("href", f"{site.url}ferry#times")
    assert best.locator("mark").all_inner_texts()[:2] == ["ferry", "leaves"]
    expect(tab.locator(".problems")).to_contain_text("1 page could not be read")
    assert tab.url == f"{server.url}?url={site.url}&query=when+does+the+ferry+leave"
    assert all(url.startswith(server.url) for url in requested)

    tab.get_by_role("button", name="Map").focus()
    tab.keyboard.press("/")
    expect(tab.get_by_label("Question")).to_be_focused()
    tab.go_back()
    expect(tab.locator(".suggestions").first).to_contain_text("when does the ferry leave")
    tab.go_forward()
    expect(best).to_contain_text("north quay")


def test_passages_appear_as_they_are_found_and_then_settle(tab, server, serve, held):
    held.body = page("Ferry timetable", "<p>The ferry timetable: the ferry sails at nine and at noon.</p>")
    tab.goto(f"{server.url}?query=ferry timetable&url={serve(unfinished_site(held)).url}&time=50")
    expect(tab.locator(".passage")).to_have_text([re.compile("Gulls")])
    timer = tab.get_by_role("timer")
    expect(timer).not_to_have_text(timer.inner_text())
    held.released.set()
    expect(tab.locator("#export")).to_be_visible()
    expect(tab.locator(".passage").first).to_contain_text(re.compile("^1.*sails at nine"))


@pytest.mark.parametrize("way", ["button", "escape"])
def test_stop_keeps_what_was_found(tab, server, serve, held, way):
    tab.goto(f"{server.url}?query=ferry&url={serve(unfinished_site(held)).url}&time=50")
    expect(tab.locator(".passage")).to_have_count(1)
    tab.get_by_role("button", name="Stop").click() if way == "button" else tab.keyboard.press("Escape")
    expect(tab.locator("#summary")).to_contain_text("stopped")
    expect(tab.locator(".passage")).to_contain_text("Gulls")


def test_a_new_question_and_a_closed_tab_cancel_the_search(tab, server, serve, held):
    tab.goto(f"{server.url}?query=ferry&url={serve(unfinished_site(held)).url}&time=50")
    until(lambda: held.waiting)
    tab.get_by_label("Question").fill("gulls")
    tab.get_by_label("Question").press("Enter")
    expect(tab.locator(".passage mark")).to_have_text("Gulls")
    until(lambda: len(held.waiting) == 2 and server.service.busy == 1)
    tab.close()
    until(held.abandoned)


def test_by_page_keeps_structure_and_images_and_the_map_shows_the_way(tab, server, site):
    search(tab, server, site.url, "quay OR crowns", "&tolerance=0")
    tab.get_by_role("button", name="By page").click()
    expect(tab.locator(".group h3")).to_have_text(["Times", "Fares"])
    expect(tab.locator(".group .prose li")).to_contain_text("four crowns")
    expect(tab.get_by_alt_text("The quay")).to_have_js_property("naturalWidth", 1)

    tab.get_by_role("button", name="Map").click()
    tab.reload()
    expect(tab.locator("#export")).to_be_visible()
    expect(tab.locator(".routes li")).to_have_text(["1Boats2 passages · via Getting here"])
    counts = {kind: tab.locator(f".map .node.{kind}").count() for kind in ("answer", "route", "read", "failed")}
    assert counts == {"answer": 1, "route": 2, "read": 1, "failed": 1}
    tab.locator(".routes a").focus()
    expect(tab.locator(".link.lit")).to_have_count(2)


def test_the_slider_widens_the_slice(tab, server, site):
    search(tab, server, site.url + "ferry", more="&tolerance=0")
    expect(tab.locator("#find .results")).not_to_contain_text("windows face west")
    tab.get_by_role("slider").press("ArrowRight")
    expect(tab.locator("#find .results")).to_contain_text("windows face west")
    assert "tolerance=1" in tab.url


def test_every_option_reaches_the_job(tab, server, site, monkeypatch):
    given, afind = [], finding.afind

    def record(query, sources, **options):
        given.append(options)
        return afind(query, sources, **options)

    monkeypatch.setattr(finding, "afind", record)
    monkeypatch.delenv("HYPERSLICE_SEMANTIC")
    tab.goto(server.url)
    tab.get_by_role("textbox", name="Website").fill(site.url)
    tab.get_by_label("Question").fill("ferry")
    tab.get_by_label("Match by meaning").uncheck()
    tab.get_by_role("button", name="Options").click()
    typed = {"time": 20, "max_pages": 9, "max_words": 80, "depth": 3}
    chosen = {"scope": "host", "order": "bfs", "expand": "synonyms"}
    switched = dict.fromkeys(["stop_early", "explain"], True)
    for name, value in {**typed, "exclude": "*/bakery"}.items():
        tab.fill(f"#find [name={name}]", str(value))
    for name, value in chosen.items():
        tab.select_option(f"#find [name={name}]", value)
    for name in switched:
        tab.check(f"#find [name={name}]")
    tab.get_by_role("button", name="Go").click()
    expect(tab.locator(".why").first).to_contain_text("score")
    expected = {**typed, **chosen, **switched, "semantic": False, "exclude": ["*/bakery"]}
    assert {name: given[0][name] for name in expected} == expected
    names = tab.locator("#find [name]").evaluate_all("fields => fields.map(field => field.name)")
    assert set(names) <= {parameter.name for parameter in finding.PARAMETERS}


def test_export(new_tab, server, site):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"])
    search(tab, server, site.url, "Ferry quay?")
    files = {}
    for kind in ("Markdown", "HTML", "JSON"):
        tab.get_by_text("Export").click()
        files.update([downloaded(tab, kind)])
    assert list(files) == ["ferry-quay.md", "ferry-quay.html", "ferry-quay.json"]
    assert all("leaves the north" in text for text in files.values())
    assert "html" not in json.loads(files["ferry-quay.json"])["fragments"][0]
    tab.get_by_text("Export").click()
    tab.get_by_text("Copy a link").click()
    expect(tab.locator("#toast")).to_have_text("Link copied")
    assert tab.evaluate("navigator.clipboard.readText()") == tab.url


def test_empty_and_error_states(tab, start, server, site):
    search(tab, server, site.url, more="&max_pages=2")
    expect(tab.locator(".state")).to_contain_text("Nothing found")
    tab.get_by_role("button", name="Search further").click()
    expect(tab.locator(".passage").first).to_be_visible()

    tab.goto(f"{server.url}?query=ferry&url={site.url}gone")
    expect(tab.get_by_role("alert")).to_contain_text("HTTP 404")
    server.stop()
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_role("alert")).to_contain_text("The server does not answer")

    tab.goto(f"{start(allow_private=False).url}read?url={site.url}")
    expect(tab.get_by_role("alert")).to_contain_text("hyperslice serve --allow-private")


def test_rank_sorts_and_downloads(tab, server, site):
    tab.goto(server.url + "rank")
    tab.get_by_role("textbox", name="Search").fill("ferry OR sourdough")
    tab.get_by_role("textbox", name="Website").fill(site.url)
    tab.get_by_label("Order by").select_option("flesch_kincaid")
    tab.get_by_role("button", name="Go").click()
    titles = tab.locator("td.page > a")
    expect(titles).to_have_text(["Boats", "Bakery"])
    tab.get_by_role("button", name="Flesch ease").click()
    expect(titles).to_have_text(["Bakery", "Boats"])
    tab.get_by_role("button", name="Flesch ease").click()
    expect(titles).to_have_text(["Boats", "Bakery"])
    assert [page.get("titulo") for page in ElementTree.fromstring(downloaded(tab, "XML")[1])] == ["Boats", "Bakery"]


def test_read_shows_the_content_and_its_measures(tab, server, site):
    tab.goto(f"{server.url}read?url={site.url}ferry")
    expect(tab.locator(".article :is(h1, h2)")).to_have_text(["Boats", "Times", "Café", "Fares"])
    expect(tab.locator("#read .side")).to_contain_text("School grade")
    name, markdown = downloaded(tab, "Download")
    assert (name, markdown.count("# Boats"), "## Café" in markdown) == ("boats.md", 1, True)


def test_the_profile_tab(tab, server, site):
    tab.goto(server.url + "profile")
    expect(tab.locator("#profile .state")).to_contain_text("No interests yet")
    tab.locator("#teach textarea").fill(f"{site.url}bakery\n\n{site.url}gone\n")
    tab.get_by_role("button", name="Add to profile").click()
    expect(tab.locator("#teach .outcome")).to_contain_text(re.compile("1 page added.*HTTP 404"))
    word = tab.get_by_role("button", name="Forget “sourdough”")
    word.last.click()
    expect(word).to_have_count(0)
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Forget everything").click()
    expect(tab.locator("#profile .state")).to_contain_text("No interests yet")


def test_pairing_an_extension(tab, server):
    tab.goto(server.url + "extension")
    tab.get_by_role("button", name="Show a pairing code").click()
    body = {"code": tab.locator("#pairing output").inner_text(), "name": "Firefox"}
    assert server.ask("/api/extension/pair", method="POST", body=body).status == 200
    expect(tab.locator("#pairing")).to_contain_text(re.compile("Paired.*Firefox", re.S))
    tab.get_by_role("button", name="Unpair").click()
    expect(tab.locator("#pairing li")).to_have_count(0)


def test_the_token_is_asked_for_once_or_taken_from_the_address(new_tab, start, site):
    server, tab = start(token="a+long%secret&"), new_tab()
    tab.goto(f"{server.url}?query=ferry&url={site.url}#token=wrong")
    for token, complaint in (("wrong", "That is not the token."), ("a+long%secret&", None)):
        tab.get_by_label("Token", exact=True).fill(token)
        tab.keyboard.press("Enter")
        if complaint:
            expect(tab.get_by_role("alert")).to_have_text(complaint)
    expect(tab.locator(".passage").first).to_be_visible()
    tab.reload()
    expect(tab.locator(".passage").first).to_be_visible()

    tab = new_tab()
    tab.goto(f"{server.url}reference#token=a%2Blong%25secret%26")
    expect(tab.locator(".operation").first).to_contain_text("max_pages")
    assert tab.url == f"{server.url}reference"


def test_a_phone_needs_no_sideways_scrolling_and_dark_can_be_turned_off(new_tab, server, serve):
    site = serve({"*": page("W" * 200, f"<p>The ferry {'x' * 300} sails.</p><pre>ferry {'y ' * 200}</pre>")})
    tab = new_tab(viewport={"width": 340, "height": 700}, has_touch=True, color_scheme="dark")
    shown = {"?query=ferry&": ".passage", "?query=ferry&view=pages&": ".group", "?query=ferry&view=map&": ".routes li"}
    for address, selector in (shown | {"rank?": ".ranking", "read?": ".article", "profile?": ".state"}).items():
        tab.goto(f"{server.url}{address}url={site.url}{'z' * 100}")
        expect(tab.locator(selector).first).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, address
    expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 24, 27)")
    tab.get_by_label("light and dark").click()
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(251, 250, 248)")
