import re
from itertools import count

import pytest

from hyperslice.core.resource import Resource
from hyperslice.passages.page_filter import filter_page


def filtered(body, query, tolerance=0, language="en"):
    """The ids (or else the tags) of the elements that stay, and the words to highlight."""
    names, numbers = [], count()

    def number(match):
        names.append(match[3] or match[1])
        return f"{match[0]} data-n={next(numbers)}"

    html = f"<html lang={language}><body>" + re.sub(r"<(\w+)( id=(\w+))?", number, body)
    page = Resource("https://example.org/", html.encode(), {"content-type": "text/html; charset=utf-8"})
    result = filter_page(page, query, tolerance)
    return [names[n] for n in result["keep"]], result["words"]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("<p id=a>The <a><b>ferry</b></a> is late.</p><p>Buses run.</p>", ["a"]),
        ("<div><a id=a>Ferry</a><a>Bus</a></div>", ["a"]),
        ("<h1 id=a>Town</h1><h2>Food</h2><p>Bread.</p><h2 id=b>Travel</h2><p id=c>A ferry.</p>", ["a", "b", "c"]),
        (
            "<dl><dt>Bus</dt><dd>Slow.</dd><dt id=a>Ferry</dt><dd id=b>Wet.</dd><dt>Car</dt><dd>Dry.</dd></dl>",
            ["a", "b"],
        ),
        ("<dl><dt id=a>Boat</dt><dd><p>Wet.</p><p id=b>A ferry.</p></dd></dl>", ["a", "b"]),
        (
            "<table><tr id=a><th>Line</th><th>Fare</th></tr><tr><td>Bus</td><td>2</td></tr>"
            "<tr id=b><td>Ferry</td><td>5</td></tr></table>",
            ["a", "b"],
        ),
        ("<div id=a>Take the <b>ferry</b>:<p>The ferry is red.</p></div>", ["a"]),
        ("<nav><a>Ferry</a></nav><p id=a>A ferry.</p>", ["a"]),
        ("<nav><a id=a>Ferry</a></nav><p>A bus.</p>", ["a"]),
        ("<ul><li><a href=/f>Ferry</a></li><li><a href=/b>Bus</a></li></ul><p id=a>A ferry.</p>", ["a"]),
        ("<p>Only buses.</p>", []),
    ],
)
def test_what_a_reader_needs_stays(body, kept):
    assert filtered(body, "ferry")[0] == kept


def test_tolerance_widens_up_to_the_whole_page():
    body = "<main><section><p>A ferry.</p><p>A bus.</p></section><p>Bread.</p></main>"
    assert [filtered(body, "ferry", tolerance)[0] for tolerance in (0, 1, 2, 9)] == [
        ["p"],
        ["section"],
        ["main"],
        ["main"],
    ]


def test_a_menus_match_does_not_pull_in_what_is_around_the_menu():
    body = "<div><nav>Ferry</nav><p>Log in.</p></div><main><section><p>A ferry.</p></section></main>"
    assert filtered(body, "ferry", 1)[0] == ["section"]


def test_words_are_given_as_the_page_spells_them():
    assert filtered("<p>Ferries pass the CAFÉ.</p>", "is the ferry at a cafe")[1] == ["Ferries", "CAFÉ"]
    assert filtered("<p>渡轮早上九点从港口出发</p>", "港口", language="zh")[1] == ["港口"]


def test_excluded_words_are_not_highlighted():
    assert filtered("<p id=a>A ferry.</p><p>A ferry or a bus.</p>", "ferry NOT bus") == (["a"], ["ferry"])
