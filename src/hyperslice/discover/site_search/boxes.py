"""The ways of searching a site that its start page announces, the most dependable first."""

import html
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, quote_plus, urlencode

from hyperslice.core.errors import SourceError
from hyperslice.core.resource import Resource
from hyperslice.core.urls import address_name, origin_of, resolve
from hyperslice.discover.engines.mediawiki import MediaWiki
from hyperslice.discover.site_search.forms import search_forms
from hyperslice.discover.site_search.results import PlacedLink, is_results_page, placed_links, results_of
from hyperslice.discover.suggestion import Suggestion
from hyperslice.page.dom import parse_xml
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.page.problems import find_problem

_PARAMETER = re.compile(r"\{([\w:]+)(\??)\}")
_OPENSEARCH = {"count": "20", "language": "*", "inputEncoding": "UTF-8", "outputEncoding": "UTF-8"}
_RESULTS = 20

Reading = Callable[[Resource], list[Suggestion]]


@dataclass(frozen=True, slots=True)
class SearchBox:
    url: Callable[[str], str]
    """The address that searches for some words."""
    read: Reading


@dataclass(frozen=True, slots=True)
class Description:
    """An OpenSearch description, which has to be fetched first."""

    url: str
    read: Callable[[Resource], SearchBox]


def search_boxes(page: Page) -> list[SearchBox | Description]:
    read, forms = partial(_read_page, placed_links(page), page.title), search_forms(page)
    descriptions = page.related("search", "opensearchdescription")[:1]
    boxes: list[SearchBox | Description] = [
        *_interfaces(page),
        *(SearchBox(partial(_filled, template), read) for template in _search_actions(page)),
        *(SearchBox(form.url, read) for form in forms if form.has_action),
        *(Description(url, partial(_read_description, read)) for url in descriptions),
        *(SearchBox(form.url, read) for form in forms if not form.has_action),
    ]
    return list({box.url("x") if isinstance(box, SearchBox) else box.url: box for box in boxes}.values())


def _read_page(menu: set[PlacedLink], start_title: str, resource: Resource) -> list[Suggestion]:
    page = parse(resource)
    if (problem := find_problem(page)) and problem.kind != "empty":
        raise problem
    results = results_of(page, menu)
    if is_results_page(page):
        return results
    if "?" not in page.url:  # some sites go straight to the page of that name
        return [Suggestion(page.url, page.title, rank=0), *results]
    if page.title == start_title and not results:
        raise SourceError("unsupported", "the site does not search there, except by script", page.url)
    return results


def _filled(template: str, words: str) -> str:
    def value(parameter: re.Match[str]) -> str:
        if parameter[1] in _OPENSEARCH or parameter[1] in ("startPage", "startIndex"):
            return "" if parameter[2] else _OPENSEARCH.get(parameter[1], "1")
        in_query = "?" in template[: parameter.start()]
        return "" if parameter[2] and parameter[1] != "searchTerms" else (quote_plus if in_query else quote)(words, "")

    return _PARAMETER.sub(value, template)


def _template(written: str, base: str) -> str | None:
    url = (resolve(written, base) or "").replace("%7B", "{").replace("%7D", "}")
    return url if _PARAMETER.search(url.partition("#")[0]) else None


def _search_actions(page: Page) -> Iterator[str]:
    for thing in page.metadata.json_ld:
        actions = thing.get("potentialAction")
        for action in actions if isinstance(actions, list) else [actions]:
            if isinstance(action, dict) and action.get("@type") == "SearchAction":
                target = action.get("target")
                entry = target if isinstance(target, dict) else {"urlTemplate": target}
                is_get = str(entry.get("httpMethod", "GET")).upper() == "GET"
                if is_get and (template := _template(str(entry.get("urlTemplate")), page.url)):
                    yield template


def _read_description(read: Reading, resource: Resource) -> SearchBox:
    for way in parse_xml(resource.body.decode("utf-8-sig", errors="replace").strip()).iter_elements():
        method = way.attr("method") or way.attr("parameters:method") or "get"
        if way.tag.endswith("Url") and "html" in (way.attr("type") or "") and method.lower() == "get":
            pairs = [f"{one.attr('name')}={one.attr('value')}" for one in way.iter_elements("Param")]
            written = way.attr("template") or ""
            if template := _template(_with_query(written, "&".join(pairs)) if pairs else written, resource.url):
                return SearchBox(partial(_filled, template), read)
    raise SourceError("unsupported", "it describes no search that answers a GET with a page", resource.url)


def _with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"


def _interfaces(page: Page) -> Iterator[SearchBox]:
    """Those of MediaWiki, WordPress and Discourse, which answer in JSON."""
    if wikis := [url for url in page.related("EditURI") if url.endswith("api.php?action=rsd")]:
        engine = partial(MediaWiki, {"url": wikis[0].partition("?")[0]}, site=None)
        yield SearchBox(lambda words: engine(words).url(1) or "", partial(_read_wiki, engine("")))
    for url in page.related("https://api.w.org/")[:1]:
        posts = _with_query(f"{url}wp/v2/search", urlencode({"per_page": _RESULTS, "search": ""}))
        yield SearchBox(partial(_filled, posts + "{searchTerms}"), _read_posts)
    if page.metadata.meta.get("generator", "").startswith("Discourse"):
        root = origin_of(page.url) + page.metadata.meta.get("discourse-base-uri", "")
        yield SearchBox(partial(_filled, root + "/search.json?q={searchTerms}"), _read_topics)


def _read_wiki(engine: MediaWiki, resource: Resource) -> list[Suggestion]:
    return [Suggestion(url, address_name(url), rank=rank) for rank, url in enumerate(engine.results(resource))]


def _read_posts(resource: Resource) -> list[Suggestion]:
    posts = enumerate(json.loads(resource.body))
    return [Suggestion(post["url"], html.unescape(post["title"]), rank=rank) for rank, post in posts]


def _read_topics(resource: Resource) -> list[Suggestion]:
    found = json.loads(resource.body)
    blurbs = {post["topic_id"]: post.get("blurb", "") for post in found.get("posts", ())}
    return [
        Suggestion(f"t/{topic['slug']}/{topic['id']}", topic["title"], text=blurbs.get(topic["id"], ""), rank=rank)
        for rank, topic in enumerate(found.get("topics", ()))
    ]
