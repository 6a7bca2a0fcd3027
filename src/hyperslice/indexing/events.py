"""What the jobs that write the index yield."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from hyperslice.core.events import Event, Progress
from hyperslice.store.index_reader import IndexedSource


@dataclass(frozen=True, slots=True, kw_only=True)
class IndexProgress(Progress):
    """`done` counts pages while a source is being read, and then passages while they are being embedded."""

    source: str
    stage: Literal["reading", "embedding"]


@dataclass(frozen=True, slots=True, kw_only=True)
class IndexResult(Event):
    event: ClassVar[str] = "result"
    sources: list[IndexedSource] = field(default_factory=list)
    changes: dict[str, dict[str, int]] = field(default_factory=dict)
    """By source, how many pages were `new`, `changed`, `removed` or `failed`, and how many passages were `embedded`."""
    failed: dict[str, str] = field(default_factory=dict)
    """The sources that could not be read, each with the reason. What the index had of them stays."""
