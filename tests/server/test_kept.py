"""The index, over HTTP and in the page."""

import pytest
from index.harbour import FEE, Harbour
from server.live import until

from hyperslice import FetchOptions, find, index_add, index_list


@pytest.fixture
def harbour(serve):
    return Harbour(serve)


def test_a_site_is_kept_listed_searched_and_removed(server, harbour):
    assert server.ask("/api/index/add", method="POST", body={"url": harbour.url}).json["stage"] == "reading"
    until(lambda: server.ask("/api/index").json["jobs"][0]["stage"] == "done")
    assert [(one["source"], one["pages"]) for one in server.ask("/api/index").json["sources"]] == [(harbour.url, 9)]
    harbour.forget_requests()
    (fragment,) = server.ask("/api/find", query="mooring fee", url=harbour.url, format="json").json["fragments"]
    assert (fragment["text"], bool(fragment["indexed"]), harbour.site.paths) == (FEE, True, [])
    assert server.ask("/api/index/add", method="POST", body={"uri": harbour.url}).status == 400
    assert server.ask("/api/index/add", method="POST", body={"url": "/etc"}).status == 400
    assert [server.ask("/api/index/remove", method="POST", body={"url": harbour.url}).status for _ in range(2)] == [
        200,
        404,
    ]


def test_a_server_shows_only_what_it_could_read_itself(start, harbour, serve, tmp_path):
    (tmp_path / "diary.md").write_text("My mooring fee is a secret.")
    members, name = Harbour(serve), harbour.url.replace("127.0.0.1", "localhost")
    members.bodies["fees"] = "<p>The members' mooring fee is a secret.</p>"
    index_add([tmp_path, name], fetch=FetchOptions(delay=0))
    index_add(members.url, fetch=FetchOptions(delay=0, headers={"X-Key": "1"}))
    members.bodies.clear()

    def seen(**options):
        result = find("mooring fee", fetch=FetchOptions(**{"allow_files": False} | options))
        return [one.source for one in result.indexed]

    assert seen() == seen(headers={"X-Key": "2"}) == [name]
    assert seen(headers={"X-Key": "1"}) == [members.url, name]
    assert len(seen(allow_files=True)) == 3
    open_, closed = start(), start(allow_private=False)
    assert [one["source"] for one in open_.ask("/api/index").json["sources"]] == [name]
    assert open_.ask("/api/find", query="mooring fee", url=members.url, format="json").json["fragments"] == []
    assert open_.ask("/api/index/remove", method="POST", body={"url": members.url}).status == 404
    assert closed.ask("/api/index").json["sources"] == []
    assert closed.ask("/api/find", query="mooring fee", url=name, format="json").status == 403
    with pytest.raises(ValueError, match="name a site"):
        seen(allow_private=False)
    assert len(index_list()) == 3


def test_keep_this_site(tab, server, harbour):
    from playwright.sync_api import expect

    tab.goto(f"{server.url}?query=mooring+fee&url={harbour.url}")
    tab.get_by_role("button", name="Keep this site").click()
    expect(tab.locator("#keep")).to_have_text("Kept")
    tab.get_by_role("button", name="Go", exact=True).click()
    expect(tab.locator("#summary")).to_contain_text("all from the kept copy, checked just now")
    expect(tab.locator("#keep")).to_be_hidden()
    tab.goto(server.url)
    tab.get_by_role("button", name="9 pages").click()
    expect(tab.get_by_role("textbox", name="Website")).to_have_value(harbour.url)
    expect(tab.get_by_label("Question")).to_be_focused()
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator(".kept")).to_be_hidden()
    assert index_list() == []
