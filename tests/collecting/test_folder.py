import gzip
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from crawl_sites import page, pages_asked, tree
from warcio.archiveiterator import ArchiveIterator

from hyperslice.core.errors import StorageError
from hyperslice.store.crawl_folder import CrawlFolder, stored_pages

SAMPLE = Path(__file__).parent.parent / "samples" / "crawl-1"


def start(site, out, *options):
    command = [sys.executable, "-m", "hyperslice", "crawl", site.url, "--out", out, "--delay", "0", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def stop_at(site, process, count, how):
    """The request that makes up the count is never answered, so the crawl cannot end first."""
    routes, reached = site.routes, []

    def respond(request):
        if not reached and len(pages_asked(site)) >= count:
            reached.append(process.send_signal(how))
            time.sleep(5)
        request.reply(routes.get(request.path, ""), 200 if request.path in routes else 404)

    site.routes = {"*": respond}
    errors = process.communicate(timeout=120)[1]
    site.routes = routes
    return errors


def archived(out):
    found = []
    with (out / "pages.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            if record.rec_type == "response":
                found.append((record.rec_headers["WARC-Target-URI"], record.content_stream().read().decode()))
    return sorted(found)


def test_kill_9_loses_and_repeats_nothing(serve, collect, records, out, tmp_path):
    site = serve(tree(150))
    for count in (10, 50, 110):
        stop_at(site, start(site, out, "--warc"), count, signal.SIGKILL)
    with (out / "pages.jsonl").open("a") as file:
        file.write('{"url": "half a li')
    collect(site.url)
    assert len(pages_asked(site)) <= 150 + 3 * 25
    assert archived(out) == sorted((site.url + path[1:], body) for path, body in site.routes.items())
    collect(site.url, out=tmp_path / "whole")
    assert records().keys() == site.routes.keys()
    assert records() == records(tmp_path / "whole")


def test_ctrl_c_delivers_what_was_fetched(serve, records, out):
    site = serve(tree(20))
    process = start(site, out)
    errors = stop_at(site, process, 6, signal.SIGINT)
    assert (process.returncode, len(records())) == (130, 5)
    assert errors == "hyperslice: interrupted; what was fetched is saved, and the same command goes on\n"
    assert "It was interrupted" in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize("room", [20_000, 400_000])
def test_a_full_disk_ends_in_one_line_and_the_crawl_resumes(serve, collect, records, run, out, room):
    site = serve(tree(150))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = run("crawl", site.url, "--out", out, "--delay", 0, preexec_fn=limit_files)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "run the same command again" in done.stderr
    assert collect(site.url).pages == len(records()) == 150


def test_a_second_crawl_on_the_folder_is_refused(serve, run, out):
    site = serve(tree(1))
    with CrawlFolder(out):
        done = run("crawl", site.url, "--out", out)
    assert (done.returncode, done.stderr, site.paths) == (3, f"hyperslice: {out} is in use by another crawl\n", [])


def test_lost_files_are_written_again_and_a_warc_can_be_added_later(serve, collect, records, out):
    body = page("Café au lait.")
    site = serve(
        {"/": lambda r: r.reply(gzip.compress(body.encode()), Content_Encoding="gzip", Set_Cookie="key=secret")}
    )
    collect(site.url)
    before = records()
    (out / "pages.jsonl").unlink()
    collect(site.url, warc=True)
    assert (records(), archived(out), pages_asked(site)) == (before, [(site.url, body)], ["/"])
    assert b"secret" not in gzip.decompress((out / "pages.warc.gz").read_bytes()) + (out / "crawl.sqlite").read_bytes()


def test_somebody_elses_files_are_left_alone(serve, collect, out):
    out.mkdir()
    (out / "pages.jsonl").write_text("mine")
    with pytest.raises(StorageError, match="choose another folder"):
        collect(serve(tree(1)).url)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("pages.jsonl", "mine")]


def outputs(out):
    return {name: (out / name).read_bytes() for name in ("pages.jsonl", "pages.warc.gz")}


@pytest.mark.parametrize("loss", ["empty database", "log", "log, after an earlier run"])
def test_a_database_that_has_lost_pages_never_cuts_the_files(serve, collect, out, loss):
    site = serve(tree(150))
    if "earlier" in loss:
        collect(site.url, max_pages=5, warc=True)
    stop_at(site, start(site, out, "--warc"), 110, signal.SIGKILL)
    for ending in ("-wal", "-shm"):
        (out / f"crawl.sqlite{ending}").unlink()
    if loss == "empty database":
        (out / "crawl.sqlite").write_bytes(b"")
    before = outputs(out)
    for _ in range(2):
        with pytest.raises(StorageError, match=r"crawl\.sqlite-wal.*left alone"):
            collect(site.url)
    assert outputs(out) == before


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data + b"\n\n",
        lambda data: data.rstrip(),
        lambda data: data[:-50],
    ],
)
def test_pages_that_an_editor_saved_resume_like_any_others(serve, collect, records, out, save):
    site = serve(tree(12))
    collect(site.url, max_pages=8)
    clean = (out / "pages.jsonl").read_bytes()
    (out / "pages.jsonl").write_bytes(save(clean))
    collect(site.url)
    assert ((out / "pages.jsonl").read_bytes().startswith(clean), len(records())) == (True, 12)


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.replace(b'{"url"', b'{"note": "mine", "url"'),
        lambda data: data.replace(b'"depth": 1, ', b""),
        lambda data: data + b'{"url": "http://a.org/mine"}\n',
    ],
)
def test_edited_pages_are_left_alone_until_they_are_moved(serve, collect, records, out, edit):
    site = serve(tree(12))
    collect(site.url, max_pages=8)
    (out / "pages.jsonl").write_bytes(edited := edit((out / "pages.jsonl").read_bytes()))
    for _ in range(2):
        with pytest.raises(StorageError, match="it was edited"):
            collect(site.url)
    assert (out / "pages.jsonl").rename(out / "mine.jsonl").read_bytes() == edited
    assert collect(site.url).pages == len(records()) == 12


def test_a_warc_that_is_not_as_it_was_left_is_kept_beside_a_new_one(serve, collect, out):
    site = serve(tree(3))
    collect(site.url, warc=True)
    (out / "pages.warc.gz").write_bytes(repacked := gzip.compress(gzip.decompress(outputs(out)["pages.warc.gz"])))
    collect(site.url)
    assert ((out / "pages.1.warc.gz").read_bytes(), len(archived(out))) == (repacked, 3)


def test_format_1_opens_for_reading_and_for_writing(out):
    assert [resource.url.rpartition("/")[2] for resource, _ in stored_pages(SAMPLE)] == ["", "1"]
    shutil.copytree(SAMPLE, out)
    with CrawlFolder(out) as folder:
        assert folder.fact("spent") == 2
    assert (out / "pages.jsonl").read_bytes().count(b"\n") == 2


def test_a_newer_or_damaged_folder_is_refused(out):
    shutil.copytree(SAMPLE, out)
    with closing(sqlite3.connect(out / "crawl.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    for opener in (CrawlFolder, lambda path: list(stored_pages(path))):
        with pytest.raises(StorageError, match="newer hyperslice"):
            opener(out)
    (out / "crawl.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="is damaged"):
        CrawlFolder(out)
