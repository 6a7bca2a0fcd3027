"""Ask a website a question and get the passages that answer it, each with its link.

The names in `__all__` are the public interface. Everything in the sub-packages is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hyperslice.core.errors import HypersliceError, MissingExtraError, SourceError, StorageError, UsageError
from hyperslice.core.events import Event, Notice, Progress, Record
from hyperslice.core.options import VERSION, FetchOptions

if TYPE_CHECKING:
    from hyperslice.analysis.indices import Index
    from hyperslice.jobs.classify import (
        aclassify_evaluate,
        aclassify_predict,
        aclassify_train,
        classify_evaluate,
        classify_predict,
        classify_train,
    )
    from hyperslice.jobs.expand import aexpand, expand
    from hyperslice.jobs.find import afind, find
    from hyperslice.jobs.find_results import FindDone, FindResult, Fragment, FragmentFound, PageOutcome, PageVisited
    from hyperslice.jobs.inspect import ainspect, inspect
    from hyperslice.jobs.profile import profile_forget, profile_merge, profile_show
    from hyperslice.jobs.profile_build import aprofile_build, profile_add, profile_build
    from hyperslice.jobs.rank import arank, rank
    from hyperslice.jobs.read import aread, read
    from hyperslice.jobs.result import Result
    from hyperslice.jobs.stats import stats
    from hyperslice.reports.crawl import CrawlProgress, CrawlResult, acrawl, crawl
    from hyperslice.web.engines.base import Engine, SearchError

__version__ = VERSION
__all__ = [
    "CrawlProgress",
    "CrawlResult",
    "Engine",
    "Event",
    "FetchOptions",
    "FindDone",
    "FindResult",
    "Fragment",
    "FragmentFound",
    "HypersliceError",
    "Index",
    "MissingExtraError",
    "Notice",
    "PageOutcome",
    "PageVisited",
    "Progress",
    "Record",
    "Result",
    "SearchError",
    "SourceError",
    "StorageError",
    "UsageError",
    "aclassify_evaluate",
    "aclassify_predict",
    "aclassify_train",
    "acrawl",
    "aexpand",
    "afind",
    "ainspect",
    "aprofile_build",
    "arank",
    "aread",
    "classify_evaluate",
    "classify_predict",
    "classify_train",
    "crawl",
    "expand",
    "find",
    "inspect",
    "profile_add",
    "profile_build",
    "profile_forget",
    "profile_merge",
    "profile_show",
    "rank",
    "read",
    "stats",
]

# Loaded on first use, so that a command pays only for what it needs.
_LAZY = {
    "analysis.indices": ("Index",),
    "jobs.classify": (
        "aclassify_evaluate",
        "aclassify_predict",
        "aclassify_train",
        "classify_evaluate",
        "classify_predict",
        "classify_train",
    ),
    "reports.crawl": ("CrawlProgress", "CrawlResult", "acrawl", "crawl"),
    "jobs.expand": ("aexpand", "expand"),
    "jobs.find": ("afind", "find"),
    "jobs.find_results": ("FindDone", "FindResult", "Fragment", "FragmentFound", "PageOutcome", "PageVisited"),
    "jobs.inspect": ("ainspect", "inspect"),
    "jobs.profile": ("profile_forget", "profile_merge", "profile_show"),
    "jobs.profile_build": ("aprofile_build", "profile_add", "profile_build"),
    "jobs.rank": ("arank", "rank"),
    "jobs.read": ("aread", "read"),
    "jobs.result": ("Result",),
    "jobs.stats": ("stats",),
    "web.engines.base": ("Engine", "SearchError"),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"hyperslice.{module}"), name)
    raise AttributeError(f"module 'hyperslice' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
