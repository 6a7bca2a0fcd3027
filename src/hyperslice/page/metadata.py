"""What a page says of itself, in meta tags, Open Graph, JSON-LD and its byline."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from hyperslice.page.blocks import Block
from hyperslice.page.dates import iso_date
from hyperslice.page.dom import Element
from hyperslice.page.html.walk import tidy

_AUTHOR_TAGS = (
    "author citation_author dc.creator dcterms.creator article:author og:article:author parsely-author "
    "sailthru.author byl"
)
_DATE_TAGS = (
    "article:published_time og:article:published_time og:published_time datepublished citation_publication_date "
    "citation_date dc.date.issued dcterms.issued dcterms.created dc.date.created dc.date dcterms.date date pubdate "
    "publishdate publish-date publish_date publication_date parsely-pub-date sailthru.date"
)
_WORK_TYPE = re.compile("Article|Posting|Report|Recipe|HowTo|Book|Question|Thesis|Dataset")
_OTHER_THINGS = re.compile("Comment|Review|Answer|ImageObject|WebSite|Organization|Person|ListItem|BreadcrumbList")
_JSON_NOISE = re.compile(r'("(?:[^"\\]|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*|,(?=\s*+[\]}])', re.DOTALL)
_JSON_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_SURROGATE = re.compile("[\ud800-\udfff]")
_TITLE_SEPARATOR = re.compile(r" +(?:[|–—·•»-]|::) +")
_BYLINE_START = re.compile(r"^(?:written |posted )?(?:by|por|oleh|von)[: ]+", re.IGNORECASE)
_NOT_ABOUT_THE_PAGE = 'aside,nav,[class*="comment" i]:not(body,article,main),[itemprop~="review"],[itemprop~="comment"]'
_DEEPEST_JSON = 40


@dataclass(slots=True)
class Metadata:
    description: str | None
    author: str | None
    """Several are joined by "; "."""
    published: str | None
    """YYYY-MM-DD."""
    meta: dict[str, str]
    """The first value of each meta tag, under its name, property or http-equiv in lower case."""
    open_graph: dict[str, str]
    """Without the og: prefix."""
    json_ld: list[dict[str, Any]]
    """The top-level objects, with arrays and @graph unpacked."""


def read_metadata(root: Element) -> Metadata:
    values: dict[str, list[str]] = {}
    for element in root.iter_elements("meta"):
        if content := tidy(element.attr("content") or ""):
            for attribute in ("name", "property", "http-equiv", "itemprop"):
                for name in (element.attr(attribute) or "").lower().split():
                    values.setdefault(name, []).append(content)
    meta = {name: contents[0] for name, contents in values.items()}
    scripts = (script for script in root.iter_elements("script") if "ld+json" in (script.attr("type") or "").lower())
    objects = [item for script in scripts for item in json_objects(script.text)]
    works = _works(objects)
    descriptions = [meta.get(name) for name in ("description", "og:description", "twitter:description")]
    descriptions += [meta.get("dc.description"), *(_text(work.get("description")) for work in works)]
    return Metadata(
        description=_first(descriptions),
        author=_first(_authors(root, values, objects, works)),
        published=_first(iso_date(text) for text in _dates(root, meta, works) if text),
        meta=meta,
        open_graph={name[3:]: value for name, value in meta.items() if name.startswith("og:")},
        json_ld=objects,
    )


def read_title(root: Element, blocks: list[Block], metadata: Metadata) -> str:
    """The document's title, less the site's name where the page shows which part that is."""
    element = next((title for title in root.iter_elements("title") if title.closest("svg") is None), None)
    title = tidy(element.text) if element is not None else ""
    stated = [_text(work.get("headline")) for work in _works(metadata.json_ld)]
    stated += [metadata.meta.get(name) for name in ("og:title", "twitter:title", "citation_title", "dc.title")]
    headings = [block.text for block in blocks if block.level == 1 and block.dropped in (None, "title")]
    site = metadata.open_graph.get("site_name", "")
    if not title or title == site:
        others = (block.text for block in blocks if block.level and not block.dropped)
        return _first([*stated, *headings]) or title or _first(others) or ""
    for separator in _TITLE_SEPARATOR.finditer(title[:500]):
        before, after = title[: separator.start()], title[separator.end() :]
        if after == site or (before != site and (before in stated or before in headings)):
            return before
        if before == site or after in stated:
            return after
    return title


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def json_objects(source: str) -> list[dict[str, Any]]:
    found = []
    pending = _json_values(source)[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value[::-1]
        elif isinstance(value, dict):
            if "@graph" in value:
                pending.append(value.pop("@graph"))
            if value.keys() - {"@context"} and _is_shallow(value):
                found.append(value)
    return found


def _is_shallow(value: dict[str, Any]) -> bool:
    """Whether it can be written out again without running out of stack."""
    level: list[Any] = [value]
    for _ in range(_DEEPEST_JSON):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for children in inside for child in children if isinstance(child, dict | list)]
        if not level:
            return True
    return False


def _json_values(source: str) -> list[Any]:
    """JSON as pages write it: in comments or CDATA, with raw line breaks, stray commas, or one value after another."""
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    try:
        return [decoder.decode(source)]
    except (ValueError, RecursionError):
        pass
    if '"' not in source:
        source = html.unescape(source)
    source = _JSON_NOISE.sub(lambda match: match[1] or "", source.replace("<![CDATA[", ""))
    source = _JSON_ESCAPE.sub(lambda match: match[1] or "", source)
    values, position, opening = [], 0, re.compile(r"[\[{]")
    while start := opening.search(source, position):
        try:
            value, position = decoder.raw_decode(source, start.start())
        except (ValueError, RecursionError):
            break
        values.append(value)
    return values


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _works(objects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The objects that may describe the page itself, articles first."""
    inner = [item for outer in objects for item in _listed(outer.get("mainEntity")) if isinstance(item, dict)]
    works = [item for item in objects + inner if not _OTHER_THINGS.fullmatch(str(item.get("@type")))]
    return sorted(works, key=lambda item: not _WORK_TYPE.search(str(item.get("@type"))))


