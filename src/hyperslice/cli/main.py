"""The `hyperslice` command. Each subcommand is the `command` of the module of its name, loaded when it is used."""

import io
import os
import sys
import time
from importlib import import_module

import click

from hyperslice.cli.shared import say
from hyperslice.core.errors import HypersliceError, SourceError
from hyperslice.core.options import VERSION

COMMANDS = (
    "find",
    "index",
    "read",
    "map",
    "crawl",
    "expand",
    "inspect",
    "rank",
    "stats",
    "classify",
    "profile",
    "serve",
    "mcp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def invoke(self, ctx: click.Context) -> object:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has had enough, as head does; click would call that a failure
            return 0
        return status

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"hyperslice.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, message="hyperslice %(version)s")
def cli() -> None:
    """Ask a website a question and get the passages that answer it, each with its link.

    \b
    Examples:
      hyperslice find "how do I avoid deadlocks" postgresql.org/docs/current/
      hyperslice read https://example.org/article
      hyperslice crawl https://example.org/ --topic mammal --out mammals
    """


def main() -> None:
    """Run the command line. A subcommand returns its exit status, or None for 0."""
    started = time.monotonic() - time.process_time()  # the interpreter's own start counts towards --time
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, who wants only the exit status or the files
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        status = cli.main(prog_name="hyperslice", standalone_mode=False, obj=started) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.ClickException as error:
        say(" ".join(error.format_message().split()))
        status = 2
    except HypersliceError as error:
        say(f"{error.url}: {error}" if isinstance(error, SourceError) and error.url else str(error))
        status = error.exit_status
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        status = 3
    try:
        sys.stdout.flush()
    except OSError:  # it has been dealt with, and Python would complain of it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if sys.argv[1:2] == ["find"]:  # its deadline has no time for freeing every page, or for abandoned threads
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
