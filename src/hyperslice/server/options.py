"""How the server is set up."""

import re
from dataclasses import dataclass, field
from os import PathLike

from hyperslice.core.errors import UsageError
from hyperslice.core.options import FetchOptions, check_range
from hyperslice.core.urls import as_ip

SHORTEST_TOKEN = 12
_TOKEN = re.compile(rf"[!-~]{{{SHORTEST_TOKEN},}}")


def is_loopback(host: str) -> bool:
    address = as_ip(host)
    return address.is_loopback if address else host.lower().rstrip(".") == "localhost"


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The most that clients get."""

    time: float = 60.0
    """Seconds for one request."""
    pages: int = 500
    """Pages for one request."""
    searches: int = 32
    """Requests that fetch pages, at once."""

    def __post_init__(self) -> None:
        check_range("--time-limit", self.time, 0, above=True)
        check_range("--page-limit", self.pages, 1)
        check_range("--search-limit", self.searches, 1)


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    allow_hosts: tuple[str, ...] = ()
    """Further names that clients may reach the server by."""
    allow_private: bool = False
    limits: Limits = field(default_factory=Limits)
    profile: str | PathLike[str] | None = None
    fetch: FetchOptions = field(default_factory=FetchOptions.from_settings)

    def __post_init__(self) -> None:
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise UsageError(f"the token must be {SHORTEST_TOKEN} or more ASCII characters, without spaces")
        if self.token is None and is_shared(self.host, self.allow_hosts):
            raise UsageError("a server that other machines can reach needs a token")
        if self.fetch.headers and is_shared(self.host, self.allow_hosts):
            raise UsageError("--header cannot be used on a shared server: it would go to any site that a client names")
        for name in self.allow_hosts:
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise UsageError(f"--allow-host takes a bare host name, such as search.example.org, not {name!r}")


def is_shared(host: str, allow_hosts: tuple[str, ...]) -> bool:
    """Whether other machines can reach the server: on another interface, or through a proxy in front of it."""
    return not is_loopback(host) or bool(allow_hosts)
