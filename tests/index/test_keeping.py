"""`index add`, `update`, `list` and `remove`."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from index.harbour import DOGS, FEE, texts
from server.live import until

from hyperslice import FetchOptions, StorageError, UsageError, find, index_list, index_remove

SAMPLE = Path(__file__).parents[1] / "samples" / "index-1"


def database(home):
    (file,) = home.glob("index/*/index.sqlite")
    return file


def test_add_list_and_remove_at_the_command_line(harbour, run, home):
    assert "index is empty" in run("index", "list").stderr
    done = run("index", "add", harbour.url, "--delay", 0)
    assert (done.returncode, done.stdout.startswith(f"{harbour.url}: 9 pages (9 new)")) == (0, True)
    assert "/outside" not in harbour.site.paths
    assert run("index", "list").stdout.splitlines()[1].split()[:3] == [harbour.url, "9", "9"]
    (listed,) = json.loads(run("index", "list", "--format", "json").stdout)
    assert (listed["complete"], listed["embedded"], listed["bytes"] > 10_000) == (True, 0, True)
    assert run("index", "remove", harbour.url, "example.org").returncode == 2
    assert "freed" in run("index", "remove", harbour.url.rstrip("/")).stdout
    assert list(home.glob("index/*")) == []


def test_a_source_that_fails_leaves_nothing_and_costs_only_itself(harbour, run, tmp_path):
    (tmp_path / "empty").mkdir()
    done = run(
        "index", "add", harbour.url + "missing", tmp_path / "none", tmp_path / "empty", harbour.url, "--delay", 0
    )
    assert (done.returncode, done.stderr.count("\n")) == (3, 3)
    assert all(cause in done.stderr for cause in ("404", "no such file", "holds no pages"))
    assert [source.source for source in index_list()] == [harbour.url]


def test_an_update_asks_conditionally_and_embeds_only_what_changed(harbour, add, update, model):
    harbour.bodies["fees"] += "<h2>By day</h2><p>A day costs nothing.</p>"
    add(harbour.url, semantic=model)
    harbour.forget_requests()
    assert update(semantic=True).changes == {harbour.url: {}}
    assert set(harbour.statuses) == {304}
    harbour.bodies["fees"] = harbour.bodies["fees"].replace("nothing", "a shilling")
    harbour.bodies["market"] = "<p>The fish market opens at five.</p>"
    del harbour.bodies["shed0"]
    changes = update(harbour.url, semantic=True).changes[harbour.url]
    assert {name: changes[name] for name in ("new", "changed", "removed", "embedded")} == {
        "new": 1,
        "changed": 1,
        "removed": 1,
        "embedded": 2,
    }
    assert texts(find("shilling", offline=True)) == ["A day costs a shilling."]
    assert not any("shed0" in one.page for one in find("nets", offline=True).fragments)


@pytest.mark.parametrize(
    "down",
    [
        lambda request: request.reply(status=503),
        lambda request: request.reply(status=404),
        lambda request: request.reply(status=302, Location="/outside"),
        lambda request: request.reply("<title>Maintenance</title><p>We will be back soon.</p>"),
    ],
)
def test_an_outage_loses_nothing_and_confirms_nothing(harbour, add, update, down, home):
    add(harbour.url)
    with closing(sqlite3.connect(database(home))) as connection, connection:
        connection.execute("UPDATE pages SET checked = 0")
    harbour.down = down
    (source,) = update().sources
    assert (source.pages, source.updated, source.complete) == (9, "1970-01-01T00:00:00Z", True)
    assert texts(find("mooring fee", offline=True)) == [FEE]
    harbour.down = None
    assert update().sources[0].updated > "2000"


def test_a_folder_is_updated_by_its_files_times_and_keeps_its_template(tmp_path, add, update):
    def write(n, text):
        banner = "<div><p>Harbour notes are written by the members of the club.</p><a href=/>Home</a></div>"
        (tmp_path / "a" / f"{n}.html").write_text(f"{banner}<div><h1>Note {n}</h1><p>{text} {f'w{n}x ' * 30}</p></div>")

    (tmp_path / "a").mkdir()
    for n in range(40):
        write(n, "Nothing happened.")
    assert add(tmp_path / "a").sources[0].passages == 40
    write(9, FEE)
    (tmp_path / "a" / "3.html").unlink()
    result = update()
    assert (result.changes, result.sources[0].passages) == ({str(tmp_path / "a"): {"changed": 1, "removed": 1}}, 39)
    shutil.move(tmp_path / "a", tmp_path / "b")
    result = update()
    assert (list(result.failed), result.sources[0].pages) == ([str(tmp_path / "a")], 39)


def test_it_is_searched_while_it_is_written_and_resumes_after_a_kill(harbour, run, home):
    harbour.bodies |= {f"boat{n}": f"<p>Boat {n} is called Tern{n}.</p>" for n in range(60)}
    released, answer = threading.Event(), harbour.site.routes["*"]
    harbour.site.routes["/docs/boat59"] = lambda request: released.wait(60) and answer(request)
    command = [sys.executable, "-m", "hyperslice", "index", "add", harbour.url, "--delay", "0"]
    with subprocess.Popen(command) as process:
        try:
            until(lambda: any(source.pages > 40 for source in index_list()))
            assert texts(find("mooring fee", offline=True)) == [FEE]
            assert "another job" in run("index", "remove", harbour.url).stderr
            assert "another job" in run("index", "add", harbour.url).stderr
        finally:
            process.send_signal(signal.SIGKILL)
            released.set()
    assert not index_list()[0].complete
    harbour.forget_requests()
    assert run("index", "add", harbour.url, "--delay", 0).returncode == 0
    assert (index_list()[0].pages, index_list()[0].complete, "/docs/fees" in harbour.site.paths) == (69, True, False)


def test_a_full_disk_is_named_and_the_same_command_goes_on(tmp_path, run):
    resource = pytest.importorskip("resource")
    for n in range(150):
        (tmp_path / f"{n}.md").write_text("\n\n".join(f"# Part {m}\n\n" + f"word{n}x{m} and " * 30 for m in range(20)))
    done = run("index", "add", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000,) * 2))
    assert (done.returncode, "run the same command again" in done.stderr) == (3, True)
    assert run("index", "add", tmp_path).returncode == 0
    assert (index_list()[0].pages, len(find("word149x19").fragments)) == (150, 1)


def test_a_model_that_cannot_be_had_leaves_the_words(harbour, run, tmp_path):
    done = run("index", "add", harbour.url, "--delay", 0, "--semantic-model", tmp_path)
    assert (done.returncode, "can be searched by words" in done.stderr, "by words only" in done.stdout) == (
        0,
        True,
        True,
    )


def test_a_cluster_crawls_and_embeds(harbour, add, model):
    pytest.importorskip("distributed")
    (source,) = add(harbour.url, semantic=model, cluster="local").sources
    assert (source.pages, source.embedded) == (9, 9)
    assert texts(find("puppy boat", semantic=True))[0] == DOGS


def _newer(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 2")


def _spoiled_rows(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE passages SET data = x'00'")


DAMAGE = {
    "newer": _newer,
    "overwritten": lambda file: file.write_bytes(b"not a database" * 500),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:20_000]),
    "zeroed": lambda file: file.write_bytes(file.read_bytes()[:4096].ljust(file.stat().st_size, b"\0")),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_or_newer_index_is_named_and_left_alone(harbour, add, run, home, name, serve):
    add(harbour.url)
    DAMAGE[name](file := database(home))
    before, cause = file.read_bytes(), "newer hyperslice" if name == "newer" else "is damaged"
    for command in (
        ["index", "list"],
        ["index", "add", harbour.url],
        ["index", "update"],
        ["find", "fee"],
        ["find", "fee", harbour.url, "--offline"],
    ):
        done = run(*command)
        assert (done.returncode, cause in done.stderr) == (3, True), command
    done = run("find", "mooring fee", harbour.url)
    assert (done.returncode, FEE in done.stdout, cause in done.stderr) == (0, True, True)
    assert run("find", "fee", serve({"/": f"<p>{FEE}</p>"}).url).stderr == ""
    assert file.read_bytes() == before
    assert index_remove(harbour.url) > 0


def test_damage_that_shows_only_in_a_search_does_not_stop_it(harbour, add, home):
    add(harbour.url)
    _spoiled_rows(database(home))
    with pytest.warns(UserWarning, match="is damaged"):
        assert texts(find("mooring fee", harbour.url)) == [FEE]
    with pytest.raises(StorageError, match="is damaged"):
        find("mooring fee")


def test_what_a_login_unlocks_is_kept_apart_and_needs_it_again(harbour, add, update, home):
    fetch = FetchOptions(delay=0, headers={"Authorization": "Bearer sesame"})
    add(harbour.url, fetch=fetch)
    assert "with a login" in update().failed[harbour.url]
    assert update(fetch=fetch).failed == {}
    add(harbour.url)
    assert len(index_list()) == 2
    assert not any(b"sesame" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    index_remove(harbour.url)
    with pytest.raises(UsageError, match="empty"):
        update()


def test_version_1_opens_whole(home, model):
    shutil.copytree(SAMPLE, home / "index")
    (source,) = index_list()
    assert (source.source, source.pages, source.passages, source.embedded) == ("http://127.0.0.1:8731/docs/", 9, 9, 9)
    best = find("mooring fee", source.source, offline=True).fragments[0]
    assert (best.text, best.markdown, best.headings, best.url) == (FEE, FEE, ["By night"], source.source + "fees#night")
    assert texts(find("puppy boat", offline=True, semantic=model))[0] == DOGS
