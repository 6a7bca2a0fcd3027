"""Telling from a start page which generator wrote it, and so where its search index is."""

import re

from hyperslice.discover.indexes import javadoc, mdbook, mkdocs, sphinx
from hyperslice.discover.suggestion import Guide, Inquiry
from hyperslice.page.model import Page

_SETTING = re.compile(
    r"""(?<!\w)(base_url|"base"|path_to_root|path_to_searchindex_js|pathtoroot)\s*[=:]\s*["']([^"']*)["']"""
)
_LONGEST_SCRIPT = 20_000


def search_indexes(inquiry: Inquiry) -> list[Guide]:
    page = inquiry.page
    scripts = page.root.select("script")
    settings = dict(found for script in scripts for found in _SETTING.findall(script.text[:_LONGEST_SCRIPT]))
    sources = [source for script in scripts if (source := script.attr("src"))]
    generator = page.metadata.meta.get("generator", "").lower()
    if (root := _sphinx_root(page, sources)) is not None:
        return [sphinx.guide(_folder(page, root), inquiry)]
    if (root := _before("search/main.js", sources)) is not None:
        return [mkdocs.guide(_folder(page, root))]
    if "mkdocs" in generator and (root := settings.get('"base"', settings.get("base_url"))) is not None:
        return [mkdocs.guide(_folder(page, root))]
    if (root := settings.get("path_to_root")) is not None and page.root.select_one('[id$="searchbar"]') is not None:
        index = page.addresses[settings.get("path_to_searchindex_js") or f"{root}searchindex.js"]
        return [mdbook.guide(index)] if index else []
    if (root := settings.get("pathtoroot")) is not None:
        return [javadoc.guide(_folder(page, root), inquiry)]
    return []


def _sphinx_root(page: Page, sources: list[str]) -> str | None:
    for script in ("_static/documentation_options.js", "_static/doctools.js"):
        if (root := _before(script, sources)) is not None:
            return root
    return page.root.attr("data-content_root")


def _before(name: str, sources: list[str]) -> str | None:
    return next((source.partition(name)[0] for source in sources if f"/{name}" in f"/{source}"), None)


def _folder(page: Page, reference: str) -> str:
    return page.addresses[f"{reference.rstrip('/')}/" if reference else "./"] or page.url
