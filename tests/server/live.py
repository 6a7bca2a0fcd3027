"""The real server on a free loopback port, and a client for it."""

import json
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlencode

from hyperslice.server.options import ServerOptions
from hyperslice.server.run import Server, listen, page_address


def until(probe, seconds=20):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)
    return value


def events_of(response):
    """The server-sent events of an open response, as they come."""
    for line in response:
        if line.startswith(b"event: "):
            event = json.loads(response.readline().removeprefix(b"data: "))
            assert line.split()[1].decode() == event["event"]
            yield event


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class LiveServer:
    """`with LiveServer(allow_private=True) as server` takes the fields of ServerOptions."""

    def __init__(self, **options):
        self._server = Server(ServerOptions(**options))
        self._listener = listen("127.0.0.1", 0)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self.service = self._server.service
        self.url = page_address(self._listener)
        self.authority = self.url.split("/")[2]

    def __enter__(self):
        self._thread.start()
        until(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._server.should_exit = True
        self._thread.join(20)
        assert not self._thread.is_alive(), "the server did not shut down"

    @contextmanager
    def open(self, path, *, method="GET", headers=None, body=None, **parameters):
        """The response, still unread. Leaving the block hangs up."""
        with closing(HTTPConnection(self.authority, timeout=30)) as connection:
            query = f"?{urlencode(parameters, doseq=True)}" if parameters else ""
            sent = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(method, path + query, sent, headers or {})
            with connection.getresponse() as response:
                yield response

    def ask(self, path, **request):
        with self.open(path, **request) as response:
            return Reply(response.status, response.headers, response.read())

    def find(self, **parameters):
        """All the events of a search."""
        with self.open("/api/find", **parameters) as response:
            assert response.status == 200, response.read()
            return list(events_of(response))


class _Refuse(BaseHTTPRequestHandler):
    def refuse(self):
        self.server.asked.append(self.path)
        self.send_error(403)

    do_GET = do_POST = do_HEAD = do_CONNECT = refuse

    def log_message(self, *_):
        pass


class RefusingProxy(ThreadingHTTPServer):
    """A proxy that forwards nothing, so that a browser under test reaches only loopback. `asked` is what it tried."""

    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Refuse)
        self.asked = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A browser that hangs up is expected."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
