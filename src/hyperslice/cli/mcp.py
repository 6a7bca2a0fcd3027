"""`hyperslice mcp`"""

import sys

import click

from hyperslice.cli.shared import Command, fetch_options, say
from hyperslice.core.errors import import_extra
from hyperslice.core.options import FetchOptions


@click.command("mcp", cls=Command, short_help="Serve find, read, map, inspect and rank to an MCP client.")
@click.option("--allow-private", is_flag=True, help="Let the model name loopback and private addresses.")
@click.option(
    "--allow-folder",
    multiple=True,
    type=click.Path(),
    metavar="DIR",
    help="Let the model read the files under this folder. May be repeated.",
)
@click.option("--allow-render", is_flag=True, help="Let the model ask for a page's scripts to be run.")
@fetch_options
def command(allow_private: bool, allow_render: bool, allow_folder: tuple[str, ...], fetch: FetchOptions) -> None:
    """Serve the tools find, read, map, inspect and rank to an MCP client, over standard input and output.

    The client starts this command itself. It needs the 'mcp' extra. The model chooses the hosts, so --header is
    not sent; --cookies is, to each cookie's own site.

    \b
    In the client's settings:
      {"mcpServers": {"hyperslice": {"command": "hyperslice", "args": ["mcp"]}}}

    \b
    Examples:
      hyperslice mcp
      hyperslice mcp --allow-private --allow-folder ~/manuals
    """
    import_extra("mcp.server.mcpserver", "mcp", "hyperslice mcp")
    from hyperslice.fetch.models import semantic_by_default, warm_up
    from hyperslice.mcp_server.access import Access
    from hyperslice.mcp_server.server import create_server

    server = create_server(Access(fetch, allow_private=allow_private, allow_render=allow_render, folders=allow_folder))
    if fetch.headers:
        say("--header is not sent, as it would go to any host that the model names; use --cookies")
    if sys.stdin.isatty():
        say("waiting for an MCP client on standard input; see --help for how to add it to one, Ctrl+D to leave")
    if semantic_by_default():
        warm_up()
    server.run("stdio")
