"""The records of `read`, `map`, `inspect` and `rank`. They may gain fields; a plug-in adds its own.

The HTTP API's schemas come from these, and the text in an `Annotated` is the field's description there.
"""

from typing import Annotated, Any, Required, TypedDict


class RecordLink(TypedDict):
    url: str
    text: str


class RecordTerm(TypedDict, total=False):
    term: Required[str]
    weight: Required[float]
    count: int


class BaseRecord(TypedDict, total=False):
    url: Required[str]
    redirected_from: str
    title: str | None
    description: str | None
    language: str | None
    error: Annotated[str, "One line that names the cause."]
    error_kind: str


class ReadRecord(BaseRecord, total=False):
    author: str | None
    published: str | None
    text: str
    markdown: str
    links: list[RecordLink]
    headings: Annotated[list[Any], "Each with `level`, `text` and `id`. In a chunk, the texts of those above it."]
    tables: Annotated[list[dict[str, Any]], "Each with `caption`, `headings`, `header` and `rows`."]
    structured: Annotated[list[dict[str, Any]], "JSON-LD objects and microdata items."]
    hot: Annotated[bool | None, "For a page of a crawl's folder, as are `relevance` and `depth`."]
    relevance: float | None
    depth: int | None
    id: Annotated[str, "In a chunk, as are `page` and `words`."]
    page: str
    words: int
    file: Annotated[str, "Under `out`, as is `change`."]
    change: str
    dropped: Annotated[list[dict[str, Any]], "Under `explain`: the blocks that were left out, and why."]


class MapRecord(BaseRecord, total=False):
    found_in: Annotated[str, "The address of the list or page that named it, or `start`."]


class InspectRecord(BaseRecord, total=False):
    classification: str | None
    keywords: list[str] | None
    keywords_text: Annotated[str | None, "The list as the page wrote it."]
    general: dict[str, Any] | None
    counts: dict[str, Any] | None
    terms: list[RecordTerm] | None
    links: dict[str, Any] | None
    images: dict[str, Any] | None
    media: dict[str, Any] | None
    meta: list[dict[str, Any]] | None
    open_graph: dict[str, Any] | None
    json_ld: list[Any] | None
    indices: Annotated[dict[str, float | None], "Null where an index does not apply."]
    reading_level: Annotated[dict[str, Any] | None, "The `band` of `difficulty`, and whether the text is `too_short`."]
    plugin_errors: dict[str, str]


class RankRecord(InspectRecord, total=False):
    rank: Required[int]
    original_rank: Required[int]
    score: Required[float | None]
    unranked: Annotated[str, "Why the page comes last."]
    engine: str
    profile: dict[str, Any]
