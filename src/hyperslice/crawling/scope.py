"""Which links a crawl may follow."""

import re
from collections.abc import Iterable
from fnmatch import translate
from urllib.parse import unquote

from hyperslice.core.office import OFFICE_NAME, reads_office
from hyperslice.core.urls import authority_of, folders_of, host_of, is_web, site_of

_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|webm|ogg|ogv|wav|flac|avi|mov|mkv|swf"
    r"|woff2?|ttf|otf|eot|zip|gz|tgz|bz2|xz|zst|tar|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl|bin|docx?|xlsx?|pptx?"
    r"|od[tsp]|epub|ps|eps|ics|asc|sig)$",
    re.IGNORECASE,
)


def _cannot_be_read(name: str) -> bool:
    return bool(_NOT_A_PAGE.search(name)) and not (OFFICE_NAME.search(name) and reads_office())


def _patterns(patterns: Iterable[str]) -> re.Pattern[str] | None:
    """A pattern matches anywhere in the address, and * in it stands for any run of characters."""
    escaped = (pattern.replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return re.compile("|".join(parts)) if (parts := [translate(f"*{pattern}*") for pattern in escaped]) else None


def _folder(url: str) -> str:
    """The start's folder without its scheme. /docs counts as a folder, and /docs/intro.html as a page of /docs/."""
    address = re.split("[?#]", url.partition(":")[2])[0]
    parent, _, name = address.rpartition("/")
    return f"{parent}/" if not name or re.search(r"\.[a-zA-Z]\w*$", name) else f"{address}/"


def _ending(url: str) -> str:
    return ".".join(host_of(url).rstrip(".").split(".")[-2:])


class Scope:
    def __init__(
        self, starts: Iterable[str], scope: str = "site", include: Iterable[str] = (), exclude: Iterable[str] = ()
    ) -> None:
        self._scope = scope
        self._include, self._exclude = _patterns(include), _patterns(exclude)
        self._folders: set[str] = set()
        self._hosts: set[str] = set()
        self._starts: dict[str, list[str]] = {}  # by the end of their host, which all of one site have in common
        self._sites: dict[str, set[str]] = {}  # likewise; worked out only on need, since that loads a long list
        self._verdicts: dict[str, bool] = {}
        for url in starts:
            self.add_start(url)

    def add_start(self, url: str) -> None:
        """Widen the scope by a start address, or by the place that one redirected to."""
        self._folders.add(_folder(url))
        if is_web(url) and authority_of(url) not in self._hosts:
            self._hosts.add(authority_of(url))
            self._starts.setdefault(_ending(url), []).append(url)
            self._sites.pop(_ending(url), None)
            self._verdicts.clear()

    def settle_start(self, url: str, links: Iterable[str]) -> None:
        """A start such as /docs/intro counts as a folder, until it turns out to link to nothing below itself."""
        if self._scope == "path" and not url.partition("?")[0].endswith("/"):
            below = _folder(url)
            if not any(link.partition(":")[2].startswith(below) for link in links):
                self.add_start(url.partition("?")[0].rpartition("/")[0] + "/")

    def shares_site(self, url: str) -> bool:
        if authority_of(url) in self._hosts:
            return True
        if (ending := _ending(url)) in self._starts and ending not in self._sites:
            self._sites[ending] = set(map(site_of, self._starts[ending]))
        return ending in self._sites and site_of(url) in self._sites[ending]

    def may_ask(self, url: str) -> bool:
        """Whether a site's search or index at this address may be used. It need not lie under the start's path."""
        in_scope = authority_of(url) in self._hosts or (self._scope in ("site", "any") and self.shares_site(url))
        return is_web(url) and in_scope and self._filtered(url) != "excluded"

    def allows(self, url: str) -> bool:
        return self.why_not(url) is None

    def why_not(self, url: str) -> str | None:
        """Why the address is not to be followed, or None if it may be."""
        if not url.startswith(("http://", "https://", "file:")) or _cannot_be_read(re.split("[?#]", url)[0][-8:]):
            return "not a page"
        return self._filtered(url) if self._covers(url) else "out of scope"

    def passes_filters(self, url: str) -> bool:
        return self._filtered(url) is None

    def _filtered(self, url: str) -> str | None:
        if self._exclude and (self._exclude.match(url) or self._exclude.match(unquote(url))):
            return "excluded"
        if self._include and not (self._include.match(url) or self._include.match(unquote(url))):
            return "not included"
        return None

    def _covers(self, url: str) -> bool:
        if self._scope == "path" or url.startswith("file:"):  # a local page leads only to files beside or below it
            return not self._folders.isdisjoint(folders_of(re.split("[?#]", url.partition(":")[2])[0] + "/"))
        authority = authority_of(url)
        if self._scope == "any" or authority in self._hosts:
            return True
        if authority not in self._verdicts:
            self._verdicts[authority] = self._scope == "site" and self.shares_site(url)
        return self._verdicts[authority]
