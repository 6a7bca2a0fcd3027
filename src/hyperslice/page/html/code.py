"""Code as its author wrote it: the lines without their numbers, and the language."""

import re
from collections.abc import Iterator
from itertools import islice

from hyperslice.page.dom import CData, Element, Node, Text

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:line-?(?:nos?|nodiv|num(?:ber)?s?|numbers-rows)|lnt?|gutter|blob-num|ln-numbers|nums)(?:\s|$)",
    re.IGNORECASE,
)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|select-none|unselectable", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_CLASS = re.compile(r"(?:^|\s)(?:line|code-line|token-line|cm-line|ec-line)(?:\s|$)")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
# What shows only under the pointer, and the lines that mdBook hides.
_NOT_SHOWN = re.compile(r"pop-?(?:up|over)|tool-?tip(?:-?(?:text|content|body))|(?:^|\s)boring(?:\s|$)", re.IGNORECASE)
_OWN_LINE = re.compile(r"display\s*:\s*(?:block|table-row)")
_NOT_CODE = frozenset({"script", "style", "button", "svg", "template"})
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang)|syntaxhighlighter\s+|src-)"
    r"([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "nohighlight", "plain", "plaintext", "undefined", "sourcecode"})


def is_gutter(element: Element) -> bool:
    """Whether it holds line numbers and nothing else."""
    marks = f"{element.attr('class') or ''} {element.attr('style') or ''}"
    marked = _GUTTER.search(marks) or _UNSELECTABLE.search(marks) or element.attr("aria-hidden") == "true"
    return bool((marked or element.attr("data-line-number")) and _NUMBERS.fullmatch(element.text))


def is_gutter_beside_code(pre: Element) -> bool:
    """Whether a pre element only numbers the lines of another one next to it."""
    if len(pre) > 1 and pre.select_one("a,span") is None:
        return False
    text = pre.text
    if not _NUMBERS.fullmatch(text) or text.split() != [str(n) for n in range(1, len(text.split()) + 1)]:
        return False
    marked = next((e for e in (pre, pre.parent) if type(e) is Element and is_gutter(e)), None)
    return marked is not None and any(type(node) is Element for node in islice(marked.next_siblings, 2))


def is_multiline_code(element: Element, keeps_spaces: bool) -> bool:
    """Whether an element other than pre is a block of code. `keeps_spaces` is for one styled white-space: pre."""
    marks = f"{element.attr('class')} {element.attr('style')}" if keeps_spaces else ""
    if element.tag != "code" and not re.search(r"code|mono|courier|consol|highlight|terminal", marks, re.IGNORECASE):
        return False
    if element.select_one("br,div") is None and not (keeps_spaces and "\n" in element.text.strip()):
        return False
    after = element.next_sibling
    return keeps_spaces or type(after) is not Text or after.data.isspace()


def is_listing(table: Element) -> bool:
    """Whether a table is code with a column of line numbers."""
    cell = table.select_one("td")
    if cell is None or len(cell) > 5000 or not _NUMBERS.fullmatch(numbers := cell.text):
        return False
    if cell.select_one("pre") is not None:
        return bool(numbers.strip())
    return is_gutter(cell) and bool(_GUTTER.search(cell.attr("class") or "") or cell.attr("data-line-number"))


def code_text(element: Element, hidden: set[Element]) -> str:
    """The lines of a pre element, or of a table that `is_listing`."""
    parts: list[str] = []
    if element.tag == "table":
        hidden = {cell for cell in element.select("td:first-child") if _NUMBERS.fullmatch(cell.text)}
    stack: list[tuple[Iterator[Node], str, int]] = [(iter(element), element.tag, -1)]
    line_closed = False  # an element has just ended a line, so a line break in the text would double it
    judged: dict[str | None, tuple[bool, bool]] = {None: (False, False)}  # whether it is a line, and is not shown
    rows = _rows(element)
    while stack:
        children, parent, line_start = stack[-1]
        for node in children:
            if type(node) is Text or type(node) is CData:
                data = node.data
                if parent in ("table", "tbody", "tr", "ol") and data.isspace():
                    continue
                if line_closed and data.startswith("\n"):
                    data = data[1:]
                line_closed = False
                if data:
                    parts.append(data)
            elif type(node) is Element:
                tag, classes = node.tag, node.attr("class")
                if tag == "br":
                    if not line_closed:
                        parts.append("\n")
                    line_closed = False
                    continue
                if classes not in judged:
                    judged[classes] = bool(_LINE_CLASS.search(classes or "")), bool(_NOT_SHOWN.search(classes or ""))
                text = node.text if len(node) == 1 and type(node[0]) is Text else None
                if tag in _NOT_CODE or node in hidden or (judged[classes][1] and _is_extra(node)):
                    continue
                if (text is None or text.lstrip()[:1].isdigit()) and is_gutter(node):
                    continue
                if tag == "code" and parent == "pre" and _follows_code(node) and parts and parts[-1][-1] != "\n":
                    parts.append("\n")
                is_line = tag in _LINE_TAGS or judged[classes][0] or node in rows
                if text and not is_line:
                    parts.append(text)
                    line_closed = False
                    continue
                if tag in _LINE_TAGS and parts and not parts[-1].endswith("\n"):
                    parts.append("\n")
                stack.append((iter(node), tag, len(parts) if is_line else -1))
                line_closed = False
                break
        else:
            stack.pop()
            if line_start >= 0 and (len(parts) == line_start or not parts[-1].endswith("\n")):
                parts.append("\n")
                line_closed = True
    if element.tag == "code" and element.select_one("br") is not None and "pre" not in (element.attr("style") or ""):
        parts = [part if part == "\n" else re.sub(r"\n[ \t]*", "", part) for part in parts]  # only br ends a line here
    lines = "".join(parts).replace("\xa0", " ").rstrip().split("\n")
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    return "\n".join(lines[first:])


def _is_extra(element: Element) -> bool:
    """A name may also be given to the box that holds both a word and its pop-up."""
    return not any(_NOT_SHOWN.search(inner.attr("class") or "") for inner in element.select("[class]")) or not any(
        type(node) is Text and node.data.strip() for node in element
    )


def _rows(element: Element) -> set[Element]:
    """The spans that a style makes lines of, in code that has no line break of its own."""
    if "\n" in element.text.strip():
        return set()
    marked = element.select('[data-line],[style*="grid"] > span,span[style*="display"]')
    return {one for one in marked if "display" not in (style := one.attr("style") or "") or _OWN_LINE.search(style)}


def _follows_code(element: Element) -> bool:
    before = element.previous_sibling
    return type(before) is Element and before.tag == "code" and not element.text.startswith("\n")


def code_language(element: Element) -> str:
    """The language that a highlighter's markup names on the code or just around it."""
    inner = element.select_one("code")
    for candidate in (inner, element, *islice(element.ancestors, 3)):
        if type(candidate) is not Element:
            continue
        name = candidate.attr("data-lang") or candidate.attr("data-language")
        if not name and (match := _LANGUAGE.search(candidate.attr("class") or "")):
            name = match[1]
        if (
            not name
            and candidate.tag == "figure"
            and (classes := candidate.attr("class") or "").startswith("highlight ")
        ):
            name = classes.removeprefix("highlight ")
        if name and re.fullmatch(r"[\w+#.-]{1,30}", name) and name.lower() not in _NO_LANGUAGE:
            return name.lower()
    return ""
