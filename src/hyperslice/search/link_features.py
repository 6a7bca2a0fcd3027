"""The default link order of `find`: which page is likeliest to answer a question, or to lead to one that does."""

import re
from dataclasses import dataclass, field
from math import log
from urllib.parse import unquote

from hyperslice.core.memo import Memo
from hyperslice.core.urls import address_name, folders_of, identity
from hyperslice.page.model import Link, Page
from hyperslice.passages.genres import genre_features
from hyperslice.passages.passage import is_listing
from hyperslice.passages.pool import Titled
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import Features, Ranker
from hyperslice.passages.scan import Coverage, Scan
from hyperslice.text.words import fold

_GUIDE_TEXT = re.compile(
    r"((the|full|complete|general|master|main|global|alphabetical|detailed|keyword|concept|subject|site|a-z|quick) )*"
    r"(table of contents|contents|index|site ?map|a ?(-|to) ?z|all (pages|topics|articles)|glossary)( [a-z] ?- ?[a-z])?"
    r"|(tabla de |indice de )?contenidos?|indice( general| alfabetico)?|mapa (del sitio|web)"
    r"|daftar isi|indeks|peta situs|목차|색인|사이트 ?맵|찾아보기|inhalt(sverzeichnis)?|stichwortverzeichnis"
    r"|sommaire|table des matieres|plan du site|sumario|содержание|оглавление|目次|索引|目录"
)
_GUIDE_FILE = re.compile(r"(^|[-_])(contents|toc|site-?map|a-?z|(gen|book|keyword_?|doc)index)(\.\w+)?/?$")
_UNLIKELY = re.compile(
    r"\b(log-?(in|out)|sign-?(in|up|out)|register|cart|checkout|print|share|feed|rss)\b"
    r"|[?&](action|oldid|diff|replytocom|sort|order)="
    r"|\.(css|m?js|json|map)$"
)
_LANGUAGE_FOLDER = re.compile(
    r"/(en|es|id|ko|fr|de|it|pt|ru|ja|zh|nl|pl|tr|ar|cs|da|sv|fi|el|he|hu|ro|uk|vi|fa|ca|nb)([-_][a-z]{2,4})?(?=/)"
)
_VERSION_FOLDER = re.compile(r"/(v?\d+(\.[\dx]+)*|current|latest|stable|dev|devel)(?=/)")
_MOST_MENTIONS = 200
_UNRELATED = 0.15  # a cosine
_ENTRY_WORDS = 16
LONGEST_NAME = 120


@dataclass(slots=True)
class Mentions:
    """What is said of one address, on one page or on all. The integers are marks, as `Question` defines them."""

    url: str
    guide: bool = False
    text: int = 0
    letter: int = 0
    """The words that would be listed there, if it is one letter of an index."""
    name: str = ""
    """What the site calls the page as a whole."""
    has_children: bool = False
    cited: int = 0
    """Not marks: how many pages link to it from their prose."""
    spots: set[str] = field(default_factory=set)
    entries: dict[tuple[int, float], str] = field(default_factory=dict)
    """For each link that matches: the marks of its entry, how much of that is the question, and its text."""
    contexts: set[tuple[int, int]] = field(default_factory=set)
    """For each link: the marks of its block, and of the blocks and headings around that."""
    indexed: float = 0.0
    """Its score in the site's search index, as a share of the best one."""
    searched: float = 0.0
    """From the site's own search: 1 for a first result, less further down, and more for several."""

    def merge(self, other: "Mentions") -> None:
        self.guide |= other.guide
        self.text |= other.text
        self.letter |= other.letter
        self.name = max(self.name, other.name, key=len)
        self.has_children |= other.has_children
        self.cited += other.cited
        self.indexed = max(self.indexed, other.indexed)
        self.searched += other.searched * (1 - self.searched / 2)
        for known, new in ((self.spots, other.spots), (self.entries, other.entries), (self.contexts, other.contexts)):
            if new and len(known) < _MOST_MENTIONS:
                known.update(new)  # type: ignore[arg-type]


