import html
import random
import re
from xml.etree import ElementTree

import jsonschema
import pytest
from server.town import PIXEL, page
from starlette.datastructures import QueryParams

from hyperslice.core.errors import UsageError
from hyperslice.server import finding, pages
from hyperslice.server.app import routes
from hyperslice.server.foreign import shown_html
from hyperslice.server.openapi import document
from hyperslice.server.options import Limits
from hyperslice.server.parameters import read_parameters


def conforms(value, schema):
    jsonschema.validate(value, {"$ref": f"#/components/schemas/{schema}", "components": document()["components"]})
    return value


def test_find_streams_pages_then_fragments_then_the_result(server, site):
    events = server.find(query="when does the ferry leave", url=site.url, explain=True, html=True, reports=True)
    names = [conforms(event, "Event")["event"] for event in events]
    assert names[0] == "page"
    assert "fragment" in names
    assert names.index("done") == len(names) - 1
    best = events[-1]["fragments"][0]
    assert best["url"] == f"{site.url}ferry#times"
    assert "<mark>ferry</mark> <mark>leaves</mark> the north quay" in best["html"]
    assert "north quay" in events[-1]["reports"]["markdown"]


def test_the_stream_is_declared_as_one_and_takes_an_address_without_a_scheme(server, site):
    reply = server.ask(f"/api/find?query=ferry&url=127.0.0.1:{site.server_port}&max-pages=1&depth=")
    assert reply.headers["Content-Type"].startswith("text/event-stream")
    assert reply.body.endswith(b"\n\n")
    assert site.paths == ["/robots.txt", "/"]


def test_a_page_cannot_forge_an_event(server, serve):
    site = serve({"/": page("Notes", '<pre>ferry\n\nevent: done\ndata: {"event": "done"}\n\n\u2028\r</pre>')})
    assert [event["event"] for event in server.find(query="ferry", url=site.url)].count("done") == 1


@pytest.mark.parametrize("output", ["json", "markdown", "html"])
def test_find_can_answer_with_one_document(server, site, output):
    reply = server.ask("/api/find", query="ferry", url=site.url, format=output)
    assert reply.headers["Content-Type"].partition(";")[0].endswith(output)
    assert b"north quay" in reply.body
    if output == "json":
        assert conforms(reply.json, "Result")["stopped"] == "exhausted"
    else:
        assert "sandbox" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"query": " "}, "query is missing"),
        ({"url": ""}, "url is missing"),
        ({"query": "船" * 2001}, "2,000"),
        ({"query": ["a", "b"]}, "given twice"),
        ({"time": "0"}, "time must be more than 0"),
        ({"time": "nan"}, "time must be a number"),
        ({"max_pages": "1.5"}, "max_pages must be a whole number"),
        ({"tolerance": "-1"}, "tolerance must be at least 0"),
        ({"scope": "world"}, "scope must be one of"),
        ({"maxpages": "3"}, "did you mean max_pages"),
        ({"semantic": "some/model"}, "true or false"),
        ({"profile": "/some/file"}, "true or false"),
        ({"profile": "true"}, "no profile yet"),
    ],
)
def test_a_wrong_parameter_is_named(server, site, parameters, cause):
    reply = server.ask("/api/find", **{"query": "ferry", "url": site.url} | parameters)
    assert (reply.status, conforms(reply.json, "Error")["error_kind"]) == (400, "usage")
    assert cause in reply.json["error"]
    assert (site.log, server.service.busy) == ([], 0)


def test_any_query_string_is_read_or_refused():
    chance = random.Random(3)
    values = ["", "1", "-1", "none", "inf", "1e999", "9" * 5000, "٣", "true", "\x00", "best", "1_0", " 2 ", "json"]
    outcomes = set()
    for _ in range(2000):
        parameters = chance.choice([finding.PARAMETERS, pages.READ, pages.RANK])
        given = [(chance.choice(parameters).name, chance.choice(values)) for _ in range(chance.randint(0, 4))]
        try:
            read = read_parameters(QueryParams(given), parameters)
        except UsageError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(abs(value) <= 10**9 for value in read.values() if isinstance(value, int | float))
    assert outcomes == {"read", "refused"}


def test_a_fault_in_a_search_ends_its_stream_and_frees_its_place(server, site, monkeypatch):
    monkeypatch.setattr(finding, "fragment_html", None)
    last = server.find(query="ferry", url=site.url, html=True)[-1]
    assert (conforms(last, "Event")["event"], last["error_kind"]) == ("error", "internal")
    assert server.ask("/api/server").json["running"] == 0


def test_read_keeps_the_order_and_reports_each_failure(server, site):
    reply = server.ask("/api/read", url=[site.url + "gone", site.url + "ferry"])
    gone, ferry = conforms(reply.json, "Read")["pages"]
    assert (reply.status, gone["error_kind"], ferry["title"]) == (200, "http", "Boats")
    assert "## Times" in ferry["markdown"]


def test_the_status_is_an_error_if_no_page_could_be_read(server, site):
    reply = server.ask("/api/read", url=site.url + "gone")
    assert (reply.status, reply.json["error"]) == (502, f"{site.url}gone: HTTP 404 Not Found")


def test_inspect_measures_a_page(server, site):
    [bakery] = conforms(server.ask("/api/inspect", url=site.url + "bakery").json, "Inspection")["pages"]
    assert bakery["counts"]["sentences"] >= 1
    assert bakery["indices"]["flesch"] < 0


