"""The options of `find`."""

from typing import Annotated, Literal, TypeAlias

from hyperslice.core.options import EXPAND_MODES
from hyperslice.options.fields import File, Option
from hyperslice.options.shared import DOMAIN_WEIGHT, PAGE_WEIGHT, SCOPES, Exclude, FetchArguments, Include

Auto: TypeAlias = Literal["auto"]
TIME, MAX_PAGES, MAX_WORDS = 10.0, 100, 1000
MOST_MCP_WORDS = 10_000
_MOST_MCP_SECONDS = 50  # clients commonly give up on a call after 60


class FindArguments(FetchArguments, total=False):
    time: Annotated[
        float | Auto | None,
        Option(
            "Seconds for the search.",
            "auto",
            usual=TIME,
            above=0,
            unlimited=True,
            cli={"help": "Deadline, from the start of the command."},
            http=True,
            mcp={"most": _MOST_MCP_SECONDS},
        ),
    ]
    max_pages: Annotated[
        int | Auto | None,
        Option(
            "The most pages to fetch.", "auto", usual=MAX_PAGES, least=1, unlimited=True, http=True, mcp={"most": 500}
        ),
    ]
    max_words: Annotated[
        int | Auto | None,
        Option(
            "The most words in all passages.",
            "auto",
            usual=MAX_WORDS,
            least=1,
            unlimited=True,
            http=True,
            mcp={"usual": 600, "least": 20, "most": MOST_MCP_WORDS},
        ),
    ]
    depth: Annotated[int | None, Option("The most links from a start page.", 5, least=0, unlimited=True, http=True)]
    scope: Annotated[
        str | None,
        Option(
            "Where links may lead.",
            usual="site",
            choices=SCOPES,
            cli={"usual": "site; any under --order distance"},
            http=True,
            mcp={"help": "Where links may lead. `path` stays under the folder of `url`, as for one version."},
        ),
    ]
    include: Include
    exclude: Exclude
    order: Annotated[str, Option("Which link comes next.", "best", choices=("best", "distance", "bfs"), http=True)]
    stop_early: Annotated[
        bool | None,
        Option("Stop once the answer has settled.", usual="unless --time or --max-pages is given", http=True),
    ]
    index: Annotated[
        bool,
        Option(
            "Answer from the index where it has a source.",
            True,
            cli={"help": "Ignore the index, and search live."},
            http=True,
        ),
    ]
    offline: Annotated[bool, Option("Make no request: search only the index and local files.", False)]
    site_search: Annotated[
        bool,
        Option(
            "Use the site's own search index, and its search, which is sent words of the query.",
            True,
            cli={"help": "Leave the site's own search and search index alone."},
            http=True,
        ),
    ]
    semantic: Annotated[
        bool | str | None,
        Option(
            "Rank by meaning as well as by words.", usual="on, if the model can be had", http=True, mcp={"usual": None}
        ),
    ]
    expand: Annotated[
        str,
        Option(
            "Match related words too, at a lower weight.",
            "none",
            choices=EXPAND_MODES,
            alone="synonyms",
            http={"choices": ("none", "synonyms", "hyponyms", "auto")},
        ),
    ]
    ontology: Annotated[File | None, Option("The concepts for --expand ontology.", path=True)]
    profile: Annotated[
        File | None,
        Option(
            "Favour the interests in this profile.",
            path=True,
            http={"kind": bool, "help": "Favour passages near the interests in the server's profile."},
        ),
    ]
    search: Annotated[bool, Option("Start from a search engine's results, within SOURCE if given.", False)]
    engine: Annotated[str | None, Option("The engine for --search.", usual="the one in the settings", metavar="NAME")]
    tolerance: Annotated[int | None, Option("Show exact slices: all within N edges of a match.", least=0, http=True)]
    drop_template: Annotated[bool, Option("Leave the site's template out of exact slices.", False, http=True)]
    page_weight: Annotated[
        float, Option("For --order distance: a link's cost.", PAGE_WEIGHT, usual="1e6", least=0, metavar="W")
    ]
    domain_weight: Annotated[
        float, Option("... and a change of domain's.", DOMAIN_WEIGHT, usual="1e9", least=0, metavar="W")
    ]
    reserve: Annotated[bool, Option("... and never fall back on the start page's other links.", True)]
    explain: Annotated[bool, Option("Show why each link was followed and each passage chosen.", False, http=True)]
