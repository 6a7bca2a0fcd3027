"""`hyperslice profile`."""

from pathlib import Path
from typing import Any

import click

from hyperslice.cli.batch import FORMATS, SOURCE_HELP, print_result, run_to_result
from hyperslice.cli.flags import choose_model, flags, semantic_model_option
from hyperslice.cli.shared import Command, format_option, say
from hyperslice.options.learning import BuildArguments, ForgetArguments, ProfileArguments, ShowArguments
from hyperslice.text.words import printable

_format_option = click.option(
    "--format", "output", type=click.Choice(FORMATS[:4]), default="text", help="Output format.  [default: text]"
)


@click.group("profile", short_help="Learn a reader's interests.")
def command() -> None:
    """Learn your interests from what you read. The profile never leaves this machine.

    \b
    Examples:
      hyperslice profile build --browser firefox
      hyperslice profile show
      hyperslice rank @links.txt --by profile
    """


@command.command(
    cls=Command,
    short_help="Make a profile from pages or history, or update it.",
    help=f"""Make a profile from pages that you have read, or update it.

{SOURCE_HELP} It may also be a HAR file, exported bookmarks, or a browser's history file.

History and bookmarks are fetched again without cookies. Private hosts are skipped, and so are addresses that look like
an action (log out, unsubscribe, reset) or that may carry a token.

\b
Examples:
  hyperslice profile build --browser chrome --days 30
  hyperslice profile build saved-pages/ bookmarks.html session.har --profile work.json
""",
)
@click.argument("sources", nargs=-1, metavar="[SOURCE...]")
@_format_option
@flags(BuildArguments)
@semantic_model_option
def build(sources: tuple[str, ...], output: str, semantic_model: str | None, **options: Any) -> int:
    from hyperslice.api.profile_build import aprofile_build
    from hyperslice.reports.profile import build_lines

    status, result = run_to_result(aprofile_build(sources, **choose_model(options, semantic_model)))
    if result:
        _report(result, output, *build_lines(result))
    return status or (0 if result and result["added"] else 1)


@command.command(cls=Command)
@flags(ShowArguments)
@format_option(*FORMATS)
def show(output: str, **options: Any) -> int:
    """Print a profile's interests, terms and sites, or draw them in HTML.

    \b
    Examples:
      hyperslice profile show
      hyperslice profile show --format html > interests.html
    """
    from hyperslice.api.profile import profile_show
    from hyperslice.reports.profile import profile_report

    summary = profile_show(**options)
    if summary["terms"] or output in ("json", "jsonl"):
        print_result(summary, output, profile_report)
    if summary["terms"]:
        return 0
    path = Path(summary["path"])
    state = f"the profile {path} is empty" if path.exists() else f"there is no profile at {path}"
    say(f"{state}: make one with `hyperslice profile build`")
    return 3 if options.get("profile") and not path.exists() else 1


@command.command(cls=Command)
@click.argument("others", nargs=-1, required=True, metavar="FILE...")
@flags(ProfileArguments)
@_format_option
def merge(others: tuple[str, ...], output: str, **options: Any) -> None:
    """Join profiles from other devices into this one.

    A page that both have seen counts once, and what either has forgotten is forgotten. Each FILE is left as it is.

    \b
    Examples:
      hyperslice profile merge laptop.json
      hyperslice profile merge laptop.json desktop.json --profile both.json
    """
    from hyperslice.api.profile import profile_merge
    from hyperslice.reports.profile import size_line

    result = profile_merge(others, **options)
    _report(result, output, size_line(result))


@command.command()
@click.argument("words", nargs=-1, metavar="[WORD...]")
@flags(ForgetArguments)
@_format_option
def forget(words: tuple[str, ...], output: str, **options: Any) -> None:
    """Remove words, sites or everything from a profile.

    A word goes in all its forms. Later builds do not learn a forgotten word or site again.

    \b
    Examples:
      hyperslice profile forget football
      hyperslice profile forget --site example.org
      hyperslice profile forget --all
    """
    from hyperslice.api.profile import profile_forget
    from hyperslice.reports.profile import forget_line

    result = profile_forget(terms=words, **options)
    _report(result, output, "Later builds may learn that again." if options.get("undo") else forget_line(result))


def _report(result: dict[str, Any], output: str, *lines: str) -> None:
    print_result(result, output, lambda *_: "".join(f"{printable(line)}\n" for line in lines))
