"""Small sites for the server's tests."""

import base64
import threading
from select import select

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def page(title, body):
    return f'<!doctype html><html lang="en"><title>{title}</title><main><h1>{title}</h1>{body}</main>'


def town():
    return {
        "/": page(
            "Port Selby",
            '<p>A small town by the sea.</p><p><a href="/travel">Getting here</a> <a href="/bakery">Bakery</a> '
            '<a href="/gone">Old notices</a></p>',
        ),
        "/travel": page("Getting here", '<p>Come by road or over the water.</p><p><a href="/ferry">Boats</a></p>'),
        "/ferry": page(
            "Boats",
            '<h2 id="times">Times</h2><p>The ferry leaves the north quay at nine every morning. '
            '<img src="/quay.gif" alt="The quay"></p>'
            "<h2 id='cafe'>Café</h2><p>Tea is served all day. The cat sleeps by the stove.</p>"
            "<p>Dogs are welcome. The tables are old.</p><p>The windows face west.</p>"
            "<h2 id='fares'>Fares</h2><ul><li>A ticket for the ferry costs four crowns.</li></ul>",
        ),
        "/bakery": page(
            "Bakery",
            "<p>Traditional fermentation necessitates considerable organisational perseverance, "
            "notwithstanding contemporary technological developments in sourdough manufacture.</p>",
        ),
        "/quay.gif": lambda request: request.reply(PIXEL, kind="image/gif"),
    }


class Held:
    """A route that answers only when it is released. It counts the requests that are waiting."""

    def __init__(self, body="<p>At last.</p>"):
        self.body, self.waiting, self.released = body, [], threading.Event()

    def __call__(self, request):
        self.waiting.append(request)
        self.released.wait(60)
        request.reply(self.body)

    def abandoned(self):
        """Whether every waiting client has hung up."""
        return all(select([request.connection], [], [], 0)[0] for request in self.waiting)


def unfinished_site(held):
    """Its first page mentions the ferry. The search cannot end until `held` answers."""
    start = page("Harbour", '<p>Gulls follow the ferry about the bay, in all weathers.</p><a href="/held">Times</a>')
    return {"/": start, "/held": held}
