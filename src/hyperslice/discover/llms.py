"""llms.txt, which lists a site's pages for language models, and llms-full.txt, which has their text."""

import re
from dataclasses import replace
from functools import partial

from hyperslice.core.resource import Resource
from hyperslice.core.urls import origin_of, resolve, without_fragment
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.page.parse import parse

_FULL = "llms-full.txt"
_LINE = re.compile(
    r"^(?:(?P<fence>```|~~~)|(?P<level>#{1,6}) +(?P<title>.*)"
    r"|[ \t]*(?:source(?:_url)?|url|html): *['\"<]?(?P<url>(?:https?:/)?/[^\s'\">]*)['\">]?[ \t\r]*$)",
    re.MULTILINE | re.IGNORECASE,
)
_TITLE_WITH_ADDRESS = re.compile(r"\[?(.*?)(?:\]| )\(((?:https?:/)?/\S*)\)")


def llms_txt(inquiry: Inquiry) -> Leads:
    page = inquiry.page
    usual = dict.fromkeys([*page.related("llms-txt"), resolve("llms.txt", page.url), f"{origin_of(page.url)}/llms.txt"])
    announced = [*page.related("llms-full-txt"), *(link.url for link in page.links if link.url.endswith(_FULL))]
    return [*(_full(url, {}) for url in announced[:1]), *(Guide(url, _read_list) for url in usual if url)]


def _full(url: str, pages: dict[str, str]) -> Guide:
    return Guide(url, partial(_read_full, pages), kind="index", label=_FULL)


def _read_list(resource: Resource) -> Leads:
    page = parse(replace(resource, headers={"content-type": "text/markdown; charset=utf-8"}))
    entries = ((link, "" if link.block is None else page.blocks[link.block].text) for link in page.links)
    listed = [Suggestion(without_fragment(link.url), link.text, entry) for link, entry in entries]
    pages = [one for one in listed if not one.url.endswith(_FULL)]
    full = next((one.url for one in listed if one.url.endswith(_FULL)), _FULL)
    return [*pages, _full(full, {one.label.casefold(): one.url for one in pages})]


def _read_full(pages: dict[str, str], resource: Resource) -> Leads:
    """There is no standard. A page begins at an address by its title, or at a title that llms.txt gave to `pages`."""
    text = resource.body.decode("utf-8-sig", errors="replace")
    sections: list[Suggestion] = []
    url, label, start, spot, in_code = "", "", 0, "", False

    def close(end: int) -> None:
        if url and (body := text[start:end].strip("-\r\n ")):
            sections.append(Suggestion(url + spot, label, text=body))

    for line in _LINE.finditer(text):
        in_code ^= bool(line["fence"])
        if in_code or line["fence"]:
            continue
        if not line["url"]:
            close(line.start())
            label, is_top = line["title"].strip(), line["level"] == "#"
            if is_top and (named := _TITLE_WITH_ADDRESS.fullmatch(label[:500])):
                label, url = named.groups()
            elif is_top:
                url = pages.get(label.casefold(), url)
            spot = "" if is_top else "#"
        elif len(text[start : line.start()].split()) > 1:  # in front matter, the address comes before the title
            close(line.start())
            url, label, spot = line["url"], "", ""
        else:
            url, spot = line["url"], ""
        start = line.end()
    close(len(text))
    return sections
