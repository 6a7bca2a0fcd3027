"""A site that is down for a while costs a crawl no page."""

import time
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from crawl_sites import page, pages_asked, prose, tree

from hyperslice import FetchOptions, UsageError, crawl
from hyperslice.store.crawl_folder import read_only_address

NOTICE = page("We are down for maintenance, and will be back soon.")


def moved(target, status):
    return lambda request: request.reply("", status, Location=target)


def failing(status):
    return lambda request: request.reply(NOTICE, status)


OUTAGES = {
    "302 to a 503": {"*": moved("/down", 302), "/down": failing(503)},
    "301 to a 503": {"*": moved("/down", 301), "/down": failing(503)},
    "307 to a notice": {"*": moved("/down", 307), "/down": NOTICE},
    "301 to a notice": {"*": moved("/down", 301), "/down": NOTICE},
    "302 to a 404": {"*": moved("/down", 302), "/down": failing(404)},
    "302 out of scope": {"*": moved("/down.zip", 302)},
    "404": {"*": failing(404)},
    "noindex": {"*": lambda request: request.reply(page(prose(request.path)), X_Robots_Tag="noindex")},
}
NO_GUIDES = {"/robots.txt": failing(404), "/sitemap.xml": failing(404)}


def texts(records):
    return {path: record["text"] for path, record in records().items() if "text" in record and path != "/down"}


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_refresh_during_an_outage_keeps_every_page_and_says_why(serve, collect, records, out, outage):
    site = serve(pages := tree(12))
    collect(site.url)
    before, site.routes = texts(records), OUTAGES[outage] | NO_GUIDES
    with pytest.warns(UserWarning, match="may be an outage.*--prune"):
        result = crawl(site.url, out=out, refresh=True, fetch=FetchOptions(delay=0, retries=0))
    assert (texts(records), "gone" in result.changes) == (before, False)
    site.routes = pages
    collect(site.url, refresh=True)
    assert texts(records) == before


def test_one_notice_at_every_address_replaces_no_page(serve, collect, records):
    site = serve(tree(12))
    collect(site.url)
    site.routes = {"*": NOTICE} | NO_GUIDES
    assert collect(site.url, refresh=True).changes == {"failed": 12}
    assert not any("maintenance" in text for text in texts(records).values())


@pytest.mark.parametrize("outage", [name for name in OUTAGES if name.startswith(("302", "307", "301 to a 503"))])
def test_pages_that_an_outage_hid_from_a_first_crawl_come_with_the_next_run(serve, collect, records, outage):
    pages = tree(12)
    site = serve(OUTAGES[outage] | NO_GUIDES | {"/": pages["/"]})
    collect(site.url)
    site.routes = pages
    collect(site.url)
    assert texts(records).keys() == pages.keys()
    site.log.clear()
    collect(site.url)
    assert set(pages_asked(site)) <= {"/down"}


def test_a_page_goes_on_lasting_evidence(serve, collect, records, monkeypatch):
    site = serve(tree(12))
    collect(site.url)
    site.routes |= {"/p/9": moved("/p/1", 301), "/p/10": moved("/p/1", 302), "/p/11": failing(410)}
    assert collect(site.url, refresh=True).changes == {"gone": 2, "failed": 1}
    assert {"/p/9", "/p/10", "/p/11"} & texts(records).keys() == {"/p/10"}
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 8 * 86_400)
    assert collect(site.url, refresh=True).changes == {"gone": 1}
    assert "/p/10" not in records()


def test_a_site_that_has_moved_page_by_page_is_followed(serve, collect, records):
    site = serve(pages := tree(12))
    collect(site.url)
    for path in pages.keys() - {"/"}:
        site.routes = site.routes | {path: moved(f"/new{path}", 301), f"/new{path}": pages[path]}
    assert collect(site.url, refresh=True).changes == {"gone": 11, "new": 11}
    assert len(records()) == 12


def test_prune_removes_however_many(serve, collect, records):
    site = serve(pages := tree(12))
    collect(site.url)
    site.routes = {"/": pages["/"], "/p/1": moved("/", 302)}
    with pytest.raises(UsageError, match="goes with --refresh"):
        collect(site.url, prune=True)
    assert collect(site.url, refresh=True, prune=True).changes == {"gone": 11}
    assert list(texts(records)) == ["/"]


def test_sqlites_address_has_no_host():
    assert read_only_address(PureWindowsPath(r"\\nas\team\a b\c.sqlite")) == "file:////nas/team/a%20b/c.sqlite?mode=ro"
    assert read_only_address(PureWindowsPath(r"C:\a\c.sqlite")) == "file:///C:/a/c.sqlite?mode=ro"
    assert read_only_address(PurePosixPath("/a?#/c.sqlite")) == "file:///a%3F%23/c.sqlite?mode=ro"
