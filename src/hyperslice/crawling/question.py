"""The default link order of `find`: which page is likeliest to answer a question, or to lead to one that does."""

import re
from dataclasses import dataclass, field
from math import log
from urllib.parse import unquote

from hyperslice.core.urls import identity
from hyperslice.page.model import Link, Page
from hyperslice.slicing.question import Question
from hyperslice.slicing.scan import Coverage, Scan, is_listing
from hyperslice.text.words import fold

WEIGHTS = {
    "link text": 1.0,
    "best entry": 2.0,
    "entry is the question": 0.5,
    "address": 1.0,
    "all mentions": 1.0,
    "sentence around it": 0.5,
    "entries under it": 0.3,
    "linking page": 0.5,
    "sections linked": 0.0,
    "pages linking": 0.0,
    "depth": -0.1,
    "contents or index": 4.0,
    "index letter": 1.0,
    "folder's front page": 0.5,
    "has sub-entries": 0.1,
    "beside the start": 0.5,
    "unlikely": -1.0,
}
_GUIDE_TEXT = re.compile(
    r"((the|full|complete|general|master|main|global|alphabetical|detailed|keyword|concept|subject|site|a-z|quick) )*"
    r"(table of contents|contents|index|site ?map|a ?(-|to) ?z|all (pages|topics|articles)|glossary)( [a-z] ?- ?[a-z])?"
    r"|(tabla de |indice de )?contenidos?|indice( general| alfabetico)?|mapa (del sitio|web)|daftar isi|indeks|peta situs"
    r"|목차|색인|사이트 ?맵|찾아보기|inhalt(sverzeichnis)?|stichwortverzeichnis|sommaire|table des matieres|plan du site"
    r"|sumario|содержание|оглавление|目次|索引|目录"
)
_GUIDE_FILE = re.compile(r"(^|[-_])(contents|toc|site-?map|a-?z|(gen|book|keyword_?|doc)index)(\.\w+)?/?$")
_UNLIKELY = re.compile(
    r"\b(log-?(in|out)|sign-?(in|up|out)|register|cart|checkout|print|share|feed|rss|_sources|_modules"
    r"|change-?log|release-?notes|releases?[-/]\d|what-?s-?new)\b|[?&](action|oldid|diff|replytocom|sort|order)="
)
_LANGUAGE_FOLDER = re.compile(
    r"/(en|es|id|ko|fr|de|it|pt|ru|ja|zh|nl|pl|tr|ar|cs|da|sv|fi|el|he|hu|ro|uk|vi|fa|ca|nb)([-_][a-z]{2,4})?(?=/)"
)
_VERSION_FOLDER = re.compile(r"/(v?\d+(\.[\dx]+)*|current|latest|stable|dev|devel)(?=/)")
_MOST_ENTRIES = 24
_ENTRY_WORDS = 16


@dataclass(slots=True)
class Mentions:
    """What is said of one address, on one page or on all. The integers are marks, as `Question` defines them."""

    url: str
    text: int = 0
    entries: set[tuple[int, float]] = field(default_factory=set)
    """For each link: its marks with those of the entry that it stands in, and how much of that is the question."""
    sentences: set[int] = field(default_factory=set)
    below: int = 0
    spots: dict[str, int] = field(default_factory=dict)
    guide: bool = False
    letter: int = 0
    has_children: bool = False
    label: str = ""

    def merge(self, other: "Mentions") -> None:
        self.text |= other.text
        self.below |= other.below
        self.letter |= other.letter
        self.guide |= other.guide
        self.has_children |= other.has_children
        self.label = other.label if other.text and not self.label else self.label
        if len(self.entries) < 10 * _MOST_ENTRIES:
            self.entries |= other.entries
            self.sentences |= other.sentences
        for spot, marks in other.spots.items():
            self.spots[spot] = self.spots.get(spot, 0) | marks


def page_mentions(page: Page, scan: Scan, question: Question) -> dict[str, Mentions]:
    """What one page says of each address that it links to, by the address without its fragment."""
    found: dict[str, Mentions] = {}
    is_index = bool(_GUIDE_TEXT.match(fold(page.title)) or _GUIDE_FILE.search(page.url.rpartition("/")[2].lower()))
    for link in page.links:
        url, _, spot = link.url.partition("#")
        if link.nofollow or url == page.url:
            continue
        mentions = found.get(url)
        if mentions is None:
            mentions = found[url] = Mentions(url)
            mentions.guide = len(link.text) < 40 and bool(_GUIDE_TEXT.fullmatch(fold(link.text)))
            if is_index and len(link.text) == 1:
                mentions.letter = _words_starting(question, fold(link.text))
        marks = _note_link(mentions, link, page, scan, question)
        if spot:
            mentions.spots[spot] = mentions.spots.get(spot, 0) | marks
    return found


def _words_starting(question: Question, letter: str) -> int:
    bits = sum(1 << i for i, word in enumerate(question.words) if word.text.startswith(letter))
    return bits | bits << question.size


