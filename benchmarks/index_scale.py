"""Time and memory of a question to a very large index: one indexed site, copied under other addresses.

    python benchmarks/index_scale.py http://127.0.0.1:8000/postgres/ QUESTIONS.jsonl --passages 200000

The copies have the site's words and vectors, so every word is as common as it really is. They are made in a temporary
folder, and the questions are asked in a process of their own, one after another.
"""

import argparse
import json
import multiprocessing
import os
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import hyperslice
from hyperslice.store.index_format import PAGE_SHIFT, Recipe
from hyperslice.store.index_reader import IndexReader, open_index
from hyperslice.store.index_writer import Row, writing_index

COPIES = "http://copies.invalid/"


def copy(site: IndexReader, passages: int) -> None:
    query = (
        "SELECT id, data, tokens FROM passages JOIN words ON words.rowid = id WHERE id >> ? = ? AND id BETWEEN ? AND ?"
    )
    with writing_index(Recipe(source=COPIES)) as index:
        index.use_model(site.fact("model"), site.fact("probe"), same=False)
        made = 0
        for round_ in range(-(-passages // site.totals()[1])):
            for number, *_ in site.addresses():
                first, url = number << PAGE_SHIFT, f"{COPIES}{round_}/{number}"
                stored = site.database.execute(query, (PAGE_SHIFT, number, first, first + (1 << PAGE_SHIFT)))
                index.put(
                    replace(site.page(number), key=url, url=url), [Row(i - first, *rest) for i, *rest in stored], ()
                )
                index.put_vectors(made := made + 1, site.page_vectors(number))
        index.set_fact("complete", True)
        index.compact()
        print(index.summary())


def ask(queries: list[str]) -> None:
    seconds = []
    for query in ["warming up", *queries]:
        started = time.perf_counter()
        hyperslice.find(query, offline=True, max_words=600, fetch=hyperslice.FetchOptions(cache=False))
        seconds.append(time.perf_counter() - started)
    print(
        f"median {1000 * median(seconds[1:]):.0f} ms, 90th percentile {1000 * quantiles(seconds[1:], n=10)[-1]:.0f} ms"
    )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", help="an address that `index add` has kept")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--passages", type=int, default=200_000)
    args = parser.parse_args()
    site = open_index(Recipe(source=args.site).folder)
    with tempfile.TemporaryDirectory() as home:
        os.environ["HYPERSLICE_HOME"] = home
        copy(site, args.passages)
        queries = [json.loads(line)["query"] for line in args.questions.read_text("utf-8").splitlines()]
        (process := multiprocessing.get_context("spawn").Process(target=ask, args=(queries,))).start()
        process.join()


if __name__ == "__main__":
    main()
