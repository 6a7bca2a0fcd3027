import random

import pytest

from hyperslice.text.commonness import RAREST, commonness
from hyperslice.text.syllables import count_syllables
from hyperslice.text.syllables_en import count_by_rule
from hyperslice.text.syllables_es import split_spanish

SPANISH = """
    ár-bol au-to-mó-vil aun-que cons-tan-te trans-por-te claus-tro-fo-bia po-e-ta pa-ís ahu-ma-do u-ru-guay
    ca-rro mu-cha-cho ca-lle ha-blar a-yer rey re-yes y a-quí gue-rra pin-güi-no bú-ho le-er ciu-dad buey
    ca-ca-hue-te prohi-bir al-co-hol ins-truc-ción at-le-ta dí-a cons-truí-ais
"""


@pytest.mark.parametrize("split", SPANISH.split())
def test_spanish(split):
    assert split_spanish(split.replace("-", "")) == split.split("-")


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "baked home made the whale league played strength don't"),
        (2, "soufflé naïve table wanted didn't boss's science business rhythm"),
        (3, "area idea syllable radio"),
        (5, "university"),
    ],
)
def test_english(count, words):
    assert {word: count_syllables(word, "en") for word in words.split()} == dict.fromkeys(words.split(), count)


def test_english_rules_cover_words_that_no_list_has():
    assert [count_by_rule(word) for word in ("glorped", "frabjously", "snizzles", "vorpalism")] == [1, 3, 2, 4]


def test_any_word_has_a_syllable_and_loses_no_letter():
    chance = random.Random(1)
    for _ in range(3000):
        word = "".join(chance.choices("aeiouyáíúüéhqgrlcnst'я好", k=chance.randint(1, 10)))
        assert "".join(split_spanish(word)) == word
        assert all(split_spanish(word))
        assert all(1 <= count_syllables(word, language) <= len(word) + 1 for language in ("en", "es", "ru"))


def test_commonness():
    assert commonness("the", "en") > commonness("river", "en") > commonness("estuary", "en") > RAREST
    assert commonness("río", "es") > commonness("arroyo", "es") > commonness("zzqx", "es") == RAREST
