"""Sphinx's searchindex.js, which says on which pages each stem stands, and objects.inv, which has only names."""

import html
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

import Stemmer

from hyperslice.core.resource import Resource
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion
from hyperslice.text.terms import Analyzer

_STRING_OR_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+")|(?<=[{,])(\w++)(?=:)')
_OBJECT = re.compile(r"^(.{1,300}?) (\S+:\S+) -?\d+ (\S*) (.*)$", re.MULTILINE)
_MOST_UNPACKED = 20_000_000


def guide(root: str, inquiry: Inquiry) -> Guide:
    inventory = Guide(f"{root}objects.inv", partial(_read_inventory, inquiry), kind="index", label="Sphinx")
    read = partial(_read_index, root, inquiry)
    return Guide(f"{root}searchindex.js", read, kind="index", label="Sphinx", fallback=inventory)


def _decoded(body: bytes) -> dict[str, Any]:
    text = body.decode(errors="replace")
    text = text[text.index("{") : text.rindex("}") + 1]
    if not text[1:].lstrip().startswith('"'):  # before version 5, keys had no quotes
        text = _STRING_OR_KEY.sub(lambda match: match[1] or f'"{match[2]}"', text)
    index: dict[str, Any] = json.loads(text)
    return index


def _read_index(root: str, inquiry: Inquiry, resource: Resource) -> Leads:
    index = _decoded(resource.body)
    urls = _addresses(root, index.get("docnames") or index["filenames"], inquiry)
    # Stems are turned back into the query's own words: older versions stem English in their own way.
    stemmers = Stemmer.Stemmer("porter").stemWord, Analyzer(inquiry.page.language).stem
    spelled = {stem(word.lower()): word for word in inquiry.keywords for stem in stemmers}
    held, sizes = defaultdict[int, list[str]](list), Counter[int]()
    for table, times in ((index["terms"], 1), (index.get("titleterms", {}), 3)):
        for term, found in table.items():
            sizes.update(pages := found if isinstance(found, list) else (found,))
            if word := spelled.get(term.lower()) or (inquiry.matches(term) and term):
                for page in pages:
                    held[page] += [word] * times
    titles = (re.sub(r"<[^<>]*>", "", title) for title in index["titles"])
    return [
        *(
            Suggestion(url, html.unescape(title), text=" ".join(held[page]), size=sizes[page])
            for page, (url, title) in enumerate(zip(urls, titles, strict=True))
        ),
        *(Suggestion(f"{urls[page]}#{spot}", name) for name, page, spot in _spots(index) if inquiry.matches(name)),
    ]


def _spots(index: dict[str, Any]) -> Iterator[tuple[str, int, str]]:
    """The name, page and id of each section, entry of the general index, and documented object."""
    for table in ("alltitles", "indexentries"):
        for name, places in index.get(table, {}).items():
            yield from ((name, page, spot) for page, spot, *_ in places if spot)
    for prefix, members in index.get("objects", {}).items():
        entries = ([*place, name] for name, place in members.items()) if isinstance(members, dict) else members
        for page, *_, name in entries:
            yield (name := f"{prefix}.{name}".lstrip(".")), page, name


def _addresses(root: str, names: list[str], inquiry: Inquiry) -> list[str]:
    """A page is NAME.html or NAME/. The start page's own links show which."""
    known = {link.url.partition("#")[0] for link in inquiry.page.links}
    files = [f"{root}{quote(name)}.html" for name in names]
    folders = [re.sub(r"/index/$", "/", f"{root}{quote(name)}/") for name in names]
    in_folders = len(known.intersection(folders) - {root}) > len(known.intersection(files))
    return folders if in_folders else files


def _read_inventory(inquiry: Inquiry, resource: Resource) -> Leads:
    text = zlib.decompressobj().decompress(resource.body.split(b"\n", 4)[4], _MOST_UNPACKED).decode(errors="replace")
    found = []
    for name, role, place, title in (match.groups() for match in _OBJECT.finditer(text)):
        label = name if title == "-" else title
        if role == "std:doc" or inquiry.matches(label):
            found.append(Suggestion(place.removesuffix("$") + name * place.endswith("$"), label))
    return found
