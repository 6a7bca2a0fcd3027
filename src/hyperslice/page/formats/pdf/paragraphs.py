"""From lines in reading order to paragraphs, by spacing, type and how lines end."""

import re
from collections import Counter
from itertools import pairwise

from hyperslice.page.formats.pdf.runs import TextRun

BULLET = re.compile(r"[•◦▪‣●■\uf0b7\uf0a7]\s*|[-–*] ")
_NUMBERED = re.compile(r"\(?\d{1,2}[.)] ")
_BROKEN_WORD = re.compile(r"[^\W\d][-‐\xad]$")
_SENTENCE_END = re.compile("[.!?:。][”’\"')]*(\ufdd0[^\ufdd2]*\ufdd2)?$")  # a note's mark may follow it


def paragraphs(lines: list[TextRun]) -> list[list[TextRun]]:
    steps = Counter(round((a.style.baseline - b.style.baseline) / a.style.size, 1) for a, b in pairwise(lines))
    leading = min((step for step, count in steps.items() if 0.9 < step < 2.6 and count > len(lines) / 5), default=1.3)
    groups: list[list[TextRun]] = []
    edge = 0.0
    for line in lines:
        if groups and _continues(groups[-1], line, leading, max(edge, line.right)):
            edge = line.right if line.style.baseline > groups[-1][-1].style.baseline else max(edge, line.right)
            groups[-1].append(line)
        else:
            groups.append([line])
            edge = line.right
    return groups


def runs_on(last: TextRun, line: TextRun) -> bool:
    """Whether a sentence goes on at the top of the next column or page."""
    if last.style.size != line.style.size or last.style.monospaced or line.style.monospaced:
        return False
    return bool(_BROKEN_WORD.search(last.text)) or (line.text[0].islower() and not _SENTENCE_END.search(last.text))


def _continues(group: list[TextRun], line: TextRun, leading: float, edge: float) -> bool:
    last, style = group[-1], line.style
    step = last.style.baseline - style.baseline
    if last.style.size != style.size or last.style.turns != style.turns:
        return False
    if _BROKEN_WORD.search(last.text) and step < 3 * style.size and not style.monospaced:
        return True
    if (group[0].style.bold and last.style.bold) != style.bold or BULLET.match(line.text):
        return False
    if step < 0:
        return runs_on(last, line)
    if step > 1.25 * leading * style.size:
        return False
    if last.style.monospaced and style.monospaced:
        return True
    is_short = last.right < edge - 4 * style.size
    is_indented = line.left > last.left + style.size / 2 and len(group) > 1
    starts_anew = is_short or is_indented or bool(_NUMBERED.match(line.text))
    return not (starts_anew and _SENTENCE_END.search(last.text))
