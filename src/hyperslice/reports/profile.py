"""A profile's summary as text, as Markdown, or drawn in HTML, and what the commands that change it say."""

from collections.abc import Mapping
from typing import Any

from hyperslice.reports.document import render_html
from hyperslice.reports.measures_facts import counted
from hyperslice.reports.sections import Section, render_sections

Summary = Mapping[str, Any]

_TITLE = "Your interests"
_MOST_SITES = 15
_MOST_KEPT = 30


def profile_report(summary: Summary, output: str) -> str:
    """`output` is text, markdown or html."""
    overview, further = _overview(summary), _further_sections(summary)
    if output == "html":
        return render_html(
            "profile", title=_TITLE, summary=summary, overview=overview, sections=further, counted=counted
        )
    interests = [
        (interest["name"], str(interest["pages"]), ", ".join(term["term"] for term in interest["terms"][3:8]))
        for interest in summary["interests"]
    ]
    terms = [(term["term"], f"{term['weight']:.2f}") for term in summary["key_terms"]]
    sections = [
        Section(sentence=overview),
        Section("Interests", "", ("interest", "pages", "also"), interests),
        Section("Key terms", "", ("term", "weight"), terms),
        *further,
    ]
    return render_sections(_TITLE, sections, output)


def _overview(summary: Summary) -> str:
    if not summary["terms"]:
        return "The profile is empty."
    pages = f"{counted(summary['pages'], 'page')} from {counted(len(summary['sites']), 'site')}"
    span = "Pages never age out." if summary["days"] is None else f"A page counts for {summary['days']:g} days."
    return f"{pages}, updated {(summary['updated'] or 'never')[:10]}. {span}"


def _further_sections(summary: Summary) -> list[Section]:
    sites = [(site["site"], str(site["pages"])) for site in summary["sites"][:_MOST_SITES]]
    sections = [Section("Sites", "", ("site", "pages"), sites)] if sites else []
    if summary["kept"]:
        sections.insert(0, Section("Kept from older pages", ", ".join(summary["kept"][:_MOST_KEPT])))
    return sections


def size_line(result: Summary) -> str:
    return f"{result['path']} has {counted(result['pages'], 'page')} in {counted(result['interests'], 'interest')}."


def build_lines(result: Summary) -> list[str]:
    lines = []
    if result["skipped"]:
        lines.append(f"Skipped {_breakdown(result['skipped'])}.")
        if "private host" in result["skipped"] and not result["added"]:
            lines.append("To fetch private hosts too, give --allow-private.")
    if result["unreadable"]:
        lines.append(f"Could not fetch again {_breakdown(result['unreadable'])}.")
    if not result["added"]:
        return [*lines, "No page was added."]
    known = f" ({result['known']:,} already there)" if result["known"] else ""
    aged = f", and {result['expired']:,} aged out" if result["expired"] else ""
    return [*lines, f"Added {counted(result['added'], 'page')}{known}{aged}. {size_line(result)}"]


def _breakdown(counts: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts.items())
    return f"{counted(sum(counts.values()), 'page')} ({reasons})"


def forget_line(result: Summary) -> str:
    if not result["terms"] and not result["pages"]:
        return "The profile held nothing of that."
    pages = f" and {counted(result['pages'], 'page')}" if result["pages"] else ""
    return f"Forgot {counted(result['terms'], 'term')}{pages}."
