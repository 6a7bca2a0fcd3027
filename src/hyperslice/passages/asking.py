"""How people put a question: words that only shape it, circumstances before it, and comparisons."""

import re

from hyperslice.text.words import fold

# They shape a question but are rare in the text that answers it, where they would pass for telling words.
ASKING = frozenset(
    fold(
        "what when where which while whom whose does doing done would could should will have having there their "
        "them they this that these those with from into about please someone something anyone anything cannot "
        "your yours myself were been being than then also just really very still some "
        "cómo cuál cuáles cuándo dónde quién cuánto cuántos puedo puede para hago hacer tengo "
        "bagaimana apakah mengapa kenapa berapa kapan siapa mana bisakah saya yang untuk dengan cara"
    ).split()
)
COMPARING = frozenset(("vs", "versus"))
GRAMMAR = re.compile(
    "请问|請問|多少|[为為]?什[么麼]|怎[么麼][样樣]?|如何|哪[里裡儿个個]?|可以|[的是吗嗎呢吧了我你]|[ぁ-ゖ]+"
)
"""What parts the telling words of a Chinese or Japanese question: its question words, particles and endings."""
KOREAN_ASKING = re.compile("(나요|까요|가요|인가|려면|는지)$|^(무엇|뭐|뭔|어떻|어떤|어디|언제|왜)")
_OPERATOR = re.compile(r"(?<![^\s`'])(?:[=!<>&|*/%^~:@+#?-]{2,3}|[=<>|*%^~@])(?![^\s`'?,])")
_COMPARISON = re.compile(
    r"(?:differences? between|diferencias? entre|différences? entre|unterschied zwischen) (.+?) (?:and|y|et|und) (.+)"
    r"|(.+?) (?:vs\.?|versus) (.+)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+|\w*(?:_[A-Za-z]|[a-z][A-Z])\w*|\w+(?=\(\)))")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[¿A-ZÀ-Ý])")
_ASKS_MEANING = re.compile(
    r"\bwhat do(?:es)? .{1,200}? (mean)\W*$|^\W*(?:what(?:'s| is) the )?(meaning) of |\bqu[eé] (significa|signifie)\b",
    re.IGNORECASE,
)
_LEAST_STORY = 18  # words


def framing_words(query: str) -> set[str]:
    """Words that may be telling, but here only ask what something means."""
    return {word for match in _ASKS_MEANING.finditer(query) for word in match.groups() if word}


def operators_in(query: str) -> list[str]:
    """Symbols that stand by themselves, such as == or ->>, and so are what is asked about."""
    return [found for found in dict.fromkeys(_OPERATOR.findall(query)) if found.strip("?!-")]


def identifiers_in(query: str) -> dict[str, str]:
    """The names of code, such as os.path.join, isBlank or len(), each by its last part in lower case."""
    return {re.split("[.:]", name)[-1].lower(): name for name in _IDENTIFIER.findall(query)}


def compared(query: str) -> tuple[str, ...]:
    """The two sides of "A vs B", or nothing."""
    match = _COMPARISON.search(query)
    return tuple(side.strip(" ?") for side in match.groups() if side) if match else ()


def question_proper(query: str) -> str:
    """Of a few sentences, those that ask, or else the last. A short query is all question."""
    sentences = _SENTENCE_END.split(query.strip())
    if len(sentences) == 1 or len(query.split()) < _LEAST_STORY:
        return query
    return " ".join(sentence for sentence in sentences if sentence.endswith("?")) or sentences[-1]
