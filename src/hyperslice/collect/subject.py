"""From what the user gave to a crawl's Topic, in the language and the senses of the site's first pages."""

from textwrap import shorten
from typing import TYPE_CHECKING

from hyperslice.collect.options import CrawlOptions
from hyperslice.collect.topic import Topic, TopicTerms, example_terms
from hyperslice.core.events import Notice, Remark
from hyperslice.fetch.models import ModelError, is_at_hand, model_name, ready_encoder
from hyperslice.lexicon.expand import Expansion, expand_topic, is_sentence, wordings
from hyperslice.page.model import Page

if TYPE_CHECKING:
    from hyperslice.collect.meaning import Embeddings
    from hyperslice.collect.senses import Usage

_SETTLING_PAGES = 10  # fewer than a template needs, so no record has been written yet


class Subject:
    def __init__(self, plan: CrawlOptions) -> None:
        self._plan = plan
        self._embeddings: Embeddings | None = None
        self._examples: list[Page] = []
        self._expansion = Expansion("en")
        self._usage: Usage | None = None
        self._pages = 0
        self.notices: list[Notice] = []
        self.failed: dict[str, str] = {}

    def load_model(self, stored: TopicTerms | None) -> "Embeddings | None":
        """The model that the crawl began with, or else the likeliest to serve. It may have to be downloaded."""
        plan = self._plan
        name = stored.model if stored else model_name(plan.semantic, plan.language)
        return self._load(name) if name and plan.uses_meaning else None

    def _load(self, name: str) -> "Embeddings":
        from hyperslice.collect.meaning import Embeddings

        ready_encoder(name, asked=self._plan.semantic is not None)
        return Embeddings(name)

    def use_model(self, embeddings: "Embeddings | None") -> None:
        self._embeddings = embeddings

    def go_without_model(self, why: object) -> None:
        self._embeddings = None
        self.notices.append((Notice if self._plan.semantic else Remark)(f"going on by words alone: {why}"))

    def resume(self, terms: TopicTerms) -> Topic:
        return Topic(terms, self._plan.least_terms, self._embeddings)

    def begin(self, language: str, examples: list[Page]) -> Topic:
        self._examples, self._expansion = examples, Expansion(language)
        self._suit_model(language)
        if self._plan.topic is not None:
            self._usage = self._watch_senses(self._plan.topic)
            self._expansion = expansion = self._expand(self._plan.expand)
            self.failed |= {error.url: f"{error}; only what comes before was used" for error in expansion.errors}
            self.notices += [Notice(text) for text in expansion.notices if not text.startswith(tuple(self.failed))]
        if not self._usage:
            self._say_senses()
        return self._topic()

    def _watch_senses(self, topic: str) -> "Usage | None":
        if not self._embeddings or is_sentence(topic, self._expansion.language):
            return None
        from hyperslice.collect.senses import Usage

        words = [concept.word for concept in self._expand("synonyms").concepts if len(concept.senses) > 1]
        return Usage(topic, words, self._expansion.language, self._embeddings) if words else None

    def _suit_model(self, language: str) -> None:
        encoder = self._embeddings and self._embeddings.encoder
        if encoder and language != "en" and not encoder.multilingual:
            try:
                if isinstance(self._plan.semantic, str) or not is_at_hand("multilingual"):
                    raise ModelError("the model knows only English; --semantic-model multilingual knows more")
                self._embeddings = self._load("multilingual")
            except ModelError as error:
                self.go_without_model(error)

    @property
    def is_settled(self) -> bool:
        return self._usage is None

    def reconsider(self, page: Page) -> Topic | None:
        """Take in one more of the first pages. Gives a new topic if that changes a word's sense."""
        assert self._usage
        topic = None
        self._usage.note(page)
        if _chosen(self._expand("synonyms")) != _chosen(self._expansion):
            self._expansion = self._expand(self._plan.expand)
            topic = self._topic()
        self._pages += 1
        if self._pages >= _SETTLING_PAGES:
            self.settle()
        return topic

    def settle(self) -> None:
        if self._usage:
            self._usage = None
            self._say_senses()

    def _say_senses(self) -> None:
        for concept in self._expansion.concepts:
            if concept.doubtful:
                meaning = shorten(concept.senses[concept.chosen[0] - 1].definition, 70, placeholder="...")
                text = f"'{concept.word}' is taken as \"{meaning}\"; `hyperslice expand` shows other senses"
                self.notices.append(Notice(text))

    def _expand(self, mode: str) -> Expansion:
        plan = self._plan
        assert plan.topic is not None
        return expand_topic(
            plan.topic,
            mode=mode,
            language=self._expansion.language,
            ontology=plan.ontology if mode == plan.expand else None,
            thesaurus=plan.thesaurus,
            evidence=self._usage,
        )

    def _topic(self) -> Topic:
        plan, expansion = self._plan, self._expansion
        terms, vocabulary = example_terms(self._examples, expansion.language)
        groups: dict[int, list[list[str]]] = {}
        broader: dict[str, float] = {}
        for concept in expansion.concepts:
            groups.setdefault(concept.group, []).append(list(concept.terms))
            broader |= concept.broader
        terms |= {term: max(weight, terms.get(term, 0)) for term, weight in expansion.terms.items()}
        is_auto = plan.expand == "auto"
        written, gists = list[str](), list[str]()
        if self._embeddings:
            from hyperslice.collect.meaning import gist

            written, gists = wordings(plan.topic or "", expansion.language), list(map(gist, self._examples))
        stored = TopicTerms(
            expansion.language,
            terms,
            broader,
            list(groups.values()) if all(len(group) > 1 for group in groups.values()) else [],
            vocabulary,
            strict=is_auto and plan.hot_above is None,
            senses=_chosen(expansion) if is_auto and expansion.language == "en" and not plan.thesaurus else {},
            model=self._embeddings.model if self._embeddings else None,
            wordings=written,
            examples=gists,
        )
        return self.resume(stored)


def _chosen(expansion: Expansion) -> dict[str, list[int]]:
    return {concept.word: concept.chosen for concept in expansion.concepts if concept.chosen}
