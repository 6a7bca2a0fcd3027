"""Pages as files: Markdown with YAML front matter and relative links, tables as CSV, and llms.txt."""

import io
import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from hyperslice.core.events import Event, Notice, Record
from hyperslice.page.links import Addresses
from hyperslice.page.model import Page
from hyperslice.page.record import page_record
from hyperslice.page.render.inline import literal
from hyperslice.page.render.markdown import MarkdownRenderer
from hyperslice.reports.csv_output import write_table
from hyperslice.reports.read import json_line
from hyperslice.store.export_folder import ExportFolder
from hyperslice.text.words import printable

FRONT_MATTER = ("url", "title", "description", "language", "author", "published")
_LISTING = "llms.txt"
_MARK = "\ufdd3"  # a noncharacter, which tells a link's address from code that looks like one
_MARKED_LINK = re.compile(rf"\]\({_MARK}((?:[^\\)]|\\.)*)\)")
_LONGEST_NOTE = 200


class _Marked(Addresses):
    def __init__(self, page: Page) -> None:
        self._plain = page.addresses

    def __missing__(self, reference: str) -> str | None:
        return (url := self._plain[reference]) and _MARK + url


def export_record(page: Page, fields: tuple[str, ...]) -> dict[str, Any]:
    record = page_record(page, tuple(name for name in fields if name not in ("text", "markdown")))
    markdown = MarkdownRenderer(page.layout, _Marked(page), xml=page.kind == "xml").content()
    return record | {
        "markdown": markdown,
        "listed": [printable(page.title), printable(page.metadata.description or "")],
    }


def write_files(folder: ExportFolder) -> Iterator[Event]:
    """A Record for each staged page, and a Notice for each file that is not ours to overwrite."""
    for path, record in folder.staged():
        markdown, tables = _relative(record.pop("markdown"), path, folder), record.pop("tables", None) or []
        files = {f"{path[:-3]}.table-{number}.csv": _csv(table) for number, table in enumerate(tables, 1)}
        front = record | {"tables": list(map(posixpath.basename, files)) or None}
        lines = (f"{name}: {json_line(value)}\n" for name, value in front.items() if value not in (None, ""))
        files[path] = f"---\n{''.join(lines)}---\n\n{printable(markdown).strip()}\n"
        changes = {name: folder.write(name, text) for name, text in files.items()}
        yield from (_left(folder, name) for name, change in changes.items() if change == "left")
        yield Record({"url": record["url"], "file": str(folder.path / path), "change": changes[path]})
    entries = "".join(_entry(*page) for page in folder.listed())
    name = literal(folder.path.resolve().name or "Pages")
    if entries and folder.write(_LISTING, f"# {name}\n\n## Pages\n\n{entries}") == "left":
        yield _left(folder, _LISTING)


def _left(folder: ExportFolder, name: str) -> Notice:
    return Notice(
        f"{folder.path / name} was edited or is not ours, so it is left as it is: remove it to have it written"
    )


def _entry(path: str, title: str, description: str) -> str:
    note = f": {literal(description[:_LONGEST_NOTE])}" if description else ""
    return f"- [{literal(title or path)}]({quote(path)}){note}\n"


def _csv(table: dict[str, Any]) -> str:
    write_table(stream := io.StringIO(), [*filter(None, [table["header"]]), *table["rows"]])
    return stream.getvalue()


def _relative(markdown: str, path: str, folder: ExportFolder) -> str:
    def link(match: re.Match[str]) -> str:
        address, sign, fragment = match[1].partition("#")
        if (target := folder.path_of(re.sub(r"\\(.)", r"\1", address))) is None:
            return f"]({match[1]})"
        relative = "" if target == path and fragment else posixpath.relpath(f"/{target}", f"/{posixpath.dirname(path)}")
        return f"]({quote(relative)}{sign}{fragment})"

    return _MARKED_LINK.sub(link, markdown)
