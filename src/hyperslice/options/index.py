"""The options of `index add` and `index update`."""

from typing import Annotated

from hyperslice.options.fields import Option
from hyperslice.options.shared import SCOPES, ClusterArguments, Exclude, Include

MAX_INDEXED_PAGES = 100_000


class _RunArguments(ClusterArguments, total=False):
    time: Annotated[float | None, Option("Stop after so long; the same command goes on.", above=0, unlimited=True)]
    semantic: Annotated[
        bool | str | None, Option("Embed the passages, to search by meaning.", usual="on, if the model can be had")
    ]


class IndexAddArguments(_RunArguments, total=False):
    max_pages: Annotated[
        int | None,
        Option(
            "The most pages of each source.",
            MAX_INDEXED_PAGES,
            least=1,
            whole=False,
            unlimited=True,
            mcp={"unlimited": False},
        ),
    ]
    depth: Annotated[int | None, Option("The most links from a start page.", least=0, whole=False, unlimited=True)]
    scope: Annotated[str, Option("Where links may lead.", "path", choices=SCOPES, mcp={"choices": SCOPES[:3]})]
    include: Include
    exclude: Exclude


class IndexUpdateArguments(_RunArguments, total=False):
    prune: Annotated[bool, Option("Remove the pages that are missing, even if it looks like an outage.", False)]
