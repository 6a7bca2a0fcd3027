"""The Rank, Read, Profile and API tabs, in Chromium."""

import csv
import io
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from server.test_page import downloaded, expect
from server.town import page


def add(tab, *urls):
    tab.locator("#teach textarea").fill("\n".join(urls))
    tab.get_by_role("button", name="Add to profile").click()


def test_each_wide_table_scrolls_by_itself_and_says_so(tab, server, serve):
    def table(columns):
        return (
            "<table>"
            + "".join(f"<tr>{f'<{tag}>Exclusivelocks</{tag}>' * columns}</tr>" for tag in ("th", "td", "td"))
            + "</table>"
        )

    site = serve(
        {"/": page("Locks", f"<p>These modes conflict with each other.</p>{table(12)}<p>And these.</p>{table(2)}")}
    )
    tab.goto(f"{server.url}read?url={site.url}")
    wide, narrow = tab.locator(".article .table").first, tab.locator(".article .table").last
    expect(wide.locator(".cue")).to_be_visible()
    expect(narrow.locator(".cue")).to_be_hidden()
    wide.locator(".scroller").press("ArrowRight")
    expect(wide.locator(".scroller")).not_to_have_js_property("scrollLeft", 0)
    assert tab.locator(".article .prose").evaluate("prose => prose.scrollWidth <= prose.clientWidth")


def test_ranks_heading_and_downloads_follow_the_sort(tab, server, site):
    site.routes["/odd"] = page('Odd, "quoted" &lt;/pagina&gt;', "<p>The cat sat on the mat. It was warm.</p>")
    tab.goto(f"{server.url}rank?" + "&".join(f"url={site.url}{path}" for path in ("gone", "bakery", "ferry", "odd")))
    expect(tab.locator("#rank .summary")).to_have_text("3 pages ordered by Difficulty · 1 without a value")
    for name, heading in (("Words", "3 pages ordered by Words, lowest first"), ("Original order", "4 pages ordered")):
        tab.locator("#rank th").get_by_role("button", name=name).click()
        expect(tab.locator("#rank .summary")).to_contain_text(heading)
        shown = tab.locator("td.page > a").evaluate_all("links => links.map(link => link.href)")
        assert [row["url"] for row in csv.DictReader(io.StringIO(downloaded(tab, "CSV")[1]))] == shown
        assert [row.get("url") for row in ElementTree.fromstring(downloaded(tab, "XML")[1])] == shown
        assert [row["url"] for row in json.loads(downloaded(tab, "JSON")[1])] == shown
    assert shown[0].endswith("gone")


def test_scores_by_interest_follow_the_profile(tab, server, site):
    server.ask("/api/profile/add", method="POST", body={"urls": [f"{site.url}bakery"]})
    tab.goto(f"{server.url}rank?by=profile&url={site.url}ferry&url={site.url}bakery")
    expect(tab.locator("td.page > a")).to_have_text(["Bakery", "Boats"])
    server.ask("/api/profile/forget", method="POST", body={"everything": True})
    tab.get_by_role("link", name="Profile").click()
    add(tab, f"{site.url}ferry")
    expect(tab.locator("#teach .outcome")).to_have_text("1 page added.")
    tab.get_by_role("link", name="Rank").click()
    expect(tab.locator("td.page > a")).to_have_text(["Boats", "Bakery"])


