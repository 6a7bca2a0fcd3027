import subprocess
import sys
from contextlib import ExitStack
from itertools import pairwise

import pytest
from crawl_sites import page, pages_asked, prose, redirect, tree

from hyperslice.core.options import FetchOptions

distributed = pytest.importorskip("distributed", reason="needs the 'cluster' extra")
DELAY = 0.3


@pytest.fixture(scope="module")
def cluster():
    """A real scheduler, and two worker processes that nothing restarts."""
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        scheduler = stack.enter_context(distributed.LocalCluster(n_workers=0, processes=True, **options))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        with distributed.Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield scheduler.scheduler_address, workers


def test_politeness_holds_across_workers_and_redirects(cluster, serve, collect, records):
    one = serve({"/": page("One.", "/a", "/b"), "/a": page(prose(1)), "/b": page(prose(2)), "/c": page(prose(3))})
    one.routes["/robots.txt"] = f"User-agent: *\nCrawl-delay: {DELAY}"
    two = serve({"/": page("Two.", "/away", "/here"), "/away": redirect(one.url + "c"), "/here": redirect("/")})
    collect([one.url, two.url], cluster=cluster[0])
    assert records(whole_address=True).keys() == {two.url, *(one.url + path for path in ("", "a", "b", "c"))}
    times = [at for at, path, _ in one.log if path in ("/", "/a", "/b", "/c")]
    assert len(times) == 4
    assert min(later - earlier for earlier, later in pairwise(times)) > DELAY * 0.9
    assert one.paths.count("/robots.txt") == 2  # once by a worker, and once for the sitemaps that it names


def test_the_budget_holds_on_a_cluster(cluster, serve, collect):
    sites = [serve(tree(10, seed)) for seed in "ab"]
    assert collect([site.url for site in sites], cluster=cluster[0], topic="mammal", max_pages=7).pages == 7
    assert sum(len(pages_asked(site)) for site in sites) == 7


def test_a_killed_worker_changes_no_record(cluster, serve, collect, records, tmp_path):
    address, workers = cluster
    sites = [serve(tree(60, seed)) for seed in "abc"]
    starts, body = [site.url for site in sites], sites[0].routes["/p/36"]
    collect(starts, out=tmp_path / "alone")

    def kill_a_worker(request):
        workers[0].kill()
        request.reply(body)

    sites[0].routes["/p/36"] = kill_a_worker
    collect(starts, cluster=address, fetch=FetchOptions(delay=0))
    assert workers[0].wait(10) == -9
    assert len(records(whole_address=True)) == 180
    assert records(whole_address=True) == records(tmp_path / "alone", whole_address=True)