def page_mentions(page: Page, scan: Scan, question: Question) -> dict[str, Mentions]:
    """What one page says of each address that it links to, by the address without its fragment."""
    found: dict[str, Mentions] = {}
    is_index = bool(_GUIDE_TEXT.match(fold(page.title)) or _GUIDE_FILE.search(page.url.rpartition("/")[2].lower()))
    for link in page.links:
        url = page.target(link.url)
        spot = link.url[len(url) + 1 :]
        if link.nofollow or url == page.url:
            continue
        mentions = found.get(url)
        if mentions is None:
            mentions = found[url] = Mentions(url)
            mentions.guide = len(link.text) < 40 and bool(_GUIDE_TEXT.fullmatch(fold(link.text)))
            if is_index and len(link.text) == 1:
                mentions.letter = _words_starting(question, fold(link.text))
        _note_link(mentions, link, page, scan, question)
        if not mentions.name or (not spot and len(mentions.name) < len(link.text)):
            mentions.name = "" if spot and is_index else link.text[:LONGEST_NAME]
        if spot:
            mentions.spots.add(spot)
    return found


def _words_starting(question: Question, letter: str) -> int:
    bits = sum(1 << i for i, word in enumerate(question.words) if word.text.startswith(letter))
    return bits | bits << question.size


def _note_link(mentions: Mentions, link: Link, page: Page, scan: Scan, question: Question) -> None:
    i = link.block
    text = question.marks(link.text) if i is None or scan.own[i] else 0
    if link.title:
        text |= question.marks(link.title)
    entry, label = text, link.text
    if i is not None:
        block, own, following = page.blocks[i], scan.own[i], min(i + 1, len(scan.own) - 1)
        if scan.sizes[i] <= _ENTRY_WORDS or is_listing(block):
            if scan.sizes[i] <= 2 * _ENTRY_WORDS:
                entry, label = entry | own, block.text
            entry |= scan.outer[i]
            if scan.nesting[following] > scan.nesting[i] and block.dropped is None:
                if page.blocks[following].kind == "definition":
                    entry |= scan.own[following]
                else:
                    mentions.has_children = True
        elif block.dropped is None:
            mentions.cited = 1
        if block.dropped is None:
            sentence = entry | own | scan.heading[i]
            if passage := sentence | scan.trail[i] | scan.title | scan.own[i - 1] | scan.own[following]:
                mentions.contexts.add((sentence, passage))
    if entry & question.content:
        mentions.text |= text
        mentions.entries.setdefault((entry, round(question.density(label), 1)), label)


@dataclass(slots=True)
class Target:
    mentions: Mentions
    depth: int
    address: int
    url_features: Features
    linking_page: float = 0.0
    pages: int = 0
    flow: float = 0.0
    cosines: dict[str, float] = field(default_factory=dict)
    """Of those of its labels that have been embedded."""
    guides: set[str] = field(default_factory=set)
    """The addresses of those that suggested it."""
    doubted: bool = False
    """Only guides name it, and their addresses keep failing."""

    @property
    def is_linked(self) -> bool:
        return self.pages > len(self.guides)

    def labels(self, cover: Coverage) -> list[str]:
        """The entry that matches best, and the page's name or else the words of its address."""
        entries = self.mentions.entries
        best = entries[max(entries, key=lambda entry: cover[entry[0]])] if entries else ""
        name = self.mentions.name if len(self.mentions.name) > 1 else address_name(self.mentions.url)
        return [label[:LONGEST_NAME] for label in dict.fromkeys((best, name)) if label]

    @property
    def meaning(self) -> float:
        return max([_UNRELATED, *self.cosines.values()]) - _UNRELATED


