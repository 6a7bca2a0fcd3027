"""`hyperslice crawl`."""

from typing import Any

import click

from hyperslice.cli.flags import choose_model, flags, semantic_model_option
from hyperslice.cli.shared import Command
from hyperslice.options.crawl import CrawlArguments

_HELP = """Collect the pages on a topic, or a whole site, in a folder.

It writes DIR/pages.jsonl and DIR/report.html. The same command again resumes the crawl, whatever ended it, and
`find`, `read` and the other commands take DIR as a source. @FILE stands for a list of addresses.

\b
Examples:
  hyperslice crawl https://example.org/docs/ --scope path --out docs
  hyperslice crawl https://example.org/ --topic mammal --max-pages 500 --out mammals
  hyperslice crawl https://example.org/ --example good1.html --example good2.html --out more
  hyperslice crawl https://example.org/docs/ --scope path --out docs --refresh
  hyperslice crawl @sites.txt --warc --cluster tcp://scheduler:8786 --out sites
"""


@click.command("crawl", cls=Command, help=_HELP, short_help="Collect the pages on a topic, or a whole site.")
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option(
    "--format",
    "output",
    type=click.Choice(("text", "markdown", "json", "jsonl")),
    default="text",
    help="A summary in words or as JSON, or every event as it happens.  [default: text]",
)
@flags(CrawlArguments)
@semantic_model_option
def command(urls: tuple[str, ...], output: str, semantic_model: str | None, **options: Any) -> int:
    from hyperslice.api.crawl import acrawl
    from hyperslice.cli.crawl_run import show_crawl

    return show_crawl(acrawl(urls, **choose_model(options, semantic_model)), output)
