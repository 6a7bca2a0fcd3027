"""The readability formulas. Each takes the counts of a text that has at least one word."""

from math import log, sqrt

from hyperslice.measure.counts import Counts

# The weights of `difficulty_signs`, then a constant, as scripts/fit_difficulty.py prints them. Each sign counts
# equally for its spread. English is scaled to Flesch-Kincaid's grades on graded news, and Spanish so that a
# translation gets the grade of its original.
_DIFFICULTY = {"en": (4.94, 20.85, 11.11, -24.28), "es": (6.03, 16.94, 8.78, -28.76)}
_SCALE, _FITTED = (1, 18), (4, 14)  # outside the grades of that news, the sum is eased into the scale
_BANDS = (
    (0, "early primary"),
    (3, "primary"),
    (6, "middle school"),
    (9, "high school"),
    (13, "university"),
    (16, "specialist"),
)
ENOUGH_WORDS = 100  # an excerpt of this length is 1.7 grades from its whole article on average, and one of 25 words 2.9


def ari(counts: Counts) -> float:
    return 4.71 * counts.characters / counts.words + 0.5 * counts.words / counts.sentences - 21.43


def smog(counts: Counts) -> float:
    return 1.043 * sqrt(30 * counts.polysyllables / counts.sentences) + 3.1291


def fog(counts: Counts) -> float:
    return 0.4 * (counts.words / counts.sentences + 100 * counts.polysyllables / counts.words)


def coleman_liau(counts: Counts) -> float:
    return 5.89 * counts.characters / counts.words - 30 * counts.sentences / counts.words - 15.8


def flesch(counts: Counts) -> float:
    return 206.835 - 1.015 * counts.words / counts.sentences - 84.6 * counts.syllables / counts.words


def flesch_kincaid(counts: Counts) -> float:
    return 0.39 * counts.words / counts.sentences + 11.8 * counts.syllables / counts.words - 15.59


def szigriszt(counts: Counts) -> float:
    return 206.835 - 62.3 * counts.syllables / counts.words - counts.words / counts.sentences


def difficulty_signs(counts: Counts) -> tuple[float, float, float]:
    """Long sentences, rare words and long words."""
    return log(counts.words / counts.sentences), counts.rarity or 0.0, counts.syllables / counts.words


def difficulty(counts: Counts) -> float:
    """Our estimate of the school grade, between 1 and 18, for English or Spanish."""
    *weights, constant = _DIFFICULTY[counts.language or "en"]
    grade = constant + sum(w * sign for w, sign in zip(weights, difficulty_signs(counts), strict=True))
    (lowest, highest), (low, high) = _SCALE, _FITTED
    if grade > high:
        return high + _eased(grade - high, highest - high)
    return low - _eased(low - grade, low - lowest) if grade < low else grade


def _eased(excess: float, room: float) -> float:
    """It grows with `excess`, at first as fast, and never fills the room. So no two texts change places."""
    return room * excess / (room + excess)


def band(grade: float) -> str:
    """The name for a value of `difficulty`, by the grade that is shown."""
    return next(name for start, name in reversed(_BANDS) if round(grade, 1) >= start)
