"""Pages a second against Scrapy, over a whole site on loopback, with both writing each page's main text.

    python benchmarks/crawl_scrapy.py FOLDER [--python PYTHON_WITH_SCRAPY] [--rounds 3]

Scrapy has no extractor, so it runs twice: with trafilatura, and with only the text of <body>, which is less work than
any extractor. It may have 16 requests open, where hyperslice keeps to 6. Times are of whole commands, the best round.
"""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from loopback_site import folder_page, measure, serve

SPIDER = """
import scrapy
from scrapy.linkextractors import LinkExtractor

class Whole(scrapy.Spider):
    name = "whole"
    links = LinkExtractor(allow=r"^http://127\\.0\\.0\\.1:")
    custom_settings = {
        "LOG_LEVEL": "ERROR", "ROBOTSTXT_OBEY": True, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16, "DOWNLOAD_DELAY": 0,
    }

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        if self.extractor == "trafilatura":
            import trafilatura
            text = trafilatura.extract(response.text)
        else:
            text = response.xpath("string(//body)").get()
        yield {"url": response.url, "text": text}
        yield from response.follow_all(self.links.extract_links(response))
"""


def command(name: str, start: str, scratch: Path, python: str) -> list[object]:
    if name == "hyperslice":
        return [sys.executable, "-m", "hyperslice", "crawl", start, "--delay", 0, "--out", scratch]
    (scratch / "spider.py").write_text(SPIDER)
    options = [
        "-L",
        "ERROR",
        "-a",
        f"url={start}",
        "-a",
        f"extractor={name.split()[-1]}",
        "-O",
        scratch / "pages.jsonl",
    ]
    return [python, "-m", "scrapy", "runspider", scratch / "spider.py", *options]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    runs: dict[str, list] = {"hyperslice": [], "Scrapy with trafilatura": [], "Scrapy, all of the body": []}
    with serve(partial(folder_page, arguments.folder)) as site:
        for name in list(runs) * arguments.rounds:
            with tempfile.TemporaryDirectory() as scratch:
                cost = measure(*command(name, f"{site}index.html", Path(scratch), arguments.python))
                pages = (Path(scratch) / "pages.jsonl").read_bytes().count(b"\n")
            runs[name].append((pages / cost.seconds, pages / cost.cpu_seconds, pages, cost.peak_mb))
    for name, results in runs.items():
        rate, cpu_rate, pages, peak = map(max, zip(*results, strict=True))
        print(f"{name}: {pages:,} pages, {rate:.0f} a second, {cpu_rate:.0f} a CPU second, peak {peak:.0f} MB")
    print(f"load average {os.getloadavg()[0]:.1f}")
    return int(max(runs["hyperslice"]) < max(runs["Scrapy with trafilatura"]))


if __name__ == "__main__":
    sys.exit(main())
