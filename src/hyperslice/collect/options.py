"""What a crawl was asked to do, checked, and the topic that follows from it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from hyperslice.collect import orders
from hyperslice.collect.best import BestFirst
from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.options import FetchOptions
from hyperslice.core.urls import page_address, without_credentials
from hyperslice.fetch.models import semantic_by_default
from hyperslice.lexicon.expand import check_expansion, expand_topic
from hyperslice.options.crawl import HOT_ABOVE, CrawlArguments
from hyperslice.options.fields import File, from_values
from hyperslice.page.record import FIELDS
from hyperslice.sources.addresses import web_address
from hyperslice.sources.lists import list_entries

ORDERS: dict[str, type[orders.LinkOrder]] = {
    "best": BestFirst,
    "bfs": orders.LinkOrder,
    "dfs": orders.DepthFirst,
    "distance": orders.Distance,
    "similarity": orders.Similarity,
    "backlinks": orders.Backlinks,
    "forwardlinks": orders.ForwardLinks,
    "pagerank": orders.PageRank,
    "location": orders.Location,
}


@dataclass(frozen=True, kw_only=True)
class CrawlOptions:
    """What follows from the CrawlArguments, which describe these."""

    named: tuple[str, ...]
    """The start pages with any logins in their addresses, which are never stored or shown."""
    out: Path
    topic: str | None
    examples: tuple[File, ...]
    model: File | None
    label: str | None
    expand: str
    ontology: File | None
    thesaurus: File | None
    language: str | None
    semantic: bool | str | None
    order: str
    hot_above: int | None
    tunnel: int | None
    max_pages: int | None
    time: float | None
    depth: int | None
    scope: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    refresh: bool
    prune: bool
    warc: bool
    cluster: str | None
    fetch: FetchOptions
    fields: tuple[str, ...]
    """Of its records."""

    @classmethod
    def of(cls, urls: str | Iterable[str], arguments: CrawlArguments) -> Self:
        fetch = replace(arguments["fetch"] or FetchOptions.from_settings(), cache=False)  # the folder has the pages
        derived = {
            "named": start_urls([urls] if isinstance(urls, str) else urls, routes=fetch.render),
            "out": Path(arguments["out"]).expanduser(),
            "scope": arguments["scope"] or ("any" if arguments["order"] == "distance" else "site"),
            "fetch": fetch,
            "fields": FIELDS,
        }
        return from_values(cls, {**arguments, **derived})

    def __post_init__(self) -> None:
        if self.topic is not None:
            check_expansion(self.topic, self.expand, self.ontology, self.thesaurus)
            if "#" in self.topic:  # a sense that does not exist is refused now, not after the first page
                expand_topic(self.topic, mode="synonyms", language=self.language, thesaurus=self.thesaurus)
        elif self.ontology or self.thesaurus:
            raise UsageError("an ontology or a thesaurus widens a topic: give --topic too")
        if self.prune and not self.refresh:
            raise UsageError("--prune goes with --refresh")
        if bool(self.model) != bool(self.label):
            raise UsageError("--model and --label go together: the label is the class of pages to collect")
        if self.model and self.has_words:
            raise UsageError("give either --model, or --topic and --example, not both")
        if ORDERS[self.order].needs_words and not self.has_words:
            raise UsageError(f"the order '{self.order}' needs --topic or --example")

    @property
    def starts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(without_credentials, self.named)))

    @property
    def has_words(self) -> bool:
        return self.topic is not None or bool(self.examples)

    @property
    def least_terms(self) -> int:
        """A page with no more terms than this is not hot by its words."""
        return HOT_ABOVE if self.hot_above is None else self.hot_above

    @property
    def uses_meaning(self) -> bool:
        """The other expansions are defined by their words alone."""
        wanted = semantic_by_default() if self.semantic is None else bool(self.semantic)
        return self.has_words and self.expand == "auto" and wanted

    @property
    def is_topical(self) -> bool:
        return self.has_words or bool(self.model)

    @property
    def order_name(self) -> str:
        return "bfs" if self.order == "best" and not self.is_topical else self.order

    def purpose(self) -> dict[str, Any]:
        """What must stay the same when a crawl is resumed, because its stored scores depend on it."""
        examples = sorted(without_credentials(str(example)) for example in self.examples)
        purpose: dict[str, Any] = {"topic": self.topic, "example": examples, "label": self.label}
        purpose["model"] = self.model and hashlib.sha256(Path(self.model).read_bytes()).hexdigest()[:12]
        purpose["order"] = self.order_name
        if self.has_words:
            purpose |= {"expand": self.expand, "language": self.language, "hot-above": self.least_terms}
            purpose |= {name: (path := getattr(self, name)) and Path(path).name for name in ("ontology", "thesaurus")}
        return purpose

    def reach(self) -> list[Any]:
        """What decides which links are skipped. It may change when a crawl is resumed."""
        return [sorted(self.starts), self.scope, list(self.include), list(self.exclude), self.depth, self.tunnel]


def start_urls(urls: Iterable[str], *, routes: bool) -> tuple[str, ...]:
    """The web addresses that the user named, directly or in an @FILE."""
    starts = []
    for text in (entry for given in urls for entry in listed_entries(str(given))):
        if (url := web_address(text)) is None:
            shown = without_credentials(text)
            raise UsageError(f"{shown!r} is not an http or https address; `read` and `find` take local files")
        starts.append(page_address(url, routes=routes))
    if not starts:
        raise UsageError("there is no address to start from")
    return tuple(dict.fromkeys(starts))


def listed_entries(text: str) -> Iterator[str]:
    if not text.startswith("@"):
        yield text
        return
    try:
        with Path(text[1:]).expanduser().open("rb") as file:
            yield from list_entries(file, spreadsheet=text.lower().endswith(".csv"))
    except OSError as error:
        raise SourceError("missing", str(error.strerror), text[1:]) from None
