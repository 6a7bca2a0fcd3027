"""The query language: words, "exact phrases", AND, OR, NOT and brackets.

Any text is a query. An operator or bracket that has nothing to apply to is passed over, so an ordinary question is
never an error.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from hyperslice.core.errors import UsageError
from hyperslice.text.terms import stop_words
from hyperslice.text.words import WORD, word_pattern

MAX_CHARACTERS = 2000
_DEEPEST = 20
_SHOUTED = frozenset(("null", "exists", "like", "distinct", "found", "allowed", "valid", "recommended"))


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    phrase: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    every: bool
    """AND if true, else OR."""
    parts: tuple["Expression", ...]


Expression: TypeAlias = Term | Group


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    wanted: Expression
    excluded: Expression | None


def terms_of(expression: Expression | None) -> Iterator[Term]:
    if isinstance(expression, Term):
        yield expression
    elif expression:
        for part in expression.parts:
            yield from terms_of(part)


def satisfying(expression: Expression | None, holds: Callable[[Term], bool]) -> set[Term]:
    """The terms that make the expression true of a text that `holds` some terms. None if it is false."""
    if not isinstance(expression, Group):
        return {expression} if expression and holds(expression) else set()
    found = [satisfying(part, holds) for part in expression.parts]
    return set().union(*found) if not expression.every or all(found) else set()


def pruned(expression: Expression | None, drop: Callable[[Term], bool]) -> Expression | None:
    if isinstance(expression, Group):
        return _group(expression.every, [pruned(part, drop) for part in expression.parts])
    return None if expression is None or drop(expression) else expression


def _group(every: bool, parts: list[Expression | None]) -> Expression | None:
    kept = tuple(part for part in parts if part)
    return Group(every, kept) if len(kept) > 1 else next(iter(kept), None)


def parse_query(text: str) -> Query:
    """NOT binds closest, then AND. Terms side by side are alternatives, as with OR."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    tokens = _tokens(text)
    parser = _Parser(tokens)
    wanted = parser.alternatives(0)
    if wanted:
        return Query(text, wanted, _group(False, parser.excluded))
    # Nothing but operators and exclusions ("NOT IN", "AND"): these must be the words that are asked about.
    words = [token if isinstance(token, Term) else Term(token) for token in tokens if token not in ("(", ")")]
    if wanted := _group(False, [*words]):
        return Query(text, wanted, None)
    raise UsageError("the query has no word in it" if text.strip() else "the query is empty")


def _token_pattern(word: re.Pattern[str]) -> str:
    return (
        rf"""(?<!\w)["“„«](?P<phrase>[^"“”«»]*)["”“»]|(?P<bracket>[()])"""
        rf"""|(?P<word>(?:{word.pattern})(?:[-./:](?:{word.pattern}))*)(?P<short>['’](?:s|t|m|d|re|ve|ll)\b)?"""
    )


def _tokens(text: str) -> list[Term | str]:
    matches = list(re.finditer(_token_pattern(word_pattern(text)), text))
    tokens: list[Term | str] = []
    for i, match in enumerate(matches):
        word = match["word"]
        if match["phrase"] and WORD.search(match["phrase"]):
            tokens.append(Term(match["phrase"].strip(), phrase=True))
        elif match["bracket"]:
            tokens.append(match["bracket"])
        elif word in ("AND", "OR") or (word == "NOT" and not _in_keywords(matches[max(0, i - 1) : i + 2])):
            tokens.append(word)
        elif word and not (match["short"] or "").endswith("t"):  # don't and isn't hold no subject
            tokens.append(Term(word))
    return tokens


def _in_keywords(neighbours: list[re.Match[str]]) -> bool:
    """Whether a NOT is part of a run of capitals, such as IS NOT NULL or MUST NOT, and so no operator."""
    capitals = {m[0].lower() for m in neighbours if m[0].isupper() and len(m[0]) > 1} - {"and", "or", "not"}
    return bool(capitals & (_SHOUTED | stop_words("en")))


class _Parser:
    def __init__(self, tokens: list[Term | str]) -> None:
        self._tokens = tokens[::-1]
        self.excluded: list[Expression | None] = []

    def _take(self, operator: str) -> bool:
        taken = self._tokens[-1:] == [operator]
        if taken:
            self._tokens.pop()
        return taken

    def alternatives(self, depth: int) -> Expression | None:
        parts: list[Expression | None] = []
        while self._tokens:
            if self._take(")"):
                if depth:
                    break
            elif not (self._take("OR") or self._take("AND")):
                sides = [self._operand(depth)]
                while self._take("AND"):
                    sides.append(self._operand(depth))
                parts.append(_group(True, sides))
        return _group(False, parts)

    def _operand(self, depth: int) -> Expression | None:
        negated = False
        while self._take("NOT"):
            negated = not negated
        operand = None
        if self._take("("):
            operand = self.alternatives(depth + 1) if depth < _DEEPEST else None
        elif self._tokens and isinstance(term := self._tokens[-1], Term):
            self._tokens.pop()
            operand = term
        if negated:
            self.excluded.append(operand)
        return None if negated else operand
