"""Pages with enough around their content for menus, small print and veils to matter."""

import pytest

from hyperslice import read
from hyperslice.core.resource import Resource
from hyperslice.page.parse import parse

LINKS = "<ul>" + "".join(f'<li><a href="/{n}">Aisle {n}</a></li>' for n in range(20)) + "</ul>"
TEXT = "".join(f"<p>Rope number {n} is laid from three strands, and is sold by the metre.</p>" for n in range(35))
PRODUCT = '<meta property="og:type" content="product">'
FORUM = '<meta name="generator" content="phpBB">'


def page_of(body, head="", **options):
    markup = f"<title>Rope</title>{head}<body>{body}"
    return parse(Resource("http://h/", markup.encode(), {"content-type": "text/html"}), **options)


@pytest.mark.parametrize(
    ("menu", "reason"),
    [
        (f"<nav>{LINKS}<nav><img src=a.png></nav></nav>", "navigation"),
        (f"<header>{LINKS}</header>", "header"),
        (f"<footer>{LINKS}</footer>", "footer"),
        (f"<div role=dialog>{LINKS}</div>", "dialog"),
    ],
)
def test_menus_can_be_skipped_and_the_text_stays_the_same(menu, reason):
    body = f"{menu}<div><h1>Rope</h1>{TEXT}Before{menu}after.</div>"
    whole, lean = page_of(body), page_of(body, menus=False)
    assert lean.text() == whole.text()
    assert "Rope number 34" in lean.text()
    assert len(whole.blocks) - len(lean.blocks) == 40
    assert {block.dropped for block in whole.blocks if "Aisle" in block.text} == {reason}
    assert [block.index for block in whole.blocks] == list(range(len(whole.blocks)))
    assert all(block.box.start <= block.index < block.box.end for block in whole.blocks)


@pytest.mark.parametrize("menus", [True, False])
@pytest.mark.parametrize(
    ("body", "wanted"),
    [(f"<nav>{LINKS}{LINKS}</nav>", "Aisle 19"), (f"<nav>{LINKS}<h1>Rope</h1><div>{TEXT}", "number 34")],
    ids=["site map", "unclosed"],
)
def test_a_page_that_lies_in_a_menu_is_read(body, wanted, menus):
    assert wanted in page_of(body, menus=menus).text()


def test_explain_lists_menus_whatever_the_fields(tmp_path):
    (path := tmp_path / "rope.html").write_text(f"<nav>{LINKS}</nav><h1>Rope</h1>{TEXT}")
    [plain] = read(path, fields="text", template=False)
    [explained] = read(path, fields="text", template=False, explain=True)
    assert plain["text"] == explained["text"]
    assert [block["reason"] for block in explained["dropped"]] == ["navigation"] * 20


@pytest.mark.parametrize(
    ("head", "opening"),
    [("", '<div style="display:none">'), ("<style>.part{visibility:hidden}</style>", '<div class="part">')],
)
def test_content_that_waits_for_a_script_is_read(head, opening):
    body = f'<h1>Rope</h1><p>Free delivery this week.</p>{opening}<div class="part">{TEXT}<p hidden>Draft</div></div>'
    text = page_of(body, f"{head}<script src=a.js></script>").text()
    assert "number 34" in text
    assert "Draft" not in text
    assert "number 34" not in page_of(body, head).text()


def test_hidden_text_beside_real_content_stays_hidden():
    body = f"<h1>Rope</h1>{TEXT}<div hidden>{TEXT.replace('Rope', 'Chain') * 4}</div><script src=a.js></script>"
    assert "Chain" not in page_of(body).text()


@pytest.mark.parametrize("name", ["bodyAndFooter", "field--label-hidden", "page-with-menu"])
def test_a_name_that_only_mentions_furniture_loses_nothing(name):
    assert "number 34" in page_of(f'<h1>Rope</h1><div class="{name}">{TEXT}</div>').text()


def test_a_grid_of_links_under_the_title_is_content_whatever_its_wrapper_is_called():
    cards = "".join(f'<div><a href="/{n}">Three-strand mooring rope, {n} metres</a></div>' for n in range(40))
    page = page_of(f'<div class="facets"><h1>Rope</h1>{cards}</div><footer>Terms</footer>', PRODUCT)
    assert "39 metres" in page.text()


def test_a_product_loses_its_small_print_and_keeps_its_delivery_terms():
    extras = '<div class="trust-badges">Loved by sailors</div><p>© The Chandlery</p><p class="delivery">Sent in a day.'
    page = page_of(f"<h1>Rope</h1><div>{TEXT}</div>{extras}", PRODUCT)
    assert [block.dropped for block in page.blocks[-3:]] == ["small print", "small print", None]


def test_names_that_would_make_most_of_a_page_small_print_are_ignored():
    page = page_of(f'<h1>Rope</h1><div>{TEXT}</div><div class="legal">{TEXT.replace("Rope", "Tow")}</div>', PRODUCT)
    assert "Tow number 34" in page.text()


def test_a_thread_loses_its_counters():
    post = "<div><div>{0}1 posts</div><p>I would splice it {0} times and whip the end, as my father did.</p></div>"
    text = page_of("<h1>Rope</h1>" + "".join(map(post.format, range(20))), FORUM).text()
    assert text.count("splice") == 20
    assert "posts" not in text


@pytest.mark.parametrize("scrambled", ["", "zz", "4", "00ff"])
def test_a_damaged_scrambled_address_is_left_alone(scrambled):
    assert page_of(f'<p>Write to <span data-cfemail="{scrambled}">us</span>.').text() == "Write to us."
