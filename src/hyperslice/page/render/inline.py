"""The Markdown inside one block: escaped text, emphasis, code, links and images."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from hyperslice.page.blocks import Layout
from hyperslice.page.dom import Element
from hyperslice.page.formats.plain import markdown_parser
from hyperslice.page.html.images import image_source
from hyperslice.page.html.walk import LINE_BREAK, tidy, without_invisibles
from hyperslice.page.links import Addresses

_PUNCTUATION = re.compile(
    r"[\\`*\[\]]|<(?=[^\s\d=]|[\d=][^\s<]*@|\Z)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|~(?=~|\Z)|(?<![^~])~"
)
_MAY_BE_MARKUP = re.compile(r"[\\`*\[\]<&_~]")  # ten times as quick to search for
_UNSAFE_OR_MARKUP = re.compile(r"[\s<>\\|`\x00-\x1f()&]")
_LINE_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=]+\\?$|[-|: ]+$|-[- ]+$)|\d{1,9}(?=[.)](?: |$)))", re.M
)
_UNSAFE_IN_ADDRESS = re.compile(r"[\s<>\\|`\x00-\x1f]")
_MARKED_TEX = re.compile(r"\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]|\$\$(.{1,500}?)\$\$")
_TEX_SIGN = re.compile(r"\\[a-zA-Z]{2}|[\w)}][_^][\w{]|\w [=+<>] \w")
_SPACE = re.compile(r"\s+")
_BACKTICKS = re.compile("`+")
_DELIMITERS = {"strong": "**", "emphasis": "*", "struck": "~~"}
_SIMPLE = frozenset({"link", "code", "strong", "emphasis"})

Style = tuple[tuple[str, str], ...]
"""The spans that a run of text is in, outermost first: each a role and, for a link, its address."""


def escape(text: str) -> str:
    """Text that Markdown shows as it is, anywhere but at the start of a line."""
    return _PUNCTUATION.sub(r"\\\g<0>", text) if _MAY_BE_MARKUP.search(text) else text


def _escape_around_tex(text: str) -> str:
    """TeX between MathJax's marks becomes a formula. It has to look like TeX: regular expressions have them too."""
    if "\\" not in text and "$$" not in text:
        return escape(text)
    parts, position = [], 0
    for match in _MARKED_TEX.finditer(text):
        if _TEX_SIGN.search(tex := next(filter(None, match.groups())).strip()):
            parts += [escape(text[position : match.start()]), _formula(tex)]
            position = match.end()
    return "".join(parts) + escape(text[position:])


def literal(text: str) -> str:
    """Text as one line of Markdown that shows it as it is, wherever the line is put."""
    return _LINE_START.sub(r"\g<0>\\", escape(tidy(text)))


def fence_for(code: str, shortest: int) -> str:
    return "`" * max(shortest, max(map(len, _BACKTICKS.findall(code)), default=0) + 1)


def _code_span(code: str) -> str:
    fence = fence_for(code, 1)
    pad = " " if code.startswith("`") or code.endswith("`") else ""
    return f"{fence}{pad}{code}{pad}{fence}"


def _destination(url: str) -> str:
    if not _UNSAFE_OR_MARKUP.search(url):
        return url
    url = _UNSAFE_IN_ADDRESS.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)
    return re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", url)


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _is_wordlike(character: str) -> bool:
    return bool(character) and not character.isspace() and not _is_punctuation(character)


def _is_bare(text: str) -> bool:
    return bool(text) and text.isprintable() and text[0] != " " != text[-1] and "  " not in text


def _spaced(text: str) -> str:
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


@dataclass(slots=True)
class _Run:
    text: str
    kind: str
    """text, code, space, break, or markup that is ready to be written."""
    style: Style


