"""`hyperslice find`."""

import gc
import sys
import time
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import click

from hyperslice.cli.flags import choose_model, flags, semantic_model_option, typed
from hyperslice.cli.shared import Command, format_option
from hyperslice.core.options import EXPAND_MODES
from hyperslice.options.find import FindArguments


class _Find(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare --expand may stand before the query or a source, which click would take for its value."""
        for at, (word, following) in enumerate(pairwise(args)):
            if (
                word == "--expand"
                and not ctx.resilient_parsing
                and not get_close_matches(following, EXPAND_MODES, 1, 0.8)
            ):
                args[at] = "--expand=synonyms"
        return super().parse_args(ctx, args)


@click.command(cls=_Find, short_help="The passages of a site that answer a question.")
@click.argument("query")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(readable=False))
@format_option("text", "markdown", "json", "jsonl", "html")
@semantic_model_option
@click.option("--all", "show_all", is_flag=True, help="On a terminal, show every passage whole, not only the best.")
@flags(FindArguments)
@click.pass_context
def command(
    context: click.Context,
    /,
    query: str,
    sources: tuple[str, ...],
    output: str,
    semantic_model: str | None,
    show_all: bool,
    **options: Any,
) -> int:
    """Crawl from each SOURCE, best link first, and show the passages that answer QUERY.

    QUERY is a question or some words. It may have "exact phrases", AND, OR, NOT and brackets.

    A SOURCE is an address, a file, a folder, a WARC file, a crawl's folder, - for standard input, or @FILE for a list.
    Folders and archives are read whole, unless --max-pages or --time is given. What `index add` has kept is answered
    from the index, and without a SOURCE all of that is searched.

    \b
    Examples:
      hyperslice find "how do I avoid deadlocks" postgresql.org/docs/current/
      hyperslice find "when is the lantern cleaned" examples/site
      hyperslice find '"ferry" NOT winter' example.org --tolerance 1 --format html > ferry.html

    Exit status: 0 found, 1 nothing found, 2 wrong usage, 3 a source could not be read, 130 interrupted.
    """
    gc.set_threshold(200_000)  # pages hold no cycles, and looking for some would take a fifth of the time
    from hyperslice.cli.find_run import run_search

    options = choose_model(options, semantic_model)
    if not options.get("search") and not typed("engine"):
        options.pop("engine", None)
    if exact := "tolerance" in options or options.get("order") == "distance":
        for name in ("semantic", "expand", "profile", "stop_early"):  # settings for ranking do not bind exact slices
            if not typed(name) and not (name == "semantic" and typed("semantic_model")):
                options.pop(name, None)
    brief = sys.stdout.isatty() and not (show_all or exact or options.get("explain"))
    return run_search(query, sources, output, context.obj or time.monotonic(), options, brief=brief)