def _note_link(mentions: Mentions, link: Link, page: Page, scan: Scan, question: Question) -> int:
    i = link.block
    text = question.marks(link.text) if i is None or scan.own[i] else 0
    if link.title:
        text |= question.marks(link.title)
    entry, label = text, link.text
    if i is not None:
        block = page.blocks[i]
        following = i + 1 if i + 1 < len(scan.own) and scan.nesting[i + 1] > scan.nesting[i] else None
        if scan.sizes[i] <= _ENTRY_WORDS or is_listing(block.text, block.link_chars):
            if scan.sizes[i] <= 2 * _ENTRY_WORDS:
                entry, label = entry | scan.own[i], block.text
            entry |= scan.outer[i]
            if following and page.blocks[following].kind == "definition":
                entry |= scan.own[following]
            elif following and block.dropped is None:
                mentions.has_children = True
                for later in range(following, min(len(scan.own), following + 200)):
                    if scan.nesting[later] <= scan.nesting[i]:
                        break
                    mentions.below |= scan.own[later]
        if block.dropped is None and (around := entry | scan.own[i] | scan.heading[i]):
            mentions.sentences.add(around)
    if entry & question.content:
        mentions.text |= text
        mentions.label = mentions.label or label
        mentions.entries.add((entry, round(question.density(label), 1)))
    return entry


@dataclass(slots=True)
class Target:
    mentions: Mentions
    depth: int
    address: int
    habits: dict[str, float]
    """The evidence that the address alone gives."""
    linking_page: float = 0.0
    pages: int = 0


class QuestionOrder:
    """Gathers what all pages so far say of each address, and scores it."""

    def __init__(self, question: Question, starts: list[str]) -> None:
        self._question = question
        self._folders = tuple(identity(url).partition("?")[0].rpartition("/")[0] + "/" for url in starts)
        self._versions = {match[1] for url in starts for match in _VERSION_FOLDER.finditer(url)}
        self._languages = {question.language} | {m[1] for url in starts for m in _LANGUAGE_FOLDER.finditer(url.lower())}
        self.targets: dict[str, Target] = {}

    def note(self, key: str, mentions: Mentions, depth: int, linking_page: float) -> Target:
        """Add one page's mentions of the address whose identity is `key`."""
        target = self.targets.get(key)
        if target is None:
            target = self.targets[key] = self._new_target(key, mentions.url, depth)
        target.mentions.merge(mentions)
        target.depth = min(target.depth, depth)
        target.linking_page = max(target.linking_page, linking_page)
        target.pages += 1
        return target

    def _new_target(self, key: str, url: str, depth: int) -> Target:
        folder = next((folder for folder in self._folders if key.startswith(folder)), None)
        path = unquote(key[len(folder) - 1 :] if folder else "/" + key.split("/", 3)[-1])
        lower = path.lower()
        language, version = _LANGUAGE_FOLDER.search(lower), _VERSION_FOLDER.search(lower)
        other_copy = (language and language[1] not in self._languages) or (
            version and self._versions and version[1] not in self._versions and not folder
        )
        habits = {
            "folder's front page": float(key.endswith("/")),
            "beside the start": float(folder is not None),
            "unlikely": bool(_UNLIKELY.search(lower)) + 3.0 * bool(other_copy),
        }
        mentions = Mentions(url, guide=bool(_GUIDE_FILE.search(lower.rstrip("/").rpartition("/")[2])))
        return Target(mentions, depth, self._question.address_marks(re.sub(r"\.\w{3,5}$", "", path)), habits)

    def pointed_at(self, url: str, spot: str | None) -> int:
        """The marks of the links to a page, or to an id in it."""
        target = self.targets.get(identity(url))
        if target is None:
            return 0
        return target.mentions.spots.get(spot, 0) if spot else target.mentions.text | target.address

    def evidence(self, target: Target, cover: Coverage) -> dict[str, float]:
        mentions, address = target.mentions, target.address
        everything, entry, is_question = address, cover[address], 0.0
        for marks, density in mentions.entries:
            everything |= marks
            entry = max(entry, cover[marks | address])
            is_question = max(is_question, cover[marks] * density)
        return {
            "link text": cover[mentions.text],
            "best entry": entry,
            "entry is the question": is_question,
            "address": cover[address],
            "all mentions": cover[everything],
            "sentence around it": max((cover[marks | address] for marks in mentions.sentences), default=0),
            "entries under it": cover[mentions.below],
            "linking page": target.linking_page,
            "sections linked": log(1 + len(mentions.spots)),
            "pages linking": log(target.pages),
            "depth": target.depth,
            "contents or index": float(mentions.guide and target.depth <= 3),
            "index letter": cover[mentions.letter],
            "has sub-entries": mentions.has_children,
            **target.habits,
        }

    def score(self, target: Target, cover: Coverage) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.evidence(target, cover).items())

    def explain(self, target: Target, cover: Coverage) -> str:
        parts = sorted(((WEIGHTS[n] * v, n) for n, v in self.evidence(target, cover).items()), reverse=True)
        reasons = ", ".join(f"{name} {value:+.2f}" for value, name in parts[:3] if value > 0)
        label = f'"{target.mentions.label[:60]}": ' if target.mentions.label else ""
        return f"{label}priority {sum(value for value, _ in parts):.2f}" + (f" ({reasons})" if reasons else "")
