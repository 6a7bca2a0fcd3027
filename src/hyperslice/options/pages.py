"""The options of `read`, `inspect` and `rank`, and of `stats`, which sums up the rankings."""

from collections.abc import Iterable, Mapping
from typing import Annotated, TypedDict

from hyperslice.options.fields import File, Option
from hyperslice.options.shared import BatchArguments, Weights

MOST_MCP_RANKED = 50
_FIELDS = "url, title, description, language, author, published, text, markdown and links"
_FURTHER = "headings, tables and structured, and a crawl's hot, relevance and depth"


class ReadArguments(BatchArguments, total=False):
    fields: Annotated[
        str | Iterable[str] | None,
        Option(f"Work out only these of {_FIELDS}; or {_FURTHER}.", metavar="A,B", http=True),
    ]
    explain: Annotated[bool, Option("Also show each block that was dropped, and why.", False, http=True)]
    section: Annotated[bool, Option("Only the section that each source's #ID or #HEADING names.", False)]
    chunks: Annotated[bool, Option("One record for each passage, as `find` cuts them.", False)]
    chunk_words: Annotated[
        int | None, Option("Chunks, with neighbours under one heading joined up to so many words.", least=100)
    ]
    out: Annotated[File | None, Option("Write a Markdown file for each page, and llms.txt.", path=True, metavar="DIR")]
    hot: Annotated[bool, Option("Only the pages of a crawl's folder that are on its topic.", False)]


class MeasureArguments(BatchArguments, total=False):
    images: Annotated[
        str,
        Option(
            "Where to fetch the first bytes of images whose size a page leaves out.",
            "site",
            choices=("site", "any", "none"),
        ),
    ]


class InspectArguments(MeasureArguments, total=False):
    weights: Weights
    explain: Annotated[bool, Option("Show the criteria and rules behind each key term.", False, http=True)]


class RankArguments(MeasureArguments, total=False):
    search: Annotated[
        str | None,
        Option(
            "Rank the results of this search.",
            metavar="QUERY",
            http={"help": "Rank the results of this search. It needs `site`, unless the server has a search engine."},
            mcp={"help": "Rank the results of this query. Give `site` too."},
        ),
    ]
    engine: Annotated[
        str | None, Option("searxng, brave, mediawiki, crawl, or one from the settings.", metavar="NAME", http=True)
    ]
    site: Annotated[
        str | None,
        Option(
            "Search only this site; with no engine set up, by crawling it.",
            metavar="ADDRESS",
            http=True,
            mcp={"help": "The website to search, such as example.org/docs."},
        ),
    ]
    count: Annotated[
        int, Option("How many results to take.", 10, http={"least": 1}, mcp={"least": 1, "most": MOST_MCP_RANKED})
    ]
    by: Annotated[
        str | Mapping[str, float] | None,
        Option(
            "An index, or a weighted mix such as 'difficulty:2,text_ratio:1'.",
            usual="difficulty",
            metavar="INDEX[:WEIGHT],...",
            http=True,
            mcp=True,
        ),
    ]
    level: Annotated[
        float | None,
        Option("Nearest to this value of the first index, such as grade 6.", metavar="VALUE", http=True, mcp=True),
    ]
    reverse: Annotated[bool, Option("Hardest, or otherwise worst, first.", False, http=True, mcp=True)]
    language: Annotated[str | None, Option("Keep only pages in these languages.", metavar="CODE,...", http=True)]
    min_words: Annotated[
        int, Option("Keep only pages with so many words of prose.", 0, least=0, whole=False, http=True)
    ]
    profile: Annotated[File | None, Option("The profile for --by profile, which it implies.", path=True)]
    expand: Annotated[
        str,
        Option(
            "Let related words match the profile too.",
            "none",
            choices=("none", "auto", "synonyms", "hyponyms"),
            cli={"kind": bool, "default": False},
        ),
    ]
    semantic: Annotated[
        bool | None, Option("Match the profile by meaning as well as by words.", usual="on, if the model can be had")
    ]
    log: Annotated[bool, Option("Record this search locally, for `hyperslice stats`.", False, flag="--log/--no-log")]


class StatsArguments(TypedDict, total=False):
    days: Annotated[float | None, Option("Only the last N days.", above=0)]
    top: Annotated[int, Option("Entries in each list.", 10, least=1)]
