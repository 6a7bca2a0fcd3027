"""The one model of a page that every later step reads."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from hyperslice.core.urls import page_address
from hyperslice.page.blocks import Block, Layout, Link
from hyperslice.page.dom import Element, detect_language
from hyperslice.page.links import Addresses, find_frames, find_links, find_refresh, find_related, find_xml_links

if TYPE_CHECKING:
    from hyperslice.page.metadata import Metadata
    from hyperslice.page.render.markdown import MarkdownRenderer

__all__ = ["Block", "Link", "Page", "PageKind"]

PageKind = Literal["html", "xml", "text", "markdown", "pdf", "docx", "xlsx", "epub"]
T = TypeVar("T")

_LANGUAGE_TAG = re.compile(r"\s*([a-zA-Z]{2,3})(?:[-_,;\s]|$)")
_NOT_LANGUAGES = ("und", "zxx", "mul")
_AGENT_PREFIX = re.compile(r"\s*([\w-]+)\s*:(.*)")


class lazy(Generic[T]):
    """functools.cached_property without the lock that, before Python 3.12, all instances of a class share."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Page:
    """A parsed document. All but its blocks is worked out when first asked for. It holds no reference cycle."""

    def __init__(
        self,
        url: str,
        kind: PageKind,
        size: int,
        root: Element,
        layout: Layout,
        headers: dict[str, str],
        rendered: bool = False,
    ) -> None:
        self.url = url
        self.kind = kind
        self.size = size
        self.root = root
        self.layout = layout
        self.headers = headers
        self.rendered = rendered
        self.blocks = layout.blocks

    def content(self) -> list[Block]:
        """The blocks that are the page's own content."""
        return [block for block in self.blocks if block.dropped is None]

    def text(self) -> str:
        """The content as plain text: a blank line between blocks, and none inside a list or a table."""
        parts = []
        previous = None
        for block in self.content():
            parts += ["\n" if block.kind == previous and previous in ("row", "item") else "\n\n", block.text]
            previous = block.kind
        return "".join(parts[1:])

    def markdown(self) -> str:
        """The content as CommonMark with pipe tables."""
        return self.renderer.content()

    @lazy
    def addresses(self) -> Addresses:
        return Addresses(self.root, self.url)

    @lazy
    def renderer(self) -> "MarkdownRenderer":
        from hyperslice.page.render.markdown import MarkdownRenderer

        return MarkdownRenderer(self.layout, self.addresses, xml=self.kind == "xml")

    @lazy
    def links(self) -> list[Link]:
        if self.kind == "xml":
            return find_xml_links(self.root, self.addresses)
        return find_links(self.root, self.layout, self.addresses)

    def target(self, url: str) -> str:
        """The address of the page that one of its links leads to. Routes count where its scripts have run."""
        return page_address(url, routes=self.rendered)

    def related(self, relation: str, kind: str = "") -> list[str]:
        """The addresses that its head or its Link header gives as `rel`, if their media type holds `kind`."""
        return find_related(self.root, self.headers.get("link", ""), self.addresses, relation, kind)

    @lazy
    def frames(self) -> list[Link]:
        return find_frames(self.root, self.addresses)

    @lazy
    def refresh(self) -> tuple[float, str] | None:
        """The seconds after which the page sends its reader to another address, and that address."""
        return find_refresh(self.root, self.headers.get("refresh"), self.addresses)

    @lazy
    def _robots(self) -> set[str]:
        metas = self.root.select('meta[name="robots" i],meta[name="hyperslice" i]')
        directives = [meta.attr("content") or "" for meta in metas]
        for line in self.headers.get("x-robots-tag", "").splitlines():
            ours = True
            for directive in line.split(","):
                match = _AGENT_PREFIX.match(directive)
                if match and not match[1].lower().startswith(("max-", "unavailable_after")):
                    ours, directive = match[1].lower() == "hyperslice", match[2]
                if ours:
                    directives.append(directive)
        return set(re.findall(r"[\w-]+(?:\s*:\s*[\w-]+)?", ",".join(directives).lower()))

    @property
    def nofollow(self) -> bool:
        return not self._robots.isdisjoint(("nofollow", "none"))

    @property
    def noindex(self) -> bool:
        return not self._robots.isdisjoint(("noindex", "none"))

    @lazy
    def metadata(self) -> "Metadata":
        from hyperslice.page.metadata import read_metadata

        return read_metadata(self.root)

    @lazy
    def title(self) -> str:
        from hyperslice.page.metadata import read_title

        return read_title(self.root, self.blocks, self.metadata)

    @lazy
    def language(self) -> str | None:
        """The primary code, such as en: as the page or its header declares it, or else as its text suggests."""
        declared = [self.root.attr("lang"), self.root.attr("xml:lang")]
        if not any(declared):
            body, meta = self.root.select_one("body"), self.metadata.meta
            declared = [body.attr("lang") if body is not None else None, meta.get("content-language")]
            declared += [meta.get("dc.language"), meta.get("language"), self.headers.get("content-language")]
            declared.append(meta.get("og:locale"))
        for tag in declared:
            if tag and (match := _LANGUAGE_TAG.match(tag)) and match[1].lower() not in _NOT_LANGUAGES:
                return match[1].lower()
        prose = [block.text for block in self.content() or self.blocks if block.kind != "code"]
        return detect_language(" ".join(sorted(prose[:300], key=len, reverse=True)[:30]))
