"""The options of `crawl`, and of `expand`, which shows what its topic becomes."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from hyperslice.core.options import EXPAND_MODES
from hyperslice.options.fields import File, Option
from hyperslice.options.shared import SCOPES, ClusterArguments, Exclude, Include

HOT_ABOVE = 10
_ORDERS = ("best", "bfs", "dfs", "distance", "similarity", "backlinks", "forwardlinks", "pagerank", "location")


class _LexiconArguments(TypedDict, total=False):
    expand: Annotated[str, Option("What to add.", "auto", choices=EXPAND_MODES)]
    ontology: Annotated[File | None, Option("Category paths, ODP, Curlie, SKOS or OWL.", path=True)]
    thesaurus: Annotated[File | None, Option("A MyThes .dat file, in place of WordNet.", path=True)]


class ExpandArguments(_LexiconArguments, total=False):
    language: Annotated[str, Option("The topic's language.", "en", metavar="CODE")]


class _FolderArguments(TypedDict):
    out: Annotated[File, Option("The crawl's folder.", required=True, path=True, metavar="DIR")]


class _TopicArguments(TypedDict, total=False):
    topic: Annotated[
        str | None, Option("What to collect. Commas part alternatives; bank#2 picks a sense.", metavar="WORDS")
    ]
    examples: Annotated[
        File | Iterable[File],
        Option("A page like those wanted. Repeatable.", (), many=True, flag="--example", metavar="SOURCE"),
    ]
    model: Annotated[File | None, Option("Steer by a model from `classify train`.", path=True, metavar="MODEL")]
    label: Annotated[str | None, Option("The model's class to collect.", metavar="NAME")]


class CrawlArguments(_FolderArguments, _TopicArguments, _LexiconArguments, ClusterArguments, total=False):
    language: Annotated[str | None, Option("The topic's language.", usual="that of the first page", metavar="CODE")]
    semantic: Annotated[
        bool | str | None, Option("Follow a topic by meaning as well as by words.", usual="on, if the model can be had")
    ]
    order: Annotated[str, Option("Which link comes next.", "best", choices=_ORDERS)]
    hot_above: Annotated[
        int | None,
        Option(
            "Call a page hot by its terms alone: more than N.",
            usual=f"by meaning, else {HOT_ABOVE}",
            least=0,
            whole=False,
        ),
    ]
    tunnel: Annotated[
        int | None, Option("Off-topic pages in a row to go through.", 3, least=0, whole=False, unlimited=True)
    ]
    max_pages: Annotated[
        int | None, Option("The budget, across resumes.", 100_000, least=1, whole=False, unlimited=True)
    ]
    time: Annotated[float | None, Option("Stop this run after so long.", above=0, unlimited=True)]
    depth: Annotated[int | None, Option("The most links from a start page.", least=0, whole=False, unlimited=True)]
    scope: Annotated[str | None, Option("Where to go.", usual="site", choices=SCOPES)]
    include: Include
    exclude: Exclude
    refresh: Annotated[bool, Option("Revisit the stored pages, and write DIR/changes.jsonl.", False)]
    prune: Annotated[bool, Option("... and remove those that are missing, even if it looks like an outage.", False)]
    warc: Annotated[bool, Option("Keep the responses in DIR/pages.warc.gz too.", False)]
