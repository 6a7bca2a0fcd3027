"""Who may ask the server for what, and the headers that keep a browser from being turned against it."""

import re
import secrets
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hyperslice.core.urls import as_ip
from hyperslice.server.options import ServerOptions, is_loopback
from hyperslice.server.replies import Refusal, error_reply

EXTENSION_PREFIX = "/api/extension/"
PAGE_PATHS = ("/", "/rank", "/read", "/profile", "/extension", "/reference")
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)
_EXTENSION_ORIGIN = re.compile(r"(chrome|moz)-extension://[\w-]+", re.ASCII)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types passage"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "600",
}


class Rules:
    """The checks on a request's head. They touch no network."""

    def __init__(self, options: ServerOptions) -> None:
        self._token = options.token
        self._loopback = is_loopback(options.host)
        own = () if self._loopback else (socket.gethostname(), f"{socket.gethostname()}.local")
        self._names = {name.lower().rstrip(".") for name in (options.host, *options.allow_hosts, *own)}

    def check(self, method: str, path: str, headers: Headers) -> None:
        """Raise a Refusal unless the request may go on."""
        self._check_host(headers.get("host", "").lower())
        if method in ("GET", "HEAD") and path in PAGE_PATHS:
            return  # any site may link to the page, which then does nothing until the user presses Go
        if path.startswith(EXTENSION_PREFIX):
            if extension_origin(headers) or not _from_another_site(headers):
                return  # these routes ask for a key of their own
        elif not _from_another_site(headers):
            if path.startswith("/api/"):
                self._check_token(headers.get("authorization", ""))
            return
        raise Refusal(403, "origin", "another website may not use this server")

    def _check_host(self, host: str) -> None:
        """A name that we do not know may be another site's, made to resolve to this machine."""
        match = _HOST.fullmatch(host)
        name = (match["six"] or match["name"]).rstrip(".") if match else ""
        if not (name and (is_loopback(name) or name in self._names or (as_ip(name) and not self._loopback))):
            raise Refusal(403, "host", f"this server is not known as {name or host!r} (--allow-host adds a name)")

    def _check_token(self, authorization: str) -> None:
        scheme, _, given = authorization.partition(" ")
        if self._token is None:
            return
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), self._token.encode()):
            message = "this server needs its token, sent as 'Authorization: Bearer TOKEN'"
            raise Refusal(401, "token", message, {"WWW-Authenticate": "Bearer"})


def extension_origin(headers: Headers) -> str | None:
    origin = headers.get("origin", "")
    return origin if _EXTENSION_ORIGIN.fullmatch(origin) else None


def _from_another_site(headers: Headers) -> bool:
    """A script such as curl sends none of these headers. Another port of this machine is another site."""
    site, host = headers.get("sec-fetch-site"), headers["host"].lower()
    if site not in (None, "same-origin", "none"):
        return True
    own = f"http://{host}/", f"https://{host}/"  # https where a proxy stands in front
    if "origin" in headers:
        return f"{headers['origin'].lower()}/" not in own
    return site is None and "referer" in headers and not headers["referer"].lower().startswith(own)


class Gate:
    """Applies the rules to every request, and the protective headers to every reply."""

    def __init__(self, app: ASGIApp, options: ServerOptions) -> None:
        self._app, self._rules = app, Rules(options)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, added, app = Headers(scope=scope), _HEADERS, self._app
        if scope["path"].startswith(EXTENSION_PREFIX) and (origin := extension_origin(headers)):
            added = added | {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Search-Id"}
            if scope["method"] == "OPTIONS":
                app = Response(status_code=204, headers=_PREFLIGHT)
        try:
            self._rules.check(scope["method"], scope["path"], headers)
        except Refusal as refusal:
            app = error_reply(refusal)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply = MutableHeaders(scope=message)
                for name, value in added.items():
                    reply.setdefault(name, value)
            await send(message)

        return await app(scope, receive, send_protected)
