"""How elements are shown, or not, as far as the markup and a page's own short style sheets tell."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from hyperslice.page.dom import Element

_DECLARATION = re.compile(
    r"(?=[dvlw])(?<![\w-])(?:(?P<hidden>display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|left\s*:\s*-\d{4,}px)"
    r"|(?P<block>display\s*:\s*block)|(?P<preformatted>white-space\s*:\s*pre(?!-line)))"
)
_RULE = re.compile(r"(?:^|(?<=[{}]))([^{}]*+)([{}])")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)
_PANEL = re.compile(r"tabs?[-_]*(?:pane|content)|accordion|collaps|expand|faq|answer|spoiler", re.IGNORECASE)
_NOT_A_PANEL = re.compile(
    r"nav|menu|modal|dialog|popup|form|error|success|template|filter|cookie|footer", re.IGNORECASE
)
_OFF = frozenset({"hidden", "d-none", "is-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r":(?:block|flex|grid|inline|table)|\bd-\w\w-(?!none)")
_VEILED_PARTS = 20  # the fewest paragraphs, items and links that make the body of a page
_LONGEST_SHEET = 3000  # a longer one belongs to a framework, whose scripts show and hide at will
# Classes that mean one thing wherever they occur: text for screen readers, permalink signs, a formula's second form.
_UNSEEN_CLASSES = frozenset(
    {
        "sr-only",
        "visually-hidden",
        "visuallyhidden",
        "screen-reader-text",
        "screen-reader-only",
        "element-invisible",
        "show-for-sr",
        "a-offscreen",
        "headerlink",
        "footnote-backref",
        "reversefootnote",
        "data-footnote-backref",
        "mw-editsection",
        "katex-html",
        "MathJax_Preview",
        "mwe-math-fallback-image-inline",
        "mwe-math-fallback-image-display",
        "material-icons",
        "material-symbols-outlined",
        "tooltiptext",
    }
)


def is_unseen(classes: str) -> bool:
    """Whether a class attribute hides its element."""
    return not _UNSEEN_CLASSES.isdisjoint(classes.split())


@dataclass(slots=True)
class Styles:
    hidden: set[Element] = field(default_factory=set)
    block: set[Element] = field(default_factory=set)
    preformatted: set[Element] = field(default_factory=set)

    def declare(self, elements: list[Element], declarations: str) -> None:
        for match in _DECLARATION.finditer(declarations.lower()):
            getattr(self, match.lastgroup or "").update(elements)

    def unveil(self, veil: Element) -> None:
        """Show an element. If a style sheet hid it, show all that the sheets hid inside it too."""
        self.hidden.remove(veil)
        if not veil.matches("[hidden],[style]"):
            self.hidden.difference_update(veil.select("[class]:not([hidden],[style])"))


def read_styles(root: Element) -> Styles:
    styles = Styles()
    for selector, declarations in _plain_rules(root) if root.tag == "html" else ():
        styles.declare(root.select(selector), declarations)
    for element in root.select("[hidden],[style]"):
        state = element.attr("hidden")
        if state is None:
            style = (element.attr("style") or "").lower()
            if "displ" in style or "visib" in style or "white-" in style or "left" in style:
                styles.declare([element], style)
        elif state.lower() != "until-found" and not (element.attr("id") or "").startswith("S:"):
            styles.hidden.add(element)  # but not a folded section, or a part that React streams in and then shows
    if styles.hidden:
        styles.hidden.difference_update(_cloaks(root, styles.hidden))
        styles.hidden = {element for element in styles.hidden if not _is_read_anyway(element)}
    return styles


def _is_read_anyway(element: Element) -> bool:
    """Whether it is the body, a formula's source, or a tab or part of an accordion that a click opens."""
    if element.attr("role") == "tabpanel" or element.tag == "body" or element.has_class("mwe-math-mathml-a11y"):
        return True
    return element.tag in ("div", "section", "dd") and element.attr("role") != "tab" and is_part_of_panel(element)


def is_part_of_panel(element: Element) -> bool:
    """Whether it or its parent is named as a tab or an accordion, and not as a menu or a form."""
    parent = element.parent
    names = f"{element.attr('class')} {parent.attr('class') if type(parent) is Element else ''}"
    return bool(_PANEL.search(names)) and not _NOT_A_PANEL.search(names) and element.select_one("input") is None


def is_shown_when_wide(element: Element) -> bool:
    return bool(_SHOWN_WHEN_WIDE.search(element.attr("class") or ""))


def is_switched_off(element: Element) -> bool:
    """Whether a utility class hides it at every width of screen. Scripts may still show it, so this is only a hint."""
    classes = element.attr("class") or ""
    return not _OFF.isdisjoint(classes.split()) and not is_shown_when_wide(element) and not is_part_of_panel(element)


def find_veil(root: Element, hidden: set[Element]) -> Element | None:
    """The largest hidden part, if it is built like the body of a page and there is a script that could show it."""
    if not hidden or root.select_one("script") is None:
        return None
    sizes = {
        element: len(element.select("p,li,a,h2,h3,tr")) for element in root.select("div,main") if element in hidden
    }
    for element in sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]:
        names = f"{element.attr('class')} {element.attr('id')} {element.attr('role')}"
        is_frame = _NOT_A_PANEL.search(names) or element.closest("nav,header,footer,aside") is not None
        if sizes[element] >= _VEILED_PARTS and not is_frame:
            return element
    return None


def _plain_rules(root: Element) -> Iterator[tuple[str, str]]:
    """The rules that need no cascade: outside any @media, for one class or id that no other rule names."""
    sheets = ""
    for element in root.iter_elements("style"):
        if element.attr("media") in (None, "all", "screen"):
            sheets += element.text
            if len(sheets) > _LONGEST_SHEET:
                return
    sheets = _COMMENT.sub("", sheets)
    mentions = Counter(_NAME.findall(sheets))
    opened: list[str] = []
    for text, brace in _RULE.findall(sheets):
        if brace == "{":
            opened.append(text)
        elif opened and (selectors := opened.pop()) and not opened and _DECLARATION.search(text.lower()):
            for selector in map(str.strip, selectors.split(",")):
                name = _NAME.fullmatch(selector.lstrip("abcdefghijklmnopqrstuvwxyz"))
                if name and mentions[name[0]] == 1:
                    yield selector, text


def _cloaks(root: Element, hidden: set[Element]) -> list[Element]:
    """Those that hide the whole page, which they do only until scripts have run."""
    first = (root.select_one("h1") or root.select_one("p")) if root.tag == "html" else None
    around = [element for element in first.ancestors if type(element) is Element and element in hidden] if first else []
    return around if around and len(around[0].select("p,a")) >= 0.9 * len(root.select("p,a")) else []