@pytest.mark.parametrize("way_back", ["button", "form"])
def test_forgetting_a_site_warns_and_can_be_undone(tab, server, site, way_back):
    tab.goto(server.url + "profile")
    outcome, warnings = tab.locator("#teach .outcome"), []
    add(tab, f"{site.url}bakery")
    expect(outcome).to_have_text("1 page added.")
    add(tab, f"{site.url}bakery")
    expect(outcome).to_have_text("1 page was already in the profile.")

    tab.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.accept()))
    tab.get_by_role("button", name="Forget 127.0.0.1").click()
    expect(tab.locator("#profile .state")).to_contain_text("No interests yet")
    assert "until you allow it again" in warnings[0]
    for route in (f"rank?by=profile&url={site.url}", f"find?profile=true&query=x&url={site.url}"):
        reply = server.ask(f"/api/{route}")
        assert (reply.status, reply.json["error"].split(":")[0]) == (400, "the profile is empty")
    add(tab, f"{site.url}bakery")
    expect(outcome).to_contain_text("left out")

    if way_back == "form":
        tab.reload()
        tab.locator("#allow input").fill(site.url)
    tab.get_by_role("button", name="Allow" if way_back == "form" else "Allow again", exact=True).click()
    expect(tab.locator("#profile")).to_contain_text("Allowed ")
    add(tab, f"{site.url}bakery")
    expect(outcome).to_have_text("1 page added.")


def test_focus_moves_to_the_next_word_when_one_is_forgotten(tab, server, site):
    server.ask("/api/profile/add", method="POST", body={"urls": [f"{site.url}bakery"]})
    tab.goto(server.url + "profile")
    word = tab.locator(".chips button").first
    name = word.get_attribute("aria-label")
    word.press("Enter")
    expect(word).not_to_have_attribute("aria-label", name)
    expect(word).to_be_focused()


def test_the_api_tabs_example_runs_as_written(tab, start):
    server = start(token="a+long+secret")
    tab.goto(server.url + "reference")
    expect(tab.get_by_role("dialog")).to_be_visible()
    tab.evaluate("location.hash = 'token=a+long+secret'")
    example = tab.locator(".operation pre", has_text="profile/forget")
    expect(example).to_contain_text('-d \'{"terms":["butter"]}\'')
    command = example.text_content().replace("TOKEN", "a+long+secret") + " --noproxy '*'"
    assert json.loads(subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout) == {
        "terms": 0,
        "pages": 0,
    }


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("profile/forget", {"terms": ["a"], "site": ["b.example"]}, "no key 'site'; did you mean sites?"),
        ("profile/forget", {"terms": ["butter"], "undo": "yes"}, "'undo' must be true or false"),
        ("profile/add", {"url": ["example.org"]}, "no key 'url'; did you mean urls?"),
        ("index/add", {"url": "example.org", "zzz": 1}, "no key 'zzz'; this route takes url"),
    ],
)
def test_a_misspelt_key_is_refused(server, route, body, cause):
    reply = server.ask(f"/api/{route}", method="POST", body=body)
    assert reply.status == 400 and cause in reply.json["error"]


def test_nothing_is_clipped_or_broken_at_360_pixels(new_tab, server, serve):
    body = "<h2>Administration</h2><h3>Responsibilities</h3><h4>Troubleshooting</h4><p>The ferry sails at nine.</p>"
    site, tab = serve({"/": page("Documentation", body)}), new_tab(viewport={"width": 360, "height": 700})
    for address in (f"?query=ferry&url={site.url}", f"rank?url={site.url}"):
        tab.goto(server.url + address)
        expect(tab.locator(".passage, .ranking")).to_be_visible()
        tab.get_by_role("button", name=re.compile("^Options")).click()
        expect(tab.get_by_role("link", name="API")).to_be_in_viewport(ratio=1)
        assert tab.evaluate(CLIPPED) == []
        assert tab.evaluate(BROKEN) == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360


CLIPPED = """[...document.querySelectorAll('.tab:not([hidden]) select')].filter(menu => {
    const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), {font: getComputedStyle(menu).font});
    return [...menu.options].some(option => pen.measureText(option.text).width > menu.clientWidth - 24);
}).map(menu => menu.name)"""
BROKEN = """[...document.querySelectorAll('.passage h2 a, .passage h2 .step')].flatMap(part => [...part.childNodes])
    .filter(node => node.data?.trim()).filter(node => {
        const range = new Range();
        range.selectNode(node);
        return range.getClientRects().length > 1;
    }).map(node => node.data)"""
