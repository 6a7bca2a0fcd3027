"""Where a page leads: its links, frames and refresh."""

import re
from bisect import bisect_right

from hyperslice.core.urls import resolve
from hyperslice.page.blocks import Layout, Link
from hyperslice.page.dom import Element
from hyperslice.page.html.walk import tidy

_REFRESH = re.compile(r"\s*(\d{1,9}|(?=\.))[\d.]*(?:\s*[;,]\s*|\s+|$)(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_SCRIPT_REDIRECT = re.compile(r"""location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*["']([^"']*)""")
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_HEADER_RELATION = re.compile(r';\s*rel\s*=\s*("[^"]*"|[^\s;,]+)')
_LONGEST_ADDRESS = 8000  # RFC 9110 promises no more, and Markdown repeats an address in each block of its link
_PLAIN_FRAGMENT = re.compile(r"[\w.:/-]*", re.ASCII)
# Most references are already as the URL standard would write them.
_PLAIN_REFERENCE = re.compile(
    r"(?=.{,2000}$)(?:https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++)?(?=/)(?:/[\w~-][\w.~-]*+)*+/?", re.ASCII
)
_NOT_ADDRESSES = ("javascript:", "vbscript:", "data:", "about:", "blob:")


class Addresses(dict[str, str | None]):
    """Makes one page's references absolute. None for one that is broken, or that is a script and not an address."""

    def __init__(self, root: Element, url: str) -> None:
        base = root.select_one("base[href]")
        declared = resolve(base.attr("href") or "", url) if base is not None else None
        self.base = (
            declared
            if declared and len(declared) <= _LONGEST_ADDRESS and declared.startswith(("http:", "https:", url[:5]))
            else url
        )
        self._origin = (resolve("/", self.base) or "/")[:-1] if self.base.startswith("http") else ""

    def __missing__(self, reference: str) -> str | None:
        path, sign, fragment = reference.partition("#")
        if sign and path == path.rstrip() and _PLAIN_FRAGMENT.fullmatch(fragment):
            url = self[path]  # many links differ only in their fragment
            return url and (f"{url}#{fragment}" if len(fragment) <= _LONGEST_ADDRESS else url)
        if _PLAIN_REFERENCE.fullmatch(reference) and (self._origin or reference[0] == "h"):
            url = self[reference] = reference if reference[0] == "h" else self._origin + reference
            return url
        url = resolve(reference, self.base)
        url = self[reference] = (
            None if url is None or len(url) > _LONGEST_ADDRESS or url.startswith(_NOT_ADDRESSES) else url
        )
        return url


def _label(element: Element) -> str:
    """What stands in for the text of a link that has none."""
    image = element.select_one("img[alt]")
    alt = image.attr("alt") if image is not None else element.attr("alt")
    return tidy(alt or element.attr("aria-label") or "")


def find_links(root: Element, layout: Layout, addresses: Addresses) -> list[Link]:
    """Every link, in the page's order, hidden ones too."""
    spans = {element: (first, end) for first, end, role, element in layout.marks if role == "link"}
    blocks, pieces = layout.blocks, layout.pieces
    ends = [block.end_piece for block in blocks]
    listings = {block.element: block.index for block in blocks if block.kind == "code"}
    links = []
    for element in root.select("a[href],area[href]"):
        url = addresses[element.attr("href") or ""]
        if url is None:
            continue
        index: int | None = None
        if span := spans.get(element):
            text = tidy("".join(pieces[span[0] : span[1]]))
            found = bisect_right(ends, span[0])
            if found < len(blocks) and blocks[found].first_piece < max(span[1], span[0] + 1):
                index = found
                if blocks[found].end_piece < span[1]:
                    inside = blocks[found : bisect_right(ends, span[1])]
                    text = " ".join(block.text for block in inside if block.first_piece >= span[0]) or text
        else:
            text = tidy(element.text)
            if listings and (listing := element.closest("pre")) is not None:
                index = listings.get(listing)
        title, relation = element.attr("title"), element.attr("rel")
        nofollow = relation is not None and "nofollow" in relation.lower()
        links.append(Link(url, text or _label(element), tidy(title) if title else "", nofollow, index, element))
    return links


def find_xml_links(root: Element, addresses: Addresses) -> list[Link]:
    """The addresses in href attributes, and in the link and loc elements of feeds and sitemaps."""
    links = []
    for element in root.iter_elements():
        reference = element.attr("href") or element.attr("xlink:href")
        text = tidy(element.text[:500]) if reference and len(element) < 10 else ""
        if not reference and element.tag in ("link", "loc"):
            reference = element.text.strip()
        if reference and (url := addresses[reference]):
            links.append(Link(url, text, tidy(element.attr("title") or ""), False, None, element))
    return links


def find_frames(root: Element, addresses: Addresses) -> list[Link]:
    frames = []
    for element in root.select("frame[src],iframe[src]"):
        source = (element.attr("src") or "").strip()
        if source and (url := addresses[source]):
            title = tidy(element.attr("title") or "")
            frames.append(Link(url, title or tidy(element.attr("name") or ""), title, False, None, element))
    return frames


def find_related(root: Element, header: str, addresses: Addresses, relation: str, kind: str) -> list[str]:
    elements = root.select(f'link[rel~="{relation}" i][href]')
    references = [link.attr("href") or "" for link in elements if kind in (link.attr("type") or "").lower()]
    for reference, parameters in _HEADER_LINK.findall(header):
        named = _HEADER_RELATION.search(parameters.lower())
        if named and relation.lower() in named[1].strip('"').split() and kind in parameters.lower():
            references.append(reference)
    return [url for reference in references if reference.strip() and (url := addresses[reference])]


def find_refresh(root: Element, header: str | None, addresses: Addresses) -> tuple[float, str] | None:
    """The delay and target of a refresh that leads elsewhere.

    One in noscript only turns away readers like us, unless a script sends all others to the same place.
    """
    metas = [meta for meta in root.iter_elements("meta") if (meta.attr("http-equiv") or "").lower() == "refresh"]
    for value, always in [
        (header, True),
        *((meta.attr("content"), meta.closest("noscript") is None) for meta in metas),
    ]:
        if value and (match := _REFRESH.match(value)):
            target = match[2].strip()
            if target[:1] in ("'", '"'):
                target = target[1:].partition(target[0])[0]
            url = addresses[target] if target else None
            if always or (url and url in _script_redirects(root, addresses)):
                return (float(match[1] or 0), url) if url else None
    return None


def _script_redirects(root: Element, addresses: Addresses) -> list[str | None]:
    scripts = (script.text for script in root.select("script") if len(script.text) < _LONGEST_ADDRESS)
    return [addresses[match[1].replace("\\/", "/")] for text in scripts for match in _SCRIPT_REDIRECT.finditer(text)]
