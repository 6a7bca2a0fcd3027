"""Markup that only scripts or screen readers understand, rewritten in place as the plain HTML that it stands for."""

import re

from hyperslice.page.dom import Element, Text
from hyperslice.page.html import frameworks
from hyperslice.page.html.maths import drawn_formula

_TABLE_PARTS = {"rowgroup": "tbody", "row": "tr", "cell": "td", "columnheader": "th", "rowheader": "th"}
_NEUTRAL = ("div", "span", "p")
_LINES = ("line", "code-line", "cm-line", "view-line", "token-line")
_STOOD_FOR = re.compile(r"p|h[1-6]|li|blockquote")
_HOLDS_CODE = re.compile(r"fragment|code|highlight|listing|source|editor|cm-content|view-lines", re.IGNORECASE)
_DELIMITED_TEX = re.compile(r"\s*(?:\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|(\\begin\{.*\}))\s*", re.DOTALL)


def mend(root: Element) -> None:
    templates = list(root.iter_elements("template"))
    if any(":" in (template.attr("id") or "") for template in templates):
        frameworks.place_segments(root, templates)
    if any(template.attr("shadowrootmode") or template.attr("shadowroot") for template in templates):
        frameworks.flatten_shadows(root)
    tab_lists = []
    for element in root.select(_ODD):
        if element.attr("role") == "tablist" or element.has_class("nav-tabs"):
            tab_lists.append(element)
        elif repair := next((repair for selector, repair in _REPAIRS.items() if element.matches(selector)), None):
            repair(element)
    frameworks.label_tabs(root, tab_lists)


def _make_listing(area: Element) -> None:
    if "\n" in area.text.strip():
        area.tag = "pre"


def _apply_role(element: Element) -> None:
    role = element.attr("role")
    if element.tag not in _NEUTRAL:
        return
    if role == "table":
        _make_table(element)
    elif role == "paragraph":
        element.tag = "p"
    elif element.closest("h1,h2,h3,h4,h5,h6") is None and element.select_one("h1,h2,h3,h4,h5,h6") is None:
        level = element.attr("aria-level")
        element.tag = f"h{level}" if level in ("1", "2", "3", "4", "5", "6") else "h2"


def _rename(element: Element) -> None:
    if element.tag in _NEUTRAL and _STOOD_FOR.fullmatch(tag := element.attr("data-as") or ""):
        element.tag = tag


def _join_lines(line: Element) -> None:
    """Code that is written as one div a line. Verse is too, but not in a box that is named for code."""
    box = line.parent
    if (
        type(box) is Element
        and box.tag == "div"
        and _HOLDS_CODE.search(box.attr("class") or "")
        and box.closest("pre") is None
    ):
        others = [one for one in box.children if type(one) is Element and not any(map(one.has_class, _LINES))]
        if all(one.has_class("ttc") or not one.text.strip() for one in others):  # Doxygen's tool tips
            box.tag = "pre"
            for node in [*others, *(one for one in box.children if type(one) is Text and one.data.isspace())]:
                node.extract()


def _prefer_source(script: Element) -> None:
    """MathJax 2 draws each formula just before its source, which reads better."""
    drawn, is_tex = script.previous_sibling, (script.attr("type") or "").startswith("math/tex")
    if is_tex and type(drawn) is Element and "MathJax" in (drawn.attr("class") or ""):
        drawn.attrs["hidden"] = ""


def _mark_tex(element: Element) -> None:
    """TeX that waits for MathJax or KaTeX to draw it."""
    if len(element) == 1 and type(element[0]) is Text and (tex := _DELIMITED_TEX.fullmatch(element.text)):
        source = Element("script", {"type": "math/tex"})
        source.text = next(filter(None, tex.groups()), "")
        element.clear()
        element.append(source)


def _read_drawing(drawing: Element) -> None:
    if type(formula := drawing.parent) is Element and formula.select_one("math") is None:
        formula.text = drawn_formula(drawing)


def _keep_signs(fraction: Element) -> None:
    """A wiki draws a fraction's bar, and gives the signs only to screen readers."""
    for sign in fraction.select(".sr-only"):
        sign.remove_class("sr-only")


def _make_table(table: Element) -> None:
    """Only the parts that lie straight inside one another are renamed, so the table stays well formed."""
    table.tag = "table"
    pending = [table]
    while pending:
        parent = pending.pop()
        allowed = ("td", "th") if parent.tag == "tr" else ("tbody", "tr")
        for child in parent.children:
            if type(child) is Element and child.tag in _NEUTRAL:
                tag = _TABLE_PARTS.get(child.attr("role") or "")
                if tag in allowed:
                    child.tag = tag
                    pending += [child] if tag in ("tbody", "tr") else []


def _unscramble(element: Element) -> None:
    """Cloudflare writes whatever looks like an e-mail address, even in code, as bytes XORed with the first."""
    try:
        key, *rest = bytes.fromhex(element.attr("data-cfemail") or "")
        element.text = address = bytes(byte ^ key for byte in rest).decode()
    except ValueError:
        return
    if element.tag == "a":
        element.attrs["href"] = f"mailto:{address}"


_REPAIRS = {
    "[data-cfemail]": _unscramble,
    "[data-as]": _rename,
    "[role=table],[role=heading],[role=paragraph]": _apply_role,
    "textarea[readonly]": _make_listing,
    'label[for*="tab" i]:first-of-type': frameworks.label_radio_tabs,
    ",".join(f"div.{name}:first-of-type" for name in _LINES): _join_lines,
    "script[id^=MathJax]": _prefer_source,
    ".math,.arithmatex": _mark_tex,
    ".katex-html": _read_drawing,
    ".frac,.sfrac": _keep_signs,
}
# Each class that a tree is searched for costs 1% of reading the page, so these are few, and tied to tags.
_PARTS_OF_CLASSES = "div[class*=line]:first-of-type,[class*=math],span.katex-html,span[class*=frac],ul.nav-tabs"
_ODD = ",".join([*(selector for selector in _REPAIRS if "." not in selector), "[role=tablist]", _PARTS_OF_CLASSES])
