import json
import shutil
from pathlib import Path

import pytest
from server.live import LiveServer

from hyperslice.core.errors import StorageError
from hyperslice.core.options import VERSION, FetchOptions
from hyperslice.server import pairing
from hyperslice.server.pairing import PairingCode, Pairings

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "extensions-1.json"
EXTENSION = "moz-extension://0a1b"
PAGE = {"url": "https://example.org/", "html": "<p data-n=0>A ferry.</p>", "query": "ferry"}


def post(server, path, body, key=None, origin=EXTENSION):
    headers = ({"Origin": origin} if origin else {}) | ({"Authorization": f"Bearer {key}"} if key else {})
    reply = server.ask(f"/api/{path}", method="POST", headers=headers, body=body)
    return reply.status, reply.json


def pair(server):
    code = post(server, "pairing", {}, origin=None)[1]["code"]
    return post(server, "extension/pair", {"code": code, "name": "Firefox"})[1]["key"]


@pytest.fixture
def server():
    with LiveServer(fetch=FetchOptions(max_html_bytes=1000)) as live:
        yield live


def test_a_key_outlives_the_server_and_is_not_stored(server, home):
    key = pair(server)
    with LiveServer() as later:
        assert post(later, "extension/filter", PAGE, key) == (200, {"keep": [0], "parts": 1, "words": ["ferry"]})
    assert key not in (home / "extensions.json").read_text()
    assert (home / "extensions.json").stat().st_mode & 0o077 == 0


def test_only_a_paired_extension_is_served(server):
    key = pair(server)
    for route in ("filter", "passages", "search", "learn", "status", "unpair"):
        assert post(server, f"extension/{route}", PAGE)[0] == 401
        assert post(server, f"extension/{route}", PAGE, key + "x")[0] == 401
        assert post(server, f"extension/{route}", PAGE, key, origin="https://example.org")[0] == 403
    assert post(server, "pairing", {})[0] == 403  # an extension cannot make its own code


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "nowhere"}, "'url'"),
        ({"html": None}, "'html'"),
        ({"query": 3}, "'query'"),
        ({"tolerance": -1}, "'tolerance'"),
        ({"tolerance": True}, "'tolerance'"),
        ({"html": "x" * 1001}, "max_html_bytes"),
    ],
)
def test_a_bad_message_is_told_its_fault(server, change, cause):
    status, reply = post(server, "extension/filter", PAGE | change, pair(server))
    assert status >= 400 and cause in reply["error"]


@pytest.mark.parametrize("extra", ["", '<meta name="robots" content="noindex">', '<input type="password">'])
def test_best_passages_come_at_four_widths_and_fetch_nothing(serve, extra):
    site = serve({})
    html = (
        "<h2 data-n=1>Boats</h2><dl data-n=2><dt data-n=3>sail()</dt><dd data-n=4><p data-n=5>It is red. "
        "The ferry sails.</p></dd><dt data-n=6>row()</dt><dd data-n=7>Slow.</dd></dl><a href=/next>ferry</a>"
    )
    with LiveServer(allow_private=True) as server:
        status, reply = post(server, "extension/passages", PAGE | {"url": site.url, "html": extra + html}, pair(server))
    assert (status, site.log) == (200, [])
    [passage] = reply["passages"]
    assert passage["key"] == [5, "The ferry sails."]
    assert [sorted(number for number, _ in spots) for spots in passage["widths"]] == [[1, 3, 5]] * 3 + [[1, 3, 5, 6, 7]]


def test_a_private_page_is_filtered_but_its_links_need_the_flag(server, serve):
    site, key = serve({"/next": "<p>A ferry.</p>"}), pair(server)
    page = PAGE | {"url": site.url, "html": PAGE["html"] + '<a href="/next">ferry</a>'}
    assert post(server, "extension/filter", page, key)[1]["keep"] == [0]
    assert "--allow-private" in post(server, "extension/search", page, key)[1]["error"]
    assert post(server, "extension/learn", page, key)[1]["added"] is False
    assert post(server, "extension/search", page | {"url": ROOT.as_uri()}, key)[0] == 400
    assert site.log == []


def test_linked_pages_get_the_servers_cookies_and_the_open_page_is_not_fetched(serve, tmp_path):
    site = serve(
        {"/next": lambda request: request.reply(f"<p>The ferry is booked for {request.headers['Cookie']}.</p>")}
    )
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tme\n")
    page = PAGE | {"url": site.url, "html": '<p>Your account</p><a href="/next">ferry</a>'}
    with LiveServer(allow_private=True, fetch=FetchOptions(cookies=tmp_path / "cookies.txt")) as server:
        headers = {"Authorization": f"Bearer {pair(server)}"}
        assert (
            b"booked for user=me" in server.ask("/api/extension/search", method="POST", headers=headers, body=page).body
        )
    assert "/" not in site.paths


def test_a_code_works_once_and_not_late_or_after_many_guesses(monkeypatch):
    codes = PairingCode()
    assert not codes.redeem("")
    code = codes.renew()
    assert codes.redeem(f" {code.lower().replace('-', '–')}\n") and not codes.redeem(code)
    code = codes.renew()
    assert not any(codes.redeem("0000-0000") for _ in range(10)) and not codes.redeem(code)
    monkeypatch.setattr(pairing, "CODE_SECONDS", -1)
    assert not codes.redeem(codes.renew())


def test_the_first_format_opens(tmp_path):
    pairings = Pairings(Path(shutil.copy(SAMPLE, tmp_path)))
    assert pairings.identify("sample-key") == "5f0c1a9be274"
    assert pairings.listed() == [{"id": "5f0c1a9be274", "name": "Firefox", "since": "2026-12-25T05:00:00+00:00"}]


@pytest.mark.parametrize(("old", "new", "cause"), [('"version":1', '"version":2', "newer"), ("sha256", "x", "damaged")])
def test_a_file_that_cannot_be_read_is_left_alone(tmp_path, old, new, cause):
    path, text = tmp_path / "extensions.json", SAMPLE.read_text().replace(old, new)
    path.write_text(text)
    with pytest.raises(StorageError, match=cause):
        Pairings(path).add("Chromium")
    assert path.read_text() == text


def test_the_manifest_asks_for_no_site_at_install():
    manifest = json.loads((ROOT / "extension" / "manifest.json").read_bytes())
    assert manifest["permissions"] == ["activeTab", "scripting", "storage"]
    assert not {"host_permissions", "content_scripts", "web_accessible_resources"} & manifest.keys()
    assert manifest["version"] == VERSION
