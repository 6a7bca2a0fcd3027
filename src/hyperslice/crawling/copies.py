"""Pages that are no pages of their own: a second address of one, and what a site shows at any unknown address."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal, NamedTuple

from hyperslice.core.urls import identity, without_fragment
from hyperslice.page.model import Page

Sameness = Literal["copy", "not found"]
_REMEMBERED = 50_000
_LONGEST_NOTICE = 600  # characters
_NOT_FOUND = re.compile(
    r"^\W*(?:oops\W+|sorry\W+)?(?:(?:error|http)\W+)?(?:404\W*(?:error\W*)?$|(?:404\W+)?(?:error\W+)?(?:"
    r"(?:(?:th\w+ )?(?:page|file|document) )?(?:not |(?:could|can)(?: ?not|n?['’]t) be )found"
    r"|(?:th\w+ )?page does(?: not|n['’]t) exist|p[aá]gina n(?:o|ão) encontrada|seite (?:wurde )?nicht gefunden"
    r"|page (?:introuvable|non trouvée)|pagina (?:non trovata|niet gevonden)|halaman tidak ditemukan"
    r"|страница не найдена|페이지를 찾을 수 없습니다|ページが見つかりません|页面未找到|页面不存在)\W*$)",
    re.IGNORECASE,
)
_NAMES_THE_ERROR = re.compile(r"404|not.?found|error", re.IGNORECASE)


class Looks(NamedTuple):
    """What tells one page from another. It is taken before the site's template is dropped."""

    content: str
    """A hash of its own text."""
    whole: str
    """A hash of all its text."""
    canonical: str | None
    has_text: bool
    is_short: bool
    says_not_found: bool


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()


def looks_of(page: Page) -> Looks:
    text = page.text()
    headings = [block.text for block in page.blocks if block.level and block.dropped in (None, "title")]
    says_not_found = (
        (is_short := len(text) < _LONGEST_NOTICE)
        and any(_NOT_FOUND.match(label[:100]) for label in (re.split(" [|—–·] ", page.title)[0], *headings[:1]))
        and not _NAMES_THE_ERROR.search(page.url.split("/", 3)[-1])  # a manual may describe it
    )
    whole = _hash("\n".join([page.title, *(block.text for block in page.blocks)]))
    return Looks(_hash(text), whole, next(iter(page.related("canonical")), None), bool(text), is_short, says_not_found)


def _place(url: str) -> str:
    """The same with and without a final slash, and for all the routes of one address."""
    path, mark, query = identity(without_fragment(url)).partition("?")
    return path.rstrip("/") + mark + query


def other_slash(url: str) -> str:
    """The address with a final slash if it has none, and else without."""
    path, mark, query = url.partition("?")
    return (path[:-1] if path.endswith("/") else f"{path}/") + mark + query


class Copies:
    """Equal text alone makes no copy, since two versions of a manual may differ only further down."""

    def __init__(self) -> None:
        self._places: dict[int, int] = {}  # by content and place: the first page's address
        self._echoes: dict[str, tuple[str, bool]] = {}  # by address: all its text, and whether its parent had that too
        self._catch_alls: set[str] = set()

    def judge(self, url: str, parent: str | None, looks: Looks, twins: Iterable[str] = ()) -> Sameness | None:
        """`twins` are pages with the same content that an earlier run has read. A start page is never "not found"."""
        if len(self._echoes) > _REMEMBERED:
            self._echoes.clear()
            self._places.clear()
        above, above_echoed = self._echoes.get(parent or "", ("", False))
        echoes = above == looks.whole and url.startswith((parent or "").partition("?")[0].rpartition("/")[0] + "/")
        echoes = echoes and url.partition("?")[0].count("/") > (parent or "").partition("?")[0].count("/")
        self._echoes[url] = looks.whole, echoes
        if echoes and above_echoed:  # its relative links lead to the same page again and again
            self._catch_alls.add(looks.whole)
        if parent and (looks.says_not_found or looks.whole in self._catch_alls):
            return "not found"
        own, places = hash(identity(url)), {_place(url), _place(looks.canonical or url)}
        firsts = {self._places.setdefault(hash((looks.content, place)), own) for place in places}
        firsts |= {hash(identity(twin)) for twin in twins if _place(twin) in places}
        return "copy" if echoes or (looks.has_text and firsts != {own}) else None

    def misleads(self, url: str | None) -> bool:
        """Whether a page, whose links were followed, has since turned out to be a catch-all."""
        whole, echoed = self._echoes.get(url or "", ("", False))
        return echoed and whole in self._catch_alls
