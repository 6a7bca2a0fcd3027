"""Javadoc's lists of members and types. In a library with modules, the list of packages says where each lies."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from hyperslice.core.resource import Resource
from hyperslice.discover.indexes.embedded import items_after
from hyperslice.discover.suggestion import Guide, Inquiry, Leads, Suggestion


def guide(root: str, inquiry: Inquiry) -> Guide:
    def listing(name: str, modules: dict[str, str]) -> Guide:
        read = partial(read_names, name, modules) if name != "package" else read_packages
        return Guide(f"{root}{name}-search-index.js", read, kind="index", label="Javadoc")

    def read_packages(resource: Resource) -> Leads:
        return [listing("member", {entry["l"]: entry["m"] for entry in _entries(resource) if "m" in entry})]

    def read_names(name: str, modules: dict[str, str], resource: Resource) -> Leads:
        pages: dict[str, Suggestion] = {}
        members = []
        for entry in (entry for entry in _entries(resource) if "p" in entry):
            owner = entry.get("c", entry["l"])
            folders = [entry.get("m") or modules.get(entry["p"]), *entry["p"].replace("<Unnamed>", "").split(".")]
            url = root + "/".join(filter(None, [*folders, f"{owner}.html"]))
            pages.setdefault(url, Suggestion(url, owner))
            if "c" in entry and inquiry.matches(member := entry["l"].partition("(")[0]):
                members.append(Suggestion(f"{url}#{entry.get('u', entry['l'])}", member, text=member))
        # Only a type without members is missing from the list of members.
        enough = name == "type" or members or any(inquiry.matches(page.label) for page in pages.values())
        return [*pages.values(), *members, *([] if enough else [listing("type", modules)])]

    has_modules = any(link.url.endswith("/module-summary.html") for link in inquiry.page.links)
    return listing("package" if has_modules or inquiry.page.url.endswith("/module-summary.html") else "member", {})


def _entries(resource: Resource) -> Iterator[dict[str, Any]]:
    return items_after(r"SearchIndex\s*=\s*\[", resource.body.decode(errors="replace"))
