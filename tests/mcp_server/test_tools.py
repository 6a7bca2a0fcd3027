"""`hyperslice mcp` as a client sees it: a process of its own, through the SDK's client."""

import asyncio
import os
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest

from hyperslice.text.words import count_words

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")

EASY = "<html lang=en><title>Cats</title><p>" + "The cat sat on the mat. It was a good day. " * 15
HARD = "<html lang=en><title>Felids</title><p>" + (
    "Phylogenetic reconstruction of felid diversification necessitates comprehensive mitochondrial comparisons, "
    "notwithstanding considerable methodological heterogeneity among contemporary investigations of the cat. " * 8
)
TOWN = {
    "/": '<title>Town</title><p>Welcome to our town.</p><a href="/ferry">Ferry times</a> <a href="/bread">Bakery</a>',
    "/ferry": '<title>Ferry</title><h1>Ferry</h1><h2 id="last">Evenings</h2><p>The last ferry leaves at 21:40.</p>',
    "/bread": "<title>Bakery</title><p>The bakery sells rye bread.</p>",
    "/easy": EASY,
    "/hard": HARD,
}
LONG = "<title>Log</title><h1>Log</h1>" + "".join(
    f'<h2 id="day{day}">Day {day}</h2><p>{" ".join(f"d{day}w{word}" for word in range(70))}</p>' for day in range(6)
)


