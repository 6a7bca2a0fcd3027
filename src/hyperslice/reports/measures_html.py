"""Measured pages as one HTML file, with small bar charts."""

from collections.abc import Iterator, Sequence

from hyperslice.measure.ordering import ORIGINAL, value_of
from hyperslice.reports import measures_facts as said
from hyperslice.reports.document import render_html
from hyperslice.reports.measures_facts import PageRecord

_GRADES = ("difficulty", "flesch_kincaid", "fog", "smog", "ari", "coleman_liau")
_TOP_GRADE = 20


def page_html(record: PageRecord) -> str:
    return render_html("measured_page", record=record, charts=_charts(record), said=said)


def ranking_html(records: Sequence[PageRecord], by: Sequence[str]) -> str:
    """The table of the whole ranking. Its bars show the index, or the score of a mix."""
    single = by[0] if len(by) == 1 and by[0] != ORIGINAL else None
    values = [value_of(record, single) if single else record["score"] for record in records]
    top = max((value for value in values if value is not None), default=0)
    rows, warning = zip(records, values, strict=True), said.ranking_warning(records, by)
    return render_html("ranking", rows=rows, by=by, top=top, warning=warning, said=said)


def _charts(record: PageRecord) -> Iterator[tuple[str, list[tuple[str, float]], float]]:
    """Each chart's caption, its named values, and the value that fills a bar."""
    indices = record.get("indices", {})
    yield "School grade", [(name, indices[name]) for name in _GRADES if indices.get(name) is not None], _TOP_GRADE
    if terms := record.get("terms"):
        yield "Key terms", [(term["term"], term["weight"]) for term in terms[:6]], terms[0]["weight"]
    if (links := record.get("links")) and links["count"]:
        yield "Links", [(kind, links[kind]) for kind in ("local", "external")], links["count"]
