"""Listening, and ending in good order."""

import errno
import os
import socket

import uvicorn

from hyperslice.core.errors import UsageError
from hyperslice.fetch.models import semantic_by_default, warm_up
from hyperslice.server.app import create_app
from hyperslice.server.options import ServerOptions
from hyperslice.server.service import Service

_LONGEST_HEAD = 256 * 1024  # a long question in a non-Latin script, or a few hundred addresses


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda found: found[0])
        return socket.create_server(address[:2], family=family)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"cannot listen on {host!r}: no such host") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(f"port {port} is in use, perhaps by another hyperslice; choose one with --port") from None
        raise UsageError(f"cannot listen on {host} port {port}: {os.strerror(error.errno or 0).lower()}") from None


def page_address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Start it with `run([listener])`. It ends on a signal, or when `should_exit` is set."""

    def __init__(self, options: ServerOptions) -> None:
        self.service = Service(options)
        config = uvicorn.Config(
            create_app(options, self.service),
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # addresses hold what people ask
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=_LONGEST_HEAD,
        )
        super().__init__(config)
        if semantic_by_default():
            warm_up()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.close()
        await self.service.keeper.stop()
        await super().shutdown(sockets)
