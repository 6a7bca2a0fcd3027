"""Writing a crawl's records. A site's first pages wait for its template, so that they are as clean as the rest."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from hyperslice.core.resource import Resource
from hyperslice.jobs.read import page_record
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.page.template import Templates
from hyperslice.storage.crawl_folder import CrawlFolder, Entry

_MOST_SAMPLES = 64  # copies and PDFs may teach nothing, so a template is not always full by then
_MOST_HOSTS = 200  # the others are learned again from the folder when they are next met


@dataclass
class _Site:
    template: Templates = field(default_factory=Templates)
    samples: int = 0


class Records:
    def __init__(self, folder: CrawlFolder) -> None:
        self._folder = folder
        self._sites: dict[str, _Site] = {}
        self.learned: dict[str, Templates] = {}
        """By host, the templates that will change no more."""
        self.written: list[dict[str, Any]] = []
        """The records since this list was last emptied."""

    def recall(self, host: str) -> _Site:
        """What is known of a host's template, from its stored pages if it is not in memory."""
        site = self._sites.pop(host, None)
        if site is None:
            if len(self._sites) >= _MOST_HOSTS:
                del self._sites[oldest := next(iter(self._sites))]
                self.learned.pop(oldest, None)
            site = _Site()
            for resource in islice(self._folder.resources(host), _MOST_SAMPLES):
                if host in self.learned:
                    break
                self._learn(host, site, parse(resource))
        self._sites[host] = site
        return site

    def _learn(self, host: str, site: _Site, page: Page) -> None:
        site.template.learn(page)
        site.samples += 1
        if site.template.full(page.url) or site.samples >= _MOST_SAMPLES:
            self.learned[host] = site.template

    def keep(self, entry: Entry, resource: Resource, record: dict[str, Any] | None, page: Page | None) -> None:
        """Store a page that was read. `page` spares parsing it again."""
        site = self.recall(entry.host)
        self._folder.store(entry, resource, record and self._note(record, entry))
        if record is None:
            if entry.host not in self.learned:
                self._learn(entry.host, site, page or parse(resource))
            if entry.host in self.learned:
                self.write_waiting(entry.host)

    def keep_failure(self, entry: Entry, resource: Resource | None) -> None:
        record = {"url": entry.url, "error": entry.error, "error_kind": entry.error_kind, "depth": entry.depth}
        self._folder.store(entry, resource, record)
        self.written.append(record)

    def write_waiting(self, host: str | None = None) -> None:
        """Write the records that wait for a template, with what is known of it now."""
        for resource, entry in self._folder.unwritten(host):
            page = parse(resource)
            self.recall(entry.host).template.apply(page)
            self._folder.write(entry.key, self._note(page_record(page), entry))

    def _note(self, record: dict[str, Any], entry: Entry) -> dict[str, Any]:
        record |= {
            "depth": entry.depth,
            "relevance": entry.relevance,
            "hot": None if entry.hot is None else bool(entry.hot),
        }
        self.written.append(record)
        return record