def _text(value: Any) -> str | None:
    value = next(iter(_listed(value)), None)
    if isinstance(value, dict):
        value = value.get("@value")
    return tidy(_SURROGATE.sub("", html.unescape(value))) if isinstance(value, str) else None


def _names(names: Iterable[str | None]) -> str:
    people = (_BYLINE_START.sub("", name) for name in names if name and len(name) < 200)
    return "; ".join(dict.fromkeys(name for name in people if not name.startswith(("http:", "https:", "#", "/"))))


def _person(value: Any, by_id: dict[str, dict[str, Any]]) -> str | None:
    if isinstance(value, str):
        value = by_id.get(value, value)
    if not isinstance(value, dict):
        return _text(value)
    value = by_id.get(str(value.get("@id")), {}) | value
    return _text(value.get("name")) or " ".join(filter(None, map(_text, map(value.get, ("givenName", "familyName")))))


def _own(root: Element, selector: str) -> Iterator[Element]:
    """The first few matches that are not in a comment or a side bar."""
    return (element for element in root.select(selector)[:10] if element.closest(_NOT_ABOUT_THE_PAGE) is None)


def _authors(
    root: Element,
    values: dict[str, list[str]],
    objects: list[dict[str, Any]],
    works: list[dict[str, Any]],
) -> Iterator[str]:
    nested = [value for item in objects for values_ in item.values() for value in _listed(values_)]
    named = [item for item in nested + objects if isinstance(item, dict) and "@id" in item and len(item) > 2]
    by_id = {str(item["@id"]): item for item in objects + named if "@id" in item}
    for work in works:
        yield _names(_person(person, by_id) for person in _listed(work.get("author") or work.get("creator")))
    for name in _AUTHOR_TAGS.split():
        yield _names(values.get(name, ()))
    for element in _own(root, '[itemprop~="author"],a[rel~="author"],.author,.byline,.p-author'):
        element = element.select_one('[itemprop="name"],.fn,.p-name,.author,a') or element
        if len(name := tidy(element.attr("content") or element.text)) < 60:
            yield _names([name])


def _dates(root: Element, meta: dict[str, str], works: list[dict[str, Any]]) -> Iterator[str | None]:
    yield from (_text(work.get("datePublished")) for work in works)
    yield from map(meta.get, _DATE_TAGS.split())
    yield from (_text(work.get("dateCreated") or work.get("uploadDate")) for work in works)
    for selector in (
        '[itemprop~="datePublished"],time[pubdate],.dt-published,time.published,abbr.published,pubDate,published',
        "article time,main time,header time,.entry-date,.post-date,.byline time",
    ):
        for element in _own(root, selector):
            yield element.attr("datetime") or element.attr("content") or element.attr("title") or element.text[:100]
