"""Plain text as Markdown that shows exactly that text."""

from hyperslice.page.inline import _LINE_START, escape


def literal(text: str) -> str:
    return _LINE_START.sub(r"\g<0>\\", escape(" ".join(text.split())))
