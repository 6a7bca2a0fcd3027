"""A reader's interests, as the terms of the pages seen lately. A profile holds no page's address, title or text."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self

from hyperslice.learn.interests import group_pages, leading_terms, telling_terms
from hyperslice.learn.matching import Match, Matcher, Related, related_terms
from hyperslice.learn.meanings import Meanings, PageEmbedder
from hyperslice.learn.term_space import TermSpace, rarity
from hyperslice.measure.term_counts import TermCounts, count_text
from hyperslice.options.learning import DAYS
from hyperslice.text.vectors import Vector, heaviest, total, unit
from hyperslice.text.words import fold

MOST_PAGES = 5000
LOCAL_SITE = "files"
EARLIER = "earlier interests"
_STRONGEST = 100  # the terms that may outlive their pages
_EXPANDED = 60
_EMBEDDED_TO_MATCH = 300  # of a profile that was built without the model; the next build does them all


def digest(kind: str, text: str) -> str:
    """Recognises a page, a site or a term without spelling it out."""
    return hashlib.sha256(f"{kind} {text}".encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class SeenPage:
    key: str
    site: str
    seen: float
    """In seconds since 1970."""
    language: str
    counts: dict[str, int]
    interest: int | None = None
    named: bool = False
    """The reader added it by name, so it does not age out as a page of the browsing history does."""
    meaning: bytes | None = None
    """The embedding of its leading terms, by the profile's `model`."""


def site_names(site: str) -> list[str]:
    """The names that cover a site: itself, its host without the port, and each domain above that."""
    host = site if site.endswith("]") else site.rpartition(":")[0] or site
    labels = host.split(".")
    return [site, *(".".join(labels[start:]) for start in range(len(labels)))]


@dataclass(frozen=True, slots=True)
class Interest:
    name: str
    pages: list[SeenPage]
    terms: Vector
    """The heaviest first."""


