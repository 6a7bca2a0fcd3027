"""A search's result as Markdown, HTML and JSON."""

import re
from collections import Counter
from html import escape
from typing import Any
from urllib.parse import quote

from hyperslice.page.dates import age_in_words
from hyperslice.page.render.inline import literal
from hyperslice.reports.document import render_html
from hyperslice.reports.read import json_line
from hyperslice.search.results import FindResult, Fragment
from hyperslice.text.words import printable

_STOPPED = {
    "time": "the time ran out",
    "max_pages": "the page budget was spent",
    "exhausted": "no link was left",
    "certain": "the answer had settled",
    "interrupted": "interrupted",
}
_OBSTACLES = ("login", "challenge", "script_only", "robots", "limit", "timeout", "certificate", "unreachable", "http")
_TAG_OR_ENTITY = re.compile(r"""(<(?:[^>"]|"[^"]*")*>|&#?\w+;)""")


def to_json(value: dict[str, Any], indent: int | None = None) -> str:
    return json_line(value, indent)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def summary(result: FindResult) -> str:
    read = sum(page.status == "read" for page in result.pages)
    found = _count(len(result.fragments), "passage")
    if not result.indexed:
        return f"{found} from {_count(read, 'page')} in {result.seconds:.1f} s; {_STOPPED[result.stopped]}."
    kept = [fragment.indexed for fragment in result.fragments if fragment.indexed]
    oldest = min(kept or filter(None, (source.updated for source in result.indexed)), default=None)
    index = f"the index of {_count(sum(source.pages for source in result.indexed), 'page')}"
    index += f", {age_in_words(oldest)} old" if oldest else ""
    if len(kept) == len(result.fragments):
        return f"{found} in {result.seconds:.1f} s from {index}."
    live = len(result.fragments) - len(kept)
    return f"{found} in {result.seconds:.1f} s: {live} just read, and {len(kept)} from {index}."


def _obstacle(result: FindResult) -> str:
    """The commonest reason why linked pages could not be read, if the reader may be able to do something about it."""
    errors = Counter(page.error for page in result.pages if page.parent and page.error_kind in _OBSTACLES)
    return "".join(f" {_count(count, 'page')} could not be used: {error}." for error, count in errors.most_common(1))


def caution(result: FindResult) -> str | None:
    """What to tell the reader if the question was not answered well."""
    if result.match == "weak":
        return f"Weak matches: these passages may not answer the question.{_obstacle(result)}"
    if result.match == "strong":
        return None
    if not any(page.status == "read" for page in result.pages):
        return (
            "Nothing in the index answers the question. Try other words."
            if result.indexed
            else "No page could be read."
        )
    more = {"time": " or a longer --time", "max_pages": " or a larger --max-pages"}.get(result.stopped, "")
    return f"Nothing in the pages that were read answers the question. Try other words{more}.{_obstacle(result)}"


def trail(fragment: Fragment) -> list[str]:
    """The headings above a fragment, without one that only repeats the title."""
    return [h for i, h in enumerate(fragment.headings) if i or not fragment.title.startswith(h)]


def reasons(fragment: Fragment) -> str:
    parts = sorted((fragment.why or {}).items(), key=lambda part: -abs(part[1]))[:6]
    return f"score {fragment.score:.2f}: " + ", ".join(f"{name} {value:+.2f}" for name, value in parts)


def visit_lines(result: FindResult) -> list[str]:
    """Under `explain`: what became of each page, and why it was fetched."""
    explained = (page for page in result.pages if page.why is not None)
    return [f"{page.url} ({page.error or page.status}): {page.why}" for page in explained]


def _address(url: str) -> str:
    return quote(url, safe="%/:?#@!$&'*+,;=~[]")


def find_markdown(result: FindResult) -> str:
    parts = [f"# {literal(result.query)}"]
    if warning := caution(result):
        parts.append(f"*{literal(warning)}*")
    for fragment in result.fragments:
        label = " › ".join((fragment.title or fragment.page, *trail(fragment)))
        parts += [f"## [{literal(label)}]({_address(fragment.url)})", fragment.markdown]
        if fragment.why is not None:
            parts.append(f"*{reasons(fragment)}*")
    if lines := visit_lines(result):
        parts += ["## Pages", "\n".join(f"- {literal(line)}" for line in lines)]
    return printable("\n\n".join((*parts, f"*{summary(result)}*")) + "\n")


def fragment_html(fragment: Fragment, images: bool = False) -> str:
    """The fragment's own markup, sanitised, with the query's words marked."""
    from hyperslice.page.render.safe_html import markdown_html

    found = sorted({escape(fragment.text[start:end]) for start, end in fragment.highlights}, key=len, reverse=True)
    edged = (rf"(?<!\w){re.escape(word)}(?!\w)" if word[0] < "\u0e00" else re.escape(word) for word in found)
    marked = re.compile("|".join(edged) or "(?!)")
    parts = _TAG_OR_ENTITY.split(markdown_html(fragment.markdown))
    for i, part in enumerate(parts):
        if i % 2 == 0:
            parts[i] = marked.sub(r"<mark>\g<0></mark>", part)
        elif part.startswith("<img") and not images:
            alt = re.search(r'\salt="([^"]*)"', part)
            parts[i] = alt[1].replace("<", "&lt;") if alt else ""
    return "".join(parts)


def find_html(result: FindResult) -> str:
    cards = [(fragment, trail(fragment), fragment_html(fragment), reasons(fragment)) for fragment in result.fragments]
    said = {"summary": summary(result), "caution": caution(result)}
    return render_html("find", title=result.query, cards=cards, pages=result.pages, **said)