class Session:
    """The client, for plain code."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client
        self.progress = []

    async def acall(self, tool, **arguments):
        async def note(done, total, message):
            self.progress.append((done, total))

        self.progress.clear()
        return await self.client.call_tool(tool, arguments, progress_callback=note)

    def call(self, tool, **arguments):
        result = self.portal.call(partial(self.acall, tool, **arguments))
        assert not result.is_error, result.content
        return result.structured_content, result.content[0].text

    def error(self, tool, **arguments):
        result = self.portal.call(partial(self.acall, tool, **arguments))
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def started(home, *flags, **client_options):
    from anyio.from_thread import start_blocking_portal

    environment = {"HYPERSLICE_HOME": str(home), "HF_HUB_OFFLINE": "1", "HF_HOME": str(home / "models")}
    environment |= {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    environment["HYPERSLICE_SEMANTIC"] = "false"
    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "hyperslice", "mcp", *flags], env=environment
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(command, **client_options)) as client,
    ):
        yield Session(portal, client)


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    (disk / "manual").mkdir()
    (disk / "manual-private").mkdir()
    for name in ("outside.html", "manual-private/a.html", "manual/.hidden.html"):
        (disk / name).write_text("<p>The anchor's password is swordfish.</p>")
    (disk / "manual/link.html").symlink_to(disk / "outside.html")
    (disk / "manual/día 1.md").write_text("# Anchors\n\nDrop the anchor in five metres of water.", "utf-16")
    (disk / "manual/moved.html").write_text('<meta http-equiv="refresh" content="0; url=../outside.html"><p>Moved.</p>')
    (disk / "manual/index.html").write_text(
        "<p>All about the anchor and its chain.</p>"
        '<a href="../outside.html">anchor password</a><iframe src="../outside.html"></iframe>'
    )
    return disk


@pytest.fixture(scope="module")
def session(tmp_path_factory, disk):
    flags = ["--allow-private", "--allow-folder", str(disk / "manual"), "--header", "X-Key: secret"]
    with started(tmp_path_factory.mktemp("home"), *flags) as session:
        yield session


def test_each_tool_is_described_for_a_model(session, disk):
    tools = {tool.name: tool for tool in session.portal.call(session.client.list_tools).tools}
    assert list(tools) == ["find", "read", "inspect", "rank", "map", "index_add", "index_list"]
    assert tools["find"].input_schema["required"] == ["query"]
    assert not tools["index_add"].annotations.read_only_hint
    for tool in list(tools.values())[:4]:
        assert "Use it" in tool.description and str(disk / "manual") in tool.description
        assert tool.annotations.read_only_hint and tool.output_schema["properties"]
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())


def test_find_gives_passages_links_and_progress(session, serve):
    site = serve(TOWN)
    found, text = session.call("find", query="when does the last ferry leave", url=site.url)
    best = found["fragments"][0]
    assert "The last ferry leaves at 21:40." in best["text"] and best["url"].startswith(f"{site.url}ferry#")
    hint = "For the text around a passage, call read with its url, section=true and max_words=300."
    assert (found["match"], found["notes"]) == ("strong", [hint])
    assert "The last ferry leaves at 21:40." in text and f"<{best['url']}>" in text
    assert session.progress[:2] == [(1, 100), (2, 100)]
    assert not any("X-Key" in headers for _, _, headers in site.log)


def test_no_answer_is_a_result_that_says_what_to_try(session, serve):
    found, text = session.call("find", query="chocolate cake recipe", url=serve(TOWN).url, max_pages=1)
    assert (found["match"], found["fragments"], found["pages_read"]) == ("none", [], 1)
    assert "`max_pages` limit: raise that" in text


def test_semantic_goes_on_without_a_model_and_says_so(session, serve):
    found, _ = session.call("find", query="last ferry", url=serve(TOWN).url, semantic=True)
    assert "21:40" in found["fragments"][0]["text"]
    assert any("semantic" in note or "model" in note for note in found["notes"])


def test_read_in_pages_gives_every_word_once(session, serve):
    url = serve({"/": LONG}).url
    first, text = session.call("read", url=url, max_words=160)
    assert (first["page"], first["pages"], first["next_page"]) == (1, 3, 2) and "page=2" in text
    assert {"heading": "Day 4", "page": 3} in first["outline"]
    pages = [session.call("read", url=url, max_words=160, page=page)[0] for page in (1, 2, 3)]
    assert all(count_words(page["markdown"]) <= 160 for page in pages) and pages[-1]["next_page"] is None
    assert "\n\n".join(page["markdown"] for page in pages) == session.call("read", url=url)[0]["markdown"]
    assert "the last page is 3" in session.error("read", url=url, max_words=160, page=4)


@pytest.mark.parametrize(("spot", "page"), [("day2", 2), ("day5", 3), (":~:text=d3w0%20d3w1", 2), ("nowhere", 1)])
def test_read_opens_at_the_spot_that_find_gave(session, serve, spot, page):
    assert session.call("read", url=f"{serve({'/': LONG}).url}#{spot}", max_words=160)[0]["page"] == page


def test_read_lists_links_when_asked(session, serve):
    url = serve(TOWN).url
    assert session.call("read", url=url, links=True)[0]["links"][0] == {"url": f"{url}ferry", "text": "Ferry times"}


def test_inspect_measures_what_it_can_and_names_the_rest(session, serve):
    url = serve(TOWN).url
    inspected, text = session.call("inspect", urls=[f"{url}easy", f"{url}gone"])
    (page,), (failed,) = inspected["pages"], inspected["failed"]
    assert (page["title"], page["language"], page["counts"]["words"]) == ("Cats", "en", 165)
    assert page["indices"]["flesch"] > 100 and "cat" in [term["term"].lower().rstrip("s") for term in page["terms"]]
    assert failed["error_kind"] == "http" and "404" in text
    assert session.progress[-1] == (2, 2)


def test_rank_orders_pages_and_search_results(session, serve):
    url = serve(TOWN | {"/": '<p>Pets of the town.</p><a href="/hard">Felids</a> <a href="/easy">More</a>'}).url
    ranked, text = session.call("rank", urls=[f"{url}hard", f"{url}easy"])
    assert [(page["title"], page["original_rank"]) for page in ranked["pages"]] == [("Cats", 2), ("Felids", 1)]
    assert text.index("Cats") < text.index("Felids")
    ranked, _ = session.call("rank", search="cat", site=url, by="flesch", reverse=True)
    assert [page["title"] for page in ranked["pages"]] == ["Felids", "Cats"]
    assert ranked["pages"][1]["values"]["flesch"] > 100


def test_errors_say_what_to_do_next(session, serve):
    url = serve({"/robots.txt": "User-agent: *\nDisallow: /closed", "/closed": EASY, "/easy": EASY}).url
    assert "call find on the site's home page" in session.error("read", url=f"{url}gone")
    assert "do not retry" in session.error("find", query="cat", url=f"{url}closed")
    assert "the query is empty" in session.error("find", query=" ", url=f"{url}easy")
    assert "max_words" in session.error("read", url=f"{url}easy", max_words=1)
    assert "Give `urls`, or `search` and `site`" in session.error("rank")
    assert "Give `site`" in session.error("rank", search="cat")
    assert "difficulty" in session.error("rank", urls=[f"{url}easy"], by="hardness")


def test_a_cancelled_search_stops_fetching(session, serve):
    reached = threading.Event()

    def endless(request):
        reached.set()
        time.sleep(0.1)
        request.reply(
            f'<p>Ferry {request.path}</p><a href="{request.path}a">ferry</a><a href="{request.path}b">ferry</a>'
        )

    site = serve({"/robots.txt": "", "*": endless})
    search = session.portal.start_task_soon(partial(session.acall, "find", query="ferry fare", url=site.url))
    assert reached.wait(30)
    search.cancel()
    session.portal.call(asyncio.sleep, 1.5)
    assert len(site.log) < 30  # of the 63 pages within its depth
    assert session.call("read", url=site.url)[0]["pages"] == 1


def test_an_allowed_folder_is_searched_and_read(session, disk):
    found, _ = session.call("find", query="how deep to drop the anchor", url=str(disk / "manual"))
    assert "five metres" in found["fragments"][0]["text"] and found["stopped"] != "max_pages"
    for name in (found["fragments"][0]["url"], "día 1.md", str(disk / "manual/día 1.md")):
        assert "five metres" in session.call("read", url=name)[0]["markdown"]
    assert "Call find on it" in session.error("read", url=str(disk / "manual"))


def test_nothing_outside_the_folder_is_read(session, disk):
    names = (
        "outside.html",
        "manual/../outside.html",
        "manual/link.html",
        "manual-private/a.html",
        "manual/.hidden.html",
    )
    for url in (*(f"{disk}/{name}" for name in names), (disk / "outside.html").as_uri(), "../outside.html", "-", "@x"):
        assert "--allow-folder" in session.error("read", url=url)
    for url in (str(disk / "manual"), "index.html"):
        assert "its chain" in session.call("find", query="anchor chain", url=url)[1]
    for url in (str(disk / "manual"), "index.html", "moved.html"):
        for call in (partial(session.acall, "find", query="anchor password"), partial(session.acall, "read")):
            assert "swordfish" not in str(session.portal.call(partial(call, url=url)))
    assert "not an http or https address" in session.error("rank", search="anchor", site=disk.as_uri())


def test_private_addresses_and_files_are_refused_by_default(home, serve, disk):
    site = serve(TOWN)
    with started(home, mode="legacy") as session:
        for tool, arguments in {
            "find": {"query": "ferry", "url": site.url},
            "read": {"url": site.url},
            "inspect": {"urls": [site.url]},
            "rank": {"search": "ferry", "site": site.url},
        }.items():
            assert "start this server with --allow-private" in session.error(tool, **arguments)
        assert "--allow-folder DIR" in session.error("read", url=str(disk / "manual/index.html"))
    assert site.log == []


def test_a_missing_folder_is_one_line(run, tmp_path):
    done = run("mcp", "--allow-folder", tmp_path / "nowhere", input="")
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.endswith("nowhere is not a folder\n")


def test_a_site_is_kept_with_progress_and_then_answers_by_itself(tmp_path, serve, disk):
    site = serve(TOWN)
    with started(tmp_path, "--allow-private", "--allow-folder", str(disk / "manual")) as session:
        assert "Give `url`" in session.error("find", query="last ferry")
        assert "only websites" in session.error("index_add", url=str(disk / "manual"))
        assert "404" in session.error("index_add", url=site.url + "nowhere/")
        kept, text = session.call("index_add", url=site.url)
        assert ([(one["source"], one["pages"]) for one in kept["sources"]], bool(session.progress)) == (
            [(site.url, 3)],
            True,
        )
        site.log.clear()
        found, text = session.call("find", query="when does the last ferry leave")
        assert ("21:40" in text, "From a kept copy" in text, bool(found["fragments"][0]["indexed"])) == (True,) * 3
        assert site.paths == []
    with started(tmp_path) as session:
        assert session.call("index_list")[0]["sources"] == []
        assert "21:40" not in session.error("find", query="last ferry") + session.error(
            "find", query="last ferry", url=site.url
        )
        assert "cannot be kept from here" in session.error("index_add", url=site.url)


def test_an_agent_lists_sites_asks_several_and_reads_one_section(session, serve):
    town, log = serve(TOWN), serve({"/": LONG})
    assert session.call("map", url=town.url, query="ferry")[0]["pages"][0]["title"] == "Ferry"
    found, text = session.call("find", query="d3w5", urls=[town.url, log.url])
    assert "section=true" in text
    markdown = session.call("read", url=found["fragments"][0]["url"], section=True)[0]["markdown"]
    assert (markdown.split()[:3], markdown.split()[-1]) == (["##", "Day", "3"], "d3w69")
    assert "#fragment" in session.error("read", url=log.url, section=True)


def test_scripts_are_run_on_request_only_where_the_server_allows_it(session, serve, tmp_path):
    site = serve({"/": "<p id=a>Before the script.</p><script>a.textContent = 'After the script.'</script>"})
    assert "--allow-render" in session.error("read", url=site.url, render=True)
    with started(tmp_path, "--allow-private", "--allow-render") as allowed:
        texts = [allowed.call("read", url=site.url, **more)[0]["markdown"].strip() for more in ({}, {"render": True})]
    assert texts == ["Before the script.", "After the script."]


def test_a_mistyped_address_in_a_list_costs_only_itself(session, serve):
    ranked, _ = session.call("rank", urls=["htp:/oops", serve({"/": EASY}).url])
    assert [page["title"] for page in ranked["pages"]] == ["Cats"]
    assert [page["url"] for page in ranked["failed"]] == ["htp:/oops"]
