"""What every lexicon offers: the senses of a word, and the senses related to one."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, Protocol

Relation = Literal[
    "kinds",  # hyponyms and instances
    "broader",
    "members",  # of the topic domain that the sense names
    "domains",
    "derived",  # music: musical, musician
    "mentions",  # senses whose definitions use the word
]


@dataclass(frozen=True, slots=True)
class Sense:
    key: Hashable
    words: dict[str, float]
    """Each word or phrase with this sense, and the share of that word's uses which have it."""
    definition: str = ""
    noun: bool = True
    size: int = 0
    """How many senses lie below it."""
    adjective: bool = False


class Lexicon(Protocol):
    name: str

    def senses(self, phrase: str) -> list[Sense]:
        """The senses of a word or phrase in any inflected form: nouns first, the commonest first."""

    def related(self, sense: Sense, relation: Relation) -> list[Sense]: ...
