"""Finding the features, indices, engines and guides that other packages add, and which of them are turned on."""

from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from hyperslice.core.errors import UsageError
from hyperslice.core.settings import Settings

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Group = Literal["features", "indices", "engines", "guides"]
# A plug-in that calls sys.exit must not end the job either.
FAILURES = (Exception, SystemExit)


@cache
def _entry_points() -> Any:  # its type changed in Python 3.12
    from importlib.metadata import entry_points

    return entry_points()


def installed(group: Group) -> "dict[str, EntryPoint]":
    """The entry points of the group hyperslice.GROUP, by name. None is loaded yet."""
    points = _entry_points().select(group=f"hyperslice.{group}")
    return {point.name: point for point in sorted(points, key=lambda point: point.name)}


@cache
def load(group: Group, name: str) -> Any:
    if name not in (points := installed(group)):
        raise LookupError("the plug-in is not installed where the work is done")
    return points[name].load()


def turned_off(settings: Settings) -> frozenset[str]:
    """The names that are false in the settings' [plugins] table."""
    table = settings.table("plugins")
    for name, value in table.items():
        if not isinstance(value, bool):
            raise UsageError(f"{settings.path}: {name} under [plugins] must be true or false, not {value!r}")
    return frozenset(name for name, value in table.items() if not value)


def enabled(group: Group, built_in: Collection[str], settings: Settings) -> list[str]:
    """The built-in names, then the installed ones, less those that are turned off."""
    off = turned_off(settings)
    return [name for name in dict.fromkeys([*built_in, *installed(group)]) if name not in off]


def describe(error: BaseException) -> str:
    """A plug-in's failure in one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]
