"""Writing a crawl's records. A host's first pages wait for its template, so that they are as clean as the rest."""

from itertools import islice
from typing import Any

from hyperslice.core.office import is_document
from hyperslice.core.resource import Resource
from hyperslice.page.content.template import SAMPLE_PAGES, SiteTemplate, TemplateLearner, outline
from hyperslice.page.kept import KEPT_BYTES, KeptPage
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.page.record import page_record
from hyperslice.store.crawl_folder import CrawlFolder, Entry

_MOST_HOSTS = 3000  # the others' templates are learned again from the folder when they are next needed


class Records:
    def __init__(self, folder: CrawlFolder, fields: tuple[str, ...]) -> None:
        self._folder, self._fields = folder, fields
        self._kept: dict[str, KeptPage] = {}
        self.learned: dict[str, SiteTemplate | None] = {}
        """By host, the templates that will change no more. None where the pages have nothing in common."""
        self.written: list[dict[str, Any]] = []
        """The records since this list was last emptied."""

    def prepare(self, host: str) -> None:
        """Have the host's template ready, if enough of its pages are stored."""
        if host in self.learned:
            self.learned[host] = self.learned.pop(host)
        elif self._folder.has_pages(host, SAMPLE_PAGES):
            if len(self.learned) >= _MOST_HOSTS:
                del self.learned[next(iter(self.learned))]
            self.learned[host] = self._learn(host)

    def _learn(self, host: str) -> SiteTemplate | None:
        learner = TemplateLearner()
        for resource in islice(self._folder.resources(host), SAMPLE_PAGES):
            if not is_document(resource.body):
                learner.add(outline(self._parsed(resource)))
        return learner.template()

    def _parsed(self, resource: Resource) -> Page:
        kept = self._kept.get(resource.url)
        return kept.page() if kept else parse(resource)

    def _hold(self, page: Page) -> None:
        if page.size + sum(kept.size for kept in self._kept.values()) <= KEPT_BYTES:
            self._kept[page.url] = KeptPage(page)

    def keep(self, entry: Entry, resource: Resource, record: dict[str, Any] | None, page: Page | None) -> None:
        self._folder.store(entry, resource, record and self._note(record, entry))
        if record is None:
            self._kept.pop(resource.url, None)
            if page:
                self._hold(page)
            self.prepare(entry.host)
            if entry.host in self.learned:
                self.write_waiting(entry.host)

    def keep_failure(self, entry: Entry, resource: Resource | None) -> None:
        record = {"url": entry.url, "error": entry.error, "error_kind": entry.error_kind, "depth": entry.depth}
        self._folder.store(entry, resource, record)
        self.written.append(record)

    def write_waiting(self, host: str) -> None:
        """Write the records that wait for a template, with what is known of it now."""
        template = self.learned[host] if host in self.learned else self._learn(host)
        for resource, entry in self._folder.unwritten(host):
            page = self._parsed(resource)
            self._kept.pop(resource.url, None)
            if template:
                template.apply(page)
            self._folder.write(entry.key, self._note(page_record(page, self._fields), entry))

    def _note(self, record: dict[str, Any], entry: Entry) -> dict[str, Any]:
        hot = None if entry.hot is None else bool(entry.hot)
        record |= {"depth": entry.depth, "relevance": entry.relevance, "hot": hot}
        self.written.append(record)
        return record
