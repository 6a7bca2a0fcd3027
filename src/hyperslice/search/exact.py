"""Choosing text by slicing: every exact slice, whole, in the order that the pages came."""

from dataclasses import dataclass, field, replace

from hyperslice.core.resource import Resource
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import identity
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.loop import Visit
from hyperslice.page.content.template import Templates
from hyperslice.page.dom import Element
from hyperslice.page.model import Page
from hyperslice.page.render.inline import literal
from hyperslice.passages.exact import Slice, slice_page
from hyperslice.passages.query import terms_of
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Idf, Scan, scan_page
from hyperslice.passages.terms import Finders
from hyperslice.passages.trimming import first_words
from hyperslice.search.best_links import BestLinks
from hyperslice.search.distance_links import DistanceLinks
from hyperslice.search.fragments import from_piece
from hyperslice.search.link_features import Mentions
from hyperslice.search.results import Fragment
from hyperslice.search.strategy import Answer, Setting
from hyperslice.text.words import count_words

Sliced = tuple[Slice, list[Fragment]]
_ExactDigest = tuple[Sliced, tuple[Scan, dict[str, Mentions]] | None]
_STRONG = 0.56  # the share of the terms in the best fragment


@dataclass
class FramedPage:
    """A page with the frames that have arrived so far."""

    pages: list[Page]
    resource: Resource
    origin: Candidate
    frames: dict[Element, Page] = field(default_factory=dict)


class ExactStrategy:
    def __init__(self, setting: Setting, language: str) -> None:
        self._options, self._queue = options, queue = setting.options, setting.queue
        self._question = Question(options.query, language)
        self._finders = Finders(options.query, language)
        self._idf = Idf(self._question)
        self._best_links = BestLinks(setting, self._question, self._idf, None)
        self._distance_links = DistanceLinks(options, queue) if options.order == "distance" else None
        self._templates = Templates()
        self._fragments: dict[str, list[Fragment]] = {}
        self._holders: dict[str, FramedPage] = {}  # by the address of each of their pages that has frames
        self._early: list[FramedPage] = []  # sliced before their site's template was known

    def digest(self, page: Page) -> _ExactDigest:
        if self._distance_links:
            return self._cut(page), None
        scan = scan_page(page, self._question)
        return self._cut(page), (scan, self._best_links.mentions(page, scan))

    def take(
        self, page: Page, resource: Resource, origin: Candidate, digest: _ExactDigest, *, quote: bool
    ) -> list[Fragment]:
        sliced, linked = digest
        fragments: list[Fragment] = []
        if quote:
            document, found, fragments = self._keep(page, resource, origin, sliced)
            if self._distance_links and self._queue.follows(origin):
                self._distance_links.add(document.pages, found, document.resource, document.origin)
        if linked:
            self._idf.add(linked[0])
            self._best_links.add(page, resource, origin, *linked)
        return fragments

    def settle(self, visit: Visit) -> None:
        self._best_links.settle(visit)

    async def prepare(self) -> None:
        await self._best_links.prepare()

    async def is_settled(self) -> bool:
        return False

    def close(self) -> None:
        pass

    def _cut(self, page: Page, frames: dict[Element, Page] | None = None) -> Sliced:
        tolerance, drop = self._options.tolerance or 0, self._options.drop_template
        finder = self._finders[page.language]
        found = slice_page(page, finder, tolerance, frames=frames, drop_template=drop)
        wanted = set(terms_of(finder.wanted))
        made = (from_piece(piece, self._question, len(piece.terms & wanted) / len(wanted)) for piece in found.pieces)
        return found, [fragment for fragment in made if fragment]

    def _keep(
        self, page: Page, resource: Resource, origin: Candidate, sliced: Sliced
    ) -> tuple[FramedPage, Slice, list[Fragment]]:
        """Add a page, or hang a frame in the page that holds it. Returns the fragments that are new."""
        document = self._holders.get(origin.parent or "") if origin.kind is Kind.FRAME else None
        if document:
            holder = next(part for part in document.pages if part.url == origin.parent)
            frame = next(
                (frame for frame in holder.frames if identity(frame.url) == identity(origin.url)), holder.frames[0]
            )
            document.frames[frame.element] = page
            document.pages.append(page)
        else:
            document = FramedPage([page], resource, origin)
        if page.frames:
            self._holders[page.url] = document
        if self._options.drop_template:
            if not self._templates.full(page.url):
                self._early.append(document)
            self._templates.learn(page)
            self._templates.apply(page)
        if document.frames or self._options.drop_template:
            sliced = self._cut(document.pages[0], document.frames)
        before = {(fragment.page, fragment.text) for fragment in self._fragments.get(document.pages[0].url, ())}
        self._fragments[document.pages[0].url] = sliced[1]
        return document, sliced[0], [f for f in sliced[1] if (f.page, f.text) not in before]

    async def finish(self) -> Answer:
        return await in_thread(self._finish)

    def _finish(self) -> Answer:
        for document in self._early:
            for page in document.pages:
                self._templates.apply(page)
            self._fragments[document.pages[0].url] = self._cut(document.pages[0], document.frames)[1]
        fragments = [fragment for found in self._fragments.values() for fragment in found]
        fragments.sort(key=lambda fragment: -fragment.score)
        if self._options.max_words is not None:
            fragments = self._within(fragments, self._options.max_words)
        if not fragments:
            return Answer()
        return Answer(fragments, "strong" if fragments[0].score >= _STRONG else "weak", fragments[0].score)

    def _within(self, fragments: list[Fragment], left: int) -> list[Fragment]:
        for number, fragment in enumerate(fragments):
            if count_words(fragment.text) > left:
                text = first_words(fragment.text, left)
                last = replace(fragment, text=text, markdown=literal(text), highlights=self._question.highlights(text))
                return [*fragments[:number], last] if text else fragments[:number]
            left -= count_words(fragment.text)
        return fragments
