"""What a site's own search or index is worth: answers from a few pages with it, against more pages without.

    python benchmarks/record_searches.py SITES WITH QUESTIONS.jsonl... --pages 15 --site-search
    python benchmarks/record_searches.py SITES WITHOUT QUESTIONS.jsonl... --pages 50
    python benchmarks/site_search.py WITH WITHOUT
    python benchmarks/site_search.py WITH --fit      # write the link ranker's weights for this evidence

A site without a static index is given the box of search_box.py. All other weights stay as they are.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from fit_find import GUIDED, PRESENT, Case, Choices, load, write_weights
from record_searches import answering_pages


def report(folder: Path) -> None:
    groups = defaultdict(list)
    for case in load(folder):
        if case.runs:
            answered, first = case.outcome(case.shown(PRESENT[f"passages by {case.model}"]))
            reached = answered or not answering_pages(case.task).isdisjoint(case.fetched)
            for name in (case.task["site"], "~all"):
                groups[name].append((reached, answered, first))
    for name, rows in sorted(groups.items()):
        shares = " | ".join(f"{mean(column):.2f}" for column in zip(*rows, strict=True))
        print(f"| {folder.name} | {name.lstrip('~')} | {len(rows)} | {shares} |")


def fit(cases: list[Case]) -> None:
    lists = [(case, *map(list, zip(*links, strict=True)), 1) for case in cases for links in case.links if links]
    weights = dict(PRESENT)
    for model in ("links by words", "links by meaning"):
        fixed = {name: pair for name, pair in PRESENT[model].items() if name not in GUIDED}
        fitted = Choices(lists, fixed).fit(lambda _: True, 0.02, PRESENT[model])
        weights[model] = PRESENT[model] | fitted
        print(model, {name: fitted[name] for name in GUIDED})
    write_weights(weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path, nargs="+")
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    print("| records | site | questions | reached | answered | first |\n" + "|---" * 6 + "|")
    for folder in args.records:
        report(folder)
    if args.fit:
        fit(load(args.records[0]))


if __name__ == "__main__":
    main()
