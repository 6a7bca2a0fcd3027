"""Telling an address from a file name, as people type them."""

import os
import re
from collections.abc import Sequence

from hyperslice.core.urls import as_ip, host_of, is_web, resolve

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://|(?:file|https?):", re.IGNORECASE)
_HOST = re.compile(r"(?P<name>\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)(?P<port>:\d{1,5})?(?P<rest>[/?#].*)?", re.I)
_WORDS = re.compile(r"[^@/.~-][^/\\ ]*( .*)?")  # a slash in the first word makes it a path
# Endings that make a bare name a file. Some are top-level domains too, which a path or www. then shows.
_FILE_ENDING = re.compile(
    r".*\.([sx]?html?|mht(ml)?|xml|pdf|txt|text|md|markdown|rst|warc|wacz|gz|zst|zip|[ct]sv|jsonl?|docx?|epub|xlsx?|php|aspx?)",
    re.IGNORECASE,
)


def has_scheme(text: str) -> bool:
    return bool(_SCHEME.match(text))


def web_address(text: str) -> str | None:
    """The http or https address that the text means, or None. It never looks at the disk.

    Without a scheme it means https, or http for localhost and for an IP address that is not public.
    """
    text = text.strip()
    if has_scheme(text):
        url = resolve(text)
        return url if url and is_web(url) else None
    match = _HOST.fullmatch(text.removeprefix("//"))
    if not match or not (url := resolve(f"https://{match[0]}")):
        return None
    name = match["name"].lower().rstrip(".")
    address = as_ip(name.strip("[]"))
    if name.rpartition(".")[2] == "localhost" or (address and not address.is_global):
        return url if match["port"] == ":443" else resolve(f"http://{match[0]}")
    if address or match["port"]:
        return url
    if "." not in name or as_ip(host_of(url)):
        return None
    return None if _FILE_ENDING.fullmatch(name) and not match["rest"] and not name.startswith("www.") else url


def is_swapped(query: str, sources: Sequence[object]) -> bool:
    """Whether the query names a site or a file, while the sources are only words."""

    def is_words(source: object) -> bool:
        if not isinstance(source, str) or has_scheme(source) or web_address(source) or os.path.exists(source):
            return False
        return bool(_WORDS.fullmatch(source)) and not _FILE_ENDING.fullmatch(source)

    return bool(sources) and all(map(is_words, sources)) and bool(web_address(query) or os.path.exists(query))