class InlineWriter:
    def __init__(self, layout: Layout, addresses: Addresses) -> None:
        self._pieces = layout.pieces
        self._addresses = addresses
        self._target = cache(lambda link: addresses[link.attr("href") or ""])
        self._marks: dict[int, dict[str, Element]] = {}
        done: dict[str, int] = {}
        for first, end, role, element in sorted(layout.marks, key=lambda mark: (mark[0], -mark[1])):
            for piece in range(max(first, done.get(role, 0)), end):
                self._marks.setdefault(piece, {})[role] = element
                done[role] = end

    def write(self, first: int, end: int, *, one_line: bool = False, plain: str = "") -> str:
        """The Markdown of some pieces. `plain` is "*" for no emphasis, and "heading" for no bold or link to itself."""
        pieces = self._pieces[first:end]
        if LINE_BREAK not in pieces and self._marks.keys().isdisjoint(range(first, end)):
            markdown = _escape_around_tex(tidy("".join(pieces)))
        else:
            markdown = self._simple(first, end, plain) or _marked_up(self._runs(first, end, one_line, plain))
        if one_line or (markdown[:1].isalpha() and "\n" not in markdown):
            return markdown
        return _LINE_START.sub(r"\g<0>\\", markdown)

    def _simple(self, first: int, end: int, plain: str) -> str:
        """The usual case, quickly: each span is one piece with one style, between plain text. Otherwise nothing."""
        parts: list[str] = []
        pieces, all_marks, start = self._pieces, self._marks, first
        for index in filter(all_marks.__contains__, range(first, end)):
            marks, before, text = all_marks[index], "".join(pieces[start:index]), pieces[index]
            if (
                (parts and not before.strip())
                or before.endswith("!")
                or not _is_bare(text)
                or not marks.keys() <= _SIMPLE
            ):
                return ""
            style = self._style(marks, plain)
            if len(style) > 1 or not (style or "code" in marks):
                return ""
            text = _code_span(text) if "code" in marks else _escape_around_tex(text)
            for role, url in style:
                if role == "link":
                    text = f"[{text}]({_destination(url)})"
                elif (text[0] + text[-1]).isalnum() and not before[-1:].strip() and _is_bare(text):
                    text = f"{_DELIMITERS[role]}{text}{_DELIMITERS[role]}"
                else:
                    return ""
            parts += (before, text)
            start = index + 1
        parts.append("".join(pieces[start:end]))
        if LINE_BREAK in pieces[first:end] or not all(" ".join(text.split()).isprintable() for text in parts[::2]):
            return ""
        parts[::2] = [_escape_around_tex(_spaced(text)) for text in parts[::2]]
        return "".join(parts).strip()

    def _runs(self, first: int, end: int, one_line: bool, plain: str) -> list[_Run]:
        """White space is a run of its own at the edges of the others, so that no span begins or ends with it."""
        groups: list[tuple[list[str], str, Style]] = []
        last_image = ""
        for index in range(first, end):
            piece, marks = self._pieces[index], self._marks.get(index, {})
            kind, style = "code" if "code" in marks else "text", self._style(marks, plain) if marks else ()
            if piece == LINE_BREAK:
                kind = "space" if one_line else "break"
            elif "image" in marks:
                piece, kind = self._image(marks["image"]), "markup"
                if piece in ("", last_image):
                    continue  # a lazy image and its fallback are one picture
                last_image = piece
            elif "tex" in marks and piece:
                piece, kind = _formula(without_invisibles(piece)), "markup"
            if groups and kind in ("text", "code") and groups[-1][1:] == (kind, style):
                groups[-1][0].append(piece)
            else:
                groups.append(([piece], kind, style))
        runs: list[_Run] = []
        gap = ""
        gap_style: Style = ()
        for pieces, kind, style in groups:
            raw = "".join(pieces)
            if kind == "break":
                gap, gap_style = kind, style
                continue
            if not raw.isprintable():
                raw = without_invisibles(_SPACE.sub(" ", raw))
            if raw.startswith(" "):
                gap, gap_style = gap or "space", tuple(span for span in style if not gap or span in gap_style)
            if text := " ".join(raw.split()):
                if gap and runs:
                    shared = tuple(span for span in gap_style if span in style and span in runs[-1].style)
                    runs.append(_Run(" ", gap, shared))
                runs.append(_Run(text, kind, style))
                gap, gap_style = "space" if raw.endswith(" ") else "", style
        return runs

    def _style(self, marks: dict[str, Element], plain: str) -> Style:
        style = [
            (role, "")
            for role in _DELIMITERS
            if role in marks and plain != "*" and (role, plain) != ("strong", "heading")
        ]
        if "link" in marks and (url := self._target(marks["link"])):
            is_own = plain == "heading" and "#" in url and url.partition("#")[0] == self._addresses[""]
            style += [] if is_own else [("link", url)]
        return tuple(style)

    def _image(self, element: Element) -> str:
        source = image_source(element)
        url = self._addresses[source] if source else None
        return f"![{escape(tidy(element.attr('alt') or ''))}]({_destination(url)})" if url else ""


def _formula(tex: str) -> str:
    """TeX between dollars, as GitHub and Pandoc read it, unless plain CommonMark would find markup in it."""
    if re.search(r"[`*\[\]]|<\S|&#?\w+;|\\\W|\\$|~~|(?<!\w)_", tex):
        return f"${_code_span(tex)}$"
    return f"${tex}$"


