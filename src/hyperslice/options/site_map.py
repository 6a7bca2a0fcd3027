"""The options of `map`."""

from typing import Annotated

from hyperslice.options.fields import Option
from hyperslice.options.shared import SCOPES, Exclude, FetchArguments, Include


class MapArguments(FetchArguments, total=False):
    query: Annotated[
        str | None, Option("List the pages that are likeliest to be about this first.", metavar="TEXT", mcp=True)
    ]
    limit: Annotated[
        int | None,
        Option(
            "The most addresses to list.", least=1, unlimited=True, mcp={"usual": 50, "most": 500, "unlimited": False}
        ),
    ]
    max_pages: Annotated[int | None, Option("The most pages and lists to fetch.", 200, least=1, unlimited=True)]
    time: Annotated[
        float | None,
        Option("Stop after so long.", 30.0, above=0, unlimited=True, mcp={"most": 120, "unlimited": False}),
    ]
    scope: Annotated[str, Option("Which addresses to list.", "path", choices=SCOPES[:3], mcp=True)]
    include: Include
    exclude: Exclude
