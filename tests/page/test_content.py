import pytest

from hyperslice.core.resource import Resource
from hyperslice.page.parse import parse

FIRST = "<p>The harbour wall was rebuilt after the storm, with stone brought round the coast from the old quarry.</p>"
SECOND = (
    "<p>Boats may tie up along its whole length again, though the steps at the far end stay closed until spring.</p>"
)
THIRD = "The work cost less than the council feared, and most of it was paid for by the county."
MENU = '<a href="/">Home</a> <a href="/a">Archive</a> <a href="/b">About</a>'
ARTICLE = '<meta property="article:published_time" content="2024-05-01">'


def page_of(body, head=""):
    markup = f"<title>The wall</title>{head}<body>{body}"
    return parse(Resource("http://h/", markup.encode(), {"content-type": "text/html; charset=utf-8"}))


def framed(inner, outer="", wrapper="main", head=""):
    return page_of(
        f"<nav>{MENU}</nav><{wrapper}><h1>The wall</h1>{inner}</{wrapper}>{outer}<footer>Terms</footer>", head
    )


@pytest.mark.parametrize("wrapper", ["main", "article", "div", "form"])
@pytest.mark.parametrize("name", ["share-price", "social-history", "related-work", "menu", "cookie-recipe", "sidebar"])
def test_a_word_in_a_class_name_loses_no_content(name, wrapper):
    assert THIRD in framed(f'{FIRST}<div class="{name}"><p>{THIRD}</p></div>{SECOND}', wrapper=wrapper).text()
    assert THIRD in framed(f'<div class="{name}">{FIRST}<p>{THIRD}</p></div>', wrapper=wrapper).text()


@pytest.mark.parametrize("name", ["modal-open", "has-sidebar", "comments-open", "footer-fixed", "cookie-ok"])
def test_a_wrapper_of_the_whole_page_is_not_furniture(name):
    page = page_of(f'<div class="{name}"><nav>{MENU}</nav><h1>The wall</h1>{FIRST}{SECOND}</div>')
    assert [block.dropped for block in page.blocks] == ["navigation", None, None, None]


@pytest.mark.parametrize(
    "furniture",
    [
        '<div id="cookie-banner"><p>UNWANTED: this site stores small files so that it can remember you.</p></div>',
        "<div><p>UNWANTED. We use cookies to make this site work and to count our visitors.</p></div>",
        "<dialog><p>UNWANTED</p></dialog>",
        "<aside><h2>Elsewhere</h2><p>UNWANTED words about another matter entirely, at some length.</p></aside>",
        '<div class="newsletter"><p>UNWANTED letters, sent to you every week without fail.</p><input></div>',
        '<section id="comments"><h2>Replies</h2><p>UNWANTED remark from a reader who disagrees.</p></section>',
        '<div><h2>You may also like</h2><p><a href="/x">UNWANTED story about the lighthouse</a></p></div>',
        '<ul><li><a href="/1">UNWANTED</a><li><a href="/2">Jobs</a><li><a href="/3">Contact</a></ul>',
        "<noscript>UNWANTED: turn on JavaScript</noscript>",
        '<p style="color:red; DISPLAY : none">UNWANTED</p>',
        '<style>.gone{display:none}</style><p class="gone">UNWANTED</p>',
        '<span class="sr-only">UNWANTED</span><select><option>UNWANTED</select><video>UNWANTED</video>',
    ],
)
@pytest.mark.parametrize("wrapper", ["main", "article", "div"])
def test_furniture_is_dropped(furniture, wrapper):
    text = framed(FIRST + SECOND, furniture, wrapper).text()
    assert "UNWANTED" not in text
    assert "old quarry" in text
    assert "until spring" in text


