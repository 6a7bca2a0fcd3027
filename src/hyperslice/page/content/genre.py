"""What sort of page the markup says this is. Readers want different things from each."""

import re
from operator import attrgetter
from typing import Literal

from hyperslice.page.blocks import Block, Box, Layout
from hyperslice.page.dom import Element

Genre = Literal["manual", "discussion", "product", "listing", "article", "published", "plain"]
"""A published page is made to be shared but does not say what it is. A plain one says nothing at all."""

SMALL_PAGE = 30
"""A page with no more blocks than this has little around its content."""

_BODY_CLASSES = (
    "entry-content post-body post-content article-body article-content article__body story-body articleBody "
    "article-text e-content"
)
_MANUAL_MAKERS = re.compile(
    "sphinx|docutils|docbook|mkdocs|docusaurus|publican|doxygen|rustdoc|javadoc|asciidoc|antora|vitepress|gitbook"
    "|texinfo|makeinfo|mediawiki"
)
_FORUM_MAKERS = re.compile("discourse|vbulletin|phpbb|xenforo|mybb|nodebb|flarum")
_FORUM_ADDRESS = re.compile(
    r"//(?:forums?|boards?|bbs|discuss\w*)\.|/(?:forums?|threads?|questions|discussions?|showthread|viewtopic)[/.]"
)
_POST_CLASSES = (
    "postbody post_body postbit postmsg postcontent messageContent message-body message-content forum-post "
    "topic-post topic-body bbp-reply-content lia-message-body answercell"
)
_DATED = '[itemprop="datePublished"],time[datetime],meta[name*="date" i],.byline,[rel="author"]'
_TELLING_TAGS = ("generator", "og:type", "og:url")
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_NEWS_TYPES = frozenset(
    {"NewsArticle", "BlogPosting", "ReportageNewsArticle", "OpinionNewsArticle", "AnalysisNewsArticle"}
)
_PRICE = re.compile(r"(?:[$€£¥₩₹] ?\d|\d ?[$€£]|Rp |원$).*", re.MULTILINE)


def _declarations(root: Element) -> tuple[dict[str, str], set[str]]:
    """The page's meta tags in lower case, with the values that matter, and the schema.org types that it uses."""
    meta: dict[str, str] = {}
    for element in root.iter_elements("meta"):
        name = (element.attr("property") or element.attr("name") or "").lower()
        if name not in meta:
            meta[name] = (element.attr("content") or "").lower() if name in _TELLING_TAGS else ""
    types = {(element.attr("itemtype") or "").rpartition("/")[2] for element in root.select("[itemtype]")}
    for script in root.iter_elements("script"):
        if script.attr("type") == "application/ld+json":
            types.update(_SCHEMA_TYPE.findall(script.text))
    return meta, types


def _with_class(boxes: list[Box], names: str) -> list[Box]:
    used = set(filter(None, map(attrgetter("classes"), boxes)))
    everything = " ".join(used)
    wanted = {name for name in names.split() if name in everything}
    if not wanted:
        return []
    matching = {text for text in used if not wanted.isdisjoint(text.split())}
    return [box for box in boxes if box.classes in matching]


def marked_bodies(root: Element, boxes: list[Box]) -> set[Element]:
    """The elements that are labelled as an article's body."""
    return {*root.select("[itemprop=articleBody]"), *(box.element for box in _with_class(boxes, _BODY_CLASSES))}


def genre_of(root: Element, layout: Layout, url: str) -> Genre:
    blocks = layout.blocks
    meta, types = _declarations(root)
    maker, shared_as = meta.get("generator", ""), meta.get("og:type", "")
    if types & {"DiscussionForumPosting", "QAPage"} or _FORUM_MAKERS.search(maker):
        return "discussion"
    if _MANUAL_MAKERS.search(maker):
        return "manual"
    if types & _NEWS_TYPES and "product" not in shared_as:
        return "article"
    address = meta.get("og:url") or (url if url.startswith("http") else "")
    if _FORUM_ADDRESS.search(address) or len(_with_class(layout.boxes, _POST_CLASSES)) > 1:
        return "discussion"
    if shop := _shop_genre(blocks, types, shared_as):
        return shop
    if [block.kind for block in blocks].count("code") > 2:
        return "manual"
    if "Article" in types or "article:published_time" in meta:
        return "article"
    # Publishing tools tell Open Graph that every page is an article, so that alone is not enough.
    marked = len(blocks) > SMALL_PAGE and len(marked_bodies(root, layout.boxes)) in (1, 2)
    if (marked or "article" in shared_as) and "WebPage" not in types and root.select_one(_DATED) is not None:
        return "article"
    is_shared = any(name.startswith(("og:", "twitter:")) for name in meta)
    return "published" if is_shared or marked or root.select_one("time,article") is not None else "plain"


def _shop_genre(blocks: list[Block], types: set[str], shared_as: str) -> Genre | None:
    if "Article" in types and "product" not in shared_as:
        return None
    if types & {"CollectionPage", "SearchResultsPage"} or "product.group" in shared_as:
        return "listing"
    if "Product" in types or "product" in shared_as:
        return "product"
    labels = "\n".join([block.text for block in blocks if len(block.text) < 40 and block.kind != "code"])
    return "listing" if len(_PRICE.findall(labels)) > 11 else None
