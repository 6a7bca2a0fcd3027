"""Rebuild the stop word lists from a spaCy wheel: python scripts/build_stop_words.py spacy-*.whl"""

import re
import sys
import zipfile
from pathlib import Path

import Stemmer

TARGET = Path(__file__).parent.parent / "src/hyperslice/text/data/stop_words"
WITHOUT_STEMMER = {"ko", "ja", "zh", "uk", "he", "bg", "th"}


def supported(language: str) -> bool:
    try:
        Stemmer.Stemmer(language)
    except KeyError:
        return language in WITHOUT_STEMMER
    return True


def main(wheel: str) -> None:
    TARGET.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if re.search(r"dist-info/.*LICENSE$", name):
                credit = b"These lists are taken from spaCy (https://github.com/explosion/spaCy).\n\n"
                (TARGET / "LICENSE").write_bytes(credit + archive.read(name))
            if found := re.fullmatch(r"spacy/lang/(\w\w)/stop_words.py", name):
                language = found[1].replace("nb", "no")
                listed = re.search(r'^STOP_WORDS = set\(\s*"""(.*?)"""', archive.read(name).decode(), re.S | re.M)
                if listed and supported(language):
                    (TARGET / f"{language}.txt").write_text("\n".join(sorted(set(listed[1].split()))) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
