"""What every HTML report and text table shares."""

from hyperslice.reports.crawl_html import crawl_html
from hyperslice.reports.document import html_frame
from hyperslice.reports.sections import Section, render_sections
from hyperslice.reports.tables import text_table
from hyperslice.store.crawl_summary import CrawlSummary, Estimate, UrlGroup

MARKUP = '"><script>{{ 7 * 7 }}</script>\x1b[2J'


def test_a_text_table_takes_nothing_for_markup(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    rows = [("[bold]a[/b] :smile:", "1"), ("\x1b항구", "10")]
    assert render_sections("", [Section(header=("name", "n"), rows=rows)], "text").splitlines() == [
        "  name                  n",
        "  [bold]a[/b] :smile:   1",
        "  항구                 10",
    ]


def test_an_address_stays_whole_in_any_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setenv("FORCE_COLOR", "1")
    url = "https://example.org/" + "a" * 3000
    assert text_table([("1", url)], (True, False)) == [f"  1  {url}"]


def test_only_labels_are_coloured(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    (line,) = text_table([("Size", "9 bytes")], (False, False), label_style="cyan")
    assert line == "  \x1b[36mSize\x1b[0m  9 bytes"


def test_a_title_cannot_move_the_place_of_the_pages():
    opening, closing = html_frame("measures", "<!--pages-->")
    assert ("</h1>" in opening, closing.split()) == (True, ["</main>", "</html>"])


def test_page_text_stays_text_in_a_crawls_report():
    group = [UrlGroup(MARKUP, 1200, [(MARKUP, MARKUP)])]
    purpose = {"topic": MARKUP, "order": MARKUP}
    facts = {"purpose": purpose, "starts": [MARKUP] * 2, "terms": {"terms": {MARKUP: 1}}}
    counts = {"pages": 2, "hot": 1, "queued": 0, "estimate": Estimate(1, 0.5, 0.5), "curve": [(1, 1.0), (2, 0.5)]}
    report = crawl_html(
        CrawlSummary(facts, best=[(MARKUP, MARKUP, 1, 0)], changes=group, failed=group, skipped=group, **counts)
    )
    assert "{{ 7 * 7 }}" in report
    assert "and 1,199 more" in report
    assert "<script" not in report
    assert "\x1b" not in report
