"""The blocks of an HTML page, with its content chosen. A page that yields little gets a second look."""

from hyperslice.page.blocks import Layout
from hyperslice.page.content.genre import SMALL_PAGE
from hyperslice.page.content.main_text import OUTSIDE, choose_content
from hyperslice.page.dom import Element, parse_html
from hyperslice.page.html.embedded_body import embedded_body
from hyperslice.page.html.mending import mend
from hyperslice.page.html.menus import find_menus, menus_set_aside
from hyperslice.page.html.visibility import Styles, find_veil, read_styles
from hyperslice.page.html.walk import walk

_LITTLE_CONTENT = 600  # characters


def html_layout(root: Element, url: str, *, with_menus: bool = True) -> Layout:
    """The content is the same with or without `with_menus`; only the dropped blocks differ."""
    mend(root)
    layout = _shown_layout(root, url, with_menus)
    if (size := _content_size(layout)) < _LITTLE_CONTENT and (body := embedded_body(root)):
        return _with_body(root, body, size) or layout
    return layout


def _with_body(root: Element, markup: str, shown: int) -> Layout | None:
    """With the text that scripts would put in as its content, if that is much more than what is `shown`."""
    article, body = parse_html(markup).select_one("body"), root.select_one("body")
    if article is None or body is None or len(article.text) < 1.5 * shown:
        return None
    article.tag = "article"
    body.append(article)
    layout = walk(root)
    box = next((box for box in layout.boxes if box.element == body[-1]), None)
    if box is None:
        return None
    for block in layout.blocks[: box.start]:
        block.dropped = "title" if block.level == 1 else OUTSIDE
    return layout


def _shown_layout(root: Element, url: str, with_menus: bool) -> Layout:
    styles = read_styles(root)
    menus = find_menus(root)
    layout = walk(root, styles=styles, skipped=() if with_menus else menus)
    if menus:
        with menus_set_aside(layout, menus if with_menus else set()) as rest:
            if len(rest.blocks) > SMALL_PAGE:
                choose_content(root, rest, url)
        if len(rest.blocks) > SMALL_PAGE and _content_size(rest) >= _LITTLE_CONTENT:
            return layout
        if not with_menus:
            layout = walk(root, styles=styles)
        for block in layout.blocks:  # the menus may be all that the page has to say
            block.dropped = None
    choose_content(root, layout, url)
    return _unveiled(root, url, layout, styles) or layout


def _unveiled(root: Element, url: str, layout: Layout, styles: Styles) -> Layout | None:
    """Some pages hide their content until a script has run. That shows in how little else they have."""
    size = _content_size(layout)
    if size >= _LITTLE_CONTENT or (veil := find_veil(root, styles.hidden)) is None:
        return None
    styles.unveil(veil)
    unveiled = walk(root, styles=styles)
    choose_content(root, unveiled, url)
    return unveiled if _content_size(unveiled) > _LITTLE_CONTENT + 2 * size else None


def _content_size(layout: Layout) -> int:
    return sum([len(block.text) for block in layout.blocks if not block.dropped])
