"""Formulas, exponents and indices as one line of text."""

import re
from collections.abc import Iterator

from hyperslice.page.dom import Element, Node, Text

_SIMPLE = re.compile(r"[+\-−]?[\w.]*|\([^()]*\)")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|e|ème|[oaºª]|[\W]*|TM|SM|\[.*\]", re.DOTALL)
_ZERO = re.compile(r"\s*0*\.?0+[a-z%]*\s*")
_PLAIN_FRACTION = re.compile(r"\d+/\d+")
_DEEPEST_DRAWING = 60
_SPACED_OPERATORS = frozenset("=<>≤≥≈≠+×·→±")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_SHAPES = {
    "mfrac": "{}/{}",
    "binomial": "{} choose {}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def superscript(text: str, before: str) -> str:
    """2 after 10 becomes ^2. Ordinal endings, signs and bracketed notes stay as they are."""
    bare = text.strip()
    if not bare or len(bare) > 30 or not before.strip() or before[-1] in " \n$€£":
        return text
    if _ORDINAL.fullmatch(bare) and not (len(bare) == 1 and bare.isalpha() and not before[-1].isdigit()):
        return text
    return text.replace(bare, f"^{_grouped(bare)}")


def subscript(text: str, before: str) -> str:
    """i after x becomes _i. A number after a letter stays as it is, as in H2O."""
    bare = text.strip()
    if not bare or len(bare) > 30 or not before[-1:].isalnum() or (bare.isdigit() and before[-1].isalpha()):
        return text
    return text.replace(bare, f"_{_grouped(bare)}")


def tex_source(math: Element) -> str:
    """The TeX that a MathML element was made from, if it says."""
    annotation = math.select_one('annotation[encoding*="tex" i]:not([encoding^="text" i])')
    tex = " ".join((annotation.text if annotation is not None else math.attr("alttext") or "").split())
    if tex.startswith("{\\displaystyle") and tex.endswith("}"):
        return tex[len("{\\displaystyle") : -1].strip()
    return tex


class _Fraction(str):
    """It must not run into what stands beside it."""


def _joined(parts: list[str]) -> str:
    """2 and 1/4 are "2 1/4", and 1/2 and x are "(1/2)x"."""
    written = ""
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if isinstance(part, _Fraction):
            if written[-1:].isdigit() and _PLAIN_FRACTION.fullmatch(part) and not following[:1].isalnum():
                part = f" {part}"
            elif any(
                edge.isalnum() or edge in tuple("()√/") for edge in (written[-1:].strip("("), following[:1].strip(")"))
            ):
                part = f"({part})"
        written += part
    return written


def _combine(tag: str, parts: list[str]) -> str:
    shape = _SHAPES.get(tag, "")
    if shape and shape.count("{}") == len(parts):
        text = shape.format(*(part if len(part) == 1 else _grouped(part.strip()) for part in parts))
        return _Fraction(text) if tag == "mfrac" else text
    if len(parts) == 1 and tag in ("mrow", "mstyle", "semantics"):
        return parts[0]
    text = _SEPARATORS[tag].join(parts) if tag in _SEPARATORS else _joined(parts)
    if tag == "mo" and text in _SPACED_OPERATORS:
        return f" {text} "
    if tag == "msqrt":
        return f"√{_grouped(text)}"
    if tag == "mspace":
        return " "
    return f"({text})" if tag in ("mfenced", "mtable") else text


def linear_formula(math: Element) -> str:
    """MathML in the notation of a calculator: (a + b)/2, x^2, √n."""
    stack: list[tuple[Iterator[Node], str, list[str]]] = [(iter(math), "math", [])]
    while True:
        children, tag, parts = stack[-1]
        for node in children:
            if type(node) is Text and (tag == "mtext" or not node.data.isspace()):
                parts.append(node.data if tag == "mtext" else node.data.strip())
            elif type(node) is Element and not node.tag.startswith(("annotation", "mphantom")):
                has_no_bar = node.tag == "mfrac" and _ZERO.fullmatch(node.attr("linethickness") or "1")
                stack.append((iter(node), "binomial" if has_no_bar else node.tag, []))
                break
        else:
            stack.pop()
            if not stack:
                return " ".join(_joined(parts).translate(_INVISIBLE_OPERATORS).split())
            stack[-1][2].append(_combine(tag, parts))


def drawn_formula(drawing: Element) -> str:
    """KaTeX's HTML in the same notation. It stacks the parts of a fraction, and indices, from the bottom up."""
    return " ".join(_drawn(drawing, 0).replace("\u200b", "").split())


def _drawn(element: Element, depth: int) -> str:
    if depth > _DEEPEST_DRAWING:
        return element.text
    if (element.has_class("mfrac") or element.has_class("msupsub")) and (stack := element.select_one(".vlist")):
        rows = [row for row in stack.children if type(row) is Element and row.text.strip("\u200b ")]
        parts = [_drawn(row, depth + 1) for row in rows]
        if element.has_class("mfrac"):
            has_bar = any(type(row) is Element and row.select_one(":scope > .frac-line") is not None for row in stack)
            return _combine("mfrac" if has_bar else "binomial", parts[::-1])
        hangs_down = element.select_one(":scope > .vlist-t2") is not None
        return "".join(sign + _grouped(part) for sign, part in zip("_^" if hangs_down else "^", parts, strict=False))
    nodes = (node for node in element if type(node) is Text or type(node) is Element)
    parts = [part for node in nodes if (part := _drawn(node, depth + 1) if type(node) is Element else node.text)]
    if element.has_class("mbin") or element.has_class("mrel"):
        return f" {''.join(parts)} "
    return _combine("msqrt" if element.has_class("sqrt") else "mrow", parts)