@dataclass(frozen=True, kw_only=True)
class Profile:
    """It never changes: updating, merging and forgetting each give a new one."""

    pages: list[SeenPage] = field(default_factory=list)
    words: dict[str, str] = field(default_factory=dict)
    """The word to show for each term."""
    kept: dict[str, list[str]] = field(default_factory=dict)
    """Strong terms whose pages have aged out, each with the sites that it came from."""
    forgotten: frozenset[str] = frozenset()
    """The digests of the terms and sites that are not to be learned again."""
    days: float | None = DAYS
    updated: float | None = None
    model: str | None = None
    contrasted: bool = True
    """Whether its interests are named by what sets them apart. An older file keeps its names until it is changed."""

    @cached_property
    def weights(self) -> Vector:
        """For each term, the mean over the n pages of tf (ln n - ln df + 1). A kept term has the mean of those."""
        size = len(self.pages)
        page_counts = Counter(chain.from_iterable(page.counts for page in self.pages))
        weights = {
            term: count * (math.log(size / page_counts[term]) + 1) / size
            for term, count in total(page.counts for page in self.pages).items()
        }
        return weights | dict.fromkeys(self.kept, sum(weights.values()) / len(weights) if weights else 1.0)

    @cached_property
    def interests(self) -> dict[int, Interest]:
        """By their numbers, the largest first."""
        members = defaultdict(list)
        for at, page in enumerate(self.pages):
            if page.interest is not None:
                members[page.interest].append(at)
        vectors = {number: [self._vectors[at] for at in group] for number, group in members.items()}
        telling = telling_terms(vectors, self._rarity) if self.contrasted else leading_terms(vectors)
        interests = {}
        for number, group in sorted(members.items()):
            name = ", ".join(self.words[term] for term in list(telling[number])[:3])
            interests[number] = Interest(name, [self.pages[at] for at in group], telling[number])
        return interests

    @cached_property
    def key_terms(self) -> Vector:
        """The terms that set the interests apart, each weighted by its interest's size too."""
        interests = self.interests.values()
        shares = (((len(interest.pages) / len(self.pages)) ** 0.5, interest.terms) for interest in interests)
        return (
            total({term: share * weight for term, weight in terms.items()} for share, terms in shares) or self.weights
        )

    def with_meanings(self, embedder: PageEmbedder | None, most: int | None = None) -> Self:
        """With a meaning for each page that lacks one, or for the `most` latest. Another model's are replaced."""
        if embedder is None:
            return self
        pages = [page if embedder.name == self.model else replace(page, meaning=None) for page in self.pages]
        for at in [at for at, page in enumerate(pages) if page.meaning is None][-(most or 0) :]:
            pages[at] = replace(pages[at], meaning=embedder.of(pages[at], self.words))
        return replace(self, pages=pages, model=embedder.name)

    def match_all(
        self, pages: Sequence[TermCounts], *, expand: str = "none", embedder: PageEmbedder | None = None
    ) -> list[Match]:
        """Better than one by one, since the pages show each other what pages in general are like."""
        vectors = [self._space.vector(page, page.words) for page in pages]
        meanings = Meanings.of([embedder.of(page, page.words) if embedder else None for page in pages])
        matcher = self.with_meanings(embedder, _EMBEDDED_TO_MATCH)._matcher
        return matcher.match_all(pages, vectors, {} if expand == "none" else self._related(expand), meanings)

    def likeness(self, text: str, language: str | None) -> float:
        """From 0 to 1, as `Match.score`, for a passage or a link's text."""
        counts = count_text(text, language)
        return self._matcher.score(self._space.vector(counts, counts.words))

    def allows(self, site: str) -> bool:
        return self.forgotten.isdisjoint(digest("site", name) for name in site_names(site))

    def update(
        self,
        pages: Iterable[SeenPage],
        words: Mapping[str, str],
        *,
        now: float,
        days: float | None,
        embedder: PageEmbedder | None = None,
    ) -> Self:
        """Add pages and drop the history older than `days`. The strongest terms that are then in no page are kept."""
        since = 0 if days is None else now - days * 86400
        recent = [page for page in (*self.pages, *pages) if page.named or page.seen >= since]
        new = replace(self, pages=recent, words={**words, **self.words}, days=days, updated=now)._cleaned()
        present = set(chain.from_iterable(page.counts for page in new.pages))
        lost = [term for term in heaviest(self.weights, _STRONGEST) if term not in present and term not in self.kept]
        kept = {term: sorted({page.site for page in self.pages if term in page.counts}) for term in lost}
        return replace(new, kept=kept | self.kept).with_meanings(embedder)._settled()

    def merge(self, *others: "Profile", embedder: PageEmbedder | None = None) -> Self:
        """A page that both have seen counts once, and what either has forgotten is forgotten."""
        every: list[Profile] = [self, *others]
        kept: dict[str, list[str]] = {}
        for term, sites in chain.from_iterable(profile.kept.items() for profile in every):
            kept[term] = sorted({*sites, *kept.get(term, ())})
        spans = [profile.days for profile in every if profile.updated is not None]
        model = next(filter(None, (profile.model for profile in every)), None)
        merged = replace(
            self,
            pages=[page if one.model == model else replace(page, meaning=None) for one in every for page in one.pages],
            model=model,
            words={term: word for profile in reversed(every) for term, word in profile.words.items()},
            kept=kept,
            forgotten=self.forgotten.union(*(profile.forgotten for profile in others)),
            days=max(spans, key=lambda days: days or math.inf, default=self.days),
            updated=max(filter(None, (profile.updated for profile in every)), default=None),
        )
        return merged._cleaned().with_meanings(embedder)._settled()

    def forget(
        self,
        *,
        words: Iterable[str] = (),
        sites: Iterable[str] = (),
        undo: bool = False,
        embedder: PageEmbedder | None = None,
    ) -> Self:
        """Remove words in all their forms, and sites with their subdomains, for good. `undo` lets them in again."""
        digests = {digest("site", site) for site in sites}
        digests |= {digest("term", term) for word in words for term in self.terms_for(word)}
        forgotten = self.forgotten - digests if undo else self.forgotten | digests
        return replace(self, forgotten=forgotten)._cleaned().with_meanings(embedder)._settled()

    def terms_for(self, text: str) -> set[str]:
        """The terms that a word or phrase may stand for in this profile's languages."""
        languages = {"en", *(page.language for page in self.pages)}
        terms = {term for language in languages for term in count_text(text, language).counts}
        folded = set(fold(text).split())
        return terms | {term for term, word in self.words.items() if fold(word) in folded}

    def _cleaned(self) -> Self:
        """With each page once, as last seen, and without what was forgotten."""
        latest = {page.key: page for page in sorted(self.pages, key=lambda page: page.seen)}
        named = {page.key for page in self.pages if page.named}
        pages, kept = [replace(page, named=key in named) for key, page in latest.items()], self.kept
        if self.forgotten:
            unwanted = {term for term in self.words if digest("term", term) in self.forgotten}
            pages = [_without(page, unwanted) for page in pages if self.allows(page.site)]
            kept = {
                term: sites for term, sites in kept.items() if term not in unwanted and all(map(self.allows, sites))
            }
        pages = sorted((page for page in pages if page.counts), key=lambda page: (page.named, page.seen))
        return replace(self, pages=sorted(pages[-MOST_PAGES:], key=lambda page: page.seen), kept=kept)

    def _settled(self) -> Self:
        """With its pages grouped afresh, and no word left that nothing refers to."""
        present = dict.fromkeys(chain.from_iterable(page.counts for page in self.pages))
        kept = dict([(term, sites) for term, sites in self.kept.items() if term not in present][:_STRONGEST])
        groups = group_pages(self._vectors, Meanings.of([page.meaning for page in self.pages]))
        pages = [replace(page, interest=number) for page, number in zip(self.pages, groups, strict=True)]
        return replace(
            self,
            contrasted=True,
            pages=pages,
            kept=kept,
            words={term: self.words[term] for term in chain(present, kept)},
        )

    @cached_property
    def _space(self) -> TermSpace:
        return TermSpace(self.pages, self.words)

    @cached_property
    def _rarity(self) -> dict[str, float]:
        languages = {term: page.language for page in self.pages for term in page.counts}
        return {term: rarity(self.words[term], language) for term, language in languages.items()}

    @cached_property
    def _vectors(self) -> list[Vector]:
        return [self._space.vector(page, self.words) for page in self.pages]

    @cached_property
    def _matcher(self) -> Matcher:
        names = [None if page.interest is None else self.interests[page.interest].name for page in self.pages]
        meanings = Meanings.of([page.meaning for page in self.pages])
        if not self.kept:
            return Matcher(self._vectors, names, meanings)
        return Matcher([*self._vectors, unit(dict.fromkeys(self.kept, 1.0))], [*names, EARLIER], meanings)

    def _related(self, mode: str) -> Related:
        """The words related to each interest's leading terms."""
        words = {}
        for interest in self.interests.values():
            language = Counter(page.language for page in interest.pages).most_common(1)[0][0]
            for term in list(interest.terms)[: min(10, _EXPANDED // len(self.interests))]:
                words[term] = self.words[term], language
        return related_terms(words, mode)


def _without(page: SeenPage, terms: set[str]) -> SeenPage:
    if terms.isdisjoint(page.counts):
        return page
    counts = {term: count for term, count in page.counts.items() if term not in terms}
    return replace(page, counts=counts, meaning=None)  # which would still tell of them
