"""The one family of errors that hyperslice raises. Each message is one line that names the cause."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

ErrorKind = Literal[
    "unreachable",  # no such host, or no connection
    "certificate",
    "timeout",
    "http",  # an error status
    "robots",  # refused by robots.txt
    "private",  # refused by the address guard
    "limit",  # over a size or redirect limit
    "missing",  # no such file, or no right to read it
    "unsupported",  # not a kind of document that can be read
    "damaged",
    "login",
    "challenge",  # a bot check
    "script_only",  # an empty shell that scripts would fill
    "empty",
    "duplicate",  # it redirects to a page that was already fetched
    "out_of_scope",  # it redirects out of the crawl's scope
]


class HypersliceError(Exception):
    """The base of every error that hyperslice raises on purpose."""

    exit_status = 3


class UsageError(HypersliceError, ValueError):
    """An argument or a setting is wrong."""

    exit_status = 2


class MissingExtraError(UsageError):
    """A feature needs an optional part that is not installed."""


class StorageError(HypersliceError):
    """A stored file (a model, a profile, a crawl folder) cannot be read or written."""


class SourceError(HypersliceError):
    """One page could not be read. `kind` says why; the message does not repeat `url`."""

    detoured = False
    """It came at the end of a temporary redirect."""

    def __init__(self, kind: ErrorKind, message: str, url: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.kind: ErrorKind = kind
        self.url = url
        self.status = status

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, str(self), self.url, self.status)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable  # the pip on PATH may be another's
        command = f'{python} -m pip install "hyperslice[{extra}]"'
        raise MissingExtraError(f"{purpose} needs the '{extra}' extra: run {command}") from error
