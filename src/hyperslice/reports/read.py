"""The records of `read` as text, Markdown, JSON, CSV or HTML, each written as it comes."""

import json
import re
from itertools import groupby
from typing import Any, Self, TextIO

from hyperslice.reports.csv_output import CsvWriter
from hyperslice.reports.document import html_frame, render_html
from hyperslice.text.words import printable

_DETAILS = ("author", "published", "language")
_FURTHER = ("hot", "relevance", "depth", "headings", "tables", "structured")
# Legal in JSON, but they steer a terminal or look like line ends to some readers.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FIRST_HEADING = re.compile(r"# [^\n]*\n*")


def json_line(record: object, indent: int | None = None) -> str:
    line = json.dumps(record, ensure_ascii=False, indent=indent)
    return line if line.isprintable() else _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


class ReadReport:
    """`fields` are those the user chose, if any; the attribute holds the ones that the format then needs."""

    def __init__(self, output: str, fields: tuple[str, ...] | None, stream: TextIO, *, colour: bool = False) -> None:
        if fields is None and output not in ("json", "jsonl"):
            fields = ("url", "title", "author", "published", "text" if output in ("text", "csv") else "markdown")
        elif fields and output == "markdown" and "text" in fields and "markdown" not in fields:
            output = "text"
        self.fields = fields
        self._output = output
        self._stream = stream
        self._colour = colour
        self._ending: str | None = None
        self._pages = 0
        self._csv = CsvWriter(stream, _row) if output == "csv" else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        if fault is None and self._ending is None:
            self._begin("hyperslice read")
        if fault is None and self._csv:
            self._csv.flush()
        self._stream.write(self._ending or "")

    def write(self, record: dict[str, Any]) -> None:
        if self._ending is None:
            self._begin(record.get("title") or "hyperslice read")
        if self._csv:
            self._csv.write(record)
        elif self._output == "jsonl":
            self._stream.write(json_line(record) + "\n")
        elif self._output == "json":
            self._stream.write((",\n" if self._pages else "\n") + json_line(record))
        elif self._output == "html":
            self._stream.write(_html(self._shown(record)))
        elif "error" in record:  # standard error has the reason
            return
        elif self._output == "markdown":
            self._stream.write(("\n---\n\n" if self._pages else "") + printable(_markdown(self._shown(record))))
        else:
            rule = f"\n{self._style('─' * 60, '2')}\n\n" if self._pages else ""
            self._stream.write(rule + self._text(self._shown(record)))
        self._pages += 1

    def _begin(self, title: str) -> None:
        opening, self._ending = ("[", "\n]\n") if self._output == "json" else ("", "")
        if self._output == "html":
            opening, self._ending = html_frame("read", title, heading=False)
        self._stream.write(opening)

    def _shown(self, record: dict[str, Any]) -> dict[str, Any]:
        hidden = "error" not in record and self.fields is not None and "url" not in self.fields
        return {
            name: value
            for name, value in record.items()
            if value not in (None, "", []) and not (hidden and name == "url")
        }

    def _style(self, text: str, code: str = "") -> str:
        text = printable(text)
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour and code and text else text

    def _text(self, record: dict[str, Any]) -> str:
        title, body = record.get("title", ""), record.get("text") or record.get("markdown", "")
        details = " · ".join(record[name] for name in ("url", *_DETAILS) if name in record)
        head = (self._style(title, "1"), self._style(details, "2"), self._style(record.get("description", ""), "3"))
        parts = ["\n".join(filter(None, head)), self._style(body.removeprefix(f"{title}\n\n"))]
        parts += [self._style(f"{name}: {value}") for name, value in _further(record)]
        links = record.get("links", ())
        parts.append("\n".join(self._style(f"{link['url']}  {link['text']}".rstrip()) for link in links))
        for reason, texts in _dropped(record):
            lines = (self._style(f"  {text}", "2") for text in texts)
            parts.append("\n".join([self._style(f"Dropped: {reason}", "33"), *lines]))
        return _joined(parts)


def _row(record: dict[str, Any]) -> dict[str, Any]:
    row = {name: json_line(value) if isinstance(value, list | dict) else value for name, value in record.items()}
    row.pop("redirected_from", None)
    row.pop("error_kind", None)
    return row | {"error": row.pop("error", None)}


def _further(record: dict[str, Any]) -> list[tuple[str, str]]:
    """The fields that have no form but JSON."""
    return [(name, json_line(record[name])) for name in _FURTHER if name in record]


def _joined(parts: list[str]) -> str:
    return "\n\n".join(part.rstrip("\n") for part in parts if part) + "\n"


def _dropped(record: dict[str, Any]) -> list[tuple[str, list[str]]]:
    """Each run of blocks that were dropped for one reason, with their texts on one line each."""
    runs = groupby(record.get("dropped", ()), lambda block: block["reason"])
    return [(reason, [" ".join(block["text"].split()) for block in blocks]) for reason, blocks in runs]


def _markdown(record: dict[str, Any]) -> str:
    from hyperslice.page.render.inline import escape

    def line(text: str) -> str:
        """Escaped, and with nothing at its start that would make it a heading, a list or a quotation."""
        return re.sub(r"^(\d+(?=[.)])|(?=[#>+=-]))", r"\1\\", escape(" ".join(text.split())))

    def address(url: str) -> str:
        return re.sub(r"[\s<>]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)

    body = record.get("markdown") or line(record.get("text", ""))
    heading = f"# {line(record['title'])}" if "title" in record else ""
    if heading and (own := _FIRST_HEADING.match(body)):
        heading, body = own[0], body[own.end() :]
    details = [f"<{address(record['url'])}>"] if "url" in record else []
    details += [line(record[name]) for name in _DETAILS if name in record]
    parts = [heading, " · ".join(details), line(record.get("description", "")), body]
    parts += [f"**{name}:** {line(value)}" for name, value in _further(record)]
    parts.append(
        "\n".join(f"- <{address(link['url'])}> {line(link['text'])}".rstrip() for link in record.get("links", ()))
    )
    for reason, texts in _dropped(record):
        parts += [f"**Dropped: {line(reason)}**", "\n".join(f"- {line(text)}" for text in texts)]
    return _joined(parts)


def _html(record: dict[str, Any]) -> str:
    from hyperslice.page.render.safe_html import markdown_html

    if "error" in record:
        return render_html("read_page", record=record)
    content = {name: value for name, value in record.items() if name not in ("dropped", "text")}
    body = markdown_html(_markdown(content))
    # The page loads nothing from elsewhere, so a picture is shown as a link to it.
    body = re.sub(r"<img\b(?:[^>\"]|\"[^\"]*\")*>", _image_link, body)
    return render_html("read_page", record=record, sanitised=body, dropped=_dropped(record))


def _image_link(tag: re.Match[str]) -> str:
    """The sanitiser writes attributes in double quotes, in which only < and > may be left unescaped."""
    values = dict(re.findall(r'\s([\w-]+)="([^"]*)"', tag[0].replace("<", "&lt;").replace(">", "&gt;")))
    label = f"[image: {values['alt']}]" if values.get("alt") else "[image]"
    return f'<a class="faint" href="{values["src"]}">{label}</a>' if "src" in values else label
