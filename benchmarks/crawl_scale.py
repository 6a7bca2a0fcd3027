"""Does a crawl's memory stay flat, and its speed hold, as it grows? On a generated site on loopback.

    python benchmarks/crawl_scale.py [--pages 10000 100000] [--topic mammal] [--together]

On a busy machine, --together repeats the small crawl for as long as the large one runs, so both meet the same load.
The exit status is 1 if the large crawl takes 500 MB, or runs at under 80% of the small one's rate.
"""

import argparse
import os
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from loopback_site import Cost, measure, serve

VOCABULARY = """harbour wall storm stone quarry ferry tide boat net market bridge road school garden field river winter
summer council meeting report plan rebuilt opened closed carried seal otter whale horse the of and in with after"""
WORDS = VOCABULARY.split()
MENU = "".join(f'<li><a href="/page/{number}">Section {number}</a></li>' for number in range(10))


def generated_page(size: int, path: str) -> bytes | None:
    """About 4 kB: a menu, six paragraphs, two links that make every page reachable, and twelve at random."""
    name = path.removeprefix("/page/")
    if not name.isdigit():
        return None
    number = int(name)
    chance = random.Random(number)
    targets = [(2 * number + 1) % size, (2 * number + 2) % size, *(chance.randrange(size) for _ in range(12))]
    links = [f'<a href="/page/{target}">{" ".join(chance.choices(WORDS, k=2))}</a>' for target in targets]
    text = "".join(f"<p>{' '.join(chance.choices(WORDS, k=70))} {', '.join(links[at::6])}.</p>" for at in range(6))
    page = f"<title>Page {number}</title><nav><ul>{MENU}</ul></nav><main><h1>Page {number}</h1>{text}</main>"
    return f'<!doctype html><html lang="en">{page}<footer>The harbour town council</footer>'.encode()


def crawl_site(site: str, size: int, topic: str | None) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        options = ["--out", out, "--delay", 0, "--max-pages", "none"]
        options += ["--topic", topic, "--tunnel", "none"] if topic else []
        cost = measure(sys.executable, "-m", "hyperslice", "crawl", f"{site}page/0", *options)
        with (Path(out) / "pages.jsonl").open("rb") as lines:
            written = sum(1 for _ in lines)
        disk = sum(path.stat().st_size for path in Path(out).iterdir()) / 1e6
    if written != size:
        sys.exit(f"{written} of {size} pages were written")
    print(
        f"{size:,} pages: {size / cost.seconds:.0f} a second, {size / cost.cpu_seconds:.0f} a CPU second, "
        f"peak {cost.peak_mb:.0f} MB, {disk:.0f} MB on disk, load average {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--topic")
    parser.add_argument("--together", action="store_true")
    arguments = parser.parse_args()
    small, large = sorted(arguments.pages)
    with (
        serve(partial(generated_page, small)) as small_site,
        serve(partial(generated_page, large)) as large_site,
        ThreadPoolExecutor(1) as thread,
    ):
        costs = [] if arguments.together else [crawl_site(small_site, small, arguments.topic)]
        running = thread.submit(crawl_site, large_site, large, arguments.topic)
        while arguments.together and not running.done():
            costs.append(crawl_site(small_site, small, arguments.topic))
        cost = running.result()
    by_clock = large / cost.seconds * mean(each.seconds for each in costs) / small
    by_cpu = large / cost.cpu_seconds * mean(each.cpu_seconds for each in costs) / small
    print(f"the large crawl runs at {by_clock:.0%} of the small one's rate ({by_cpu:.0%} by CPU time)")
    return int(cost.peak_mb >= 500 or by_clock < 0.8)


if __name__ == "__main__":
    sys.exit(main())
