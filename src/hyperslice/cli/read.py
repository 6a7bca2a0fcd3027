"""`hyperslice read`."""

import os
import sys
from collections import Counter
from typing import Any

import click

from hyperslice.cli.batch import SOURCE_HELP, run_batch, sources_argument
from hyperslice.cli.flags import flags
from hyperslice.cli.shared import Command, format_option, say
from hyperslice.options.pages import ReadArguments

_HELP = f"""Print each page's own content, without menus, banners and the rest of its site's template.

{SOURCE_HELP}

\b
Examples:
  hyperslice read https://example.org/article
  hyperslice read report.pdf > report.md
  hyperslice read @urls.csv --format jsonl --fields title,text
  hyperslice read https://example.org/api#limits --section
  hyperslice read crawl-folder/ --out docs
  hyperslice read crawl-folder/ --chunks --format jsonl
  hyperslice read saved-pages/ crawl.warc.gz --format jsonl --jobs 4
"""


@click.command("read", cls=Command, help=_HELP, short_help="Print each page's own content.")
@sources_argument
@format_option("text", "markdown", "json", "jsonl", "csv", "html")
@flags(ReadArguments)
def command(sources: tuple[str, ...], output: str, fields: str | None = None, **options: Any) -> int:
    from hyperslice.api.read import aread, check_fields
    from hyperslice.reports.read import ReadReport

    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    names = None if fields is None else check_fields(fields)
    if options.get("out") is not None and output not in ("json", "jsonl", "csv"):
        changes = Counter[str]()
        status = run_batch(
            aread(sources, fields=names, **options), lambda record: changes.update([record.get("change", "failed")])
        )
        counts = ", ".join(f"{count} {change}" for change, count in changes.items())
        say(f"pages in {options['out']}: {counts or 'none'}")
        return status
    with ReadReport(output, names, sys.stdout, colour=colour) as report:
        has_own_fields = options.get("out") is not None or options.get("chunks") or options.get("chunk_words")
        return run_batch(aread(sources, fields=names if has_own_fields else report.fields, **options), report.write)
