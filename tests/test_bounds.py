"""Output and work grow no faster than the input. Work is counted in calls, or else would outlast the timeout."""

import asyncio
import random
import sys

import pytest

from hyperslice import FetchOptions, find
from hyperslice.core.resource import Resource
from hyperslice.crawling.scope import Scope
from hyperslice.discover import sitemaps
from hyperslice.fetch.fetcher import Fetcher
from hyperslice.mcp_server.paging import paginate
from hyperslice.page.parse import parse
from hyperslice.passages.passage import cut_passages
from hyperslice.passages.query import parse_query
from hyperslice.passages.question import Question
from hyperslice.search.link_features import LinkScorer
from hyperslice.text.korean import korean_stem
from hyperslice.text.sentences import sentences
from hyperslice.text.words import count_words, word_spans

PIECES = [
    "<table>",
    "<tr>",
    "<tr><td>1",
    "<th>head",
    "<td rowspan=65534>ferry dogs ferry dogs",
    "<td colspan=99999>a",
    "<td colspan=90 rowspan=0>b",
    "<ul><li>item",
    "<blockquote>quote",
    "<b>bold",
    "<a href=/a>link",
    "<p>Text. ",
    "<br>",
    "<dt>term<dd>meaning",
    "<h2>Head</h2>",
    "<pre>a\n",
    "....",
    "가가",
]


def html(markup):
    return parse(Resource("http://a.org/", markup.encode(), {"content-type": "text/html; charset=utf-8"}))


def calls(work, *arguments):
    """How many functions, of Python or of C, it calls."""
    count = 0

    def note(_frame, event, _argument):
        nonlocal count
        count += event.endswith("call")

    sys.setprofile(note)
    try:
        work(*arguments)
    finally:
        sys.setprofile(None)
    return count


def read_fully(markup):
    page = html(markup)
    return paginate(page.markdown(), 100), cut_passages(page)


@pytest.mark.parametrize("seed", range(25))
def test_repeated_markup(seed):
    chance = random.Random(seed)
    runs = ["".join(chance.choices(PIECES, k=chance.randint(1, 2))) for _ in range(3)]
    small, large = ("<table><tr><th>a<th>b" * (seed % 2) + "".join(run * n for run in runs) for n in (100, 400))
    assert len(html(large).markdown()) <= 20 * len(large) + 50_000
    assert calls(read_fully, large) <= 6 * calls(read_fully, small) + 200_000


def test_spans_add_a_bounded_amount():
    tall = (
        "<table><tr>" + "<th>h" * 100 + "<tr>" + f"<td rowspan=65534>{'ferry dogs ' * 17}" * 99 + "<tr><td>end" * 2000
    )
    wide = "<table><tr>" + "<th>h" * 2000 + "<tr><td colspan=99999>end" * 2000
    for markup in (tall, wide):
        markdown = html(markup).markdown()
        assert (len(markdown) < 10 * len(markup), markdown.count("end")) == (True, 2000)
        assert calls(html(markup).markdown) < 30 * len(markup)


def test_an_endless_address_is_not_repeated_in_every_block_of_its_link():
    markup = f"<a href='/{'a' * 50_000}'>" + "<h2>Ferry</h2><p>The ferry takes dogs on a lead.</p>" * 500
    page = html(markup)
    assert len(page.renderer.element(page.root)) < len(markup)


@pytest.mark.parametrize("mark", ".!?…。")
def test_a_run_of_marks(mark):
    assert sentences(text := "It ends " + mark * 1_000_000) == [text]


def test_a_run_of_one_korean_particle():
    assert (korean_stem("가" * 500_000), korean_stem("서버가")) == ("가" * 500_000, "서버")


def test_thousands_of_unclosed_tags_lose_their_attributes_and_no_text():
    page = html("".join(f"<font size={n}><b>The ferry takes dogs.<br>" for n in range(10_000)))
    assert (page.root.text.count("ferry"), page.root.select("font[size]")) == (10_000, [])
    closed = html("".join(f"<p><b id=n{n}>The ferry takes dogs.</b>" for n in range(10_000)))
    assert closed.blocks[-1].anchor == "n9999"


@pytest.mark.parametrize("seed", range(10))
def test_a_word_budget_bounds_text_without_spaces(seed):
    chance = random.Random(seed)
    text = "".join(chance.choice(["acgt", "é", "word ", "漢"]) * chance.choice([1, 30, 9000]) for _ in range(12))
    sheets = paginate(text, 60)
    assert max(len(sheet.text) for sheet in sheets) <= 60 * 201
    assert "".join("".join(sheet.text for sheet in sheets).split()) == "".join(text.split())
    assert count_words(text) == len(word_spans(text))


def test_a_passage_is_bounded_too(serve):
    [fragment] = find("sequence", serve({"/": "<p>The sequence is " + "acgt" * 100_000}).url, max_words=20).fragments
    assert len(fragment.text) <= 20 * 201


def test_a_long_list_of_starts():
    urls = [f"http://a.org/article/{n}/" for n in range(200_000)]
    scope = Scope(urls, "path")
    LinkScorer(Question(parse_query("ferry"), "en"), urls)
    assert [scope.allows(f"http://a.org/{path}") for path in ("article/7/more", "article/")] == [True, False]


def test_of_very_many_links_the_likeliest_are_scored(serve, monkeypatch):
    noted, note = set(), LinkScorer.note
    monkeypatch.setattr(LinkScorer, "note", lambda self, key, *rest: noted.add(key) or note(self, key, *rest))
    links = "".join(f'<li><a href="/{n}">Notice {n}</a>' for n in range(9000)) + '<li><a href="/x">Lantern</a>'
    site = serve({"/": f"<ul>{links}", "/x": "<p>The lantern is cleaned on Thursdays."})
    result = find("lantern cleaned", site.url, max_pages=2, time=None, fetch=FetchOptions(concurrency=1))
    assert (result.fragments[0].page, len(noted) <= 4000) == (site.url + "x", True)


def test_a_sitemap_is_read_as_far_as_it_is_wanted_and_lets_the_loop_turn(serve, monkeypatch):
    site = serve({"/sitemap.xml": "<urlset>" + "<loc></loc>" * 20_000 + "<loc>/a</loc>" * 20_000})
    resolved, resolve, turns = [], sitemaps.resolve, []
    monkeypatch.setattr(sitemaps, "resolve", lambda *given: resolved.append(given) or resolve(*given))
    monkeypatch.setattr(asyncio, "sleep", lambda seconds, sleep=asyncio.sleep: turns.append(1) or sleep(seconds))

    async def first_few():
        async with Fetcher(FetchOptions()) as fetcher:
            return [url async for url in sitemaps.sitemap_urls(fetcher, site.url, private=True, limit=3)]

    assert (asyncio.run(first_few()), len(resolved), len(turns) >= 40) == ([site.url + "a"] * 3, 5, True)
