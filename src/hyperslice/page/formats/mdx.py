"""MDX, which is Markdown with components, as plain Markdown. A component gives its title and what is inside it."""

import html
import re
from textwrap import dedent

_ATTRIBUTES = r"""(?:[^<>"'{}]++|"[^"]*+"|'[^']*+'|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+"""
_COMPONENT = r"[A-Z][a-z][\w.]*+"  # HTML's own tags are in one case
_TOKEN = re.compile(
    r"^[ \t]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"
    r"|`[^`\n]++`"
    r"|(?P<script>^(?:import\s++(?:[\w{*][^'\"();]{0,500}?\sfrom\s++)?['\"]"
    r"|export\s++(?:const|default|function)\s).*?(?:\n[ \t]*+\n|\Z)|\{/\*.{0,2000}?\*/\})"
    rf"|(?P<indent>^[ \t]*+)?<(?P<closes>/)?(?P<name>{_COMPONENT})(?P<attributes>(?:[\s/]{_ATTRIBUTES})?)>",
    re.MULTILINE | re.DOTALL,
)
_TITLE = re.compile(r"""\b(?:title|label|name|path|query|body|header)=(["'])(.*?)\1""")
_LINK = re.compile(r"""\bhref=(["'])(.*?)\1""")
_SIGN = re.compile(rf"^ {{0,3}}(?:</{_COMPONENT}>|<{_COMPONENT}\b[^\n]*(?:/|</{_COMPONENT})>)[ \t]*$", re.MULTILINE)
_DEEPEST = 20


def without_components(text: str) -> str:
    """Markdown that has none comes back as it is."""
    if not _SIGN.search(text):
        return text
    opened: list[tuple[str, str, list[str]]] = [("", "", [])]  # name, heading, and what is inside so far
    position = 0

    def close() -> None:
        _, heading, inside = opened.pop()
        opened[-1][2].append(f"\n\n{heading}\n\n{dedent(''.join(inside)).strip()}\n\n")

    for match in _TOKEN.finditer(text):
        opened[-1][2].append(text[position : match.start()])
        position, name = match.end(), match["name"]
        if name and match["closes"] and opened[-1][0] == name:
            close()
        elif name and match["indent"] is not None and not match["closes"] and len(opened) < _DEEPEST:
            opened.append((name, _heading(match["attributes"]), []))
            if match["attributes"].endswith("/"):
                close()
        elif not match["script"]:
            opened[-1][2].append(match[0])
    opened[-1][2].append(text[position:])
    while len(opened) > 1:
        close()
    return "".join(opened[0][2])


def _heading(attributes: str) -> str:
    if not (title := _TITLE.search(attributes)):
        return ""
    label, link = html.escape(html.unescape(title[2])), _LINK.search(attributes)
    label = f'<a href="{html.escape(link[2])}">{label}</a>' if link else label
    return f"<p><strong>{label}</strong></p>"
