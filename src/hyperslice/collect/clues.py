"""What one page says of each of its links, for the default order."""

import math
import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hyperslice.collect.topic import Topic
from hyperslice.core.memo import Memo
from hyperslice.core.urls import address_name
from hyperslice.lexicon.wordnet import WordNet
from hyperslice.page.model import Link, Page
from hyperslice.text.commonness import LANGUAGES, RAREST, commonness

if TYPE_CHECKING:
    from hyperslice.collect.meaning import Centre

_NEAR_CHARACTERS = 80
_NAME_WORDS = 12
_MOST_EMBEDDED = 1000  # names of one page's links, which take about two seconds
_FEW_LINKS = 10
_MOST_SIGHTINGS = 8  # of one address on one page, as in a table of contents that lists every section
_CONTENTS = re.compile(r"\b(contents|site ?map|toc)\b", re.IGNORECASE)


class LinkClue(NamedTuple):
    name: float = 0
    """Its text or address is a term."""
    broader: float = 0
    """Or names something above the topic."""
    unknown: float = 0
    """Its address is not in the dictionary: "Gliese 876", but not "Venezuela"."""
    kind: float = 0
    """In its usual sense, its name is a kind of the topic."""
    last_kind: float = 0
    """Likewise, the end of its name: "Roan antelope"."""
    other: float = 0
    """Its name is in the dictionary, and is no term: "Bull shark" among mammals."""
    common: float = 0
    """How common the rarest word of its name is. Common words name general pages."""
    length: float = 0
    contents: float = 0
    """It leads to a table of contents."""
    in_content: float = 0
    term: float = 0
    """The weight of the term that its whole name is."""
    topic: float = 0
    """Its name's cosine to the topic."""
    terms: float = 0
    """And to the topic's terms."""
    heading: float = 0
    """The cosine to the topic of the heading above it."""
    block: float = 0
    """The share of terms in the block that holds it."""
    near: float = 0
    """And in the words beside it."""
    share: float = 0
    """1 if the page's content has few links, and less if it has many."""
    learned: float = 0
    """Its name's likeness to the relevant pages so far."""


class ClueReader:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._kinds = Memo(self._is_kind)

    @cached_property
    def _dictionary(self) -> WordNet | None:
        return WordNet() if self._topic.terms.language == "en" else None

    @cached_property
    def _senses(self) -> set[object]:
        words, dictionary = self._topic.terms.senses.items(), self._dictionary
        return {dictionary.senses(word)[n - 1].key for word, numbers in words for n in numbers} if dictionary else set()

    def _is_kind(self, name: str) -> bool:
        assert self._dictionary
        senses = self._dictionary.senses(name)[:1]
        while senses := [above for sense in senses for above in self._dictionary.related(sense, "broader")]:
            if any(sense.key in self._senses for sense in senses):
                return True
        return False

    def of_address(self, url: str) -> LinkClue:
        return self._named("", address_name(url))

    def of_links(self, page: Page, links: list[Link], centre: "Centre | None") -> list[LinkClue]:
        topic, clues = self._topic, list[LinkClue]()
        held = [None if link.block is None else page.blocks[link.block] for link in links]
        scores = {block: topic.passage_score(block.text) for block in set(held) if block}
        own = [block if block and block.dropped is None else None for block in held]
        share = 1 / math.sqrt(
            max(1, len({page.target(a.url) for a, b in zip(links, own, strict=True) if b}) / _FEW_LINKS)
        )
        headings = [block.headings[-1] if block and block.headings else "" for block in own]
        sightings = Counter[str]()
        for link, block, in_content in zip(links, held, map(bool, own), strict=True):
            sightings[target := page.target(link.url)] += 1
            if sightings[target] > _MOST_SIGHTINGS:
                clues.append(LinkClue())
                continue
            near = 0.0
            if block and scores[block]:
                before, _, after = block.text.partition(link.text or " ")
                near = topic.passage_score(f"{before[-_NEAR_CHARACTERS:]} {after[:_NEAR_CHARACTERS]}")
            clue = self._named(link.text or link.title, address_name(link.url))._replace(
                block=scores[block] if block else 0.0,
                near=near,
                in_content=float(in_content),
                share=share * in_content,
            )
            clues.append(clue)
        return self._with_meaning(page, links, headings, clues, centre) if centre and links else clues

    def _name(self, text: str, address: str) -> str:
        """The link's words and its address, or the one that says all that the other does."""
        text = " ".join(text.split()[:_NAME_WORDS])
        said, addressed = set(self._topic.tokens.of(text)), set(self._topic.tokens.of(address))
        return address if said <= addressed else text if addressed <= said else f"{text}, {address}"

    def _named(self, text: str, address: str) -> LinkClue:
        topic, dictionary, name = self._topic, self._dictionary, self._name(text, address)
        words, language = name.lower().replace(",", "").split(), topic.terms.language
        title = name.rpartition(", ")[2].lower()
        ends = [" ".join(title.split()[-size:]) for size in (1, 2)] if self._senses else []
        is_known, term = bool(dictionary and dictionary.knows(title)), topic.term_weight(title)
        return LinkClue(
            name=max(topic.name_score(text), topic.name_score(address)),
            broader=max(topic.approach_score(text), topic.approach_score(address)),
            unknown=float(bool(dictionary and not dictionary.knows(address))),
            kind=float(bool(is_known and self._senses and self._kinds[title])),
            last_kind=float(any(self._kinds[end] for end in ends)),
            other=float(is_known and bool(topic.terms.terms) and not term),
            term=term,
            common=min(commonness(word, language) for word in words) - RAREST if words and language in LANGUAGES else 0,
            length=math.log(len(words) or 1),
            contents=float(bool(_CONTENTS.search(name))),
        )

    def _with_meaning(
        self, page: Page, links: list[Link], headings: list[str], clues: list[LinkClue], centre: "Centre"
    ) -> list[LinkClue]:
        """Each address is embedded under the first name that the page gives it."""
        if not (meaning := self._topic.meaning):
            return clues
        first: dict[str, int] = {}
        for at, link in enumerate(links):
            first.setdefault(page.target(link.url), at)
        chosen = sorted(first.values(), key=lambda at: -clues[at].name)[:_MOST_EMBEDDED]
        names = [self._name(links[at].text or links[at].title, address_name(links[at].url)) for at in chosen]
        vectors = meaning.embeddings.of(names)
        cosines = zip(meaning.to_topic(vectors), meaning.to_terms(vectors), centre.likeness(vectors), strict=True)
        of_target = {page.target(links[at].url): found for at, found in zip(chosen, cosines, strict=True)}
        above = list(filter(None, dict.fromkeys(headings)))[:_MOST_EMBEDDED]
        of_heading = dict(zip(above, meaning.to_topic(meaning.embeddings.of(above)), strict=True)) if above else {}
        for at, (link, heading) in enumerate(zip(links, headings, strict=True)):
            topic, terms, learned = of_target.get(page.target(link.url), (0, 0, 0))
            clues[at] = clues[at]._replace(
                topic=topic, terms=terms, learned=learned, heading=of_heading.get(heading, 0)
            )
        return clues
