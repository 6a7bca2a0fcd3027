"""The forms of a page that are plainly search boxes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from hyperslice.page.dom import Element
from hyperslice.page.model import Page

SEARCH_WORD = re.compile(
    r"search|buscar|b[uú]squeda|buscador|recherche|suche|cerca|zoek|pesquis|szukaj|\bcari\b|pencarian|поиск|검색|検索|搜索",
    re.IGNORECASE,
)
USUAL_FIELDS = ("q", "s", "query", "search", "keys", "keyword", "keywords", "terms", "searchterm", "search_query")
_OTHER_PURPOSE = re.compile(
    r"subscri|newsletter|log-?(in|out)|sign-?(in|up)|regist|cart\b|checkout|(?<![a-z])(add|save|create|edit|delete|remove"
    r"|vote|send|alert|replace)(?![a-z])",
    re.IGNORECASE,
)
_COMMANDS = ("action", "do", "op", "cmd", "mode", "task")
_NOT_TYPED = ("hidden", "submit", "image", "button", "reset", "checkbox", "radio")
_MOST_FORMS = 20


@dataclass(frozen=True, slots=True)
class SearchForm:
    action: str
    field: str
    others: list[tuple[str, str]]
    """What else a browser would send."""
    encoding: str
    has_action: bool
    """A form without one is often only for scripts."""

    def url(self, words: str) -> str:
        pairs = [*self.others, (self.field, words)]
        return f"{self.action}?{urlencode(pairs, encoding=self.encoding, errors='xmlcharrefreplace')}"


def search_forms(page: Page) -> list[SearchForm]:
    return [found for form in page.root.select("form")[:_MOST_FORMS] if (found := _search_form(form, page))]


def _kind(control: Element) -> str:
    return (control.attr("type") or {"input": "text", "button": "submit"}.get(control.tag, control.tag)).lower()


def _search_form(form: Element, page: Page) -> SearchForm | None:
    controls = [one for one in form.select("input,button,select,textarea") if one.attr("disabled") is None]
    typed = [one for one in controls if one.tag != "select" and _kind(one) not in _NOT_TYPED]
    button = next((one for one in controls if _kind(one) == "submit"), Element("button"))
    method = button.attr("formmethod") or form.attr("method") or "get"
    if method.lower() != "get" or len(typed) != 1 or _kind(box := typed[0]) not in ("search", "text"):
        return None
    written = (button.attr("formaction") or form.attr("action") or "").strip().partition("#")[0]
    action, field = page.addresses[written] if written else page.url, box.attr("name")
    others = [pair for one in controls if one is not box and (pair := _sent(one, is_default=one == button))]
    commands = [written, button.text, button.attr("value"), *(value for name, value in others if name in _COMMANDS)]
    names = [part.attr(name) for part in (form, box) for name in ("id", "class", "name", "placeholder", "aria-label")]
    does, said = (" ".join(filter(None, texts))[:2000] for texts in (commands, commands + names))
    is_search = _kind(box) == "search" or form.closest('search,[role="search"]') is not None or SEARCH_WORD.search(said)
    if not (action and field and (is_search or field == "q")) or _OTHER_PURPOSE.search(does):
        return None
    return SearchForm(re.split("[?#]", action)[0], field, others, _encoding(form, page), bool(written))


def _sent(control: Element, *, is_default: bool) -> tuple[str, str] | None:
    name, kind, value = control.attr("name"), _kind(control), control.attr("value")
    if name and kind == "select" and (options := control.select("option[selected]") or control.select("option")):
        return name, options[0].text.strip() if (value := options[0].attr("value")) is None else value
    if name and kind in ("checkbox", "radio") and control.attr("checked") is not None:
        return name, "on" if value is None else value
    return (name, value or "") if name and (kind == "hidden" or is_default) else None


def _encoding(form: Element, page: Page) -> str:
    """A browser sends a form in the encoding of its page."""
    meta = page.root.select_one("meta[charset]")
    types = f"{page.headers.get('content-type')};{page.metadata.meta.get('content-type')}"
    labels = [
        form.attr("accept-charset"),
        *re.findall(r"charset=([\w-]+)", types),
        meta.attr("charset") if meta is not None else None,
    ]
    label = next(filter(None, labels), "utf-8").split()[0]
    with suppress(LookupError, ValueError):
        return label if "a".encode(label) == b"a" else "utf-8"
    return "utf-8"
