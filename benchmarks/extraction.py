"""Time hyperslice, trafilatura and resiliparse on the same pages, and compare what they extract.

    python benchmarks/extraction.py FOLDER [--truth FILE] [--rounds 3]
    python benchmarks/extraction.py FOLDER --profile
    python benchmarks/extraction.py --scaling

Each line of the truth file is {"page": a path inside FOLDER, "text": its right text}.
"""

import argparse
import cProfile
import json
import pstats
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from statistics import mean

from hyperslice.core.errors import SourceError
from hyperslice.core.resource import Resource
from hyperslice.page.parse import parse

Extractor = Callable[[bytes], str]

SENTENCE = "The harbour wall was rebuilt after the storm, with stone from the old quarry. "
SHAPES = {
    "paragraphs": f"<h2>Wall</h2><p>{SENTENCE}<a href=a>{SENTENCE}</a>",
    "nested divs": f"<div>{SENTENCE}",
    "table rows": f"<tr><td>{SENTENCE}<td>12",
    "spanning cells": f"<tr><td colspan=99999 rowspan=99999>{SENTENCE}<td>12",
}


def with_hyperslice(body: bytes) -> str:
    try:
        return parse(Resource("http://example.org/", body, {"content-type": "text/html"})).text()
    except SourceError:
        return ""


def extractors() -> dict[str, Extractor]:
    """hyperslice, and those of its peers that are installed."""
    found = {"hyperslice": with_hyperslice}
    with suppress(ImportError):
        import trafilatura

        found["trafilatura"] = lambda body: trafilatura.extract(body) or ""
    with suppress(ImportError):
        from resiliparse.extract.html2text import extract_plain_text
        from resiliparse.parse.encoding import bytes_to_str, detect_encoding

        found["resiliparse"] = lambda body: extract_plain_text(
            bytes_to_str(body, detect_encoding(body)), main_content=True
        )
    return found


def word_f1(text: str, truth: str) -> float:
    got, wanted = (Counter(re.findall(r"\w+", words.lower())) for words in (text, truth))
    return 2 * (got & wanted).total() / max(1, got.total() + wanted.total())


def timed(extract: Extractor, bodies: list[bytes], rounds: int) -> tuple[float, list[str]]:
    """The least CPU time of several rounds, and the texts."""
    seconds = []
    for _ in range(rounds):
        start = time.process_time()
        texts = [extract(body) for body in bodies]
        seconds.append(time.process_time() - start)
    return min(seconds), texts


def compare(pages: dict[str, bytes], truth: dict[str, str], rounds: int) -> None:
    print(f"{len(pages)} pages, {sum(map(len, pages.values())) / 1e6:.1f} MB")
    print(f"{'extractor':12} {'CPU s':>8} {'pages/s':>8} {'words':>9} {'word F1':>8}")
    tools = extractors()
    for name, extract in tools.items():
        seconds, texts = timed(extract, list(pages.values()), rounds)
        scores = [word_f1(text, truth[page]) for page, text in zip(pages, texts, strict=True) if page in truth]
        words = sum(len(text.split()) for text in texts)
        score = f"{mean(scores):.3f}" if scores else "-"
        print(f"{name:12} {seconds:8.2f} {len(pages) / max(seconds, 1e-9):8.0f} {words:9} {score:>8}")
    for name in sorted({"trafilatura", "resiliparse"} - tools.keys()):
        print(f"{name:12} is not installed")


def scaling(rounds: int) -> None:
    print(f"{'shape':16} {'1 MB':>7} {'10 MB':>7} {'ratio':>6}")
    for name, unit in SHAPES.items():
        opening = "<table><tr><th>a<th>b" if unit.startswith("<tr>") else ""
        bodies = [(opening + unit * (size // len(unit))).encode() for size in (10**6, 10**7)]
        small, large = (timed(with_hyperslice, [body], rounds)[0] for body in bodies)
        print(f"{name:16} {small:7.3f} {large:7.3f} {large / small:6.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="searched at any depth for .html and .htm files")
    parser.add_argument("--truth", type=Path, help="JSON Lines with the right text of each page")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many is reported")
    parser.add_argument("--profile", action="store_true", help="show where hyperslice spends its time")
    parser.add_argument("--scaling", action="store_true", help="time generated pages of 1 MB and 10 MB")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if args.scaling:
        scaling(args.rounds)
        return
    paths = sorted(path for path in args.folder.rglob("*.htm*") if path.is_file()) if args.folder else []
    if not paths:
        parser.error("give a folder that holds HTML files")
    pages = {path.relative_to(args.folder).as_posix(): path.read_bytes() for path in paths}
    if args.profile:
        with cProfile.Profile() as profile:
            timed(with_hyperslice, list(pages.values()), 1)
        pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(25)
        return
    with args.truth.open(encoding="utf-8-sig") if args.truth else nullcontext(()) as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    compare(pages, {record["page"]: record["text"] for record in records}, args.rounds)


if __name__ == "__main__":
    main()
