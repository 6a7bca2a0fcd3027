"""A widened topic as text or Markdown."""

import re
import textwrap
from typing import Any

from hyperslice.text.words import printable

_HEADINGS = {
    "synonym": "Synonyms",
    "kind": "Kinds",
    "derived": "Derived words",
    "domain": "In its domain",
    "definition": "Defined by it",
    "ontology": "Below it in the ontology",
}


def expansion_text(record: dict[str, Any], *, limit: int | None, markdown: bool, width: int) -> str:
    """`limit` is the most terms to list for each relation."""

    def plain(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&|#]", r"\\\g<0>", text) if markdown else text

    def wrap(text: str, indent: str) -> str:
        return text if markdown else textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)

    sections = []
    for word in record["words"]:
        sections.append(f"# {plain(word['word'])}" if markdown else word["word"].upper())
        senses = []
        for sense in word["senses"]:
            line = f"{plain(word['word'])}#{sense['sense']}: {plain(sense['definition'])}"
            mark = ("- **used** " if markdown else "* ") if sense["chosen"] else ("- " if markdown else "  ")
            senses.append(wrap(mark + line, "    "))
        sections.append("\n".join(senses))
        for relation, heading in _HEADINGS.items():
            if terms := word["relations"].get(relation):
                listed = ", ".join(f"{plain(term)} {record['terms'][term]:.2g}" for term in terms[:limit])
                more = ", ..." if terms[limit or len(terms) :] else ""
                heading = f"{heading} ({len(terms):,})"
                sections.append(wrap(f"{f'**{heading}**' if markdown else heading}: {listed}{more}", "  "))
    count = len(record["terms"])
    return printable("\n\n".join([*filter(None, sections), f"{count:,} term{'s' * (count != 1)} in all."]))
