"""What the reports for people say about a measured page, before it is laid out as text, Markdown or HTML."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hyperslice.measure import features
from hyperslice.measure.indices import READABILITY
from hyperslice.measure.inspector import RESERVED
from hyperslice.measure.ordering import ORIGINAL, PROFILE, value_of
from hyperslice.measure.readability import ENOUGH_WORDS
from hyperslice.text.words import printable, single_line

PageRecord = Mapping[str, Any]
_LONGEST_VALUE = 300


def one_line(value: object, most: int = _LONGEST_VALUE) -> str:
    text = single_line(str(value))
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def label(record: PageRecord) -> str:
    return one_line(record.get("title") or record["url"])


def address(record: PageRecord) -> str:
    """The page's address, with nothing in it that could end a link."""
    return re.sub(r"[\s<>|\\]", lambda match: f"%{ord(match[0]):02X}", printable(record["url"]))


def number(value: float | None, name: str = "") -> str:
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.1f}" if name in READABILITY or abs(value) >= 10 else f"{value:.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plugin_features(record: PageRecord) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in RESERVED and name not in features.BUILT_IN}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def facts(record: PageRecord) -> list[tuple[str, str]]:
    """Labels and their values, each one line. What the page does not have is left out."""
    return [(label, one_line(value, 1000)) for label, value in _facts(record) if value]


def _facts(record: PageRecord) -> Iterator[tuple[str, object]]:
    yield "Description", one_line(record.get("description") or "")
    yield "Classification", one_line(record.get("classification") or "")
    yield "Keywords", one_line(", ".join(record.get("keywords") or ()))
    declared, written = record.get("language"), (record.get("counts") or {}).get("language")
    yield (
        "Language",
        f"{written} (the page says {declared})"
        if declared and written not in (None, declared)
        else written or declared,
    )
    if general := record.get("general"):
        yield "Size", f"{counted(general['bytes'], 'byte')}, {general['text_bytes']:,} of them visible text"
    if counts := record.get("counts"):
        nouns = ("word", "sentence", "syllable", "polysyllable", "character")
        yield "Prose", ", ".join(counted(counts[f"{noun}s"], noun) for noun in nouns) if counts["words"] else "none"
    indices = {name: value for name, value in record.get("indices", {}).items() if value is not None}
    yield "Reading level", reading_level(record)
    yield "Readability", _listed(indices, [name for name in READABILITY if name in indices])
    yield "Other indices", _listed(indices, [name for name in indices if name not in READABILITY])
    yield "Key terms", ", ".join(term["term"] for term in record.get("terms") or ())
    yield "Interests", matched_interests(record)
    if links := record.get("links"):
        yield "Links", f"{links['count']:,}: {links['local']:,} local, {links['external']:,} external"
    yield "Images", _media(record.get("images"))
    yield "Embedded media", _media(record.get("media"))
    yield "Meta tags", one_line(", ".join(dict.fromkeys(tag["name"] for tag in record.get("meta") or ())))
    yield "Open Graph", one_line("; ".join(f"{k}: {v}" for k, v in (record.get("open_graph") or {}).items()))
    yield "JSON-LD", one_line(", ".join(as_text(item.get("@type", "untyped")) for item in record.get("json_ld") or ()))
    for name, value in plugin_features(record).items():
        yield name, None if value is None else one_line(as_text(value))
    for name, failure in record.get("plugin_errors", {}).items():
        yield name, f"failed: {failure}"


def reading_level(record: PageRecord) -> str:
    if not (level := record.get("reading_level")):
        return ""
    warning = f"; too short to judge well, at {counted(record['counts']['words'], 'word')}" * level["too_short"]
    return f"{level['band']} (grade {number(record['indices']['difficulty'], 'difficulty')}){warning}"


def _listed(indices: Mapping[str, float], names: list[str]) -> str:
    return ", ".join(f"{name} {number(indices[name], name)}" for name in names)


def _media(media: Mapping[str, Any] | None) -> str:
    if not media or not media["count"]:
        return ""
    unknown = sum(item["width"] is None or item["height"] is None for item in media["items"])
    if unknown == media["count"]:
        return f"{unknown:,}, of unknown size"
    return f"{media['count']:,}, covering {counted(media['area'], 'pixel')}" + f"; {unknown:,} of unknown size" * (
        unknown > 0
    )


def matched_interests(record: PageRecord) -> str:
    match = record.get(PROFILE)
    if not match or not (match["interests"] or match["terms"]):
        return ""
    return " ".join(
        filter(None, ["; ".join(match["interests"]), f"(matched: {', '.join(match['terms'])})" * bool(match["terms"])])
    )


def explanations(record: PageRecord) -> Iterator[tuple[str, list[str]]]:
    """Under `explain`: a line for each key term, with the rules that fired for it."""
    for term in record.get("terms") or ():
        if "criteria" in term:
            criteria = ", ".join(f"{name} {value:g}" for name, value in term["criteria"].items())
            rules = [f"{rule['strength']:.2f} {rule['rule']}" for rule in term["rules"]]
            yield one_line(f"{term['term']} {term['weight']:g}: {criteria}"), rules


def ranking_columns(by: Sequence[str]) -> list[str]:
    indices = [name for name in by if name != ORIGINAL]
    return ["#", "was", *["score"] * (len(by) > 1), *indices, *["level"] * ("difficulty" in by), "words", "lang"]


def ranking_cells(record: PageRecord, by: Sequence[str]) -> list[str]:
    counts, level = record.get("counts") or {}, record.get("reading_level")
    return [
        str(record["rank"]),
        str(record["original_rank"]),
        *[number(record["score"])] * (len(by) > 1),
        *(number(value_of(record, name), name) for name in by if name != ORIGINAL),
        *[level["band"] + "?" * level["too_short"] if level else "–"] * ("difficulty" in by),
        number(counts.get("words")),
        counts.get("language") or record.get("language") or "–",
    ]


def ranking_warning(records: Sequence[PageRecord], by: Sequence[str]) -> str:
    """What the question marks in the column of levels mean, if there are any."""
    if "difficulty" in by and any((record.get("reading_level") or {}).get("too_short") for record in records):
        return f"A level with ? is of a text under {ENOUGH_WORDS} words, which is too short to judge well."
    return ""


def ranking_note(record: PageRecord) -> str:
    """The line under a ranked page: why it is last, else which interests it matched, else what it is about."""
    if "unranked" in record:
        return one_line(f"Not ranked: {record['unranked']}")
    if interests := matched_interests(record):
        return one_line(f"Interests: {interests}")
    return one_line(record.get("description") or ", ".join(t["term"] for t in (record.get("terms") or [])[:6]), 160)
