"""The rules for opening a page, which every command follows: where a refresh leads, and which frames belong to it.

A batch and a crawl each fetch in their own order, so these only say what is to be fetched.
"""

from collections.abc import Sequence

from hyperslice.core.errors import SourceError
from hyperslice.core.urls import is_web, without_fragment
from hyperslice.page.dom import Element
from hyperslice.page.model import Page
from hyperslice.sources import files

MAX_FRAMES = 20
_LONGEST_REDIRECT = 5  # seconds; a slower refresh is only a link


def may_lead(page_url: str, url: str) -> bool:
    """A refresh or a frame takes a web page only to the web, and a file only to another page on the disk."""
    if is_web(page_url):
        return is_web(url)
    path = files.path_from_url(url) if url.startswith("file:") else None
    return path is not None and files.is_page_file(path)


def redirect_of(page: Page) -> str | None:
    """Where a page's refresh leads, if that counts as a redirect."""
    if not page.refresh or page.refresh[0] > _LONGEST_REDIRECT:
        return None
    target = without_fragment(page.refresh[1])
    return target if target != without_fragment(page.url) and may_lead(page.url, target) else None


def check_redirects(visited: Sequence[str], target: str, most: int) -> None:
    """Raise unless pages that refreshed from one to the next may go on to `target`."""
    if target in visited:
        raise SourceError("limit", "it redirects in a loop", visited[-1])
    if len(visited) > most:
        raise SourceError(
            "limit", f"more than {most} redirects by meta refresh (the setting max_redirects)", visited[-1]
        )


def onward_urls(page: Page) -> list[str]:
    """Where a page leads without a link: by a slow refresh, or to the next and previous pages of its series."""
    urls = [*(page.refresh[1:] if page.refresh else ()), *page.related("next"), *page.related("prev")]
    return [page.target(url) for url in urls]


def frame_urls(page: Page) -> list[str]:
    """The frames of a frameset. An iframe is part of a page that has its own content, and is not among them."""
    if page.blocks and not any(type(child) is Element and child.tag == "frameset" for child in page.root):
        return []
    return [without_fragment(link.url) for link in page.frames if link.element.tag == "frame"]


def embedded_urls(page: Page) -> list[str]:
    """The frames and iframes that a crawl visits with the page, the frames first."""
    urls = dict.fromkeys([*frame_urls(page), *(without_fragment(link.url) for link in page.frames)])
    return [url for url in urls if may_lead(page.url, url)][:MAX_FRAMES]