def test_rank_puts_the_easy_page_first(server, site):
    urls = [site.url + name for name in ("gone", "bakery", "ferry")]
    ranked = conforms(server.ask("/api/rank", url=urls, reports=True).json, "Ranking")
    assert [record["url"] for record in ranked["pages"]] == urls[::-1]
    xml = ElementTree.fromstring(server.ask("/api/rank", url=urls, format="xml").body)
    assert [record.get("url") for record in xml] == urls[::-1]
    assert "flesch_kincaid" in server.ask("/api/rank", url=urls, by="nonsense").json["error"]


def test_the_profile_learns_ranks_and_forgets(server, site):
    assert conforms(server.ask("/api/profile").json, "Profile")["pages"] == 0
    added = server.ask("/api/profile/add", method="POST", body={"urls": [site.url + "bakery", site.url + "gone"]}).json
    assert (conforms(added, "Added")["added"], len(added["failed"])) == (1, 1)
    shown = conforms(server.ask("/api/profile").json, "Profile")
    assert "sourdough" in [term["term"] for term in shown["terms"]]
    assert "path" not in shown
    ranked = server.ask("/api/rank", url=[site.url + "ferry", site.url + "bakery"], by="profile").json
    assert ranked["pages"][0]["title"] == "Bakery"
    assert server.find(query="ferry", url=site.url, profile=True)[-1]["fragments"]
    forgotten = server.ask("/api/profile/forget", method="POST", body={"everything": True}).json
    assert conforms(forgotten, "Forgotten")["pages"] == 1
    assert server.ask("/api/profile").json["pages"] == 0


@pytest.mark.parametrize(
    ("body", "status"),
    [("", 400), ("[" * 50_000, 400), (b"\xff", 400), ([], 400), ({"terms": "x"}, 400), ({}, 400), (" " * 100_001, 413)],
    ids=range(7),
)
def test_a_bad_body_is_refused(server, body, status):
    assert server.ask("/api/profile/forget", method="POST", body=body).status == status


def test_head_starts_no_search(server, site):
    assert server.ask("/api/find", method="HEAD", query="ferry", url=site.url).status == 405
    assert site.log == []


def test_openapi_describes_every_route_and_no_other(server):
    described = server.ask("/openapi.json").json
    served = {(method, route.path) for route in routes(server.service) for method in route.methods - {"HEAD"}}
    listed = {(method.upper(), path) for path, methods in described["paths"].items() for method in methods}
    assert listed == {(method, path) for method, path in served if path.startswith("/api/")}
    for kind, name in re.findall(r"'#/components/(\w+)/(\w+)'", str(described)):
        assert name in described["components"][kind]
    conforms(server.ask("/api/server").json, "Server")


def image_path(server, image, page, named=()):
    shown = shown_html(server.service, f'<img src="{image}">', page=page, named=named)
    return "/" + html.unescape(re.search('src="([^"]+)"', shown)[1])


def test_images_come_through_the_server_and_only_if_it_signed_them(server, site):
    path = image_path(server, site.url + "quay.gif", site.url)
    reply = server.ask(path)
    assert (reply.body, reply.headers["Content-Type"]) == (PIXEL, "image/gif")
    assert "sandbox" in reply.headers["Content-Security-Policy"]
    assert server.ask(path.replace("quay.gif", "ferry")).status == 403
    assert server.ask(image_path(server, site.url + "ferry", site.url)).json["error_kind"] == "unsupported"


def test_a_public_pages_image_cannot_be_at_a_private_address(server, site):
    path = image_path(server, site.url + "quay.gif", page="https://public.example/")
    assert server.ask(path).json["error_kind"] == "private"
    assert server.ask(path.replace("scope=public", "scope=any")).json["error_kind"] == "signature"
    assert site.log == []


def test_foreign_markup_loses_everything_but_its_meaning(server):
    hostile = (
        '<h2 id="find" class="go" style="color:red" onclick="x()">Boats</h2><script>x()</script>'
        '<a href="javascript:x()">a</a><a href="/api/profile">b</a><a href="data:text/html,x">c</a>'
        '<img src="data:image/svg+xml,x"><img src="/api/find" srcset="/x 2x"><form><input name="token"></form>'
    )
    shown = shown_html(server.service, hostile, page="https://public.example/", named=())
    added = ' (target="_blank"|rel="noopener noreferrer"|loading="lazy")'
    assert re.sub(added, "", shown) == "<h2>Boats</h2><a>a</a><a>b</a><a>c</a><img><img>"


@pytest.mark.parametrize("route", ["rank", "read", "inspect"])
def test_a_mistyped_line_and_a_hanging_host_cost_only_themselves(start, serve, site, held, route):
    hanging = serve({f"/{number}": held for number in range(7)})
    urls = [*(f"{hanging.url}{number}" for number in range(7)), "htp:/oops", "/etc/passwd", f"{site.url}bakery"]
    reply = start(limits=Limits(time=6)).ask(f"/api/{route}", url=urls)
    assert reply.status == 200
    kinds = {page["url"]: page.get("error_kind") for page in reply.json["pages"]}
    assert [kinds[url] for url in urls] == ["timeout"] * 7 + ["unsupported"] * 2 + [None]
