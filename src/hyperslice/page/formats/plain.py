"""Plain text and Markdown as HTML, so that they get the same tree and blocks as any page."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

from hyperslice.page.formats.mdx import without_components

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t\f]*\n)+")
_UNDERLINED = re.compile(r"(?:[=*#-]{3,}\n)?([^\n]{1,100})\n([=~^*#-])\2{2,}[ \t]*(?:\n|\Z)")
_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']")
_MARKDOWN_SIGNS = re.compile(r"\A# \S.*\n(?s:.*?)^(?:[-*] \[.+\]\(\S+\)|```)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(\w[\w-]*:(?s:.*?))\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^(title|description|author|date|language|lang):[ \t]*[\"']?(.*?)[\"']?$", re.MULTILINE)
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\x00")
_LONGEST_PARAGRAPH = 40  # lines: text with no blank line for longer than this has a paragraph a line


@cache
def markdown_parser() -> "MarkdownIt":
    """For the dialect that we read and write."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.parse("a")  # it compiles its rules on first use, which threads must not do at once
    return parser


def _cleaned(text: str) -> str:
    return _TERMINAL_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def looks_like_markdown(text: str) -> bool:
    """Servers call Markdown plain text, llms.txt above all."""
    return bool(_MARKDOWN_SIGNS.match(_cleaned(text[:5000])))


def linked(text: str) -> str:
    """Text as HTML, with its web addresses made links."""
    parts, position = [], 0
    for match in _ADDRESS.finditer(text):
        address = html.escape(match[0])
        parts += [html.escape(text[position : match.start()]), f'<a href="{address}">{address}</a>']
        position = match.end()
    return "".join(parts) + html.escape(text[position:])


def text_html(text: str) -> str:
    parts = []
    for paragraph in _PARAGRAPH_BREAK.split(_cleaned(text).strip("\n")):
        if heading := _UNDERLINED.match(paragraph):
            level = {"=": 1, "*": 1, "#": 1, "-": 2}.get(heading[2], 3)
            parts.append(f"<h{level}>{html.escape(heading[1])}</h{level}>")
            paragraph = paragraph[heading.end() :]
        lines = paragraph.split("\n")
        if len(lines) > _LONGEST_PARAGRAPH:
            parts += [f"<p>{linked(line)}</p>" for line in lines]
        else:
            parts.append(f"<p>{'<br>'.join(map(linked, lines))}</p>")
    return "".join(parts)


def markdown_source_html(text: str) -> str:
    """Headings get the ids that GitHub gives them, and the plain fields of front matter become meta tags."""
    text, head = _cleaned(text), []
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        for name, value in _FIELD.findall(front[1]):
            name, value = "language" if name == "lang" else name, html.escape(value)
            head.append(f"<title>{value}</title>" if name == "title" else f'<meta name="{name}" content="{value}">')
    parser = markdown_parser()
    tokens = parser.parse(without_components(text))
    used: dict[str, int] = {}
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children or ())
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            token.attrSet("id", f"{slug}-{used[slug]}" if slug in used else slug)
            used[slug] = used.get(slug, 0) + 1
    return f"{''.join(head)}<body>{parser.renderer.render(tokens, parser.options, {})}"
