"""Which elements a reader does not see, as far as the markup alone tells."""

import re

from hyperslice.page.dom import Element

_HIDING_STYLE = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|text-indent)\s*:\s*-\d{4,}px)",
    re.IGNORECASE,
)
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
    }
)


class UnseenClasses(dict[str, bool]):
    """Whether a class attribute hides its element. Pages repeat their classes, so each is judged once."""

    def __missing__(self, classes: str) -> bool:
        unseen = self[classes] = not _UNSEEN_CLASSES.isdisjoint(classes.split())
        return unseen


def hidden_elements(root: Element) -> set[Element]:
    """The elements under `root` that their own attributes hide."""
    hidden = set()
    for element in root.select("[hidden],[style]"):
        state = element.attr("hidden")
        if state is None:
            if not _HIDING_STYLE.search(element.attr("style") or ""):
                continue
        elif state.lower() == "until-found" or (element.attr("id") or "").startswith("S:"):
            continue  # a folded section, or a part that React streams in hidden and then shows
        if "mwe-math-mathml" not in (element.attr("class") or ""):
            hidden.add(element)
    return hidden - _cloaks(root, hidden)


def _cloaks(root: Element, hidden: set[Element]) -> set[Element]:
    """Those that hide the whole page, which they do only until scripts have run."""
    first = (root.select_one("h1") or root.select_one("p")) if hidden and root.tag == "html" else None
    around = [element for element in first.ancestors if type(element) is Element and element in hidden] if first else []
    if around and len(around[0].select("p,a")) >= 0.9 * len(root.select("p,a")):
        return set(around)
    return {element for element in hidden if element.tag == "body"}
