import random
import re

from hyperslice.mcp_server.paging import paginate
from hyperslice.text.words import count_words


def texts(markdown, budget=50):
    return [sheet.text for sheet in paginate(markdown, budget)]


def test_a_heading_stays_with_its_text():
    first, second = "a " * 44 + "a", "b " * 19 + "b"
    assert texts(f"{first}\n\n## Next\n\n{second}\n") == [first, f"## Next\n\n{second}"]


def test_long_code_is_fenced_on_each_page_and_its_comments_are_no_headings():
    sheets = paginate("````sh\n" + "# echo ```\n\n" * 40 + "````\n", 50)
    assert len(sheets) == 3
    assert all(sheet.text.startswith("````sh\n") and sheet.text.endswith("\n````") for sheet in sheets)
    assert not any(sheet.headings for sheet in sheets)


def test_a_long_table_has_its_header_on_each_page():
    header = "| tide | time |\n| --- | --- |\n"
    pages = texts(header + "| high | noon |\n" * 30)
    assert all(page.startswith(header) for page in pages)
    assert sum(page.count("| high | noon |") for page in pages) == 30


def test_text_without_spaces_is_cut_too():
    pages = texts("港" * 1000)
    assert "".join(pages) == "港" * 1000 and max(map(count_words, pages)) <= 50


def test_nothing_is_one_empty_page():
    assert texts("") == [""]


def test_any_document_keeps_its_words_within_the_budget():
    for seed in range(300):
        rng, numbers = random.Random(seed), iter(range(10**6))

        def line(rng=rng, numbers=numbers):
            return " ".join(f"w{next(numbers)}" for _ in range(rng.choice((1, 3, 12, 24, 49, 130))))

        forms = (
            "{}",
            "## {}",
            "- {}\n- {}",
            "```py\n{}\n\n{}\n```",
            "| a |\n| --- |\n| {} |\n| {} |",
            "> ```\n> {}\n> ```",
        )
        markdown = "\n\n".join(rng.choice(forms).format(line(), line()) for _ in range(rng.randint(1, 12)))
        budget = rng.choice((50, 51, 80, 200))
        pages = texts(markdown, budget)
        assert all(0 < count_words(page) <= budget for page in pages), seed
        assert re.findall(r"w\d+", " ".join(pages)) == re.findall(r"w\d+", markdown), seed
        assert all(page.count("```") % 2 == 0 for page in pages), seed


def test_links_to_the_same_page_become_text():
    from hyperslice.mcp_server.results import without_own_links

    markdown = "See [`a()`](http://h/p#a) and [b](http://h/q#b)."
    assert without_own_links(markdown, "http://h/p#x") == "See `a()` and [b](http://h/q#b)."
