"""From runs to rows: all that stands on one baseline, cut into pieces at the wide gaps."""

import re
from collections import Counter
from dataclasses import replace

from hyperslice.page.formats.pdf.runs import WIDE_GAP, WORD_GAP, TextRun

RAISED, LOWERED, LEVEL = (
    "\ufdd0",
    "\ufdd1",
    "\ufdd2",
)  # noncharacters: a script lies between one of the first and the last
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]")
_SCRIPT_SIZE, _LONGEST_SCRIPT = 0.88, 30  # of the line's size; characters
_SAME_LINE = 0.4

Row = list[TextRun]
"""From left to right."""


def rows_of(runs: list[TextRun]) -> list[Row]:
    """From the top down. Text that is turned another way than most comes last, as it was drawn."""
    amounts: Counter[int] = Counter()
    for run in runs:
        amounts[run.style.turns] += len(run.text)
    return [
        row for turns, _ in amounts.most_common() for row in _rows([one for one in runs if one.style.turns == turns])
    ]


def _rows(runs: list[TextRun]) -> list[Row]:
    _place_scripts(runs)
    return [_pieces(row) for row in on_baselines(runs)]


def on_baselines(runs: list[TextRun]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted(runs, key=lambda run: -run.style.baseline):
        first = rows[-1][0].style if rows else None
        if first is None or first.baseline - run.style.baseline > _SAME_LINE * min(first.size, run.style.size):
            rows.append([])
        rows[-1].append(run)
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _place_scripts(runs: list[TextRun]) -> None:
    """An exponent, a note's mark or a subscript goes on the baseline of the larger text that it touches."""
    bands: dict[int, list[TextRun]] = {}
    for run in runs:
        bands.setdefault(int(run.style.baseline // 12), []).append(run)
    for run in (run for run in runs if len(run.text) <= _LONGEST_SCRIPT):
        for host in (one for band in (0, -1, 1) for one in bands.get(int(run.style.baseline // 12) + band, ())):
            size, rise = host.style.size, run.style.baseline - host.style.baseline
            if run.style.size > _SCRIPT_SIZE * size or not (0.2 < rise / size < 0.7 or -0.4 < rise / size < -0.08):
                continue
            if max(run.left - host.right, host.left - run.right) < size / 2:
                run.text, run.style = f"{RAISED if rise > 0 else LOWERED}{run.text}{LEVEL}", host.style
                break


def is_right_to_left(runs: list[TextRun]) -> bool:
    text = "".join(run.text for run in runs)
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _pieces(row: Row) -> Row:
    groups, edge = [[row[0]]], row[0].right
    for run in row[1:]:
        if run.left - edge > WIDE_GAP * run.style.size:
            groups.append([])
        groups[-1].append(run)
        edge = max(edge, run.right)
    return [joined(group) for group in groups]


def joined(runs: list[TextRun]) -> TextRun:
    """Runs of one line as one, in the size of its largest word. It is bold or monospaced only if all of it is."""
    if len(runs) == 1:
        return runs[0]
    style = max(runs, key=lambda run: (len(run.text) > 2, run.style.size, len(run.text))).style
    style = style._replace(
        bold=all(run.style.bold for run in runs), monospaced=all(run.style.monospaced for run in runs)
    )
    parts, edge = [runs[0].text], runs[0].right
    for run in runs[1:]:
        gap = (run.left - edge) / style.size
        spaces = min(round(gap / 0.6), 40) if style.monospaced else gap > (0 if run.after_space else WORD_GAP)
        touches_word = run.text[0] in (RAISED, LOWERED) and gap < 2 * WORD_GAP
        opens_note = len(parts) == 1 and parts[0][0] == RAISED
        parts += [" " * (0 if touches_word else spaces or opens_note), run.text]
        edge = max(edge, run.right)
    text = "".join(reversed(parts) if is_right_to_left(runs) else parts).replace(LEVEL + RAISED, "")
    return replace(runs[0], text=text, right=edge, style=style, links=[link for run in runs for link in run.links])
