"""The options of one search, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Self

from hyperslice.core.errors import UsageError
from hyperslice.fetch.models import semantic_by_default
from hyperslice.options.fields import from_values
from hyperslice.options.find import MAX_WORDS, Auto, FindArguments
from hyperslice.passages.excerpts import FURTHEST_BEHIND
from hyperslice.passages.query import Query, parse_query


@dataclass(frozen=True, kw_only=True)
class FindOptions:
    """`arguments` has every option as it was given, or its default. The other fields are what follows from them."""

    arguments: FindArguments
    query: Query
    time: float | Auto | None
    max_pages: int | Auto | None
    max_words: int | None
    depth: int | None
    scope: str | None
    include: Sequence[str]
    exclude: Sequence[str]
    order: str
    tolerance: int | None
    drop_template: bool
    page_weight: float
    domain_weight: float
    reserve: bool
    site_search: bool
    offline: bool
    expand: str
    ontology: str | PathLike[str] | None
    semantic: bool | str | None
    profile: str | PathLike[str] | None
    stop_early: bool | None
    explain: bool
    furthest_behind: float
    """How far a passage's score may be below the best one's."""

    @classmethod
    def of(cls, query: str, arguments: FindArguments) -> Self:
        values = {**arguments, "arguments": arguments, "query": parse_query(query), "furthest_behind": FURTHEST_BEHIND}
        if arguments["order"] == "distance" and arguments["tolerance"] is None:
            values["tolerance"] = 0
        if arguments["max_words"] == "auto":
            values["max_words"] = MAX_WORDS if values["tolerance"] is None else None
        if arguments["semantic"] is None and not semantic_by_default():
            values["semantic"] = False
        if arguments["ontology"] and arguments["expand"] == "none":
            values["expand"] = "ontology"
        return from_values(cls, values)

    @property
    def by_meaning(self) -> bool:
        """Whether to rank by meaning, if a model can be had."""
        return self.tolerance is None and (self.semantic is None or bool(self.semantic))

    @property
    def uses_index(self) -> bool:
        """Exact slices are cut from a page's tree, which the index does not have."""
        return self.arguments["index"] and self.tolerance is None

    def __post_init__(self) -> None:
        if self.offline and (self.arguments["search"] or self.arguments["engine"]):
            raise UsageError("--offline makes no request, so it cannot be used with a search engine")
        if self.expand != "none" or self.ontology:
            from hyperslice.lexicon.expand import check_expansion

            check_expansion(self.query.text, self.expand, self.ontology, None)
        ranking = {"semantic": self.semantic, "profile": self.profile, "expand": self.expand != "none"}
        for name, given in (ranking | {"stop_early": self.stop_early}).items():
            if given and self.tolerance is not None:
                raise UsageError(f"{name} belongs to ranked passages, and cannot be used with exact slices")
