"""Pages of search results: recognising one, and telling its results from its menus."""

import re
from itertools import islice
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from hyperslice.core.urls import identity, is_web
from hyperslice.discover.site_search.forms import SEARCH_WORD, USUAL_FIELDS, search_forms
from hyperslice.discover.suggestion import Suggestion
from hyperslice.page.dom import Element
from hyperslice.page.model import Link, Page

_RESULTS_TITLE = re.compile(
    r"search results|results for|you searched|resultados de|résultats de (la )?recherche|suchergebnis|hasil pencarian"
    r"|검색 ?결과|検索結果|搜索结果",
    re.IGNORECASE,
)
_MARKING = re.compile(r"[?&](s(\[|%5B)\d*(\]|%5D)|highlight|hilite?|h)=[^&]*", re.IGNORECASE)
_MAKES_A_PAGE = re.compile(r"[?&](redlink=1|(action|do)=edit)")
_AROUND = "nav,form,footer,body>header,[role=navigation],[role=banner],[role=contentinfo]"
_MOST_RESULTS, _LEVELS = 50, 4

PlacedLink = tuple[str, ...]


def _asked(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def is_results_page(page: Page) -> bool:
    if not is_web(page.url) or page.kind != "html" or not ("?" in page.url or "/search/" in page.url):
        return False
    asked, path = _asked(page.url), urlsplit(page.url).path
    labels = " ".join([page.title, *[block.text for block in page.content() if block.level][:1]])
    if not asked:  # such as /search/kiln/
        word = unquote_plus(path.rstrip("/").rpartition("/search/")[2]).lower()
        return bool(_RESULTS_TITLE.search(labels)) and f"“{word}”" in re.sub(r'"(.*?)"', r"“\1”", labels.lower())
    place = identity(page.url).partition("?")[0]
    if any(form.has_action and form.field in asked and identity(form.action) == place for form in search_forms(page)):
        return True
    says_so = _RESULTS_TITLE.search(labels) or SEARCH_WORD.match(path.rstrip("/").rpartition("/")[2])
    return bool(says_so) and any(name.lower() in USUAL_FIELDS for name in asked)


def _placed(link: Link) -> PlacedLink:
    around = islice(link.element.ancestors, _LEVELS)
    return link.url, link.text, *(f"{one.tag}#{one.attr('id')}" for one in around if isinstance(one, Element))


def placed_links(page: Page) -> set[PlacedLink]:
    """A link that another page has in the same place is part of a menu. A result may have the same address and text."""
    return set(map(_placed, page.links))


def results_of(page: Page, menu: set[PlacedLink] | None = None) -> list[Suggestion]:
    """In their order, each with the words beside and after it. Without a `menu`, only the page's content is trusted."""
    found: dict[str, Suggestion] = {}
    for link in page.links:
        address, mark, spot = link.url.partition("#")
        if link.block is None or (page.blocks[link.block].dropped if menu is None else _placed(link) in menu):
            continue
        if (url := _unmarked(address)) not in found and _is_result(link, page):
            near = " ".join(block.text[:400] for block in page.blocks[link.block : link.block + 2])
            found[url] = Suggestion(url + mark + spot, link.text, text=near, rank=len(found))
            if len(found) == _MOST_RESULTS:
                break
    return list(found.values())


def _unmarked(url: str) -> str:
    """Without the parameters that only ask for words to be highlighted."""
    bare = _MARKING.sub("", url)
    return bare.replace("&", "?", 1) if "?" in url and "?" not in bare else bare


def _is_result(link: Link, page: Page) -> bool:
    if (
        link.nofollow
        or not is_web(link.url)
        or _MAKES_A_PAGE.search(link.url)
        or link.element.closest(_AROUND) is not None
    ):
        return False
    own, other = _asked(page.url), _asked(link.url)
    words = {name for name in own if name.lower() in USUAL_FIELDS} or own.keys()
    searches_again = urlsplit(link.url).path == urlsplit(page.url).path and (not words.isdisjoint(other) or not own)
    return not searches_again
