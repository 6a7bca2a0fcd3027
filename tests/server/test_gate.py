import random

import pytest
from starlette.datastructures import Headers

from hyperslice.core.errors import UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.server.gate import Rules
from hyperslice.server.options import ServerOptions
from hyperslice.server.replies import Refusal

TOKEN = "a-long-secret"
BEARER = {"authorization": f"Bearer {TOKEN}"}
EXTENSION = {"origin": "moz-extension://0a1b-2c", "sec-fetch-site": "cross-site"}


def verdict(headers, path="/api/find", method="GET", **options):
    try:
        Rules(ServerOptions(**options)).check(method, path, Headers({"host": "127.0.0.1:8765"} | headers))
    except Refusal as refusal:
        return refusal.kind
    return "ok"


@pytest.mark.parametrize("host", ["127.0.0.1:8765", "localhost:9000", "LOCALHOST.", "[::1]:8765", "127.0.0.2"])
def test_loopback_names_are_known(host):
    assert verdict({"host": host}) == "ok"


@pytest.mark.parametrize(
    "host",
    ["other.example", "127.0.0.1.other.example", "other.example@127.0.0.1", "localhost/x", "0.0.0.0:8765", "", "[::1"],
)
@pytest.mark.parametrize("path", ["/", "/api/find", "/api/extension/pair", "/static/logo.svg"])
def test_other_names_are_refused(host, path):
    assert verdict({"host": host}, path) == "host"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, "ok"),
        ({"sec-fetch-site": "none"}, "ok"),
        ({"sec-fetch-site": "same-origin", "origin": "http://127.0.0.1:8765"}, "ok"),
        ({"referer": "http://127.0.0.1:8765/rank"}, "ok"),
        ({"sec-fetch-site": "cross-site"}, "origin"),
        ({"sec-fetch-site": "same-site"}, "origin"),
        ({"origin": "http://127.0.0.1:8000"}, "origin"),
        ({"origin": "https://other.example", "sec-fetch-site": "same-origin"}, "origin"),
        ({"origin": "null"}, "origin"),
        ({"referer": "http://127.0.0.1:8765.other.example/"}, "origin"),
        (EXTENSION, "origin"),
    ],
)
def test_only_our_own_page_and_scripts_may_call(headers, expected):
    assert verdict(headers) == verdict(headers, "/api/pairing", "POST") == verdict(headers, "/image") == expected


def test_any_site_may_link_to_the_page_but_not_post_to_it():
    assert verdict({"sec-fetch-site": "cross-site"}, "/rank") == "ok"
    assert verdict({"sec-fetch-site": "cross-site"}, "/rank", "POST") == "origin"


def test_the_extensions_routes_take_extensions_but_no_website():
    assert verdict(EXTENSION, "/api/extension/filter", "POST", token=TOKEN) == "ok"
    assert verdict({"origin": "https://other.example"}, "/api/extension/filter", "POST") == "origin"


@pytest.mark.parametrize(
    ("host", "expected"),
    [("192.0.2.7:8765", "ok"), ("search.example", "ok"), ("Search.Example:443", "ok"), ("other.example", "host")],
)
def test_a_shared_server_knows_its_addresses_and_given_names(host, expected):
    assert verdict({"host": host} | BEARER, host="0.0.0.0", token=TOKEN, allow_hosts=("search.example",)) == expected


@pytest.mark.parametrize("given", ["", "Bearer", "Bearer wrong", f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é"])
def test_a_wrong_token_is_refused(given):
    assert verdict({"authorization": given}, token=TOKEN) == "token"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": "192.0.2.7"}, "needs a token"),
        ({"allow_hosts": ("search.example",)}, "needs a token"),
        ({"token": "short"}, "12 or more"),
        ({"token": TOKEN, "allow_hosts": ("https://search.example/",)}, "bare host name"),
        ({"host": "::", "token": TOKEN, "fetch": FetchOptions(headers={"X-Key": "k"})}, "--header"),
    ],
)
def test_unsafe_options_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        ServerOptions(**options)


def test_no_spelling_of_a_foreign_name_gets_through():
    chance = random.Random(7)
    pieces = ["127.0.0.1", "localhost", "[::1]", ":", ":80", ".", "@", "/", "#", "?", "\\", " ", "[", "]", "%", "é"]
    for _ in range(1000):
        parts = [*chance.choices(pieces, k=chance.randint(0, 4)), "other.example"]
        chance.shuffle(parts)
        assert verdict({"host": "".join(parts)}, fetch=FetchOptions()) == "host", parts


def test_a_refused_request_fetches_nothing(server, site):
    for headers in ({"Host": "other.example"}, {"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        reply = server.ask("/api/find", query="ferry", url=site.url, headers=headers)
        assert reply.status == 403
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert site.log == []


def test_the_token_guards_the_api_but_not_the_page(start, site):
    server = start(token=TOKEN)
    assert server.ask("/").status == 200
    for path in ("/api/read", "/api/profile", "/api/pairing", "/api/server", "/%61pi/read"):
        assert server.ask(path, url=site.url).status == 401
    assert site.log == []
    assert server.ask("/api/read", url=site.url, headers=BEARER).status == 200


@pytest.mark.parametrize("path", ["/", "/api/find", "/nothing", "/static/js/main.js"])
def test_every_reply_has_the_policy(server, path):
    headers = server.ask(path).headers
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("path", ["/static/../app.py", "/static/%2e%2e/app.py", "/static/index.html", "/static/"])
def test_only_the_pages_own_files_are_served(server, path):
    assert server.ask(path).status == 404


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_private_addresses_are_refused_by_default(start, site, host):
    server, url = start(allow_private=False), f"http://{host}:{site.server_port}/"
    replies = [
        server.ask("/api/find", query="ferry", url=url),
        *(server.ask(f"/api/{job}", url=url) for job in ("read", "inspect", "rank")),
        server.ask("/api/rank", search="ferry", site=url),
        server.ask("/api/profile/add", method="POST", body={"urls": [url]}),
    ]
    assert {(reply.status, reply.json["error_kind"]) for reply in replies} == {(403, "private")}
    assert "--allow-private" in replies[0].json["error"]
    assert site.log == []
    assert (server.service.fetch.allow_private, server.service.fetch.allow_files) == (False, False)


def test_local_files_are_never_read(server, serve, tmp_path, monkeypatch):
    secret = tmp_path / "secret.html"
    secret.write_text("<p>The ferry key is under the mat.</p>")
    monkeypatch.chdir(tmp_path)
    for name in (str(secret), secret.as_uri(), "secret.html", f"@{secret}", ".", "-"):
        replies = [
            server.ask("/api/find", query="ferry", url=name),
            *(server.ask(f"/api/{job}", url=name) for job in ("read", "inspect", "rank")),
            server.ask("/api/rank", search="ferry", site=name),
            server.ask("/api/profile/add", method="POST", body={"urls": [name]}),
        ]
        assert {reply.status for reply in replies} == {400}, name
    links = f'<p>A ferry.</p><a href="{secret.as_uri()}">ferry key</a><iframe src="{secret.as_uri()}"></iframe>'
    site = serve({"/": links, "/away": lambda request: request.reply(status=302, Location=secret.as_uri())})
    events = server.find(query="ferry", url=[site.url, site.url + "away"], scope="any")
    assert events[-1]["fragments"]
    assert "under the mat" not in str(events)
