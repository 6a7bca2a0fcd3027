"""`hyperslice index`."""

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from hyperslice.cli.flags import choose_model, flags, semantic_model_option
from hyperslice.cli.shared import Command, say
from hyperslice.options.index import IndexAddArguments, IndexUpdateArguments

_format_option = click.option(
    "--format",
    "output",
    type=click.Choice(("text", "markdown", "json", "jsonl")),
    default="text",
    help="Output format.  [default: text]",
)


@click.group("index", short_help="Keep whole sites, for quicker and better answers.")
def command() -> None:
    """Keep the sites and folders that you ask often. `find` then answers from them at once, even offline.

    \b
    Examples:
      hyperslice index add postgresql.org/docs/current/ ~/notes
      hyperslice find "how do I avoid deadlocks"
      hyperslice index update
    """


@command.command(cls=Command, short_help="Read whole sites or folders into the index.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(readable=False))
@_format_option
@semantic_model_option
@flags(IndexAddArguments)
def add(sources: tuple[str, ...], output: str, semantic_model: str | None, **options: Any) -> int:
    """Read each SOURCE whole: an address, a folder, a WARC file, a crawl's folder, or @FILE for a list.

    It can be searched by words as its pages come in, and by meaning once they are embedded. The same command again
    resumes, whatever ended it.
    """
    from hyperslice.api.index import aindex_add
    from hyperslice.cli.index_run import show_indexing

    return show_indexing(aindex_add(sources, **choose_model(options, semantic_model)), output)


@command.command(cls=Command, short_help="Revisit what the index holds.")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(readable=False))
@_format_option
@semantic_model_option
@flags(IndexUpdateArguments)
def update(sources: tuple[str, ...], output: str, semantic_model: str | None, **options: Any) -> int:
    """Revisit each SOURCE, or all, and take in what has changed. Nothing is lost if a site is down."""
    from hyperslice.api.index import aindex_update
    from hyperslice.cli.index_run import show_indexing

    return show_indexing(aindex_update(sources, **choose_model(options, semantic_model)), output)


@command.command("list", cls=Command)
@_format_option
def list_(output: str) -> int:
    """Show each source's pages, size and age."""
    from hyperslice.api.index_list import listing
    from hyperslice.core.options import FetchOptions
    from hyperslice.reports.index import sources_markdown, sources_text

    sources, faults = listing(FetchOptions())
    for fault in faults:
        say(fault)
    if output == "json":
        print(json.dumps(list(map(asdict, sources)), indent=2))
    elif output == "jsonl":
        sys.stdout.writelines(json.dumps(asdict(source)) + "\n" for source in sources)
    elif sources:
        sys.stdout.write((sources_text if output == "text" else sources_markdown)(sources))
    elif not faults:
        say("the index is empty: `hyperslice index add SOURCE` puts a site or a folder in it")
    return 3 if faults else 0


@command.command(cls=Command)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(readable=False))
def remove(sources: tuple[str, ...]) -> None:
    """Forget each SOURCE, and free its space."""
    from hyperslice.api.index_list import index_remove
    from hyperslice.reports.index import size_in_words

    print(f"Removed; {size_in_words(index_remove(sources))} freed.")
