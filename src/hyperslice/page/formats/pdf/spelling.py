"""Joining lines into running text: which hyphens belong, and where no space does."""

import re
from collections import Counter
from collections.abc import Iterable

from hyperslice.text.commonness import RAREST, commonness
from hyperslice.text.words import UNSPACED

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)[-‐]$")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uff60]")
_HELD = re.compile(r"\S[—–]$|(://\S*/|://|\w@)$")  # a dash with no space before it, or an address
_COMMON = 4.0  # on the Zipf scale
_AFFIXES = frozenset(
    {
        "ability",
        "able",
        "ally",
        "ant",
        "ate",
        "con",
        "dis",
        "ing",
        "ion",
        "less",
        "man",
        "ness",
        "out",
        "over",
        "per",
        "pre",
        "pro",
        "ship",
        "sub",
        "under",
    }
)


class Spelling:
    """How one document spells its words."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._counts = Counter(_WORD.findall("\n".join(lines).lower()))
        self._is_english = self._counts["the"] > self._counts.total() / 50

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            last = parts[-1] if parts else ""
            if last.endswith("\xad"):
                parts[-1] = last[:-1]
            elif (head := _BROKEN.search(last[-80:])) and (tail := _WORD.match(line)):
                if tail[0] in ("and", "or") and not self._counts[(head[1] + tail[0]).lower()]:
                    parts.append(" ")  # as in "short- and long-term"
                elif not self._keeps_hyphen(head[1], tail[0]):
                    parts[-1] = last[:-1]
            elif last and not (_UNSPACED.match(last[-1]) and _UNSPACED.match(line)) and not _HELD.search(last[-80:]):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        whole = (head + tail).lower()
        if (hyphened := self._counts[f"{head}-{tail}".lower()]) or self._counts[whole]:
            return hyphened > self._counts[whole]
        if not (head[-1].isalpha() and tail[0].isalpha()) or (tail[0].isupper() and not head.isupper()):
            return True
        halves = (head.lower().rpartition("-")[2], tail.lower().partition("-")[0])
        if not self._is_english or commonness("".join(halves), "en") > RAREST:
            return False
        return all(len(half) > 2 and half not in _AFFIXES and commonness(half, "en") >= _COMMON for half in halves)
