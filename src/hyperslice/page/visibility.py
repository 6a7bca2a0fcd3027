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
        "headerlink",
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


class UnseenClasses(dict[str, bool]):
    """Whether a class attribute hides its element. Pages repeat their classes, so each is judged once."""

    def __missing__(self, classes: str) -> bool:
        unseen = self[classes] = not _UNSEEN_CLASSES.isdisjoint(classes.split())
        return unseen


@dataclass(slots=True)
class Styles:
    hidden: set[Element] = field(default_factory=set)
    block: set[Element] = field(default_factory=set)
    preformatted: set[Element] = field(default_factory=set)

    def declare(self, elements: list[Element], declarations: str) -> None:
        for match in _DECLARATION.finditer(declarations.lower()):
            getattr(self, match.lastgroup or "").update(elements)


def read_styles(root: Element) -> Styles:
    styles = Styles()
    for selector, declarations in _plain_rules(root) if root.tag == "html" else ():
        styles.declare(root.select(selector), declarations)
    for element in root.select("[hidden],[style]"):
        state = element.attr("hidden")
        if state is None:
            styles.declare([element], element.attr("style") or "")
        elif state.lower() != "until-found" and not (element.attr("id") or "").startswith("S:"):
            styles.hidden.add(element)  # but not a folded section, or a part that React streams in and then shows
    if styles.hidden:
        styles.hidden.difference_update(_cloaks(root, styles.hidden), root.select("body,.mwe-math-mathml-a11y"))
    return styles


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
