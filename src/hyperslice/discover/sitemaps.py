"""Sitemaps and feeds: the addresses that a site lists for machines."""

import asyncio
import html
import re
import zlib
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress

from hyperslice.core.errors import SourceError
from hyperslice.core.resource import Resource
from hyperslice.core.urls import is_web, origin_of, resolve, without_fragment
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.page.model import Page

MAX_BYTES = 50 * 2**20  # the protocol's own limit
_MOST_FOR_A_SEARCH = 10_000_000
_MOST_FILES, _MOST_DECLARED, _BETWEEN_PAUSES = 1000, 3, 500
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w{1,20}:)?loc>\s*(?:<!\[CDATA\[([^<]*?)\]\]>|([^<]*))")
_FEED = re.compile(r"<(rss|feed|rdf:RDF)[\s>]")
_FEED_ENTRY = re.compile(r"<(?:item|entry)[\s>]")
_FEED_LINK = re.compile(
    r"""<link>\s*(?:<!\[CDATA\[([^<]*?)\]\]>|([^<]*))"""
    r"""|<link(?![^<>]*\srel=["'](?!alternate))[^<>]*?\shref=["']([^"'<>]*)"""
)


def parse_sitemap(resource: Resource, most_bytes: int = MAX_BYTES) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that a sitemap names. It may be gzipped, plain text, a feed or cut off."""
    text = _text(resource, most_bytes)
    urls = list(filter(None, _entries(text, resource.url)))
    return ([], urls) if _is_index(text) else (urls, [])


def _text(resource: Resource, most_bytes: int) -> str:
    body = resource.body
    try:
        body = zlib.decompressobj(wbits=31).decompress(body, most_bytes) if body.startswith(b"\x1f\x8b") else body
    except zlib.error:
        return ""
    return body.decode("utf-8-sig", errors="replace").lstrip()


def _is_index(text: str) -> bool:
    return bool(re.search(r"<(\w+:)?sitemapindex", text[:2000]))


def _entries(text: str, base: str) -> Iterator[str | None]:
    """Each entry's address, or None if it has none."""
    if text.startswith("<") and _FEED.search(text[:2000]):
        links = filter(None, map(_FEED_LINK.search, _FEED_ENTRY.split(text)[1:]))
        listed = (link[1] or html.unescape(link[2] or link[3] or "") for link in links)
    elif text.startswith("<"):
        found = _LOCATION.finditer(text, 0, text.rfind(">") + 1)
        listed = (match[1] or html.unescape(match[2] or "") for match in found)
    else:
        listed = (line[0] if is_web(line[0]) else "" for line in re.finditer(r"\S[^\r\n]*", text))
    for entry in listed:
        url = resolve(entry, base) if entry.strip() else None
        yield without_fragment(url) if url and is_web(url) else None


def sitemap_guides(inquiry: Inquiry) -> Leads:
    locations = sitemap_locations(inquiry.page.url, inquiry.sitemaps, declared_sitemaps(inquiry.page))
    return [Guide(url, _read) for url in locations]


def _read(resource: Resource) -> Leads:
    pages, sitemaps = parse_sitemap(resource, _MOST_FOR_A_SEARCH)
    return [*map(Suggestion, pages), *(Guide(url, _read) for url in sitemaps)]


def declared_sitemaps(page: Page) -> list[str]:
    """The sitemaps that a page names in its head, and its first feed: the others are mostly comments and copies."""
    feeds = [*page.related("alternate", "rss+xml"), *page.related("alternate", "atom+xml")]
    return list(filter(is_web, [*page.related("sitemap")[:_MOST_DECLARED], *feeds[:1]]))


async def named_sitemaps(fetcher: Fetcher, start_url: str, *, private: bool) -> list[str]:
    """Those that robots.txt names."""
    with suppress(SourceError):
        named = (await fetcher.robots(start_url, private=private)).sitemaps
        return [url for entry in named if (url := resolve(entry, start_url)) and is_web(url)]
    return []


def sitemap_locations(start_url: str, named: Sequence[str], declared: Sequence[str]) -> list[str]:
    """The usual places, in the start's folder and at the root, are tried unless robots.txt has `named` one there."""
    folders = dict.fromkeys([resolve(".", start_url) or "", f"{origin_of(start_url)}/"])
    usual = [f"{folder}sitemap.xml" for folder in folders if not any(url.startswith(folder) for url in named)]
    beside = [url for url in usual if not named or url.count("/") > 3]
    return list(dict.fromkeys([*beside, *named, *declared]))


async def sitemap_urls(
    fetcher: Fetcher, start_url: str, declared: Sequence[str] = (), *, private: bool, limit: int | None = None
) -> AsyncIterator[str]:
    """The pages that a site's sitemaps list. A sitemap that cannot be read is passed over."""
    named = await named_sitemaps(fetcher, start_url, private=private)
    pending = deque((url, private) for url in sitemap_locations(start_url, named, declared))
    seen: set[str] = set()
    count = 0
    while pending and len(seen) < _MOST_FILES:
        location, allowed = pending.popleft()
        if location in seen:
            continue
        seen.add(location)
        try:
            resource = await fetcher.fetch(location, private=allowed, first_bytes=MAX_BYTES)
        except SourceError:
            continue
        text = await fetcher.work.heavy(_text, resource, MAX_BYTES)
        is_index = _is_index(text)
        for number, url in enumerate(_entries(text, resource.url), 1):
            if count == limit:
                return
            if not number % _BETWEEN_PAUSES:
                await asyncio.sleep(0)
            if url and not is_index:
                count += 1
                yield url
            elif url and len(pending) < _MOST_FILES:
                pending.append((url, resource.private))
