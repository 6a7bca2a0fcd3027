"""The records of `inspect` and `rank` in each format. Those of `inspect` are written as they come."""

from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any, Self, TextIO

from hyperslice.reports import measures_html, measures_text, measures_xml
from hyperslice.reports.csv_output import CsvWriter
from hyperslice.reports.document import html_frame
from hyperslice.reports.measures_csv import measures_row
from hyperslice.reports.read import json_line


class MeasuresReport:
    """`by` names what the pages were ranked by. Without it, the report is that of `inspect`."""

    def __init__(
        self, output: str, stream: TextIO, *, by: Sequence[str] = (), title: str = "Pages", colour: bool = False
    ) -> None:
        self._output = output
        self._stream = stream
        self._by = by
        self._colour = colour
        self._csv = CsvWriter(stream, measures_row)
        self._ranked: list[dict[str, Any]] = []
        self._written = 0
        frames = {"json": ("[", "\n]\n"), "xml": (measures_xml.OPENING, measures_xml.CLOSING)}
        self._opening, self._closing = (
            html_frame("measures", title) if output == "html" else frames.get(output, ("", ""))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        if fault and not self._written:
            return
        if self._output == "csv":
            self._csv.flush()
        self._write("")
        if self._ranked:
            self._write_ranking()
        self._stream.write(self._closing)

    def write(self, record: dict[str, Any]) -> None:
        if self._by and self._output in ("text", "markdown", "html"):
            self._ranked.append(record)
        elif self._output == "csv":
            self._csv.write(record)
        elif text := self._page(record):
            self._write(text)
            self._written += 1

    def _write(self, text: str) -> None:
        self._stream.write(self._opening + text)
        self._opening = ""

    def _page(self, record: dict[str, Any]) -> str:
        gap = "\n" if self._written else ""
        match self._output:
            case "jsonl":
                return json_line(record) + "\n"
            case "json":
                return ("," if self._written else "") + "\n" + json_line(record)
            case "xml":
                return measures_xml.page_xml(record, self._written + 1)
            case "html":
                return measures_html.page_html(record)
            case _ if "error" in record:  # standard error has the reason
                return ""
            case "markdown":
                return gap + measures_text.page_markdown(record)
            case _:
                return gap + measures_text.page_text(record, colour=self._colour)

    def _write_ranking(self) -> None:
        if self._output == "text":
            measures_text.print_ranking(self._ranked, self._by, self._stream)
        elif self._output == "markdown":
            self._write(measures_text.ranking_markdown(self._ranked, self._by))
        else:
            self._write(measures_html.ranking_html(self._ranked, self._by))
            self._stream.writelines(map(measures_html.page_html, self._ranked))


def render(records: Iterable[dict[str, Any]], output: str, *, by: Sequence[str] = (), title: str = "Pages") -> str:
    """The whole report as one string."""
    stream = StringIO()
    with MeasuresReport(output, stream, by=by, title=title) as report:
        for record in records:
            report.write(record)
    return stream.getvalue()
