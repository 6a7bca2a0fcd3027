"""What sort of page the markup says this is. Readers want different things from each."""

import re
from typing import Literal

from hyperslice.page.blocks import Block
from hyperslice.page.dom import Element

Genre = Literal["manual", "discussion", "product", "listing", "article", "other"]

SMALL_PAGE = 30
"""A page with no more blocks than this has little around its content."""

_MANUAL_MAKERS = re.compile(
    "sphinx|docutils|docbook|mkdocs|docusaurus|publican|doxygen|rustdoc|javadoc|asciidoc|antora|vitepress|gitbook"
    "|texinfo|makeinfo|mediawiki"
)
_FORUM_MAKERS = re.compile(r"discourse|vbulletin|phpbb|xenforo|mybb|nodebb|flarum")
_FORUM_ADDRESS = re.compile(
    r"//(?:forums?|boards?|discuss\w*)\.|/(?:forums?|threads?|questions|discussions?|showthread|viewtopic)[/.]"
)
ARTICLE_BODY = (
    "[itemprop=articleBody],.entry-content,.post-body,.post-content,.article-body,.article-content,.article__body,"
    ".story-body,.articleBody,.article-text,.e-content"
)
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})
_PRICE = re.compile(r"[$€£¥₩₹] ?\d|\d ?[€원]|Rp ?\d")
_ARTICLE_TYPES = frozenset(
    {"Article", "NewsArticle", "BlogPosting", "ReportageNewsArticle", "OpinionNewsArticle", "AnalysisNewsArticle"}
)


def genre_of(root: Element, blocks: list[Block]) -> Genre:
    meta = {"generator": "", "og:type": "", "og:url": ""}
    for element in root.iter_elements("meta"):
        name = (element.attr("property") or element.attr("name") or "").lower()
        if name in meta:
            meta[name] += (element.attr("content") or "").lower()
        elif name == "article:published_time":
            meta["og:type"] += " dated article"
    types = {(element.attr("itemtype") or "").rpartition("/")[2] for element in root.select("[itemtype]")}
    for script in root.iter_elements("script"):
        if script.attr("type") == "application/ld+json":
            types.update(_SCHEMA_TYPE.findall(script.text))
    if types & {"DiscussionForumPosting", "QAPage"} or _FORUM_MAKERS.search(meta["generator"]):
        return "discussion"
    is_article = bool(types & _ARTICLE_TYPES)
    if _FORUM_ADDRESS.search(meta["og:url"]) and "NewsArticle" not in types:
        return "discussion"
    if _MANUAL_MAKERS.search(meta["generator"]):
        return "manual"
    if not is_article and (types & _LISTING_TYPES or "product.group" in meta["og:type"]):
        return "listing"
    if "product" in meta["og:type"] or ("Product" in types and not is_article):
        return "product"
    if sum(block.kind == "code" for block in blocks) > 2 and not types & (_ARTICLE_TYPES - {"Article"}):
        return "manual"
    if not is_article and sum(len(block.text) < 40 and bool(_PRICE.search(block.text)) for block in blocks) > 11:
        return "listing"
    if "WebPage" in types and not is_article and "dated" not in meta["og:type"]:
        return "other"  # publishing tools tell Open Graph that every page is an article, and are exact only here
    if is_article or "article" in meta["og:type"]:
        return "article"
    return "article" if len(blocks) > SMALL_PAGE and len(root.select(ARTICLE_BODY)) in (1, 2) else "other"


def is_published(root: Element) -> bool:
    """Whether the page is made to be shared or has a date, as a publisher's are and a plain document is not."""
    return root.select_one('meta[property^="og:"],meta[name^="twitter:"],time,article') is not None
