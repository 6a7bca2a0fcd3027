"""Running features and indices, built-in or plugged in, so that one which fails costs only its own field."""

import json
import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from hyperslice.core import plugins
from hyperslice.core.settings import Settings
from hyperslice.measure import features, indices
from hyperslice.measure.features import Feature
from hyperslice.measure.indices import Index
from hyperslice.measure.ordering import ORIGINAL, PROFILE
from hyperslice.measure.readability import ENOUGH_WORDS, band
from hyperslice.page.model import Page

_OF_ANY_PAGE = ("url", "title", "error", "error_kind", "redirected_from", "indices", "reading_level", "plugin_errors")
RESERVED = frozenset({*_OF_ANY_PAGE, "rank", "original_rank", "score", "unranked", "engine", PROFILE, ORIGINAL})
"""Names that no feature or index may take."""


@dataclass(frozen=True, kw_only=True)
class Inspector:
    """It holds only names, so that it can be sent to a worker, which loads the plug-ins for itself."""

    features: tuple[str, ...]
    indices: tuple[str, ...]
    weights: str = "fuzzy"
    explain: bool = False

    @classmethod
    def from_settings(cls, settings: Settings, *, weights: str = "fuzzy", explain: bool = False) -> Self:
        def names(group: plugins.Group, built_in: dict[str, Any]) -> tuple[str, ...]:
            return tuple(name for name in plugins.enabled(group, built_in, settings) if name not in RESERVED)

        return cls(
            features=names("features", features.BUILT_IN),
            indices=names("indices", indices.BUILT_IN),
            weights=weights,
            explain=explain,
        )

    def __call__(self, page: Page) -> dict[str, Any]:
        """The page's record, as yet without indices, which need the sizes of its images."""
        record: dict[str, Any] = {"url": page.url, "title": page.title}
        for name in self.features:
            try:
                record[name] = self._feature(name)(page)
            except plugins.FAILURES as error:
                record[name] = None
                _note_failure(record, name, error)
        return record

    def _feature(self, name: str) -> Feature:
        if name == "terms":
            return partial(features.terms, weights=self.weights, explain=self.explain)
        if name in features.BUILT_IN:
            return features.BUILT_IN[name]
        feature = plugins.load("features", name)
        return lambda page: json.loads(json.dumps(feature(page), allow_nan=False))

    def add_indices(self, record: dict[str, Any]) -> None:
        values = record["indices"] = {}
        for name in self.indices:
            try:
                values[name] = _number(find_index(name).measure(record))
            except plugins.FAILURES as error:
                values[name] = None
                _note_failure(record, name, error)
        if "difficulty" in values:
            record["reading_level"] = None
            if grade := values["difficulty"]:
                record["reading_level"] = {"band": band(grade), "too_short": record["counts"]["words"] < ENOUGH_WORDS}


def find_index(name: str) -> Index:
    index = indices.BUILT_IN.get(name) or plugins.load("indices", name)
    if not isinstance(index, Index):
        raise TypeError("the entry point must be a hyperslice.Index")
    return index


def ignored_plugins(settings: Settings) -> list[str]:
    """The installed features and indices whose names hyperslice uses itself."""
    clashes = plugins.installed("features").keys() & (features.BUILT_IN.keys() | RESERVED)
    clashes |= plugins.installed("indices").keys() & (indices.BUILT_IN.keys() | RESERVED)
    return sorted(clashes - plugins.turned_off(settings))


def _number(value: float | None) -> float | None:
    if value is None:
        return None
    if not math.isfinite(value):
        raise ValueError(f"an index must be a finite number, not {value}")
    return int(value) if isinstance(value, int) else round(float(value), 4)


def _note_failure(record: dict[str, Any], name: str, error: BaseException) -> None:
    record.setdefault("plugin_errors", {})[name] = plugins.describe(error)
