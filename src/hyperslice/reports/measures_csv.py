"""Measured pages, one row a page."""

from typing import Any

from hyperslice.reports.measures_facts import PageRecord, as_text, plugin_features

_COUNTS = ("characters", "words", "sentences", "syllables", "polysyllables")
_NESTED = {
    "general": {"domain": "domain", "bytes": "bytes", "text_bytes": "text_bytes"},
    "counts": dict(zip(_COUNTS, _COUNTS, strict=True)),
    "links": {"count": "links", "local": "links_local", "external": "links_external"},
    "images": {"count": "images", "area": "images_area"},
    "media": {"count": "embeds", "area": "embeds_area"},
}


def measures_row(record: PageRecord) -> dict[str, Any]:
    row = {name: record[name] for name in ("rank", "original_rank", "score") if name in record}
    row |= {name: record.get(name) for name in ("url", "title", "language")}
    row |= record.get("indices", {})
    if match := record.get("profile"):
        row |= {"profile": match["score"], "interests": " / ".join(match["interests"])}
    for feature, columns in _NESTED.items():
        row |= {column: (record.get(feature) or {}).get(key) for key, column in columns.items()}
    row |= {name: record.get(name) for name in ("description", "classification")}
    row["keywords"] = ", ".join(record.get("keywords") or ())
    row["terms"] = ", ".join(term["term"] for term in record.get("terms") or ())
    for name, value in plugin_features(record).items():
        row.setdefault(name, as_text(value) if isinstance(value, dict | list) else value)
    return row | {"error": record.get("error") or record.get("unranked")}
