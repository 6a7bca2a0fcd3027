"""Rebuild the shipped WordNet from Debian's wordnet-base: python scripts/build_wordnet.py /usr/share/wordnet

hyperslice.lexicon.wordnet describes the file that this writes.
"""

import re
import sys
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from hyperslice.lexicon.wordnet import ARCHIVE, SENSES_PER_MEMBER, base_forms, word_member
from hyperslice.text.terms import stop_words

PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
# WordNet's pointer symbols, and the letters that stand for them in the archive.
POINTERS = {"~": "k", "~i": "k", "@": "b", "@i": "b", "-c": "m", ";c": "d", "+": "r", "\\": "r"}
SENSE_KEY_PARTS = dict(zip("12345", "nvara", strict=True))
MOST_MENTIONS = 1500  # a word in more definitions than this says nothing about any of them

Key = tuple[str, str]  # part of speech, offset


@dataclass
class Synset:
    words: list[str]
    definition: str
    links: dict[str, list[Key]] = field(default_factory=lambda: defaultdict(list))


def entries(path: Path) -> list[str]:
    return [line for line in path.read_text("latin-1").splitlines() if not line.startswith(" ")]


def read_synsets(source: Path) -> dict[Key, Synset]:
    synsets = {}
    for name, part in PARTS.items():
        for line in entries(source / f"data.{name}"):
            data, _, gloss = line.partition(" | ")
            fields = data.split()
            end = 4 + 2 * int(fields[3], 16)
            words = [re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in fields[4:end:2]]
            synset = synsets[part, fields[0]] = Synset(words, re.split(r'[;:,]? +"', gloss)[0].strip())
            for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, offset, target_part = fields[at : at + 3]
                if symbol in POINTERS:
                    synset.links[POINTERS[symbol]].append((target_part.replace("s", "a"), offset))
    for key, synset in synsets.items():  # WordNet leads from "musical" to "music" but not back
        for target in synset.links["r"]:
            if key not in synsets[target].links["r"]:
                synsets[target].links["r"].append(key)
    return synsets


def read_shares(source: Path) -> dict[str, dict[Key, float]]:
    """For each word, how its uses divide among its senses: tagged counts, smoothed by WordNet's order of senses."""
    counts = {}
    for line in entries(source / "cntlist.rev"):
        key, number, count = line.split()
        word, _, rest = key.partition("%")
        counts[word, SENSE_KEY_PARTS[rest[0]], int(number)] = int(count)
    uses: dict[str, dict[Key, float]] = defaultdict(dict)
    for name, part in PARTS.items():
        for line in entries(source / f"index.{name}"):
            word, _, senses, *rest = line.split()
            for number, offset in enumerate(rest[-int(senses) :], 1):
                prior = (2 if part == "n" else 0.7) / number**1.5
                uses[word.replace("_", " ")][part, offset] = counts.get((word, part, number), 0) + prior
    return {word: {key: use / sum(of.values()) for key, use in of.items()} for word, of in uses.items()}


def add_mentions(synsets: dict[Key, Synset], shares: dict[str, dict[Key, float]]) -> None:
    """Lead from a word's senses to the nouns whose definitions use the word, where one sense is clearly its usual."""
    mentions = defaultdict(list)
    for key, synset in synsets.items():
        words = re.findall(r"[a-z][a-z-]+", synset.definition.lower()) if key[0] == "n" else []
        at = 0
        while at < len(words):
            phrases = (
                (size, form)
                for size in (3, 2, 1)
                for form in base_forms(" ".join(words[at : at + size]))
                if form in shares and at + size <= len(words)
            )
            size, form = next(phrases, (1, None))
            if form and form not in stop_words("en") and key not in mentions[form][-1:]:
                mentions[form].append(key)
            at += size
    for word, keys in mentions.items():
        for key, share in shares[word].items():
            if share >= 0.3 and len(keys) <= MOST_MENTIONS:
                synsets[key].links["u"].extend(keys)


def sizes(synsets: dict[Key, Synset]) -> Counter[Key]:
    """How many senses lie below each one, as its kinds or as members of its domain."""
    size: Counter[Key] = Counter()
    for key, synset in synsets.items():
        above, pending = set(synset.links["d"]), [key]
        while pending:
            broader = set(synsets[pending.pop()].links["b"]) - above
            above |= broader
            pending += broader
        size.update(above)
    return size


def main(source: Path) -> None:
    synsets, shares = read_synsets(source), read_shares(source)
    add_mentions(synsets, shares)
    numbers, size = {key: number for number, key in enumerate(synsets)}, sizes(synsets)
    plurals, members = defaultdict(list), defaultdict(list)
    index = {word: [numbers[key] for key in senses] for word, senses in shares.items()}
    for name, part in PARTS.items():
        for line in entries(source / f"{name}.exc"):
            form, *bases = (word.replace("_", " ") for word in line.split())
            for base in (base for base in bases if base in shares and base != form):
                index.setdefault(form, []).extend(numbers[key] for key in shares[base] if key[0] == part)
                if part == "n" and form not in shares:
                    plurals[base].append(form)
    for word, senses in sorted(index.items()):
        if senses:
            members[word_member(word)].append(f"{word}\t{' '.join(map(str, dict.fromkeys(senses)))}")
    for key, synset in synsets.items():
        number = numbers[key]
        words = [
            "=".join([word, f"{100 * shares[word.lower()][key]:.0f}", *(plurals[word] if key[0] == "n" else ())])
            for word in synset.words
        ]
        links = [
            letter + ",".join(str(target - number) for target in sorted({numbers[key] for key in keys}))
            for letter, keys in sorted(synset.links.items())
            if keys
        ]
        line = "\t".join([key[0], str(size[key]), "|".join(words), " ".join(links), synset.definition])
        members[f"senses/{number // SENSES_PER_MEMBER}"].append(line)
    with zipfile.ZipFile(ARCHIVE, "w") as archive:
        for name, lines in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), "\n".join(lines), zipfile.ZIP_DEFLATED, 9)
    header = [line for line in (source / "data.noun").read_text("latin-1").splitlines() if line.startswith(" ")]
    licence = "\n".join(re.sub(r"^ +\d+ ?", "", line).rstrip() for line in header)
    credit = "wordnet.zip is derived from Princeton WordNet 3.0 (https://wordnet.princeton.edu/).\n\n"
    ARCHIVE.with_name("LICENSE-wordnet").write_text(f"{credit}{licence}\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
