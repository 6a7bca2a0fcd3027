"""Addresses: resolving them as browsers do, and deciding when two are the same page."""

import re
from collections.abc import Iterator
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from ada_url import join_url, normalize_url

_TRACKING = re.compile(
    r"(utm_\w+|gclid|dclid|gbraid|wbraid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|session_?id)(=|$)|(sid|session)=[\w-]{16,}$",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(jsessionid|phpsessid|sid)=[^/]*", re.IGNORECASE)
_INDEX_FILE = re.compile(r"/index\.html$")
_PAGE_ENDING = re.compile(r"(/index)?\.\w{2,5}$|/$")
_DEEPEST = 100  # folders
_ROUTE = re.compile(r"((?:!/?+|/)[^?#].*?)(?:\?id=[^&]*|#.*)?")  # what may follow names a spot
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute form of an address under the WHATWG standard, or None if it is not one."""
    try:
        return str(normalize_url(reference) if base is None else join_url(base, reference))
    except ValueError:
        return None


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def page_address(url: str, *, routes: bool) -> str:
    """Without the fragment, unless `routes` count and it is one, such as #/prices, by which scripts choose a page."""
    address, _, fragment = url.partition("#")
    route = _ROUTE.fullmatch(fragment) if routes and fragment else None
    return f"{address}#{route[1]}" if route else address


def without_credentials(url: str) -> str:
    """Without the user name and password that may stand before the host."""
    return re.sub(r"^(\s*[\w+.-]+://)[^/?#]*@", r"\1", url) if "@" in url else url


def _tidy_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character.isascii() and (character.isalnum() or character in "-._~") else match[0].upper()


def identity(url: str) -> str:
    """A key that is equal for resolved addresses of the same page. It is not for fetching.

    It ignores a fragment that is no route, a login, http against https, a final index.html, the spelling of
    escapes, the order of parameters, and tracking and session parameters.
    """
    if "#" in url:
        address, mark, route = page_address(url, routes=True).partition("#")
        return identity(address) + mark + route
    path, _, query = without_credentials(url).partition("?")
    if path.startswith("https:"):
        path = "http" + path[5:]
    if "%" in url:
        path, query = _ESCAPE.sub(_tidy_escape, path), _ESCAPE.sub(_tidy_escape, query)
    if ";" in path:
        path = _PATH_SESSION.sub("", path)
    path = _INDEX_FILE.sub("/", path + "l" * (is_web(path) and path.endswith("/index.htm")))
    if not query:
        return path
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    kept.sort(key=lambda pair: pair.partition("=")[0])
    return f"{path}?{'&'.join(kept)}" if kept else path


def authority_of(url: str) -> str:
    """Host and port of a resolved address: the unit of politeness. Empty for a file."""
    parts = url.split("/", 3)
    return parts[2].rpartition("@")[2] if len(parts) > 2 else ""


def host_of(url: str) -> str:
    """The host name of a resolved address, without port or brackets."""
    authority = authority_of(url)
    return authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]


def origin_of(url: str) -> str:
    return f"{url.partition(':')[0]}://{authority_of(url)}"


def path_of(url: str) -> str:
    return urlsplit(url).path


def folders_of(url: str) -> Iterator[str]:
    """Each beginning of an address that ends in a slash, the shortest first."""
    return (url[: slash.end()] for slash in islice(re.finditer("/", url), _DEEPEST))


def address_name(url: str) -> str:
    """The words of an address's last part: "red panda" for /wiki/red-panda.html."""
    parts = urlsplit(url)
    last = _PAGE_ENDING.sub("", parts.path).rpartition("/")[2]
    values = (pair.partition("=")[2] for pair in parts.query.split("&"))
    return " ".join(re.sub(r"[-_+.]", " ", unquote(" ".join([last, *values]))).split())


def as_ip(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def site_of(url: str) -> str:
    """The registrable domain. An IP address or a one-word host is a site of its own on each port."""
    host = host_of(url)
    if "." not in host or as_ip(host):
        return authority_of(url)
    return str(_suffixes().privatesuffix(host) or host)
