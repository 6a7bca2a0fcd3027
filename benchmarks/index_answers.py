"""Answers from the index, beside the usual stack on the same passages: BM25 and embeddings, fused by rank.

    hyperslice index add http://127.0.0.1:8000/flask/      # SITES served on loopback; each site in its own folder
    python benchmarks/index_answers.py http://127.0.0.1:8000/ QUESTIONS.jsonl...

Each question is asked in this one process, as a warm server would, and nothing is cached. The usual stack is SQLite's
own BM25 with its Porter stemmer, over each passage with its title and headings, and the cosine of the index's vectors,
with the best 100 of each fused by reciprocal rank (k = 60).
"""

import argparse
import json
import re
import sqlite3
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median

import numpy as np
from answers import FIRST_WORDS, answered

import hyperslice
from hyperslice.fetch.model_hub import local_model
from hyperslice.fetch.models import load_encoder
from hyperslice.store.index_format import PAGE_SHIFT, Recipe, unpack
from hyperslice.store.index_reader import open_index
from hyperslice.text.terms import stop_words

WORDS, FUSED, K = 600, 100, 60


class UsualStack:
    def __init__(self, url: str) -> None:
        index = open_index(Recipe(source=url).folder)
        self._encoder, self._stop = load_encoder(local_model(index.fact("model"))), stop_words(index.languages()[0][0])
        self._passages, vectors = [], []
        for number, *_ in index.addresses():
            page, own = index.page(number), index.page_vectors(number)
            stored = index.passages([number << PAGE_SHIFT | i for i in own])
            self._passages += [unpack(stored[number << PAGE_SHIFT | i], page)[0].passage for i in own]
            vectors += own.values()
        self._matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32)
        self._words = sqlite3.connect(":memory:")
        self._words.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize = porter)")
        rows = enumerate(passage.with_context() for passage in self._passages)
        self._words.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)

    def __call__(self, query: str) -> str:
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query.lower()) if word not in self._stop) or '""'
        by_words = [
            i for (i,) in self._words.execute("SELECT rowid FROM words(?) ORDER BY rank LIMIT ?", (terms, FUSED))
        ]
        by_meaning = np.argsort(-(self._matrix @ self._encoder.encode([query])[0].vector.astype(np.float32)))[:FUSED]
        fused = Counter()
        for ranking in (by_words, by_meaning.tolist()):
            fused.update({i: 1 / (K + rank) for rank, i in enumerate(ranking, 1)})
        return " ".join(f"{self._passages[i].term} {self._passages[i].text}" for i, _ in fused.most_common(60))


def ours(url: str):
    def ask(query: str) -> str:
        result = hyperslice.find(query, url, offline=True, max_words=WORDS, fetch=hyperslice.FetchOptions(cache=False))
        return " ".join(fragment.text for fragment in result.fragments)

    return ask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", help="the address under which each site was indexed")
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--only-ours", action="store_true")
    args = parser.parse_args()
    by_site, rows = defaultdict(list), defaultdict(list)
    for task in (json.loads(line) for file in args.questions for line in file.read_text("utf-8").splitlines()):
        by_site[task["site"]] += [task] if "evidence" in task else []
    for site, tasks in by_site.items():
        for name, make in {"hyperslice": ours, **({} if args.only_ours else {"usual stack": UsualStack})}.items():
            (ask := make(f"{args.root}{site}/"))("warming up")
            for task in tasks:
                started, outcome = time.perf_counter(), {"text": ask(task["query"])}
                row = (
                    answered(outcome, task, WORDS),
                    answered(outcome, task, FIRST_WORDS),
                    time.perf_counter() - started,
                )
                rows[name, site].append(row)
                rows[name, "~all"].append(row)
    print("| ranking | site | questions | answered | first | median ms |\n" + "|---" * 6 + "|")
    for (name, site), some in sorted(rows.items()):
        shown, first, seconds = zip(*some, strict=True)
        figures = f"{mean(shown):.3f} | {mean(first):.3f} | {1000 * median(seconds):.0f}"
        print(f"| {name} | {site.lstrip('~')} | {len(some)} | {figures} |")


if __name__ == "__main__":
    main()
