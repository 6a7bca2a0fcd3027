"""Sites and sources that redirect, pause or mislead."""

import asyncio
import json
import subprocess
import sys

import pytest

from hyperslice import FetchOptions, SourceError, UsageError, afind, find

ANSWER = "The mooring fee is twelve pounds a night."
GOOD = f"<html lang=en><p>{ANSWER}</p>"


def home(target):
    return f'<html lang=en><p>Welcome to the harbour, and see <a href="{target}">moorings</a> for more.</p>'


def refresh(target):
    return f'<meta http-equiv="refresh" content="0;url={target}">'


def answers(source, **options):
    return ANSWER in [fragment.text for fragment in find("mooring fee", source, **options).fragments]


def test_a_guide_that_redirects_does_not_swallow_the_page(serve):
    site = serve({"/": home("/help"), "/help": GOOD, "/robots.txt": ""})
    site.routes["*"] = lambda r: r.reply(status=302, Location="/help")
    assert answers(site.url, fetch=FetchOptions(concurrency=1))


def test_an_ordinary_page_in_place_of_a_guide_is_not_called_read(serve):
    result = find("mooring fee", serve({"*": GOOD}).url)
    assert sorted(page.status for page in result.pages) == ["read", "skipped", "skipped"]


def test_on_a_paced_host_the_best_link_comes_before_the_guides(serve):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/": home("/a"), "/a": GOOD})
    assert answers(site.url)
    assert site.paths[:3] == ["/robots.txt", "/", "/a"]


def test_every_sitemap_is_read_when_no_link_is_left(serve):
    index = "<sitemapindex>" + "".join(f"<loc>/map{i}.xml</loc>" for i in range(7))
    site = serve({"/": "<p>Welcome.", "/sitemap.xml": index, "/map6.xml": "<urlset><loc>/a</loc>", "/a": GOOD})
    assert answers(site.url, max_pages=5)


def test_a_refresh_to_index_html_is_followed_and_a_loop_is_an_error(serve):
    site = serve({"/": refresh("index.html"), "/index.html": GOOD, "/a": refresh("/b"), "/b": refresh("/a")})
    assert answers(site.url)
    with pytest.raises(SourceError, match="loop"):
        answers(site.url + "a")


def test_a_page_may_be_named_like_a_script(serve):
    assert answers(serve({"/": home("/wiki/Node.js"), "/wiki/Node.js": GOOD}).url)


def test_the_path_of_a_start_without_an_extension_is_its_folder(serve):
    assert answers(serve({"/docs/intro": home("/docs/fees"), "/docs/fees": GOOD}).url + "docs/intro", scope="path")


def test_a_login_in_the_address_is_sent_but_never_shown(serve):
    site = serve(
        {"/": home("/a"), "/a": lambda r: r.reply(GOOD, 200 if r.headers["Authorization"] == "Basic Ym86cHc=" else 401)}
    )
    starts = [site.url.replace("//", "//bo:pw@") + path for path in ("", "gone")]
    printed = json.dumps(find("mooring fee", starts).to_dict())
    assert (ANSWER in printed, "pw@" in printed) == (True, False)


def test_a_long_pause_keeps_its_own_status(serve):
    with pytest.raises(SourceError, match="HTTP 503"):
        answers(serve({"/": lambda r: r.reply(status=503, Retry_After=3600)}).url)


def test_redirect_stubs_in_a_folder_are_no_failure_and_cause_no_request(serve, tmp_path):
    site = serve({"/": GOOD})
    for name, text in {"index.html": refresh("index.htm"), "away.html": refresh(site.url), "index.htm": GOOD}.items():
        (tmp_path / name).write_text(text)
    result = find("mooring fee", tmp_path)
    assert (result.fragments[0].text, result.failed_sources, site.log) == (ANSWER, [], [])


def test_filters_apply_to_archives(serve, run, tmp_path):
    run("crawl", serve({"/": home("/old/a"), "/old/a": GOOD}).url, "--out", tmp_path / "out", "--delay", 0)
    assert (answers(tmp_path / "out"), answers(tmp_path / "out", exclude="/old/")) == (True, False)


def test_sources_beyond_the_budget_are_listed(serve):
    site = serve({"*": GOOD})
    result = find("mooring fee", [site.url + "a", site.url + "b"], max_pages=1)
    assert [page.status for page in result.pages] == ["read", "unfinished"]


def test_stopping_at_any_moment_keeps_what_was_found(tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.html").write_text(GOOD)

    async def stopped_after(steps):
        stop = asyncio.Event()

        async def later():
            for _ in range(steps):
                await asyncio.sleep(0)
            stop.set()

        async for event in afind("mooring fee", tmp_path, stop=stop):
            if event.event == "fragment":
                timer = asyncio.create_task(later())
        await timer
        return event.result

    for steps in range(12):
        result = asyncio.run(stopped_after(steps))
        assert (result.stopped, result.fragments[0].text) == ("interrupted", ANSWER)


def test_a_silent_standard_input_does_not_outlast_the_time():
    command = [sys.executable, "-m", "hyperslice", "find", "fee", "-", "--time", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert (process.wait(60), "time ran out" in process.stderr.read()) == (3, True)


@pytest.mark.parametrize("options", [{"max_words": 5.5}, {"max_pages": 1.5}, {"time": "none"}])
def test_a_limit_of_the_wrong_kind_is_refused(options):
    with pytest.raises(UsageError, match="number"):
        find("fee", "page.html", **options)


def test_the_budget_is_not_spent_while_a_large_index_is_being_read(serve):
    notices = "".join(f'<li><a href="/n{i}">Notice {i}</a>' for i in range(30))
    index = (
        "".join(f'<li><a href="/n{i % 30}#{i}">Entry {i}</a>' for i in range(8000)) + '<li><a href="/a">Mooring fee</a>'
    )
    site = serve({"/": f'<a href="/all">Index</a><ul>{notices}', "/all": f"<ul>{index}", "/a": GOOD})
    site.routes |= {f"/n{i}": "<p>Nothing today." for i in range(30)}
    assert answers(site.url, max_pages=15, time=None)
