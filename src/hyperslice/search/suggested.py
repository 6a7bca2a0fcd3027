"""From what a guide says of pages to evidence for the link ranker. It changes nothing, so it may run on any thread."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from math import log
from operator import or_
from urllib.parse import unquote

from hyperslice.discover.suggestion import Suggestion
from hyperslice.passages.question import Question
from hyperslice.passages.scan import Coverage, counted_forms
from hyperslice.search.link_features import LONGEST_NAME, Mentions
from hyperslice.text.words import count_words

MOST_SUGGESTED = 500
_ENTRIES = 3  # of one page
_HALF_RANK = 5  # a result in this place counts half as much as the first
_HEADING_WORTH, _TITLE_WORTH = 0.7, 0.5  # beside BM25, which stays under 1


class _Described:
    """One page, and the marks of all that a guide says of it."""

    def __init__(self, url: str, parts: list[Suggestion], question: Question) -> None:
        self.url, self.parts = url, parts
        self.name = next((part for part in parts if "#" not in part.url), parts[0]).label
        self.title = question.marks(self.name)
        self.address = question.address_marks(unquote(url.split("/", 3)[-1])) if not self.name else 0
        self.labels = [question.marks(f"{part.label} {part.summary}") for part in parts]
        self.texts = [Counter(filter(None, question.token_marks(part.text))) for part in parts]
        self.sizes = [part.size or count_words(part.text) for part in parts]
        self.whole = Counter(filter(None, self.labels))
        for text in self.texts:
            self.whole.update(text)
        self.marks = reduce(or_, self.whole, self.address)


def suggested_mentions(
    suggestions: Iterable[Suggestion],
    question: Question,
    allowed: Callable[[str], bool],
    *,
    is_index: bool,
) -> dict[str, Mentions]:
    """Of the most promising pages, by their addresses."""
    by_page: dict[str, list[Suggestion]] = defaultdict(list)
    for suggestion in suggestions:
        by_page[suggestion.url.partition("#")[0]].append(suggestion)
    pages = [_Described(url, parts, question) for url, parts in by_page.items() if allowed(url)]
    cover = _coverage(pages, question)
    scores = {page: _score(page, question, cover) if page.marks else 0 for page in pages}
    best, mentions = heapq.nlargest(MOST_SUGGESTED, pages, scores.__getitem__), {}
    for page in best:
        mentions[page.url] = said = _mentions(page, question, cover)
        if (rank := page.parts[0].rank) is not None:
            said.searched = 1 / (1 + rank / _HALF_RANK)
        elif is_index and scores[page]:
            said.indexed = scores[page] / scores[best[0]]
    return mentions


def _coverage(pages: list[_Described], question: Question) -> Coverage:
    """With the IDF of the guide's own pages. A word that none holds is no part of the question."""
    held = Counter(page.marks for page in pages)
    holding = [sum(count for marks, count in held.items() if marks >> i & 1) for i in range(2 * question.size)]
    names, counts = counted_forms(question, holding)
    shares = [
        word.weight * log((len(pages) + 1) / (count + 0.5)) if count else 0
        for word, count in zip(question.words, counts, strict=True)
    ]
    total = sum(shares) or 1
    return Coverage(
        [share / total for share in shares], sum(sum(page.sizes) for page in pages) / max(1, len(pages)), names
    )


def _score(page: _Described, question: Question, cover: Coverage) -> float:
    """BM25 of the page and of its best section, and how much of the question its title and a heading have."""
    whole = cover.bm25(page.whole, 0.6 * (0.6 + 0.4 * sum(page.sizes) / (cover.page_size or 1)))
    section = label = 0.0
    for part, marks, text, size in zip(page.parts, page.labels, page.texts, page.sizes, strict=True):
        if text and not part.size:
            section = max(section, cover.bm25(text + Counter({marks: 2}), 0.5 + size / 400))
        if marks:
            label = max(label, cover[marks | page.title])
    return whole + section + _HEADING_WORTH * label + _TITLE_WORTH * cover[page.title | page.address]


def _mentions(page: _Described, question: Question, cover: Coverage) -> Mentions:
    mentions = Mentions(page.url, text=page.title, name=page.name[:LONGEST_NAME])
    matching = (i for i, marks in enumerate(page.labels) if marks & question.content)
    for i in heapq.nlargest(_ENTRIES, matching, lambda i: (cover[page.labels[i]], -len(page.parts[i].label))):
        label, entry = page.parts[i].summary or page.parts[i].label, page.labels[i] | page.title
        mentions.entries.setdefault((entry, round(question.density(label), 1)), label)
        mentions.contexts.add((entry, entry))
    if page.parts[0].rank is not None:
        mentions.contexts.add((page.marks, page.marks))
    return mentions
