"""A profile's summary as text, as Markdown, or drawn in HTML, and what the commands that change it say."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from hyperslice.reports.document import html_document
from hyperslice.reports.measures_facts import counted
from hyperslice.reports.sections import Section, render_sections, section_html

Summary = Mapping[str, Any]

_TITLE = "Your interests"
_MOST_SITES = 15
_MOST_KEPT = 30
_STYLE = """
.interests { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem; margin: 1rem 0 }
.interests .card { margin: 0 } .interests h3 { margin: 0; font-size: 1.05rem } .interests p { margin: .4rem 0 0 }
.track { background: var(--code); border-radius: 4px; height: .5rem; margin: .6rem 0 }
.bar { background: var(--accent); border-radius: 4px; height: .5rem; min-width: 2px }
.cloud span { margin-right: .25em; display: inline-block; overflow-wrap: anywhere }
.terms { columns: 20rem; column-gap: 2.5rem }
.terms > div { display: grid; grid-template-columns: 9rem 1fr 3.2rem; gap: .6rem; align-items: center;
  break-inside: avoid; overflow-wrap: anywhere }
"""


def profile_report(summary: Summary, output: str) -> str:
    """`output` is text, markdown or html."""
    if output == "html":
        return profile_html(summary)
    interests = [
        (interest["name"], str(interest["pages"]), ", ".join(term["term"] for term in interest["terms"][3:8]))
        for interest in summary["interests"]
    ]
    terms = [(term["term"], f"{term['weight']:.2f}") for term in summary["terms"]]
    sections = [
        Section(sentence=_overview(summary)),
        Section("Interests", "", ("interest", "pages", "also"), interests),
        Section("Terms", "", ("term", "weight"), terms),
        *_further_sections(summary),
    ]
    return render_sections(_TITLE, sections, output)


def profile_html(summary: Summary) -> str:
    """A whole page, with no scripts and nothing loaded from elsewhere."""
    parts = [f"<h1>{_TITLE}</h1>", f'<p class="faint">{escape(_overview(summary))}</p>']
    if summary["terms"]:
        parts += ['<div class="interests">', *map(_interest_html, summary["interests"]), "</div>"]
        parts += ["<h2>Terms</h2>", f'<div class="card"><div class="terms">{_bars_html(summary["terms"])}</div></div>']
    parts += map(section_html, _further_sections(summary))
    return html_document(_TITLE, "\n".join(parts), style=_STYLE)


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


def _interest_html(interest: Summary) -> str:
    heaviest = interest["terms"][0]["weight"]
    cloud = " ".join(
        f'<span style="font-size:{0.75 + 0.5 * term["weight"] / heaviest:.2f}em">{escape(term["term"])}</span>'
        for term in interest["terms"]
    )
    facts = " · ".join([counted(interest["pages"], "page"), *interest["sites"]])
    return (
        f'<section class="card"><h3>{escape(interest["name"])}</h3>'
        f'<div class="track"><div class="bar" style="width:{interest["share"]:.1%}"></div></div>'
        f'<p class="cloud">{cloud}</p><p class="faint">{escape(facts)}</p></section>'
    )


def _bars_html(terms: Sequence[Summary]) -> str:
    return "\n".join(
        f"<div><span>{escape(term['term'])}</span>"
        f'<div class="bar" style="width:{term["weight"] / (terms[0]["weight"] or 1):.1%}"></div>'
        f'<span class="number faint">{term["weight"]:.2f}</span></div>'
        for term in terms
    )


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
    aged = f", and {result['expired']:,} aged out" if result["expired"] else ""
    return [*lines, f"Added {counted(result['added'], 'page')}{aged}. {size_line(result)}"]


def _breakdown(counts: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts.items())
    return f"{counted(sum(counts.values()), 'page')} ({reasons})"


def forget_line(result: Summary) -> str:
    if not result["terms"] and not result["pages"]:
        return "The profile held nothing of that."
    pages = f" and {counted(result['pages'], 'page')}" if result["pages"] else ""
    return f"Forgot {counted(result['terms'], 'term')}{pages}."
