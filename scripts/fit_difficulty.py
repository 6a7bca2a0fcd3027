"""Print the constants of the `difficulty` index, and how well it orders OneStopEnglish's three levels.

    python scripts/fit_difficulty.py ONESTOP HANDBOOK

ONESTOP is the OneStopEnglish corpus (Vajjala and Lučić 2018) as xz-compressed JSON Lines with id, level and text.
HANDBOOK is the html folder of Debian's debian-handbook package, which has one book in English and in Spanish.
"""

import json
import lzma
import sys
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from statistics import correlation, linear_regression, mean, median, stdev

from turbohtml import parse

from hyperslice.measure.counts import count_prose
from hyperslice.measure.readability import difficulty, difficulty_signs, flesch_kincaid
from hyperslice.text.terms import stop_words

EXCERPT_WORDS = 250  # all excerpts are as long, since in this corpus length alone gives the level away


def excerpt(text: str) -> list[str]:
    paragraphs = text.splitlines()
    before = accumulate((len(paragraph.split()) for paragraph in paragraphs), initial=0)
    return [paragraph for paragraph, words in zip(paragraphs, before, strict=False) if words < EXCERPT_WORDS]


def paragraphs_of(path: Path) -> list[str]:
    return [" ".join(node.text.split()) for node in parse(path.read_text("utf-8")).select("div.para")]


def translations(handbook: Path) -> Iterator[tuple[list[str], list[str]]]:
    """For each page, the paragraphs that were translated: in English, and in Spanish."""
    for path in sorted((handbook / "en-US").glob("*.html")):
        english, spanish = paragraphs_of(path), paragraphs_of(handbook / "es-ES" / path.name)
        if len(english) == len(spanish):
            pairs = [(a, b) for a, b in zip(english, spanish, strict=True) if is_spanish(b)]
            if sum(len(a.split()) for a, _ in pairs) >= EXCERPT_WORDS:
                yield [a for a, _ in pairs], [b for _, b in pairs]


def is_spanish(text: str) -> bool:
    words = text.lower().split()
    return sum(word in stop_words("es") for word in words) > 2 * sum(word in stop_words("en") for word in words)


def columns(texts: Iterable[list[str]], language: str) -> list[tuple[float, ...]]:
    return list(zip(*(difficulty_signs(count_prose(text, language)) for text in texts), strict=True))


def weighted(signs: list[tuple[float, ...]], weights: list[float]) -> list[float]:
    return [sum(w * x for w, x in zip(weights, row, strict=True)) for row in zip(*signs, strict=True)]


def calibrate(signs: list[tuple[float, ...]], weights: list[float], grades: list[float]) -> list[float]:
    """The weights and a constant, scaled so that the sums have the mean and the spread of the grades."""
    sums = weighted(signs, weights)
    scale = stdev(grades) / stdev(sums)
    return [round(value, 2) for value in (*(w * scale for w in weights), mean(grades) - scale * mean(sums))]


def main(onestop: Path, handbook: Path) -> None:
    with lzma.open(onestop, "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines]
    texts = [excerpt(article["text"]) for article in articles]
    counts = [count_prose(text, "en") for text in texts]
    signs = columns(texts, "en")
    *weights, constant = calibrate(signs, [1 / stdev(sign) for sign in signs], list(map(flesch_kincaid, counts)))
    print("en", (*weights, constant))

    english, spanish = zip(*translations(handbook), strict=True)
    originals, translated = columns(english, "en"), columns(spanish, "es")
    grades = [total + constant for total in weighted(originals, weights)]
    carried = [w * linear_regression(b, a).slope for w, a, b in zip(weights, originals, translated, strict=True)]
    print("es", tuple(calibrate(translated, carried, grades)))
    print(f"{len(grades)} translated pages: r = {correlation(weighted(translated, carried), grades):.3f}")

    levels = [article["level"] for article in articles]
    print(f"difficulty against level: r = {correlation(list(map(difficulty, counts)), levels):.3f}")
    grades_of: dict[str, dict[int, float]] = {}
    for article, grade in zip(articles, map(difficulty, counts), strict=True):
        grades_of.setdefault(article["id"], {})[article["level"]] = grade
    for level in (1, 2, 3):
        print(f"level {level}: median grade {median(grades[level] for grades in grades_of.values()):.1f}")
    print(f"all three in order: {mean(grades[1] < grades[2] < grades[3] for grades in grades_of.values()):.2f}")
    print(f"flesch_kincaid against level: r = {correlation(list(map(flesch_kincaid, counts)), levels):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
