"""One run of a crawl over its folder: it hands out links, and takes in what became of each."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace

from hyperslice.collect.doubts import Doubts
from hyperslice.collect.links import LinkFilter
from hyperslice.collect.options import ORDERS, CrawlOptions
from hyperslice.collect.orders import LinkOrder, Origin
from hyperslice.collect.reader import Outlink, PageReading, Reader
from hyperslice.collect.records import Records
from hyperslice.collect.subject import Subject
from hyperslice.collect.topic import Topic, TopicTerms
from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.events import Event, Notice, Record
from hyperslice.core.resource import Resource
from hyperslice.core.urls import authority_of, origin_of
from hyperslice.crawling.candidate import Candidate, Kind
from hyperslice.crawling.disk_frontier import FIRST, StoredLink
from hyperslice.crawling.loop import Visit
from hyperslice.crawling.traps import leads_deeper
from hyperslice.fetch.freshness import validators
from hyperslice.page.model import Page
from hyperslice.page.parse import parse
from hyperslice.store.crawl_folder import CrawlFolder, Entry
from hyperslice.store.crawl_summary import counts, latest_changes
from hyperslice.text.terms import primary_language

_COMMIT_PAGES = 16
_COMMIT_SECONDS = 0.5
_PAGES_A_REQUEST = 60
_GONE = (404, 410)
_PASSING = "error_kind IN ('unreachable', 'timeout', 'certificate') OR status >= 500 OR status IN (408, 429)"
# Errors that mean a page was passed over, not that it failed. The first two cost no request.
_SKIPS = {
    "robots": "forbidden by robots.txt",
    "private": "a private address",
    "duplicate": "duplicate",
    "out_of_scope": "redirects out of scope",
}


class Collector:
    """It is the loop's Frontier. `topic` is given for a classifier; one of words comes from the `subject`."""

    def __init__(self, plan: CrawlOptions, folder: CrawlFolder, topic: Topic | None) -> None:
        self._plan, self._folder = plan, folder
        self._doubts = Doubts(folder.database, prune=plan.prune)
        self._check_purpose()
        self._starts: dict[str, None] = dict.fromkeys([*folder.fact("starts", []), *plan.starts])
        self._saved_starts = 0
        self.links = LinkFilter(plan, folder.database, list(self._starts), folder.fact("traps"))
        self.frontier = self.links.frontier
        self.records = Records(folder, plan.fields)
        self.spent: int = folder.fact("spent", 0)
        self.refreshing: int | None = folder.fact("refreshing")
        """The number of the refresh that is under way."""
        self.unseeded: dict[str, tuple[str, bool]] = folder.fact("unseeded", {})
        """The origins whose sitemaps are still to be read, each with its start page and whether that is private."""
        self.held: set[str] = set()
        """Hosts that get no request for now."""
        self.failed: dict[str, str] = {}
        self.reader: Reader | None = None
        """None until the first page has shown which language the topic is in."""
        self.subject = Subject(plan)
        self._notices = self.subject.notices
        self._postponed: set[str] = set()
        self._open: dict[str, StoredLink] = {}
        self._busy = Counter[str]()
        self._uncommitted, self._committed_at = 0, time.monotonic()
        self._begin(topic)

    def _check_purpose(self) -> None:
        purpose, folder = self._plan.purpose(), self._folder
        if folder.database.execute("SELECT 1 FROM pages WHERE error IS NULL").fetchone():
            advice = "repeat that to resume it, or choose another folder"
            for name, value in folder.fact("purpose").items():
                if purpose.get(name) != value:
                    was = f"with --{name} {' '.join(value) if isinstance(value, list) else value}"
                    raise UsageError(f"{folder.path} holds a crawl {was if value else f'without --{name}'}: {advice}")
            if not set(self._plan.starts) & set(starts := folder.fact("starts")):
                raise UsageError(f"{folder.path} holds a crawl of {starts[0]}: {advice}")
        elif folder.fact("purpose") != purpose or not set(self._plan.starts) >= set(folder.fact("starts")):
            folder.clear()  # nothing was read, so a mistyped address or topic can simply be corrected
            self._doubts.clear()
        folder.set_fact("purpose", purpose)

    def _begin(self, topic: Topic | None) -> None:
        plan, folder = self._plan, self._folder
        if not plan.has_words:
            self._use(topic)
        if folder.fact("reach") != plan.reach():
            folder.set_fact("reach", plan.reach())
            self.links.reconsider()
        self._retry()
        for url in plan.starts:
            self.links.add_first(StoredLink(url, self.links.traps.key(url)))
        if plan.refresh and not self.refreshing and folder.database.execute("SELECT 1 FROM pages").fetchone():
            self.refreshing, self.spent = folder.fact("round", 0) + 1, 0
            folder.set_fact("round", self.refreshing)
            folder.start_changes()
            self.frontier.change(f"state = 'waiting', priority = {FIRST}", "key IN (SELECT key FROM pages)")
        self.commit()

    def _retry(self) -> None:
        """Queue again the failures and redirects that may have passed, and any start page that failed."""
        database = self._folder.database
        starts = "SELECT key FROM links WHERE parent IS NULL"
        failed = f"SELECT key FROM pages WHERE error IS NOT NULL AND ({_PASSING} OR key IN ({starts}))"
        keys = [key for (key,) in database.execute(failed)]
        waiting = "state = 'waiting', reason = NULL"
        self.frontier.change(waiting, f"key IN ({failed}) OR reason = ?", _SKIPS["robots"])
        redirected = self.frontier.change(waiting, f"state = 'done' AND key IN ({self._doubts.worth_retrying()})")
        self.spent = max(0, self.spent - len(keys) - redirected)
        for key in keys:
            self._folder.remove(key)
        self._folder.tidy()

    @property
    def stored_terms(self) -> TopicTerms | None:
        return TopicTerms(**stored) if (stored := self._folder.fact("terms")) else None

    def resume_topic(self, terms: TopicTerms) -> None:
        self._use(self.subject.resume(terms))

    def learn_topic(self, language: str | None, examples: list[Page]) -> Reader:
        reader = self._keep_topic(self.subject.begin(primary_language(language), examples))
        self.failed |= self.subject.failed
        return reader

    def _keep_topic(self, topic: Topic) -> Reader:
        self._folder.set_fact("terms", asdict(topic.terms))
        return self._use(topic)

    def _reconsider(self, page: Page) -> bool:
        """Whether the page shows that the site means a word otherwise. If so, the pages so far are judged again."""
        if not (self.reader and (topic := self.subject.reconsider(page))):
            return False
        self._folder.set_fact("learned", self.reader.order.state())
        self._keep_topic(topic)
        for host in self._folder.unwritten_hosts():
            for resource, entry in list(self._folder.unwritten(host)):
                verdict = topic.judge(parse(resource))
                self._folder.rescore(entry.key, round(verdict.relevance, 4), verdict.hot)
        return True

    def _use(self, topic: Topic | None) -> Reader:
        order = ORDERS[self._plan.order_name](topic, self._folder.fact("learned"))
        self.reader = Reader(topic, order, self.records.learned, self._plan.fields)
        return self.reader

    def pop(self, ready: Callable[[str], bool]) -> Candidate | None:
        link = self.frontier.take(lambda host: ready(host) and self._has_room(host))
        if link is None:
            return None
        host = authority_of(link.url)
        self.records.prepare(host)
        self._open[link.key] = link
        self._busy[host] += 1
        headers = validators(self._folder.headers(link.key)) if self.refreshing else {}
        kind = Kind.LINK if link.parent else Kind.NAMED
        return Candidate(link.url, kind, link.depth, link.parent, link.private, key=link.key, headers=headers or None)

    def _has_room(self, host: str) -> bool:
        """A host's first pages come one at a time. Each profits from the last, and all runs learn one template.

        A link that is taken early misses what the pages under way will say, so a crawl by meaning widens slowly.
        """
        busy, topic = self._busy[host], self.reader and self.reader.topic
        learns = self._plan.order_name == "best" and topic and topic.terms.model
        may_widen = host in self.records.learned and (not learns or busy <= self.spent // _PAGES_A_REQUEST)
        return host not in self.held and (not busy or may_widen)

    def claim(self, url: str) -> bool:
        return self.frontier.claim(url)

    def digest(self, page: Page) -> PageReading | None:
        return self.reader(page) if self.reader else None

    def _close(self, candidate: Candidate) -> StoredLink:
        link = self._open.pop(candidate.key)
        self._busy[host := authority_of(link.url)] -= 1
        if not self._busy[host]:
            del self._busy[host]
        return link

    def give_back(self, candidate: Candidate) -> None:
        """It was not fetched after all."""
        self.frontier.set_state(self._close(candidate), "waiting")

    def hand_over(self, candidate: Candidate, target: str, private: bool, *, temporary: bool) -> None:
        """It redirects to a host that is another worker's, so the target is queued in its place."""
        link = self._close(candidate)
        reason = None
        if link.parent is None:
            self._add_start(target)
        elif not self.links.scope.allows(target):
            reason = _SKIPS["out_of_scope"]
        self._pass_over(link, reason, None if reason else target, temporary=temporary)
        if not reason:
            key = self.links.traps.key(target)
            self.links.add_first(replace(link, url=target, key=key, private=private, priority=FIRST, state="waiting"))

    def _add_start(self, url: str) -> None:
        if url not in self._starts:
            self._starts[url] = None
            self.links.scope.add_start(url)

    def settle(self, visit: Visit) -> None:
        link, error, resource = self._close(visit.candidate), visit.error, visit.resource
        self.spent += len(visit.candidate.refreshed_from) + (not error or error.kind not in ("robots", "private"))
        if error or resource is None:
            assert error
            self._fail(
                link,
                error,
                None,
                target=visit.redirect if error.kind == "duplicate" else None,
                temporary=visit.temporary,
            )
        elif resource.status == 304:
            self._doubts.drop(link.key)
            self.frontier.set_state(link, "done")
            self._note_start(link, resource)
        elif self.links.traps.key(resource.url) == link.key or resource.url == link.url:
            self._take_in(link, resource, visit.page, visit.digest)
        else:
            self._pass_over(link, None, resource.url, temporary=visit.temporary)
            # A start that was a page and now redirects for a while must not widen the scope by a maintenance page.
            is_detour = visit.temporary and link.parent is None and self.refreshing and self._folder.entry(link.key)
            if not is_detour or self._doubts.has_lasted(link.key):
                self._take_in(self.frontier.arrive(link, resource.url), resource, visit.page, visit.digest)
        self._uncommitted += 1
        if self._uncommitted >= _COMMIT_PAGES or time.monotonic() - self._committed_at > _COMMIT_SECONDS:
            self.commit()

    def _note_start(self, link: StoredLink, resource: Resource) -> None:
        if link.parent is None:
            self._add_start(resource.url)
            self.unseeded[origin_of(resource.url)] = resource.url, resource.private

    def _take_in(self, link: StoredLink, resource: Resource, page: Page | None, reading: PageReading | None) -> None:
        if reading is None:
            page = page or parse(resource)
            reading = (self.reader or self.learn_topic(page.language, []))(page)
        assert self.reader
        self._note_start(link, resource)
        if link.parent is None and reading.sitemaps:
            self._folder.set_fact(f"sitemaps of {resource.url}", reading.sitemaps)
        old = self._folder.entry(link.key) if self.refreshing else None
        fingerprint = reading.looks.content
        changed, twins = not old or old.fingerprint != fingerprint, self._folder.twins(fingerprint)
        same = self.links.copies.judge(resource.url, link.parent, reading.looks, twins)
        stored = bool(old and not old.error)
        if reading.problem:
            self._fail(link, reading.problem, resource, quiet=reading.problem.kind == "empty" and bool(reading.leads))
        elif reading.noindex:
            self._pass_over(link, "noindex")
        elif changed and same == "not found":
            self._pass_over(link, same, temporary=stored)
        elif (same and not stored) or (changed and self.links.traps.is_copy(resource.url, twins)):
            self._pass_over(link, _SKIPS["duplicate"])
        elif changed and old and stored and self._is_stopgap(link, old, reading, twins):
            pass
        else:
            self._doubts.drop(link.key)
            verdict = reading.verdict
            scores = (round(verdict.relevance, 4), verdict.hot) if verdict else (None, None)
            entry = replace(self._entry(link, resource.url), fingerprint=fingerprint)
            entry = replace(entry, title=reading.title, relevance=scores[0], hot=scores[1])
            self.records.keep(entry, resource, reading.record, page)
            self.frontier.set_state(link, "done")
            if changed:
                self._note_change(entry.url, "changed" if stored else "new")
        if not self.subject.is_settled and self._reconsider(seen := page or parse(resource)):
            reading = self.reader(seen)
        if same != "not found":
            self._follow(self.reader.order, link, resource, reading, revisited=old is not None)

    def _is_stopgap(self, link: StoredLink, old: Entry, reading: PageReading, twins: list[str]) -> bool:
        """Whether a page's new text may be a passing notice, which a site shows at every address. If so, it is settled.

        The first page to show a notice has no twin yet. So a short one with a new title waits until the others are in.
        """
        looks = reading.looks
        is_suspect = looks.is_short and reading.title != old.title
        if not (twins or is_suspect):
            return False
        self._doubts.note(link.key, self.refreshing, target=looks.content, temporary=True)
        if twins or self._doubts.is_shared(looks.content):
            self.frontier.set_state(link, "done")
            return not self._doubts.has_lasted(link.key)
        if link.key in self._postponed or not (self.frontier.waiting or self._open):
            return False
        self._postponed.add(link.key)
        self.frontier.put(replace(link, state="waiting", priority=-FIRST), link)
        return True

    def _follow(
        self, order: LinkOrder, link: StoredLink, resource: Resource, reading: PageReading, revisited: bool
    ) -> None:
        url, traps, leads, verdict = resource.url, self.links.traps, reading.leads, reading.verdict
        if revisited:  # its known links have had their evidence from it
            leads = [lead for lead in leads if not self.frontier.get(traps.key(lead.url))]
            if not leads:
                return
        barren = traps.is_barren(reading.marks) and not revisited
        if barren:  # such as /shoes/red/large/red/: it may lead on, but not further into itself
            leads = [lead for lead in leads if not leads_deeper(url, lead.url)]
        on_topic = link.parent is None or not verdict or verdict.hot or verdict.relevance >= 0.5
        source = replace(link, detour=0 if on_topic else link.detour + 1)
        origin = Origin(url, link.depth, link.evidence if link.parent else None, order.weigh(verdict))
        traps.note(url, barren, self.links.add(order, source, origin, leads, resource.private))
        order.review(self.frontier, self.spent)

    def declared_sitemaps(self, start: str) -> list[str]:
        sitemaps: list[str] = self._folder.fact(f"sitemaps of {start}", [])
        return sitemaps

    def add_listed(self, urls: list[str], start: str, private: bool) -> None:
        """Queue the addresses of a sitemap, as if the start page linked to them."""
        assert self.reader
        order, source = self.reader.order, StoredLink(start, "")
        leads = [Outlink(url, clue, False) for url in urls if (clue := order.address_clue(url)) is not None]
        self.links.add(order, source, Origin(start, 0, None, 0), leads, private)

    def _entry(self, link: StoredLink, url: str) -> Entry:
        return Entry(link.key, url, authority_of(url), link.depth, time.time())

    def _fail(
        self,
        link: StoredLink,
        error: SourceError,
        resource: Resource | None,
        *,
        quiet: bool = False,
        target: str | None = None,
        temporary: bool = False,
    ) -> None:
        url = resource.url if resource else link.url
        if link.parent is None and error.kind != "duplicate" and not quiet:
            self.failed[url] = str(error)
        if error.kind in ("duplicate", "out_of_scope"):
            self._pass_over(link, _SKIPS[error.kind], target, temporary=temporary)
            return
        self.frontier.set_state(link, "done", _SKIPS.get(error.kind))
        old = self._folder.entry(link.key) if self.refreshing else None
        if old and not old.error and error.status in _GONE:
            self._doubts.note(link.key, self.refreshing, temporary=temporary, error=error)
        elif old and not old.error:  # it may be back tomorrow, so the stored copy stays
            self._note_change(old.url, "failed")
        elif error.kind not in _SKIPS:
            self._keep_failure(self._entry(link, url), error, resource)
            if temporary:
                self._doubts.note(link.key, self.refreshing, temporary=True)

    def _keep_failure(self, entry: Entry, error: SourceError, resource: Resource | None) -> None:
        self.records.keep_failure(
            replace(entry, error=str(error), error_kind=error.kind, status=error.status), resource
        )

    def _pass_over(
        self, link: StoredLink, reason: str | None, target: str | None = None, *, temporary: bool = False
    ) -> None:
        """It gives no page of its own, perhaps because it redirects to `target`."""
        self.frontier.set_state(link, "done", reason)
        if (old := self._folder.entry(link.key)) and old.error:
            self._folder.remove(link.key)
        if target or temporary or old:
            self._doubts.note(
                link.key, self.refreshing, target=target and self.links.traps.key(target), temporary=temporary
            )

    def _remove_the_gone(self, refresh: int) -> None:
        folder = self._folder
        leaving, staying = self._doubts.of_refresh(refresh)
        new = latest_changes(folder.database).get("new", 0)
        before = counts(folder.database)[0] - new
        if self._doubts.is_too_many(len(leaving) - new, before):
            leaving, staying = [], staying + [page.key for page in leaving]
        if staying:
            message = (
                f"{len(staying)} of {before} stored pages now redirect or are missing, which may be an outage, "
                "so their copies stay; --refresh --prune removes them"
            )
            self._notices.append(Notice(message))
        for kept in filter(None, map(folder.entry, staying)):
            self._note_change(kept.url, "failed")
        for key, error in leaving:
            entry = folder.entry(key)
            assert entry
            self._note_change(entry.url, "gone")
            if error:
                self._keep_failure(Entry(key, entry.url, entry.host, entry.depth, time.time()), error, None)
            else:
                folder.remove(key)

    def _note_change(self, url: str, change: str) -> None:
        if self.refreshing:
            self._folder.note_change(self.refreshing, url, change)

    def events(self) -> Iterator[Event]:
        """What has happened since the last call."""
        events = [*self._notices, *map(Record, self.records.written)]
        self._notices.clear()
        self.records.written.clear()
        return iter(events)

    def commit(self) -> None:
        facts: dict[str, object] = {"spent": self.spent, "refreshing": self.refreshing, "unseeded": self.unseeded}
        if len(self._starts) > self._saved_starts:  # they may be very many
            facts["starts"], self._saved_starts = list(self._starts), len(self._starts)
        facts |= {"traps": self.links.traps.state()} | ({"learned": self.reader.order.state()} if self.reader else {})
        for name, value in facts.items():
            self._folder.set_fact(name, value)
        self._folder.commit()
        self._uncommitted, self._committed_at = 0, time.monotonic()

    def finish(self, stopped: str) -> Iterator[Event]:
        """Write all that was fetched. A refresh that was cut short is carried on by the next run."""
        self.subject.settle()
        for link in self._open.values():
            self.frontier.set_state(link, "waiting")
        self.commit()
        for host in self._folder.unwritten_hosts():
            self.records.write_waiting(host)
            self.commit()
            yield from self.events()
        if self.refreshing and stopped in ("exhausted", "max_pages"):
            self.frontier.change("state = 'done'", "state = 'waiting' AND key IN (SELECT key FROM pages)")
            self._remove_the_gone(self.refreshing)
            self.refreshing = None
            self.spent = max(self.spent, self._folder.database.execute("SELECT count(*) FROM pages").fetchone()[0])
        self._folder.set_fact("stopped", stopped)
        self.commit()
        self._folder.tidy()
        yield from self.events()