@pytest.mark.parametrize(
    "content",
    [
        '<ul><li><a href="/1">WANTED</a><li><a href="/2">Tides</a></ul>',
        '<aside class="note"><p>WANTED: the steps are slippery at low water, so hold the rail.</p></aside>',
        "<figure><img src=a.png><figcaption>WANTED</figcaption></figure>",
        "<blockquote><p>Well built.</p><footer>WANTED</footer></blockquote>",
        '<div hidden="until-found">WANTED</div>',
        '<h3><button aria-expanded="false">WANTED</button></h3>',
        '<div><template shadowrootmode="open"><p>WANTED</p></template></div>',
        '<table class="share-prices"><tr><th>Firm<th>Price<tr><td>WANTED<td>4</table>',
        '<pre><span class="comment"># WANTED</span></pre>',
        '<style>@media print{.a{display:none}} .b{display:none} .x .b{display:block}</style><p class="a b">WANTED</p>',
    ],
)
def test_content_is_kept(content):
    assert "WANTED" in framed(FIRST + content + SECOND).text()


def test_a_page_hidden_until_its_scripts_run_is_read():
    assert "old quarry" in page_of(f'<div style="visibility:hidden"><h1>The wall</h1>{FIRST}</div>').text()


def test_replies_called_comments_are_a_threads_content():
    posts = "".join(f'<div class="comment"><b>Reader {n}</b><p>Reply {n}. {THIRD}</p></div>' for n in range(4))
    text = framed(f'<p>Who paid?</p><div class="comments">{posts}</div>').text()
    assert all(f"Reply {n}." in text for n in range(4))
    assert "Who paid?" in text


def test_a_story_loses_its_byline_and_keeps_title_and_picture_in_markdown():
    figure = '<figure><img src="w.jpg" alt="Wall"><figcaption>At dusk</figcaption></figure>'
    page = framed(f'<div class="byline">By A. Writer</div>{FIRST}{figure}{SECOND}', head=ARTICLE)
    assert [block.dropped for block in page.blocks] == [
        "navigation",
        "title",
        "byline",
        None,
        "caption",
        None,
        "footer",
    ]
    assert page.markdown().startswith("# The wall\n\nThe harbour")
    assert "![Wall](http://h/w.jpg)\n\nAt dusk" in page.markdown()
    assert page.content()[0].headings == ("The wall",)


def test_a_manual_keeps_side_boxes_in_every_section():
    sections = f'<div class="a">{FIRST * 9}</div><div class="b"><div class="sidebar">{THIRD}</div></div>'
    assert THIRD in framed(sections, wrapper="div", head='<meta name="generator" content="publican">').text()


def test_a_page_of_links_is_its_own_content():
    assert page_of(f"<nav>{MENU}</nav>").text() == "Home Archive About"


def test_a_shop_that_calls_itself_an_article_keeps_its_goods():
    goods = "".join(f'<li><h3><a href="/{n}">Rope, {n} metres</a></h3><span>£{n}.50</span>' for n in range(15))
    assert "Rope, 14 metres" in framed(f"<ul>{goods}</ul><div>{FIRST}{SECOND}</div>", head=ARTICLE).text()


def test_a_long_thread_with_a_wordy_question_keeps_its_replies():
    posts = "".join(f'<div class="comment"><b>Reader {n}</b><p>Reply {n}. {THIRD}</p></div>' for n in range(20))
    assert "Reply 19." in framed(f'<div>{FIRST}{SECOND}</div><div class="comments">{posts}</div>').text()


def test_a_methods_signature_is_not_taken_for_a_posters():
    member = (
        '<section><h3>{0}</h3><div class="member-signature">public boolean {0}(T element)</div><p>{1}</p></section>'
    )
    members = "".join(
        member.format(f"contains{number}", "Checks whether it is within this range. " * 3) for number in range(9)
    )
    text = parse(Resource("http://host/Range.html", f"<main><h1>Class Range</h1>{members}</main>".encode())).text()
    assert text.count("(T element)") == 9


@pytest.mark.parametrize(
    "first_row", ["<tr><th colspan=3>13.3. Explicit Locking", ""], ids=["with the title", "without it"]
)
def test_a_books_navigation_header_goes_without_its_class_names_or_other_pages(first_row):
    links = '<td><a href="p"><img src="p.png"></a><th>Chapter 13. Concurrency<td><a href="n"><img src="n.png"></a>'
    text = "A lock that a command takes is held until the end of its transaction."
    markup = f"<div><table>{first_row}<tr>{links}</table></div><div><h2>13.3. Explicit Locking</h2><p>{text}</p></div>"
    assert parse(Resource("http://host/a.html", markup.encode())).text() == f"13.3. Explicit Locking\n\n{text}"
