"""The indices: each is one number, worked out from a page's record."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hyperslice.measure import readability
from hyperslice.measure.counts import Counts

Measure = Callable[[Mapping[str, Any]], float | None]
_ALPHABETIC_SHARE = 0.7  # below it the text is in another script, whatever language the page declares


@dataclass(frozen=True)
class Index:
    """A number that pages can be ranked by. `measure` takes a page's record, and gives None where it does not apply."""

    measure: Measure
    description: str = ""
    lowest_first: bool = field(default=False, kw_only=True)


def _counts(record: Mapping[str, Any], languages: tuple[str, ...] | None) -> Counts | None:
    counts = Counts(**record.get("counts") or {})
    if not counts.words or counts.alphabetic_words < _ALPHABETIC_SHARE * counts.words:
        return None
    return counts if languages is None or counts.language in languages else None


def _formula(formula: Callable[[Counts], float], languages: tuple[str, ...] | None = ("en", "es")) -> Measure:
    return lambda record: formula(counts) if (counts := _counts(record, languages)) else None


def _share(feature: str, part: str, whole: str) -> Measure:
    return lambda record: values[part] / values[whole] if (values := record.get(feature)) and values[whole] else None


def _media_total(key: str) -> Measure:
    def measure(record: Mapping[str, Any]) -> float | None:
        values = [record[feature][key] for feature in ("images", "media") if record.get(feature)]
        return sum(values) if values else None

    return measure


def _grade(measure: Measure, description: str) -> Index:
    return Index(measure, description, lowest_first=True)


BUILT_IN = {
    "local_links": Index(_share("links", "local", "count"), "Share of links that stay on the host"),
    "external_links": Index(_share("links", "external", "count"), "Share of links that leave the host"),
    "media_area": Index(_media_total("area"), "Pixels of images and embedded media"),
    "media_count": Index(_media_total("count"), "Number of images and embedded media"),
    "text_ratio": Index(_share("general", "text_bytes", "bytes"), "Share of the page's bytes that is visible text"),
    "ari": _grade(_formula(readability.ari, None), "Automated Readability Index"),
    "smog": _grade(_formula(readability.smog), "SMOG grade"),
    "fog": _grade(_formula(readability.fog), "Gunning fog grade"),
    "coleman_liau": _grade(_formula(readability.coleman_liau, None), "Coleman-Liau grade"),
    "flesch": Index(_formula(readability.flesch), "Flesch reading ease; higher is easier"),
    "flesch_kincaid": _grade(_formula(readability.flesch_kincaid), "Flesch-Kincaid grade"),
    "szigriszt": Index(_formula(readability.szigriszt, ("es",)), "Szigriszt's ease of Spanish; higher is easier"),
    "difficulty": _grade(
        _formula(readability.difficulty), "School grade, 1 to 18, from rare and long words and long sentences"
    ),
}
READABILITY = ("difficulty", "flesch", "flesch_kincaid", "fog", "smog", "ari", "coleman_liau", "szigriszt")
