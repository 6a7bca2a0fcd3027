"""The Find tab's controls, advice, history and focus, in Chromium."""

from dataclasses import replace

import pytest
from server.test_page import expect, search
from server.town import page, unfinished_site

from hyperslice.search.results import FindDone, Fragment
from hyperslice.server import finding


@pytest.fixture
def jobs(monkeypatch):
    """The options of each search. Whatever is put in `jobs.result` replaces those fields of its result."""

    class Jobs(list):
        result = None

    given, afind = Jobs(), finding.afind

    async def record(query, sources, **options):
        given.append(options)
        async for event in afind(query, sources, **options):
            yield FindDone(replace(event.result, **given.result or {})) if isinstance(event, FindDone) else event

    monkeypatch.setattr(finding, "afind", record)
    return given


def test_what_was_on_show_stays_when_the_final_ranking_drops_it(tab, server, serve, held, jobs):
    jobs.result = {"fragments": [], "match": "none"}
    tab.goto(f"{server.url}?query=ferry&url={serve(unfinished_site(held)).url}&time=50")
    expect(tab.locator(".passage")).to_have_count(1)
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#find .note")).to_contain_text("probably do not answer")
    expect(tab.locator(".passage")).to_contain_text("Gulls")


def test_a_weak_match_is_explained_and_the_map_keeps_the_advice(tab, server, site, jobs):
    jobs.result = {"match": "weak"}
    search(tab, server, site.url, more="&view=map")
    expect(tab.locator("#find .note")).to_contain_text("may not answer the question")
    expect(tab.locator(".node.answer")).to_have_attribute("href", tab.locator(".routes a").get_attribute("href"))
    assert "#" in tab.locator(".node.answer").get_attribute("href")
    search(tab, server, site.url, "zeppelin", "&view=map")
    expect(tab.locator("#find .state")).to_contain_text("Try the words that the site")
    expect(tab.locator(".map")).to_be_visible()


def test_passages_at_one_position_are_all_listed(tab, server, site, jobs):
    spot = {"url": site.url, "page": site.url, "title": "Boats", "headings": [], "position": 1, "highlights": []}
    jobs.result = {"fragments": [Fragment(**spot, text=text, markdown=text, score=1) for text in ("First.", "Second.")]}
    search(tab, server, site.url)
    expect(tab.locator(".passage .body")).to_have_text(["First.", "Second."])


def test_each_control_shows_what_is_in_force(tab, server, site, jobs):
    search(tab, server, site.url, more="&expand=synonyms")
    tab.get_by_role("button", name="Options").click()
    certain, related = tab.get_by_label("Stop once it looks certain"), tab.get_by_label("Related words")
    expect(certain).to_be_checked()
    assert jobs[0]["stop_early"] is True

    tab.get_by_label("Follow links").select_option("distance")
    expect(tab.locator("#tolerance-value")).to_have_text("0 · every match")
    expect(tab.locator("[name=max_words]")).to_have_attribute("placeholder", "No limit")
    expect(certain).not_to_be_checked()
    assert (related.is_disabled(), related.input_value()) == (True, "")
    tab.get_by_role("button", name="Go").click()
    expect(tab.locator("#summary .pill")).to_have_count(0)
    expect(tab.locator("#export")).to_be_visible()
    assert (jobs[1]["scope"], jobs[1]["tolerance"], "expand" in jobs[1]) == ("site", 0, False)

    tab.get_by_role("slider").press("ArrowLeft")
    expect(tab.get_by_label("Follow links")).to_have_value("")
    expect(related).to_have_value("synonyms")
    expect(tab.locator("[name=max_words]")).to_have_attribute("placeholder", "1000")


def test_back_restores_without_a_request_and_a_recent_search_keeps_its_options(tab, server, site, jobs):
    search(tab, server, site.url, more="&max_words=77")
    tab.get_by_label("Question").fill("sourdough")
    tab.keyboard.press("Enter")
    expect(tab.locator(".passage")).to_contain_text("fermentation")
    expect(tab.locator("#export")).to_be_visible()
    tab.go_back()
    expect(tab.locator(".passage").first).to_contain_text("ferry")
    expect(tab.locator("#summary")).to_contain_text("pages read")
    assert len(jobs) == 2

    tab.goto(server.url)
    tab.get_by_role("button", name="sourdough").click()
    expect(tab.locator("#export")).to_be_visible()
    assert jobs[2]["max_words"] == 77


def test_typed_text_outlives_a_change_of_tabs(tab, server, site):
    search(tab, server, site.url)
    tab.get_by_label("Question").fill("half a thought")
    tab.get_by_role("link", name="Read", exact=True).click()
    tab.locator("#read [name=url]").fill("example.o")
    tab.get_by_role("link", name="Find", exact=True).click()
    expect(tab.get_by_label("Question")).to_have_value("half a thought")
    tab.go_back()
    expect(tab.locator("#read [name=url]")).to_have_value("example.o")


def test_messages_name_the_pages_controls(tab, server, site, serve, held):
    tab.goto(f"{server.url}?url={site.url}")
    tab.get_by_label("Question").fill("  ")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("Fill in “Question”.")
    tab.goto(f"{server.url}?query=ferry&url={site.url}&depth=99999999999")
    expect(tab.get_by_role("alert")).to_contain_text("“Link depth” must be")
    search(tab, server, site.url, more="&exclude=*")
    expect(tab.locator("#find .note")).to_contain_text("“Skip addresses like” left no link")
    tab.goto(f"{server.url}?query=ferry&url={serve({'/': held}).url}&time=0.5")
    expect(tab.get_by_role("alert")).to_contain_text("more Seconds under Options")
    tab.goto(f"{server.url}read?url={serve({'/robots.txt': 'User-agent: *' + chr(10) + 'Disallow: /'}).url}")
    expect(tab.get_by_role("alert")).to_contain_text("hyperslice serve --ignore-robots")


def test_the_keyboard_keeps_its_place(tab, server, site, serve):
    search(tab, server, site.url, more="&max_pages=2")
    tab.get_by_role("button", name="Search further").press("Enter")
    expect(tab.locator(".passage").first).to_be_visible()
    expect(tab.locator("#find .results")).to_be_focused()

    many = serve({"/": page("Boats", "".join(f"<p>Ferry {n}</p>" for n in range(150)))})
    search(tab, server, many.url, more="&tolerance=0")
    tab.get_by_role("button", name="Show more").press("Enter")
    expect(tab.locator(".passage").nth(100)).to_be_focused()
