"""A login in an address reaches its host, and nothing that is printed or stored."""

import json

import pytest

TEXT = "A visitor's mooring costs twelve pounds a night, and is paid for at the harbour office."


@pytest.fixture
def locked(serve):
    def behind_login(body):
        return lambda r: r.reply(body) if r.headers["Authorization"] == "Basic Ym86czNjcmV0" else r.reply(status=401)

    pages = {"/docs/": "<h1>Harbour</h1><p>Welcome. See the <a href=fees>mooring fees</a>.", "/docs/fees": f"<p>{TEXT}"}
    site = serve({path: behind_login(body) for path, body in pages.items()})
    return site.url.replace("//", "//bo:s3cret@") + "docs/"


def stored(*folders):
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        (["read", "--format", "jsonl"], "twelve pounds"),
        (["inspect", "--format", "jsonl"], "mooring"),
        (["rank", "--format", "json"], "mooring"),
        (["find", "mooring", "--format", "jsonl"], "twelve pounds"),
        (["profile", "build"], "1 page"),
    ],
)
def test_no_command_shows_it(run, locked, home, command, wanted):
    done = run(*command, locked + "fees", locked + "gone", locked.replace("http", "ftp"))
    assert wanted in done.stdout + done.stderr
    assert "404" in done.stderr
    assert "redirected_from" not in done.stdout
    assert b"s3cret" not in (done.stdout + done.stderr).encode() + stored(home)


def test_the_path_of_a_start_with_a_login_is_a_scope(run, locked):
    assert "twelve pounds" in run("find", "mooring", locked, "--scope", "path").stdout


def test_a_site_with_a_login_is_searched_and_ranked(run, locked, home):
    done = run("rank", "--search", "mooring", "--site", locked, "--log", "--format", "jsonl")
    assert [record.get("error") for record in map(json.loads, done.stdout.splitlines())] == [None, None]
    assert b"s3cret" not in (done.stdout + done.stderr).encode() + stored(home)


def test_a_crawl_keeps_it_out_of_its_folder_and_sends_it_after_a_resume(run, locked, tmp_path):
    command = ["crawl", locked, "--out", tmp_path, "--warc", "--delay", 0, "--scope", "path"]
    runs = [run(*command, "--max-pages", 1), run(*command)]
    assert TEXT in (tmp_path / "pages.jsonl").read_text()
    assert b"s3cret" not in "".join(done.stdout + done.stderr for done in runs).encode() + stored(tmp_path)
