import pytest

from hyperslice.measure import readability
from hyperslice.measure.counts import Counts, count_prose


@pytest.mark.parametrize(
    ("characters", "words", "sentences", "ari", "coleman_liau"),
    [(3475, 677, 35, 12.4, 12.9), (3501, 650, 23, 18.1, 14.9), (6176, 1131, 48, 16.1, 15.1), (577, 107, 11, 8.8, 12.9)],
)
def test_published_values(characters, words, sentences, ari, coleman_liau):
    counts = Counts(characters, words, sentences)
    assert round(readability.ari(counts), 1) == ari
    assert round(readability.coleman_liau(counts), 1) == coleman_liau


@pytest.mark.parametrize(
    ("name", "value"),
    [("smog", 11.208), ("fog", 12.0), ("flesch", 59.635), ("flesch_kincaid", 9.91), ("szigriszt", 93.385)],
)
def test_formulas(name, value):
    counts = Counts(characters=450, words=100, sentences=5, syllables=150, polysyllables=10)
    assert getattr(readability, name)(counts) == pytest.approx(value, abs=0.001)


@pytest.mark.parametrize(
    ("language", "paragraphs", "expected"),
    [
        ("en", ["Dr. Oak dug 2.5 metres down. The well was dry."], (33, 10, 2, 11, 0)),
        ("en", ["No full stop", "* * *", "An idea"], (16, 5, 2, 7, 1)),
        ("en", ["home-made"], (8, 1, 1, 2, 0)),
        ("en", ["souffle\u0301"], (7, 1, 1, 2, 0)),
        ("en", ["Wait—it’s here -- now"], (14, 4, 1, 4, 0)),
        ("en", ["hy\u00adphen"], (6, 1, 1, 2, 0)),
        ("es", ["El poeta del automóvil."], (19, 4, 1, 9, 1)),
        ("zh", ["你好世界。再见。"], (6, 3, 2, 6, 0)),
        ("en", [], (0, 0, 0, 0, 0)),
    ],
)
def test_counts(language, paragraphs, expected):
    counts = count_prose(paragraphs, language)
    assert (counts.characters, counts.words, counts.sentences, counts.syllables, counts.polysyllables) == expected


def grade(text, language="en"):
    return readability.difficulty(count_prose([text], language))


def test_rare_words_are_harder_and_names_are_not():
    plain = grade("We saw the man by the big old house at the end of the road.")
    assert grade("We saw the serf by the dank old crypt at the cusp of the fen.") > plain + 3
    assert grade("We saw the Serf by the big old Crypt at the end of the road.") == plain


def test_length_alone_does_not_change_the_grade():
    text = "The estuary silts up each winter, and the dredger clears a narrow channel for the ferries. " * 12
    assert grade(text * 10) == pytest.approx(grade(text), abs=0.3)


def test_a_translation_has_about_the_grade_of_its_original():
    easy = grade("The dog is in the house. He likes to play with the children. They give him food and water.")
    facil = grade("El perro está en la casa. Le gusta jugar con los niños. Ellos le dan comida y agua.", "es")
    hard = grade("The sedimentation of the estuary necessitates periodic dredging, which the authority subsidises.")
    dificil = grade("La sedimentación del estuario exige un dragado periódico, que la autoridad subvenciona.", "es")
    assert max(easy, facil) < 4
    assert min(hard, dificil) > 13


def test_the_scale_runs_from_1_to_18_and_keeps_the_order_at_both_ends():
    jargon = "Heterozygous variants attenuate downstream phosphorylation, potentiating mitochondrial dysregulation"
    texts = ["I go. We go.", "I see a dog. It is big.", "I like my dog. We go to the park with him."]
    texts += [f"{jargon} in some of the people who had them.", f"{jargon}.", f"{jargon} idiosyncratically."]
    grades = [round(grade(text), 4) for text in texts]
    assert grades == sorted(set(grades))
    assert 1 < grades[0] < 2 and 17 < grades[-1] < 18


def test_a_band_goes_by_the_grade_that_is_shown():
    grades = {1.2: "early primary", 5.94: "primary", 5.96: "middle school", 12: "high school", 17.9: "specialist"}
    assert {value: readability.band(value) for value in grades} == grades
