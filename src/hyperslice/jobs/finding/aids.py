"""What may help a search on request: the lexicon, the reader's profile and embeddings."""

from collections.abc import Mapping
from functools import partial

from hyperslice.jobs.finding.plan import Plan
from hyperslice.jobs.finding.ranked import Reranker
from hyperslice.slicing.passages import Passage
from hyperslice.slicing.question import Expander, Question

_MOST_RELATED = 40
_LEAST_RELATED = 0.3
_PROFILE_WEIGHT, _PROFILE_PASSAGES = 4.0, 60


class Aids:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._notices: list[str] = []
        self._profile = None
        if plan.profile:
            from pathlib import Path

            from hyperslice.storage.profiles import load_profile

            self._profile = load_profile(Path(plan.profile))
        self.seconds = 0.1 if plan.profile else 0.0
        """How long they need once the crawl has ended."""

    def take_notices(self) -> list[str]:
        taken, self._notices = self._notices, []
        return taken

    def expander(self, language: str) -> Expander | None:
        return None if self._plan.expand == "none" else partial(self._related, language)

    def _related(self, language: str, word: str) -> Mapping[str, float]:
        from hyperslice.lexicon.expand import expand_topic

        expansion = expand_topic(word, mode=self._plan.expand, language=language, ontology=self._plan.ontology)
        self._notices += [notice for notice in expansion.notices if notice not in self._notices]
        strong = [(term, weight) for term, weight in expansion.terms.items() if weight >= _LEAST_RELATED]
        return dict(strong[:_MOST_RELATED])

    def rerankers(self, question: Question, deadline: float | None) -> list[Reranker]:
        return [self._favour_interests] if self._profile else []

    def _favour_interests(self, ranked: list[Passage]) -> None:
        for passage in ranked[:_PROFILE_PASSAGES]:
            text = " ".join((passage.page.title, *passage.block.headings, passage.block.text))
            likeness = self._profile.likeness(text, passage.page.language) if self._profile else 0
            passage.bonus["your interests"] = _PROFILE_WEIGHT * likeness
            passage.score += _PROFILE_WEIGHT * likeness