class LinkScorer:
    """Gathers what all pages so far say of each address, and scores it."""

    def __init__(self, question: Question, starts: list[str]) -> None:
        self._question = question
        self._ranker = Ranker("links by words", question.length)
        self._folders: set[str] = set()
        self._versions: set[str] = set()
        self._languages = {question.language}
        self.targets: dict[str, Target] = {}
        self._unlinked = Memo(lambda key: self._new_target(key, key, 0))  # pages of the index
        self.contents_worth = 1.0
        """Of tables of contents and indexes. It falls once the site has said itself where the words are."""
        for url in starts:
            self.add_start(url)

    def use_meaning(self) -> None:
        """Called once labels have cosines."""
        self._ranker = Ranker("links by meaning", self._question.length)

    def add_start(self, url: str, *, instead_of: str = "") -> None:
        """Prefer the folder, version and language of this address, `instead_of` one that redirected to it."""
        replaced, folder = (identity(u).partition("?")[0].rpartition("/")[0] + "/" for u in (instead_of, url))
        self._folders.discard(replaced)
        self._folders.add(folder)
        self._versions |= {match[1] for match in _VERSION_FOLDER.finditer(url)}
        self._languages |= {match[1] for match in _LANGUAGE_FOLDER.finditer(url.lower())}

    def note(self, key: str, mentions: Mentions, depth: int, linking_page: float, links: int = 1) -> Target:
        """Add one page's mentions of the address whose identity is `key`."""
        target = self.targets.get(key)
        if target is None:
            target = self.targets[key] = self._new_target(key, mentions.url, depth)
        target.mentions.merge(mentions)
        target.depth = min(target.depth, depth)
        target.linking_page = max(target.linking_page, linking_page)
        target.pages += 1
        target.flow += linking_page**2 * 5 / links**0.5
        return target

    def _below_start(self, key: str) -> tuple[str | None, str]:
        """The start's folder that an address lies in, if any, and the rest of its path."""
        folder = next((folder for folder in folders_of(key) if folder in self._folders), None)
        return folder, unquote(key[len(folder) - 1 :] if folder else "/" + key.split("/", 3)[-1])

    def _new_target(self, key: str, url: str, depth: int) -> Target:
        folder, path = self._below_start(key)
        lower = path.lower()
        language, version = _LANGUAGE_FOLDER.search(lower), _VERSION_FOLDER.search(lower)
        other_copy = (language and language[1] not in self._languages) or (
            version and self._versions and version[1] not in self._versions and not folder
        )
        url_features: Features = {
            "folder's front page": key.endswith("/"),
            "beside the start": folder is not None,
            "unlikely": any(not self._question.marks(found[0]) for found in _UNLIKELY.finditer(lower)),
            **genre_features(path, "", self._question),
            "another version": bool(other_copy),
        }
        mentions = Mentions(url, guide=bool(_GUIDE_FILE.search(lower.rstrip("/").rpartition("/")[2])))
        return Target(mentions, depth, self._question.address_marks(re.sub(r"\.\w{3,5}$", "", path)), url_features)

    def page_features(self, page: Titled, cover: Coverage) -> Features:
        """What its address, and the links that led to it, say of a page's passages."""
        key = identity(page.url)
        target = self.targets.get(key) or (None if isinstance(page, Page) else self._unlinked[key])
        return {
            "links to the page": cover[target.mentions.text | target.address] if target else 0,
            "another version": target.url_features["another version"] if target else 0,
            **genre_features(self._below_start(key)[1], page.title, self._question),
        }

    def features(self, target: Target, cover: Coverage) -> Features:
        mentions, address = target.mentions, target.address
        everything, is_question = address, 0.0
        entry = sentence = passage = cover[address]
        for marks, density in mentions.entries:
            everything |= marks
            entry = max(entry, cover[marks | address])
            is_question = max(is_question, cover[marks] * density)
        for near, wide in mentions.contexts:
            sentence = max(sentence, cover[near | address])
            passage = max(passage, cover[wide | address])
        is_contents = mentions.guide and target.depth <= 3 and not target.url_features["another version"]
        return {
            "link text": cover[mentions.text],
            "best entry": entry,
            "entry is the question": is_question,
            "same words": cover.of_same_words(everything),
            "all mentions": cover[everything],
            "address": cover[address],
            "sentence around it": sentence,
            "passage around it": passage,
            "index letter": cover[mentions.letter] * self.contents_worth,
            "meaning": target.meaning,
            "linking page": target.linking_page,
            "relevant pages link to it": log(1 + target.flow),
            "pages linking": log(target.pages),
            "cited in text": log(1 + mentions.cited),
            "sections linked": log(1 + len(mentions.spots)),
            "depth": min(target.depth, 4),
            "contents or index": is_contents * self.contents_worth,
            "the site's index": mentions.indexed,
            "the site's search": mentions.searched,
            "only a stale guide names it": target.doubted and not target.is_linked,
            "has sub-entries": mentions.has_children,
            **target.url_features,
        }

    def score(self, target: Target, cover: Coverage) -> float:
        return self._ranker.score(self.features(target, cover))

    def explain(self, target: Target, cover: Coverage) -> str:
        added = self._ranker.explain(self.features(target, cover))
        parts = sorted(((value, name) for name, value in added.items()), reverse=True)
        reasons = ", ".join(f"{name} {value:+.1f}" for value, name in parts[:3] if value > 0)
        label = "".join(f'"{label[:60]}": ' for label in target.labels(cover)[:1])
        return f"{label}priority {sum(added.values()):.1f}" + (f" ({reasons})" if reasons else "")
