import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from hyperslice.core.resource import Resource
from hyperslice.page.dom import parse_html
from hyperslice.page.parse import parse
from hyperslice.page.render.inline import literal
from hyperslice.page.render.markdown import element_text
from hyperslice.page.render.safe_html import markdown_html

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def page_of(markup):
    return parse(Resource("http://h/d/", f"<body>{markup}".encode(), {"content-type": "text/html; charset=utf-8"}))


def markdown_of(markup):
    page = page_of(markup)
    return page.renderer.element(page.root)


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}" for row in rows) + "</table>"


INLINE = [
    ("<p>un<b>believ</b>able <i>a</i><i>b</i></p>", "un**believ**able *ab*"),
    ("<p><b>a <b>b</b></b><strong> </strong><em></em>c</p>", "**a b** c"),
    ("<p><b>Note:</b>water</p>", "**Note**:water"),
    ("<p><b>a <i>b</i></b> <i>c <b>d</b></i></p>", "**a *b*** *c **d***"),
    ("<p><del>£9</del> <ins>£7</ins></p>", "~~£9~~ £7"),
    ("<p>He said <q>no</q>.</p>", "He said “no”."),
    ("<p>10<sup>3</sup> m<sup>-2</sup> x<sup>n + 1</sup> 1<sup>st</sup></p>", "10^3 m^-2 x^(n + 1) 1st"),
    ("<p>H<sub>2</sub>O x<sub>i</sub> 101<sub>2</sub></p>", "H2O x_i 101_2"),
    ('<p>In 1850<sup><a href="#n">2</a></sup> it fell</p>', "In 1850[\\[2\\]](http://h/d/#n) it fell"),
    ('<p>It fell.<sup><a href="#n">[2]</a></sup></p>', "It fell.[\\[2\\]](http://h/d/#n)"),
    ("<p><sup>1</sup>/<sub>2</sub> and 3<sup>1</sup>⁄<sub>2</sub></p>", "1/2 and 3 1⁄2"),
    ("<p><math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac></math></p>", "(a + b)/2"),
    ('<p>so <script type="math/tex">x^2</script>.</p>', "so $x^2$."),
    ('<p>so <img class="mwe-math-fallback-image-inline" alt="x"><math alttext="x_1"></math></p>', "so $x_1$"),
    ('<p>so <img class="latex" src="f.png" alt="E=mc^2"> holds</p>', "so $E=mc^2$ holds"),
    ('<p>Good <img class="emoji" src="e.png" alt="🙂"></p>', "Good 🙂"),
    ("<p><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字</p>", "漢字"),
    ("<p>2*3*4 a_b _c_ [d] &lt;e&gt; &amp;amp; \\</p>", "2\\*3\\*4 a_b \\_c\\_ \\[d\\] \\<e> \\&amp; \\\\"),
    ("<p>1986. A year</p><p># one</p><p>- two</p><p>~~~</p>", "1986\\. A year\n\n\\# one\n\n\\- two\n\n\\~\\~\\~"),
    ("<p>one<br>two<br> <br>three<br></p>", "one\\\ntwo\n\nthree"),
    ("<p>long<wbr>word</p>", "longword"),
    ("<p><a href=a>Home</a><a href=b>News</a></p>", "[Home](http://h/d/a) [News](http://h/d/b)"),
    ('<p><span style="display:block">one</span><span style="display: block">two</span></p>', "one\n\ntwo"),
    ('<p>Wow!<a href="a">b</a> <a href="javascript:go()">c</a></p>', "Wow\\![b](http://h/d/a) c"),
    ('<p><a href="a"><code>f(*x)</code></a></p>', "[`f(*x)`](http://h/d/a)"),
    ('<h2>C# <a class="anchor" href="#c">#</a></h2>', "## C#"),
    ("<h2>One<br>two</h2>", "## One two"),
]
IMAGES = [
    ('<img src="data:image/gif;base64,R0" data-src="a.jpg" alt="A [b]">', "![A \\[b\\]](http://h/d/a.jpg)"),
    ('<img src="blank.gif" srcset="s.jpg 320w,l.jpg 960w, m.jpg 640w">', "![](http://h/d/l.jpg)"),
    ('<picture><source srcset="//c/a.webp"><img alt="A"></picture>', "![A](http://c/a.webp)"),
    ('<img data-src="a.jpg"><noscript><img src="a.jpg"></noscript>', "![](http://h/d/a.jpg)"),
    ('<p>a<img src="t.gif" width="1" height="1"></p>', "a"),
    ('<a href="b"><img src="a b.jpg" alt="A"></a>', "[![A](http://h/d/a%20b.jpg)](http://h/d/b)"),
]
CODE = [
    ('<pre><code class="language-c++">a &lt; b\n\n\tc\n</code></pre>', "```c++\na < b\n\n\tc\n```"),
    ('<div class="highlight-python3"><div class="highlight"><pre>x</pre></div></div>', "```python3\nx\n```"),
    ('<pre class="brush: js; gutter: false">x</pre>', "```js\nx\n```"),
    ('<pre><code class="hljs ruby">x</code></pre>', "```ruby\nx\n```"),
    ('<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>  b</pre>', "```\na\n  b\n```"),
    (
        '<pre><span class="line">a</span>\n<span class="line"></span>\n<span class="line">b</span></pre>',
        "```\na\n\nb\n```",
    ),
    ('<pre><span class="line">a</span><span class="line">b</span></pre>', "```\na\nb\n```"),
    ("<pre><div>a<br></div><div><br></div><div>b<br></div></pre>", "```\na\n\nb\n```"),
    ("<pre><button>Copy</button><code>a&nbsp;&nbsp;b</code></pre>", "```\na  b\n```"),
    (table("<td><pre>1\n2</pre><td><pre><code class=language-go>a\n  b</code></pre>"), "```go\na\n  b\n```"),
    (table('<td class="blob-num" data-line-number=1><td>a', '<td class="blob-num"><td>  b'), "```\na\n  b\n```"),
    ('<div><pre class="line-numbers">1\n2</pre><pre>a\nb</pre></div>', "```\na\nb\n```"),
    ('<pre class="line-numbers">42</pre>', "```\n42\n```"),
    ("<div><code>a<br>&nbsp;&nbsp;b</code></div>", "```\na\n  b\n```"),
    ('<code style="white-space: pre">a\n  b</code>', "```\na\n  b\n```"),
    ('<div style="white-space:pre;font-family:monospace"><div>a</div><div>  b</div></div>', "```\na\n  b\n```"),
    ("<blockquote><pre>a\n\nb</pre></blockquote>", "> ```\n> a\n>\n> b\n> ```"),
]
LISTS = [
    ("<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d"),
    ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
    ("<ul><li>a<ol start=4><li>b</ol></ul>", "- a\n\n  4. b"),
    ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    ("<ol><li>a</ol><ol><li>b</ol>", "1. a\n\n<!-- -->\n\n1. b"),
    ("<ol><li><p>a<p>b<li value=7>c</ol>", "1. a\n\n   b\n7. c"),
    ("<dl><dt>A<dt>B<dd>one<dd>two</dl>", "**A**\n\n**B**\n\n- one\n- two"),
    ("<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>", "- ☑ a\n- ☐ b"),
    ("<blockquote>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
]
TABLES = [
    (table("<th>A<th>B", "<td rowspan=2>x<td>1", "<td>2"), "| A | B |\n| --- | --- |\n| x | 1 |\n| x | 2 |"),
    (table("<th>A<th>B", "<td>1<td rowspan=0>x", "<td>2"), "| A | B |\n| --- | --- |\n| 1 | x |\n| 2 | x |"),
    (table("<th>A<th>B", "<td><p>1<p>2<td><ul><li>x<li>y</ul>"), "| A | B |\n| --- | --- |\n| 1 2 | x y |"),
    (table("<th>A<th>B", "<td>1<br>2<td><pre>x |\ny</pre>"), "**A:**\n\n1\\\n2\n\n**B:**\n\n```\nx |\ny\n```"),
    (table("<th>A<th>B", "<td>1<td>" + table("<td>x<td>y")), "| A | B |\n| --- | --- |\n| 1 | x y |"),
    (table("<th>A<td>1", "<th>B<td>2"), "|  |  |\n| --- | --- |\n| A | 1 |\n| B | 2 |"),
    (table("<td><b>A</b><td><b>B</b>", "<td>1<td>2"), "| **A** | **B** |\n| --- | --- |\n| 1 | 2 |"),
    (table("<th>A<th>B", "<td>1<td>2<td>3"), "| A | B |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
    (table("<th>A<th>B", "<td colspan=99999>1"), "| A | B |\n| --- | --- |\n| 1 |  |"),
    (
        table("<th rowspan=2>A<th colspan=2>B", "<th>C<th>D", "<td>1<td>2<td>3"),
        "| A | B C | B D |\n| --- | --- | --- |\n| 1 | 2 | 3 |",
    ),
    (table("<td><h2>A</h2><p>a<td><p>b", "<td>c<td>d"), "## A\n\na\n\nb\n\nc\n\nd"),
    ('<table role="presentation"><tr><td>a<td>b<tr><td>c<td>d</table>', "a\n\nb\n\nc\n\nd"),
]


@pytest.mark.parametrize(("markup", "expected"), INLINE + IMAGES + CODE + LISTS + TABLES)
def test_markdown(markup, expected):
    assert markdown_of(markup) == expected


def test_literal_text():
    assert literal("1. a\n*b*") == "1\\. a \\*b\\*"


def test_a_row_alone_gets_its_header():
    page = page_of(table("<th>A<th>B", "<td>1<td>2", "<td>3<td>4"))
    assert page.renderer.blocks(page.blocks[2:]) == "| A | B |\n| --- | --- |\n| 3 | 4 |"


def test_an_item_alone_keeps_its_number():
    page = page_of("<ol start=5><li>a<li>b</ol>")
    assert page.renderer.blocks(page.blocks[1:]) == "6. b"


def test_parts_of_a_table_have_text():
    page = page_of(table("<th>A<th>B", "<td>1<td>2"))
    assert [element_text(page.root.select(tag)[-1]) for tag in ("tbody", "tr", "td")] == ["A | B\n1 | 2", "1 | 2", "2"]


WORDS = [*'ab é注 1*_`[]()<>&#!|\\~-+=.:"', " ", " ", "&amp;", "1.", "```", "---", "<b>", "http://x", "a@b.c", "word"]
INLINE_TAGS = ["b", "i", "code", "del", "span", 'a href="u"', 'a href="v(|"']
BLOCK_SHAPES = [
    "<p>{}</p>{}",
    "<h2>{}</h2>{}",
    "<blockquote>{}</blockquote>{}",
    "<ul><li>{}<li>{}</ul>",
    "<ol start=9><li>{}<li>{}</ol>",
    "<dl><dt>{}<dd>{}</dl>",
    "<pre>{}</pre>{}",
    "<table><tr><th>H<th>I<tr><td>{}<td>{}</table>",
]


def random_inline(chance, depth):
    parts = []
    for _ in range(chance.randint(1, 4)):
        if depth and chance.random() < 0.5:
            tag = chance.choice(INLINE_TAGS)
            parts.append(f"<{tag}>{random_inline(chance, depth - 1)}</{tag.split()[0]}>")
        else:
            parts.append("<br>" if chance.random() < 0.1 else html.escape("".join(chance.choices(WORDS, k=2))))
    return "".join(parts)


def random_blocks(chance, depth):
    if not depth:
        return random_inline(chance, 2)
    return chance.choice(BLOCK_SHAPES).format(*(random_blocks(chance, chance.randrange(depth)) for _ in range(2)))


def test_rendered_markdown_shows_the_same_characters():
    for seed in range(1500):
        markup = random_blocks(random.Random(seed), seed % 4)
        markdown = markdown_of(markup)
        shown, given = (parse_html(one).text for one in (RENDERER.render(markdown), f"<body>{markup}"))
        # A row that is written as blocks has its header's words before each cell, and not above them.
        shown, given = (re.sub(r"[HI]:*", "", re.sub(r"\s", "", text)) for text in (shown, given))
        assert shown == given, (markup, markdown)


def test_html_is_sanitised():
    safe = markdown_html(
        '<div onclick="x()"><a href="javascript:x()">a</a><img src="http://h/d/i.png"><img src="file:///e">'
    )
    assert 'src="http://h/d/i.png"' in safe
    assert not re.search(r"x\(\)|file:", safe)
    assert markdown_html("<script>x()</script>\n\n*a* <img src=x onerror=x()>").strip() == "<p><em>a</em> <img></p>"
