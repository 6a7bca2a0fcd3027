"""Run the real search for labelled questions, and keep what its rankers saw, for fit_find.py.

    python benchmarks/record_searches.py SITES RECORDS QUESTIONS.jsonl...
    python benchmarks/record_searches.py SITES RECORDS QUESTIONS.jsonl... --pages 1   # small sites, for the verdict

SITES holds a folder for each question's `site`, and benchmarks/questions/README.md describes the questions. RECORDS
gets a pickle for each file and site, which is scratch data for your own machine; those that it has already are kept.
Vectors are cached, so a second run is quicker. To save time, each page is parsed only once.
"""

import argparse
import gc
import os
import pickle
import random
import threading
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from json import loads
from pathlib import Path
from urllib.parse import unquote, urlsplit

from search_box import INDEXES, FolderSearch, with_form

import hyperslice
from hyperslice.crawling import loop
from hyperslice.page.content.template import SiteTemplate
from hyperslice.page.kept import KeptPage
from hyperslice.page.parse import parse
from hyperslice.passages.hits import Hit
from hyperslice.search import engine
from hyperslice.search.ranked import RankedStrategy

WORDS = 600
ONE_PAGE = "one page of"
LINK_SNAPSHOTS = (3, 8, 16, 28, 42)  # pages read
GUIDED_SNAPSHOTS = (2, 3, 5, 8)
RIVAL_LINKS = 120
_NO_TEMPLATE = SiteTemplate(0, frozenset(), frozenset())


@dataclass
class Recorded:
    task: dict
    language: str = "en"
    model: str = "words"
    hits: list[Hit] = field(default_factory=list)
    page_numbers: dict[str, int] = field(default_factory=dict)
    shares: tuple[list[float], list[float]] = ([], [])
    """Of the question's words: with those that no page held, and without."""
    seen: int = 0
    words_read: int = 0
    links: list[list[tuple[dict, bool]]] = field(default_factory=list)
    """For each snapshot, the waiting links' features, and whether they lead to an answer."""
    fetched: list[str] = field(default_factory=list)


def page_of(url: str) -> str:
    path = unquote(urlsplit(url).path).lstrip("/")
    return f"{path}index.html" if path.endswith("/") or not path else path


def answering_pages(task: dict) -> set[str]:
    return {*task.get("pages", ()), *([task["page"]] if "page" in task else ())}


class Recorder(RankedStrategy):
    record: Recorded
    snapshots = LINK_SNAPSHOTS

    async def prepare(self):
        await super().prepare()
        if self.idf.pages in self.snapshots[len(self.record.links) :][:1]:
            scorer, cover, goals = self.links.scorer, self.idf.coverage(unseen=True), answering_pages(self.record.task)
            waiting = sorted(
                (scorer.targets[key] for key in self.links.waiting()), key=lambda t: -scorer.score(t, cover)
            )
            right = [page_of(target.mentions.url) in goals for target in waiting]
            kept = [i for i in range(len(waiting)) if i < RIVAL_LINKS or right[i] or random.random() < 0.1]
            self.record.links.append([(scorer.features(waiting[i], cover), right[i]) for i in kept])

    def rank(self, hits):
        """The last call's hits get their final features afterwards."""
        record, (ranked, model) = self.record, super().rank(hits)
        record.hits, record.model, record.language, record.seen = ranked, model, self.question.language, self.idf.seen
        record.words_read = self.idf.prose_size
        record.shares = tuple(self.idf.coverage(unseen=unseen).shares for unseen in (True, False))
        record.page_numbers = {url: kept.number for url, kept in self.pool.pages.items()}
        return ranked, model


class Handler(SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    hidden: tuple[str, ...] = ()
    search: FolderSearch | None = None

    def do_GET(self):
        file = Path(self.directory, page_of(self.path))
        found = os.path.isfile(file) and not any(name in self.path for name in self.hidden)
        body = file.read_bytes() if found else b""
        if self.search and self.path.startswith("/search?"):
            found, body = True, self.search.results(self.path)
        elif self.search and self.path == "/index.html":
            body = with_form(body)
        elif file.name == "sitemap.xml":
            body = body.replace(b"{url}", f"http://127.0.0.1:{self.server.server_port}/".encode())
        self.send_response(200 if found else 404)
        kind = "application/xml" if file.suffix == ".xml" else "text/html"
        for header in (("Content-Length", str(len(body))), ("Content-Type", kind), ("Cache-Control", "no-store")):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def record_site(site: Path, batches: dict[Path, list[dict]], pages: int, site_search: bool) -> str:
    parsed: dict[str, KeptPage] = {}

    def parse_once(resource):
        if resource.url not in parsed:
            parsed[resource.url] = KeptPage(parse(resource))
        _NO_TEMPLATE.apply(page := parsed[resource.url].page())
        return page

    if site_search:
        Recorder.snapshots = GUIDED_SNAPSHOTS
        Handler.search = None if any((site / name).exists() for name in INDEXES) else FolderSearch(site)
    gc.disable()
    random.seed(0)
    loop.parse, engine.RankedStrategy = parse_once, Recorder
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        labelled = [task["page"] for tasks in batches.values() for task in tasks if "page" in task]
        for target, tasks in batches.items():
            records = []
            for task in tasks:
                Recorder.record = record = Recorded(task)
                # A term of the manual's own index is labelled only with pages, and would be given away by that index.
                Handler.hidden = ("bookindex", "genindex") if "pages" in task and "evidence" not in task else ()
                start = task.get("page") or random.choice(labelled or ["index.html"]) if pages == 1 else "index.html"
                url = f"http://127.0.0.1:{server.server_port}/{start}"
                limits = {"max_pages": pages, "max_words": WORDS, "time": None}
                result = hyperslice.find(task["query"], url, **limits, semantic=True, site_search=site_search)
                record.fetched = [page_of(page.url) for page in result.pages]
                records.append(record)
                gc.collect(0)
            target.write_bytes(pickle.dumps([vars(record) for record in records]))
        server.shutdown()
    return site.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", type=Path)
    parser.add_argument("records", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=50)
    parser.add_argument("--site-search", action="store_true", help="see site_search.py")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    args.records.mkdir(exist_ok=True)
    os.environ["no_proxy"] = "127.0.0.1"
    work: dict[str, dict[Path, list[dict]]] = defaultdict(lambda: defaultdict(list))
    for file in args.questions:
        for task in map(loads, file.read_text("utf-8").splitlines()):
            name = file.parent.name if file.stem == task["site"] else file.stem
            name = f"{ONE_PAGE} {name}" if args.pages == 1 else name
            if not (target := args.records / f"{name}.{task['site']}.pickle").exists():
                work[task["site"]][target].append(task | {"set": name})
    largest_first = sorted(work, key=lambda site: -sum(map(len, work[site].values())))
    with ProcessPoolExecutor(args.jobs, max_tasks_per_child=1) as pool:
        for done in [
            pool.submit(record_site, args.sites / site, work[site], args.pages, args.site_search)
            for site in largest_first
        ]:
            print(done.result(), flush=True)


if __name__ == "__main__":
    main()
