"""Put `hyperslice serve` under load, against generated sites on loopback.

    python benchmarks/serve_load.py [deadline] [heavy] [memory]

deadline  many searches at once, on sites without end: how long after its deadline does each one finish?
heavy     how long does a small search take while other clients search and read a very large page?
memory    the server's resident memory over hundreds of searches, of which one in five is abandoned

It needs psutil. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache

import aiohttp
import psutil
from aiohttp import web

QUESTION = "harbour ferry"
WORDS = [f"{a}{b}{c}" for a in ("ba", "co", "di", "fu", "le", "mo", "ra") for b in "lmnrstv" for c in ("a", "en", "or")]
ALLOWED_OVERRUN = 1.0
ALLOWED_GROWTH_MB = 5  # over the last two fifths of the searches, when the allocator has warmed up


@cache
def prose(seed: int, paragraphs: int) -> str:
    chance = random.Random(seed)
    words = [*WORDS, *["the", "of", "and"] * 10, "ferry", "harbour"]
    lines = [" ".join(chance.choices(words, k=60)).capitalize() for _ in range(min(paragraphs, 500))]
    return "".join(f"<h2 id=s{n}>Part {n}</h2><p>{lines[n % 500]} {n}.</p>" for n in range(paragraphs))


def run_sites(count: int, latency: float, ports: multiprocessing.Queue) -> None:
    """Every numbered page is 30 kB and links to 20 new ones. /heavy is 8 MB, and /small has no links."""

    async def page(request: web.Request) -> web.Response:
        name = request.match_info["name"]
        await asyncio.sleep(latency)
        if name.isdigit():
            links = "".join(f'<li><a href="/{int(name) * 20 + n}">{WORDS[n]} ferry</a>' for n in range(1, 21))
            body = f"<nav><ul>{links}</ul></nav><main>{prose(int(name) % 200, 80)}</main>"
        elif name in ("heavy", "small"):
            body = prose(0, 21_000 if name == "heavy" else 10)
        else:
            raise web.HTTPNotFound
        return web.Response(text=f'<html lang="en"><title>Page {name}</title>{body}', content_type="text/html")

    async def serve() -> None:
        app = web.Application()
        app.router.add_get("/{name}", page)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        for _ in range(count):
            await web.TCPSite(runner, "127.0.0.1", 0).start()
        for seed in range(200):
            prose(seed, 80)
        ports.put([port for _, port in runner.addresses])
        await asyncio.Event().wait()

    asyncio.run(serve())


@contextmanager
def generated_sites(count: int, latency: float):
    ports = multiprocessing.Queue()
    process = multiprocessing.Process(target=run_sites, args=(count, latency, ports), daemon=True)
    process.start()
    try:
        yield [f"http://127.0.0.1:{port}" for port in ports.get(timeout=60)]
    finally:
        process.terminate()


@contextmanager
def running_server():
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "hyperslice", "serve", "--port", "0", "--allow-private"]
        environment = os.environ | {"HYPERSLICE_HOME": home, "no_proxy": "127.0.0.1"}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
            try:
                yield re.search(r"http://\S+", process.stderr.readline())[0], psutil.Process(process.pid)
            finally:
                process.terminate()
                sys.stderr.write(process.stderr.read())


async def search(client: aiohttp.ClientSession, url: str, *, abandon: bool = False, **options) -> tuple[float, dict]:
    """A search as the page makes it. Gives the seconds that the client waited, and the last event."""
    began = time.monotonic()
    parameters = {"query": QUESTION, "url": url, "html": "true", "reports": "true", **options}
    async with client.get("api/find", params=parameters) as response:
        response.raise_for_status()
        if abandon:
            await response.content.readline()
            response.close()
            return time.monotonic() - began, {}
        stream = await response.read()
    seconds, done = time.monotonic() - began, json.loads(stream.rpartition(b"\ndata: ")[2])
    if done["event"] != "done" or not done["fragments"]:
        raise SystemExit(f"the search of {url} found nothing: {str(done)[:500]}")
    return seconds, done


async def deadline(client, sites, _, arguments) -> bool:
    searches = [search(client, f"{site}/0", time=arguments.time, max_pages=500) for site in sites]
    results = await asyncio.gather(*searches)
    overruns = [seconds - arguments.time for seconds, _ in results]
    pages = [sum(page["status"] == "read" for page in done["pages"]) for _, done in results]
    timed = sum(done["stopped"] == "time" for _, done in results)
    print(
        f"deadline: {len(sites)} searches of {arguments.time:g} s at once, {timed} ended by the clock; "
        f"past the deadline: median {statistics.median(overruns):+.2f} s, worst {max(overruns):+.2f} s; "
        f"{min(pages)} to {max(pages)} pages each"
    )
    return max(overruns) <= ALLOWED_OVERRUN


async def heavy(client, sites, _, __) -> bool:
    async def read_heavy() -> None:
        async with client.get("api/read", params={"url": f"{sites[1]}/heavy", "fields": "text"}) as response:
            response.raise_for_status()
            await response.read()

    alone = [(await search(client, f"{sites[0]}/small"))[0] for _ in range(10)]
    work, beside = asyncio.gather(search(client, f"{sites[1]}/heavy", time=60), read_heavy()), []
    began = time.monotonic()
    while not work.done():
        beside.append((await search(client, f"{sites[0]}/small"))[0])
    await work
    print(
        f"heavy: a small search takes {statistics.median(alone):.2f} s alone; beside a search and a read of an 8 MB "
        f"page, which took {time.monotonic() - began:.1f} s, median {statistics.median(beside):.2f} s, "
        f"worst {max(beside):.2f} s"
    )
    return max(beside) <= statistics.median(alone) + ALLOWED_OVERRUN


async def memory(client, sites, server, arguments) -> bool:
    step, sizes = arguments.searches // 5, []
    for first in range(0, 5 * step, step):
        for start in range(first, first + step, 10):
            await asyncio.gather(
                *(
                    search(client, f"{sites[n % len(sites)]}/{n}", abandon=n % 5 == 0, max_pages=10, time=60)
                    for n in range(start, start + 10)
                )
            )
        await asyncio.sleep(0.5)
        sizes.append(server.memory_info().rss / 1e6)
    steps = ", ".join(f"{size:.0f} MB after {step * n}" for n, size in enumerate(sizes, 1))
    print(f"memory: {steps}; {server.num_threads()} threads and {len(server.net_connections())} sockets are left")
    return sizes[-1] - sizes[-3] <= ALLOWED_GROWTH_MB


async def measure(part, sites, arguments) -> bool:
    with running_server() as (url, server):
        async with aiohttp.ClientSession(url) as client:
            await search(client, f"{sites[0]}/small")  # loads what the server loads on first use
            return await part(client, sites, server, arguments)


def main() -> int:
    parts = {part.__name__: part for part in (deadline, heavy, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="deadline, heavy or memory (default: all)")
    parser.add_argument("--at-once", type=int, default=20, help="searches at once, each on a site of its own")
    parser.add_argument("--time", type=float, default=5, help="their deadline, in seconds")
    parser.add_argument("--latency", type=float, default=0.05, help="seconds that a site takes to answer")
    parser.add_argument("--searches", type=int, default=500, help="searches for the memory part")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    with generated_sites(max(2, arguments.at_once), arguments.latency) as sites:
        missed = [name for name in arguments.parts or parts if not asyncio.run(measure(parts[name], sites, arguments))]
    if missed:
        print(f"missed: {', '.join(missed)}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
