"""Peak memory of `read --out` and `read --chunks`, on generated sites of 1,000 and 10,000 pages.

python benchmarks/export_scale.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_site(folder: Path, pages: int) -> None:
    chance, words = random.Random(0), [f"word{number}" for number in range(5000)]
    folder.mkdir()
    for number in range(pages):
        links = (f'<a href="{chance.randrange(pages)}.html">more</a>' for _ in range(8))
        text = "".join(f"<p>{' '.join(chance.choices(words, k=60))}, and {link}.</p>" for link in links)
        (folder / f"{number}.html").write_text(
            f"<html lang=en><title>Page {number}</title><h1>Page {number}</h1>{text}"
        )


for pages in (1000, 10_000):
    with tempfile.TemporaryDirectory() as place:
        write_site(site := Path(place, "site"), pages)
        for options in (["--out", f"{place}/out"], ["--chunks", "--format", "jsonl"]):
            started = time.monotonic()
            child = subprocess.Popen(
                [sys.executable, "-m", "hyperslice", "read", site, *options], stdout=subprocess.DEVNULL
            )
            usage = os.wait4(child.pid, 0)[2]
            print(f"| {options[0]} | {pages} | {time.monotonic() - started:.1f} s | {usage.ru_maxrss // 1024} MB |")
