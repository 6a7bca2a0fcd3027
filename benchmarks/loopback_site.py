"""Sites on loopback for the crawl benchmarks, served from a process of their own, and a measured command."""

import multiprocessing
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

Pages = Callable[[str], bytes | None]


def folder_page(root: Path, path: str) -> bytes | None:
    file = (root / (path.lstrip("/") or "index.html")).resolve()
    return file.read_bytes() if file.is_file() and file.is_relative_to(root.resolve()) else None


def _run(pages: Pages, listener: socket.socket) -> None:
    async def respond(request: web.Request) -> web.Response:
        body = pages(request.path)
        return web.Response(status=404) if body is None else web.Response(body=body, content_type="text/html")

    app = web.Application()
    app.router.add_get("/{path:.*}", respond)
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def serve(pages: Pages) -> Iterator[str]:
    """Yield the address of a site whose pages a picklable function gives."""
    with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        server = multiprocessing.Process(target=_run, args=(pages, listener), daemon=True)
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.kill()
            server.join()


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(*command: object) -> Cost:
    """Run a command to its end. The memory figure is right on Linux."""
    started = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"exit status {process.returncode}: {command}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
