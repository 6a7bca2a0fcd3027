"""Measured pages for a terminal, and as Markdown."""

import shutil
from collections.abc import Sequence
from typing import TextIO

from hyperslice.page.render.inline import escape
from hyperslice.reports import measures_facts as said
from hyperslice.reports.measures_facts import PageRecord
from hyperslice.reports.tables import markdown_table, text_table


def page_text(record: PageRecord, *, colour: bool) -> str:
    def styled(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    lines = [styled(said.one_line(record["title"]), "1")] if record["title"] else []
    lines.append(styled(said.address(record), "2"))
    width = max(50, min(shutil.get_terminal_size().columns, 120))
    lines += text_table(said.facts(record), (False, False), width, label_style="cyan" if colour else "")
    for term, rules in said.explanations(record):
        lines += [f"  {term}", *(styled(f"      {rule}", "2") for rule in rules)]
    return "\n".join(lines) + "\n"


def page_markdown(record: PageRecord) -> str:
    lines = [f"## {escape(said.one_line(record['title'] or 'Untitled'))}", "", f"<{said.address(record)}>", ""]
    lines += [f"- **{escape(label)}:** {escape(value)}" for label, value in said.facts(record)]
    for term, rules in said.explanations(record):
        lines += [f"- Term {escape(term)}", *(f"  - {escape(rule)}" for rule in rules)]
    return "\n".join(lines) + "\n"


def ranking_markdown(records: Sequence[PageRecord], by: Sequence[str]) -> str:
    rows = []
    for record in records:
        link = f"[{escape(said.label(record))}](<{said.address(record)}>)"
        rows.append([*said.ranking_cells(record, by), link, escape(said.ranking_note(record))])
    warning = said.ranking_warning(records, by)
    return markdown_table([*said.ranking_columns(by), "page", "note"], rows) + (warning and f"\n{warning}\n")


def print_ranking(records: Sequence[PageRecord], by: Sequence[str], stream: TextIO) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from hyperslice.reports.console import OutputConsole

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in said.ranking_columns(by):
        table.add_column(Text(column), justify="right", no_wrap=True)
    table.add_column("page", overflow="fold")
    for record in records:
        url = said.address(record)
        lines = [
            Text(said.one_line(record.get("title") or ""), "bold"),
            Text(url, f"cyan link {url}" if url.startswith(("http:", "https:", "file:")) else ""),
            Text(said.ranking_note(record), "yellow" if "unranked" in record else "dim"),
        ]
        table.add_row(*map(Text, said.ranking_cells(record, by)), Text("\n").join(line for line in lines if line))
    OutputConsole(file=stream).print(table)
    if warning := said.ranking_warning(records, by):
        stream.write(f"\n{warning}\n")
