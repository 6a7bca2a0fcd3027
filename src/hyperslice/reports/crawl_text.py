"""A crawl at the terminal: the live line, and the summary."""

from pathlib import Path

from hyperslice.collect.events import CrawlProgress, CrawlResult
from hyperslice.reports.measures_facts import counted
from hyperslice.store.crawl_folder import CHANGES, PAGES, REPORT

_STOPPED = {
    "exhausted": "No link is left.",
    "max_pages": "The page budget is spent; raise --max-pages to go on.",
    "time": "The time ran out; run the same command to go on.",
}


def progress_line(progress: CrawlProgress) -> str:
    parts = [counted(progress.done, "page")]
    if progress.harvest_rate is not None:
        parts.append(f"harvest {progress.harvest_rate:.0%}")
    parts += [f"{progress.queued:,} queued", counted(progress.errors, "error")]
    if progress.best_share is not None and progress.hot_share is not None and progress.done and progress.queued:
        best, hot = min(progress.best_share, 0.99), min(progress.hot_share, 0.99)
        parts.append(f"est. fetched: best {best:.0%}, hot {hot:.0%}")
    return "  ".join(parts)


def result_text(result: CrawlResult) -> str:
    figures = [counted(result.pages, "page")]
    if result.hot is not None:
        figures.append(f"{result.hot:,} hot (harvest rate {result.harvest_rate:.0%})")
    figures += [counted(result.errors, "error"), f"{result.queued:,} queued"]
    lines, out = [f"{', '.join(figures)}. {_STOPPED[result.stopped]}"], Path(result.out)
    if result.changes is not None:
        changes = ", ".join(f"{count:,} {change}" for change, count in result.changes.items())
        lines.append(f"Changes: {out / CHANGES} ({changes or 'none'})")
    return "\n".join([*lines, f"Pages:   {out / PAGES}", f"Report:  {out / REPORT}"])
