"""What an element's tag, role and names suggest that it is. These are only hints: main_text.py weighs them."""

import re
from functools import lru_cache

from hyperslice.core.memo import Memo
from hyperslice.page.blocks import Box
from hyperslice.page.html.visibility import is_part_of_panel

_TAGS = {
    "nav": "navigation",
    "footer": "footer",
    "aside": "sidebar",
    "header": "header",
    "form": "form",
    "search": "form",
    "dialog": "dialog",
    "figcaption": "caption",
    "figure": "caption",
    "noscript": "script notice",
}
_ROLES = {
    **dict.fromkeys(("navigation", "menu", "menubar", "toolbar"), "navigation"),
    **dict.fromkeys(("dialog", "alertdialog"), "dialog"),
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "sidebar",
    "search": "form",
}
# In order of precedence, where one element has the words of several.
_WORDS = {
    "consent": "cookie cookies consent gdpr onetrust cookiebot cybot cmplz",
    "dialog": "modal popup popupmenu popover lightbox drawer offcanvas minicart",
    "comments": "comment comments commentlist disqus respond comentarios",
    "advertisement": (
        "ad ads advert adverts advertisement advertising adsense adslot dfp sponsor sponsored outbrain taboola"
    ),
    "related": (
        "related relatedposts recommended recommendations recirc recirculation popular trending upsell upsells "
        "morestories readmore promo recently"
    ),
    "sharing": (
        "share shares sharing sharedaddy sharebar social socials addthis addtoany likes follow vote votes reactions"
    ),
    "sign-up": "newsletter subscribe subscription signup optin mailchimp login paywall",
    "footer": "footer navfooter colophon copyright",
    "navigation": (
        "nav navbar navigation navheader docnav menu menus megamenu submenu mainmenu breadcrumb breadcrumbs crumbs "
        "pagination pager paging toolbar topbar skip dropdown facets facet filters actions controls"
    ),
    "sidebar": "sidebar sphinxsidebar aside rail",
    "signature": "signature userinfo userstats postprofile extras",
    "reviews": "reviews review",
    "byline": (
        "byline author authors bio dateline timestamp date meta postmeta metadata tags tag published posted cta print"
    ),
    "small print": "disclaimer disclaimers disclosure disclosures legalese fineprint smallprint",
    "caption": "caption captions credit credits gallery slideshow photo",
    "header": "header masthead",
    "hidden": "hidden noprint nocontent tooltip",
}
_REASONS = {word: (rank, reason) for rank, (reason, words) in enumerate(_WORDS.items()) for word in words.split()}
_WORD_BYTES = frozenset(word.encode() for word in (*_REASONS, "none"))
_LETTERS_ONLY = bytes(byte if chr(byte).islower() else ord(" ") for byte in range(256))
# The words of side-bar, sideBar and SIDE_BAR. Two letters count only alone or first: generated names are full of them.
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}(?![a-z])|(?<![A-Za-z\d])[Aa]d(?![a-z\d])")
# Names that tell an element's topic, state or style, not its part in the page: tag-cookies, has-sidebar, md:hidden,
# field--label-hidden, bodyAndFooter.
_NOT_A_PART = re.compile(
    r"(?:tag|category|author|topic|is|not|type|format|product_\w+|overflow|hidden)[-_](?!bio|box|info|list|desc|name)"
    r"|.*(?:[:\[]|embed|(?:\b|_)(?:with|has|no|and|label)[-_]|[a-z](?:With|And)[A-Z])"
)
_NOTE = re.compile(
    r"(?<![a-z])(?:(?:foot|end|side)?notes?|callout|admonition|warning|caution|danger|important|attention|alert|tip)(?![a-z])",
    re.IGNORECASE,
)
_LONGEST_NOTE = 10  # blocks
_OWN_IDS = frozenset({"section", "dt", "dd", "p", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6"})
_HEADINGS = {
    "related": (
        r"(?:related|similar|recommended|popular|trending|more) (?:products?|items|posts|articles|stories|topics"
        r"|threads|news|content|for you|like this|from .*)|related"
        r"|you (?:may|might)(?: also)? (?:like|love|enjoy|be interested).*"
        r"|(?:customers|people|shoppers) .*(?:bought|viewed).*|frequently bought together|recently viewed.*|read next"
        r"|most (?:read|popular)|complete the look|pairs well with|(?:noticias|artículos|productos) relacionad[oa]s"
        r"|te puede interesar|(?:artikel|berita|produk) terkait|관련 ?(?:기사|글|상품)"
    ),
    "reviews": r"(?:customer |product |ratings (?:&|and) )?reviews(?: \(\d+\))?",
    "comments": r"leave a (?:reply|comment).*|\d+ (?:comments|responses)|deja (?:un comentario|una respuesta).*",
    "sharing": r"share (?:this|on)(?: \w+)?|follow us.*",
    "sign-up": r"(?:subscribe to|sign up (?:for|to)|join) (?:our|the) .*(?:newsletter|list).*",
}
_HEADING = re.compile("|".join(f"({pattern})" for pattern in _HEADINGS.values()))


def name_words(names: str) -> list[bytes]:
    """The runs of letters in a class attribute or an id, in lower case. As bytes, they are found soonest."""
    return names.encode().lower().translate(_LETTERS_ONLY).split()


def _has_no_hint(names: str) -> bool:
    """A quick test that settles most names. Capitals may part words, so a name with some needs the slow one."""
    return names.islower() and _WORD_BYTES.isdisjoint(name_words(names))


@lru_cache(maxsize=20_000)
def _ranked(name: str) -> tuple[int, str] | None:
    name = "hidden" if name == "d-none" else name[:100]
    if _has_no_hint(name):
        return None
    found = [_REASONS[word] for word in map(str.lower, _NAME_PARTS.findall(name)) if word in _REASONS]
    return min(found) if found and not _NOT_A_PART.match(name) else None


def _name_hint(names: str) -> str | None:
    """The hint in a class attribute or an id."""
    if _has_no_hint(names):
        return None
    found = list(filter(None, map(_ranked, names.split())))
    return min(found)[1] if found else None


def find_hints(boxes: list[Box]) -> dict[Box, str]:
    """The kind of page furniture that each box looks like, if any, outer boxes first."""
    hints, notes = {}, set[Box]()
    named = Memo(_name_hint)  # pages repeat their classes, so each is read once
    with_role = set(boxes[-1].element.select("[role]"))
    settled = boxes[-1].end  # where the last menu begins; the boxes inside it come next, and need no hint
    for box in reversed(boxes):
        if box.start >= settled:
            continue
        tag, name = box.tag, box.name
        found = named[box.classes or ""]
        if name and not found and len(name) < 40 and (tag not in _OWN_IDS or name == "comments"):
            found = named[name]
        if (tag == "aside" or found == "sidebar") and _is_note(box):
            notes.add(box)
            continue
        if found in ("sidebar", "hidden") and (
            box.parent in notes or (found == "hidden" and is_part_of_panel(box.element))
        ):
            notes.update([box] * (box.parent in notes))
            continue
        if tag in _TAGS and (not found or tag in ("nav", "footer")):
            found = _TAGS[tag]
            if tag == "footer" and box.parent and box.parent.tag in ("blockquote", "figure"):
                continue  # who said it
            if tag == "nav" and 2 * (box.end - box.start) < boxes[-1].end:
                settled = box.start
        elif box.element in with_role and (role := box.element.attr("role")):
            found = _ROLES.get(role, None if role == "main" else found)
        if found and tag not in ("", "html", "body", "main"):
            hints[box] = found
    return hints


def _is_note(box: Box) -> bool:
    """Whether a side box is a note or a warning, by its names or by the word that it opens with."""
    element = box.element
    if _NOTE.search(f"{box.classes} {element.attr('role')} {element.attr('aria-label')}"):
        return box.tag == "aside" or box.end - box.start < _LONGEST_NOTE
    return box.end - box.start < _LONGEST_NOTE and bool(_NOTE.match(element.text.lstrip()[:20]))


def is_declared(box: Box) -> bool:
    """Whether the hint comes from a tag or a role that has no other use, and not from a mere name."""
    by_role = _ROLES.get(box.element.attr("role") or "")
    return box.tag in ("nav", "dialog") or by_role in ("navigation", "dialog", "footer")


def heading_hint(text: str) -> str | None:
    """The kind of furniture that a heading announces, if any."""
    match = _HEADING.fullmatch(text.lower().rstrip(":.…!")) if len(text) < 70 else None
    return list(_HEADINGS)[match.lastindex - 1] if match and match.lastindex else None
