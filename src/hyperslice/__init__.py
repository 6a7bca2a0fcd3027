"""Ask a website a question and get the passages that answer it, each with its link.

The names here are the public interface. Everything in the sub-packages is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hyperslice.core.errors import HypersliceError, MissingExtraError, SourceError, StorageError, UsageError
from hyperslice.core.events import Event, Notice, Progress, Record
from hyperslice.core.options import VERSION, FetchOptions

if TYPE_CHECKING:
    from hyperslice.jobs.find import afind, find

__version__ = VERSION
__all__ = [
    "Event",
    "FetchOptions",
    "HypersliceError",
    "MissingExtraError",
    "Notice",
    "Progress",
    "Record",
    "SourceError",
    "StorageError",
    "UsageError",
    "afind",
    "find",
]

# Loaded on first use, so that a command pays only for what it needs.
_LAZY = {
    "jobs.find": ("afind", "find"),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"hyperslice.{module}"), name)
    raise AttributeError(f"module 'hyperslice' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
