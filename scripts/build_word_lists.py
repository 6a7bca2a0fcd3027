"""Rebuild the lists of word commonness and of English syllable exceptions.

    pip install wordfreq
    python scripts/build_word_lists.py CMUDICT

CMUDICT is a folder with cmudict.dict and LICENSE, from https://github.com/cmusphinx/cmudict.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import wordfreq

from hyperslice.text.commonness import FOLDER, LANGUAGES
from hyperslice.text.syllables_en import EXCEPTIONS, count_by_rule

LEAST_ZIPF = 3.0  # once in a million words
LEAST_ZIPF_OF_AN_EXCEPTION = 2.0
WORD = re.compile(r"[a-záéíóúüñ]+(?:'[a-z]+)?")
WORDFREQ_CREDIT = """\
Each line: a Zipf frequency, then the words that have it.
Rounded and shortened from wordfreq 3 by Robyn Speer (https://github.com/rspeer/wordfreq), and like it
under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/).
wordfreq draws on Google Books Ngrams (http://books.google.com/ngrams), the Leeds Internet Corpus, Wikipedia,
ParaCrawl, OPUS OpenSubtitles 2018 (from OpenSubtitles), Twitter, and the SUBTLEX lists by Marc Brysbaert and
others. SUBTLEX is freely available data (http://crr.ugent.be/programs-data/subtitle-frequencies).
"""
CMU_CREDIT = """\
Each line: a number of syllables, then the common words that have it although the spelling rules say otherwise.
Counted from the CMU Pronouncing Dictionary, whose licence follows.

"""


def write(path: Path, credit: str, groups: dict[float, list[str]]) -> None:
    lines = [f"# {line}".rstrip() for line in credit.splitlines()]
    lines += [f"{value} {' '.join(sorted(words))}" for value, words in sorted(groups.items())]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")


def zipfs(language: str, least: float) -> dict[str, float]:
    listed = wordfreq.get_frequency_dict(language).items()
    values = {word: round(wordfreq.freq_to_zipf(share), 1) for word, share in listed if WORD.fullmatch(word)}
    return {word: value for word, value in values.items() if value >= least}


def pronounced_syllables(dictionary: Path) -> dict[str, list[int]]:
    """For each word, the syllables of each of its pronunciations."""
    counts = defaultdict(list)
    for line in dictionary.read_text("utf-8").splitlines():
        word, *phones = line.partition("#")[0].split()
        counts[word.partition("(")[0]].append(sum(phone[-1].isdigit() for phone in phones))
    return counts


def main(cmudict: Path) -> None:
    for language in LANGUAGES:
        groups = defaultdict(list)
        for word, value in zipfs(language, LEAST_ZIPF).items():
            groups[value].append(word)
        write(FOLDER / f"{language}.txt", WORDFREQ_CREDIT, groups)

    common, groups = zipfs("en", LEAST_ZIPF_OF_AN_EXCEPTION), defaultdict(list)
    for word, counts in pronounced_syllables(cmudict / "cmudict.dict").items():
        if word in common and counts[0] and count_by_rule(word) not in counts:
            groups[counts[0]].append(word)
    write(EXCEPTIONS, CMU_CREDIT + (cmudict / "LICENSE").read_text("utf-8"), groups)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