def _with_safe_edges(runs: list[_Run], span: tuple[str, str]) -> list[_Run]:
    """Narrow each stretch of an emphasis until CommonMark accepts its delimiters.

    A delimiter with punctuation on its inner side needs a space or punctuation on its outer side. One that would
    touch the delimiter of another stretch needs a letter on both.
    """
    for direction in (1, -1):
        result: list[_Run] = []
        for run in runs[::direction]:
            before = result[-1] if result else None
            if span in run.style and before and span not in before.style:
                outside = _edge(before, run, -direction)
                while run.text and _is_unsafe(before, run, span, outside, direction):
                    whole = run.kind != "text" or any(role == "link" for role, _ in run.style)
                    size = len(run.text) if whole else _punctuation_size(run.text[::direction])
                    moved, rest = run.text[::direction][:size][::direction], run.text[::direction][size:][::direction]
                    before = _Run(moved, run.kind, tuple(other for other in run.style if other != span))
                    result.append(before)
                    run = _Run(rest, run.kind, run.style)
                    outside = _edge(before, run, -direction)
            if run.text:
                result.append(run)
        runs = result[::direction]
    return runs


def _punctuation_size(text: str) -> int:
    """How much to move out of an emphasis: the punctuation and spaces that lead it, and at least one character."""
    return next((size for size, character in enumerate(text) if size and _is_wordlike(character)), len(text))


def _edge(run: _Run, neighbour: _Run, direction: int) -> str:
    """The first (1) or last (-1) character that a run is written with."""
    if run.kind in ("space", "break"):
        return " "
    if run.kind != "text" or any(span[0] == "link" and span not in neighbour.style for span in run.style):
        return "`"
    return run.text[0 if direction == 1 else -1]


def _is_unsafe(before: _Run, run: _Run, span: tuple[str, str], outside: str, direction: int) -> bool:
    inside = _edge(run, before, direction)
    if inside.isspace():
        return True
    if any(other[0] != "link" and other not in run.style for other in before.style) and not outside.isspace():
        return True
    return _is_wordlike(outside) and (not _is_wordlike(inside) or span[0] == "struck" or ("struck", "") in run.style)


def _marked_up(runs: list[_Run]) -> str:
    """Where CommonMark cannot express the emphasis, the text is written without italics, or without any."""
    spans = {span for run in runs for span in run.style}
    for role in _DELIMITERS:
        if (role, "") in spans:
            runs = _with_safe_edges(runs, (role, ""))
    markdown, tangled = _joined(runs)
    if tangled:
        bare, _ = _joined([_Run(run.text, run.kind, tuple(s for s in run.style if s[0] == "link")) for run in runs])
        if _shown(markdown) != _shown(bare):
            upright = [_Run(run.text, run.kind, tuple(s for s in run.style if s[0] != "emphasis")) for run in runs]
            return _marked_up(upright) if ("emphasis", "") in spans else bare
    return markdown


def _shown(markdown: str) -> str:
    """The characters that a renderer shows."""
    return "".join(token.content for token in markdown_parser().parseInline(markdown)[0].children or ())


def _span_ends(runs: list[_Run]) -> list[dict[tuple[str, str], int]]:
    """For each run, the last run that each of its spans reaches."""
    ends: list[dict[tuple[str, str], int]] = [{}]
    for index in reversed(range(len(runs))):
        ends.append({span: ends[-1].get(span, index) for span in runs[index].style})
    return ends[::-1]


def _joined(runs: list[_Run]) -> tuple[str, bool]:
    """The Markdown, and whether emphases overlap or cross a link, where CommonMark may pair delimiters wrongly."""
    parts: list[str] = []
    opened: list[tuple[str, str]] = []
    pending: list[str] = []  # neighbouring runs of one kind are written together, so that escaping sees them whole
    pending_kind = ""
    tangled = False
    for run, ends in zip([*runs, _Run("", "end", ())], _span_ends(runs), strict=True):
        kept = 0
        while kept < len(opened) and opened[kept] in run.style:
            kept += 1
        fresh = sorted((span for span in run.style if span not in opened[:kept]), key=ends.__getitem__, reverse=True)
        if fresh and len(run.style) + len(opened) > 1:
            tangled |= sum(role != "link" for role, _ in run.style) > 1 or any(span in opened for span in fresh)
        kind = "text" if run.kind == "space" else run.kind
        if pending and (kind != pending_kind or fresh or kept < len(opened)):
            text = "".join(pending)
            parts.append(
                _escape_around_tex(text)
                if pending_kind == "text"
                else _code_span(text)
                if pending_kind == "code"
                else text
            )
            pending = []
        for role, url in reversed(opened[kept:]):
            parts.append(f"]({_destination(url)})" if role == "link" else _DELIMITERS[role])
        for role, _ in fresh:
            if role == "link" and parts and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
            parts.append("[" if role == "link" else _DELIMITERS[role])
        opened[kept:] = fresh
        pending.append("\\\n" if kind == "break" else run.text)
        pending_kind = kind
    return "".join(parts), tangled
