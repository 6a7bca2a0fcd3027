"""The shell of every HTML report: one file, with no scripts and nothing loaded from elsewhere."""

from html import escape

from hyperslice.text.words import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
_STYLE = """
:root { color-scheme: light dark; --page: #fbfaf8; --card: #fff; --ink: #1d2327; --faint: #5f6b73; --line: #e3e1dc;
  --accent: #0b6b74; --mark: #ffe9a8; --code: #f3f1ed; --warn: #9a4a00 }
@media (prefers-color-scheme: dark) { :root { --page: #14181b; --card: #1b2125; --ink: #e4e8ea; --faint: #9aa7af;
  --line: #2e373d; --accent: #6cc9d2; --mark: #5c4a12; --code: #242c31; --warn: #f0b070 } }
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.55 system-ui, sans-serif }
main { max-width: 60rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25; margin: 0 0 .4rem } h2 { font-size: 1.15rem; margin: 2rem 0 .6rem }
a { color: var(--accent) } mark { background: var(--mark); color: inherit; border-radius: 2px }
.faint { color: var(--faint); font-size: .9rem } .warn { color: var(--warn) }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem 1.25rem;
  margin: 1rem 0; overflow-x: auto }
.card > :first-child { margin-top: 0 } .card > :last-child { margin-bottom: 0 }
code, pre { font: .88em/1.45 ui-monospace, monospace; background: var(--code); border-radius: 4px }
code { padding: .1em .25em } pre { padding: .75rem; overflow-x: auto } pre code { padding: 0; font: inherit }
table { border-collapse: collapse; width: 100% } th { color: var(--faint); font-size: .85rem }
th, td { text-align: left; vertical-align: top; padding: .4rem .6rem; border-bottom: 1px solid var(--line) }
.number { text-align: right; font-variant-numeric: tabular-nums } img, svg { max-width: 100% }
blockquote { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--line) } summary { cursor: pointer }
"""


def html_document(title: str, body_html: str, *, style: str = "") -> str:
    """A whole page. `body_html` must already be escaped or sanitised; `style` is further CSS of our own."""
    return printable(
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}{style}</style>\n<main>\n{body_html}\n</main>\n</html>\n"
    )
