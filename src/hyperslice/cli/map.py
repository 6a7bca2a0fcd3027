"""`hyperslice map`."""

import sys
from typing import Any

import click

from hyperslice.cli.batch import run_batch
from hyperslice.cli.flags import flags
from hyperslice.cli.shared import Command
from hyperslice.options.site_map import MapArguments

_HELP = """List a site's pages, from its sitemaps, llms.txt and search index, or else from its links.

\b
Examples:
  hyperslice map https://example.org/docs/
  hyperslice map https://example.org/docs/ --query "rate limits" --limit 5 --format jsonl
  hyperslice map https://example.org/docs/ | hyperslice read @- --out docs
"""


@click.command("map", cls=Command, help=_HELP, short_help="List a site's pages.")
@click.argument("url")
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "jsonl", "csv"]),
    default="text",
    help="Only addresses, or with titles and where each was found.  [default: text]",
)
@flags(MapArguments)
def command(url: str, output: str, **options: Any) -> int:
    from hyperslice.api.site_map import amap_site
    from hyperslice.reports.read import ReadReport

    if output == "text":
        return run_batch(amap_site(url, **options), lambda record: "error" in record or print(record["url"]))
    with ReadReport(output, None, sys.stdout) as report:
        return run_batch(amap_site(url, **options), report.write)
