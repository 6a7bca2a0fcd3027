"""What the tools return: each result is structured, and is also Markdown for clients that show a model only text."""

import re
from typing import Any, Literal

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

from hyperslice.page.render.inline import escape
from hyperslice.text.words import printable


def without_own_links(markdown: str, url: str) -> str:
    """A reference links every name to its place on the same page, which doubles its length and tells a model little."""
    own = re.escape(url.partition("#")[0])
    return re.sub(rf"(?<![\\!])\[((?:[^][\\\n]|\\.){{1,200}})\]\({own}#[^\s()]*\)", r"\1", markdown)


class ToolResult(BaseModel):
    notes: list[str] = Field(description="What else to know, and what to try next.")

    def reply(self, markdown: str) -> CallToolResult:
        text = "\n\n".join([markdown.strip(), *(f"Note: {note}" for note in self.notes)]).strip()
        content = TextContent(type="text", text=printable(text))
        return CallToolResult(content=[content], structured_content=self.model_dump(mode="json"))


class FoundPassage(BaseModel):
    url: str = Field(description="Leads to the spot. Cite it, or give it to `read` for what is around the passage.")
    title: str
    headings: list[str]
    text: str = Field(description="Verbatim; a gap is marked […].")
    score: float
    indexed: str | None = Field(None, description="If it is from a kept copy: when that was last checked.")
    markdown: str = Field("", exclude=True)


class Found(ToolResult):
    match: Literal["strong", "weak", "none"] = Field(description="How likely the passages are to hold an answer.")
    fragments: list[FoundPassage] = Field(description="Best first.")
    ranked_by: Literal["meaning", "words"]
    pages_read: int
    stopped: str = Field(description="Why the search ended.")

    def as_markdown(self) -> str:
        parts = [f"Match: {self.match}. Passages: {len(self.fragments)}. Pages read: {self.pages_read}."]
        if kept := [passage.indexed for passage in self.fragments if passage.indexed]:
            parts[0] += f" From a kept copy, checked {min(kept)}: {len(kept)}."
        before: list[str] = []
        for number, passage in enumerate(self.fragments, 1):
            trail = list(dict.fromkeys(filter(None, [passage.title, *passage.headings])))
            shown = trail[-1:] if trail[:1] == before[:1] else trail
            parts.append(f"## {number}. {escape(' > '.join(shown))}\n<{passage.url}>")
            parts.append(without_own_links(passage.markdown.strip(), passage.url))
            before = trail
        return "\n\n".join(parts)


class KeptSite(BaseModel):
    source: str
    pages: int
    passages: int
    embedded: int
    bytes: int
    updated: str | None
    complete: bool


class KeptSites(ToolResult):
    sources: list[KeptSite]


class OutlineEntry(BaseModel):
    heading: str
    page: int


class PageLink(BaseModel):
    url: str
    text: str


class Document(ToolResult):
    url: str
    title: str | None
    language: str | None
    author: str | None
    published: str | None
    page: int
    pages: int
    next_page: int | None
    outline: list[OutlineEntry] = Field(description="The headings of a long document, when no page was asked for.")
    markdown: str
    links: list[PageLink]

    def as_markdown(self) -> str:
        about = {"Title": self.title, "Author": self.author, "Published": self.published}
        head = [f"Source: <{self.url}>", *(f"{name}: {escape(value)}" for name, value in about.items() if value)]
        outline = "\n".join(f"- {section.heading} (page {section.page})" for section in self.outline)
        links = "\n".join(f"- [{escape(link.text)}](<{link.url}>)" for link in self.links)
        parts = ["\n".join([*head, f"Page {self.page} of {self.pages}"]), self.markdown]
        parts += [f"---\n{name}:\n{items}" for name, items in (("Outline", outline), ("Links", links)) if items]
        return "\n\n".join(parts)


class ListedPage(BaseModel):
    url: str
    title: str | None


class Mapped(ToolResult):
    pages: list[ListedPage]

    def as_markdown(self) -> str:
        return "\n".join(f"- <{page.url}> {escape(page.title or '')}".rstrip() for page in self.pages)


class Failure(BaseModel):
    url: str
    error: str
    error_kind: str


class Measured(BaseModel):
    url: str
    title: str | None = None
    description: str | None = None
    language: str | None = None
    author: str | None = None
    published: str | None = None
    counts: dict[str, Any] | None = Field(None, description="Words, sentences, syllables and the like, of the prose.")
    indices: dict[str, float | None] = Field(description="`difficulty` is a school grade. Null: does not apply.")
    terms: list[dict[str, Any]] | None = Field(None, description="Key terms, heaviest first.")


class Inspected(ToolResult):
    pages: list[Measured]
    failed: list[Failure]


class Placed(BaseModel):
    rank: int
    original_rank: int
    url: str
    title: str | None = None
    description: str | None = None
    language: str | None = None
    words: int | None
    values: dict[str, float | None] = Field(description="The page's value for each index in `by`.")
    unranked: str | None = Field(None, description="Why the page could not be measured, and so comes last.")


class Ranked(ToolResult):
    pages: list[Placed] = Field(description="Best first.")
    failed: list[Failure]
