"""Compare ways of crawling for a topic, on any site with labels, and plot harvest rate against pages fetched.

    python benchmarks/harvest.py SITE TOPICS [--plot harvest.png] [--pages 100] [--methods default,bfs] [--held-out]

SITE is an address or a folder to serve. Each line of TOPICS is {"topic": words, "start": a path, "relevant": [paths]}.
A topic's budget is --pages, or the number of its relevant pages if that is less. Only the labels count as hits, since a
wider list of terms would make more pages hot by definition.
"""

import argparse
import json
import tempfile
import warnings
from contextlib import nullcontext
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean
from urllib.parse import unquote

from loopback_site import folder_page, serve

from hyperslice.api.crawl import crawl
from hyperslice.collect.options import ORDERS
from hyperslice.core.options import FetchOptions
from hyperslice.store.crawl_folder import reading

EXPANSIONS = ("none", "synonyms", "hyponyms", "ontology")
METHODS = (
    {"default": {}, "words": {"semantic": False}}
    | {name: {"expand": name} for name in EXPANSIONS}
    | {name: {"order": name} for name in ORDERS}
)


def hits(site: str, task: dict, pages: int, options: dict, fetch: FetchOptions) -> list[bool]:
    """For each page of the budget, in the order fetched, whether it is labelled relevant."""
    budget, relevant = min(pages, len(task["relevant"])), set(task["relevant"])
    with tempfile.TemporaryDirectory() as out:
        crawl(
            site + task["start"], out=out, topic=task["topic"], max_pages=budget, scope="site", fetch=fetch, **options
        )
        with reading(Path(out)) as database:
            urls = [url for (url,) in database.execute("SELECT url FROM pages ORDER BY id")]
    return [unquote(url.removeprefix(site)) in relevant for url in urls] + [False] * (budget - len(urls))


def plot(results: dict[str, list[list[bool]]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for method, runs in results.items():
        rates = [[found / fetched for fetched, found in enumerate(accumulate(run), 1)] for run in runs]
        fetched = range(1, max(map(len, rates)) + 1)
        # A topic whose budget is spent keeps its last rate, so that the curve ends at the figure in the table.
        axes.plot(fetched, [mean(rate[:count][-1] for rate in rates) for count in fetched], label=method, linewidth=2)
    axes.set(xlabel="pages fetched", ylabel="harvest rate, by the labels", ylim=(0, 1), xlim=(0, None))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site")
    parser.add_argument("topics", type=Path)
    parser.add_argument("--plot")
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--methods", default="default,hyponyms,ontology,synonyms,bfs", help=", ".join(METHODS))
    parser.add_argument("--ontology", help="for the method 'ontology', in place of the general one")
    parser.add_argument("--held-out", action="store_true", help='only the topics marked "held_out"')
    arguments = parser.parse_args()
    tasks = [json.loads(line) for line in arguments.topics.read_text("utf-8").splitlines() if line.strip()]
    tasks = [task for task in tasks if task.get("held_out") or not arguments.held_out]
    is_local = Path(arguments.site).is_dir()
    fetch, results = FetchOptions(delay=0 if is_local else None), {}
    warnings.simplefilter("ignore", UserWarning)
    with serve(partial(folder_page, Path(arguments.site))) if is_local else nullcontext(arguments.site) as site:
        print(f"| method | mean | {' | '.join(task['topic'] for task in tasks)} |\n{'|---' * (len(tasks) + 2)}|")
        for method in arguments.methods.split(","):
            options = METHODS[method] | ({"ontology": arguments.ontology} if method == "ontology" else {})
            results[method] = [hits(site.rstrip("/") + "/", task, arguments.pages, options, fetch) for task in tasks]
            rates = [mean(run) for run in results[method]]
            print(f"| {method} | {' | '.join(f'{rate:.2f}' for rate in [mean(rates), *rates])} |", flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
