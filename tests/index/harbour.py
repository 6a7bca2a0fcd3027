"""A small site under /docs/ that answers conditional requests, and whose pages a test may change."""

import zlib

FEE = "The mooring fee is twelve pounds a night."
DOGS = "Dogs travel free on the ferry."
FOOTER = "The office is at 4 Quayside, Wexcombe."


def texts(result):
    return [fragment.text for fragment in result.fragments]


class Harbour:
    def __init__(self, serve):
        self.bodies = {"fees": f'<h2 id="night">By night</h2><p>{FEE}</p>', "dogs": f"<p>{DOGS}</p>"}
        self.bodies |= {f"shed{n}": f"<p>Shed {n} holds {n + 2} nets and some rope.</p>" for n in range(6)}
        self.headers, self.statuses, self.down = {}, [], None
        self.site = serve({"*": self._answer, "/outside": "<p>The lighthouse is closed.</p>"})
        self.url = self.site.url + "docs/"

    def _answer(self, request):
        name = request.path.removeprefix("/docs/")
        links = "".join(f'<li><a href="/docs/{other}">more</a></li>' for other in self.bodies)
        body = self.bodies.get(name) if name else f'<p>Welcome.</p><ul>{links}<li><a href="/outside">out</a></ul>'
        if body is None:
            return request.reply(status=404)
        if self.down:
            return self.down(request)
        page = f"<html lang=en><title>About {name}</title><main>{body}</main><footer><p>{FOOTER}</p></footer>"
        tag = f'"{zlib.crc32(page.encode())}"'
        self.statuses.append(status := 304 if request.headers.get("If-None-Match") == tag else 200)
        return request.reply(page * (status == 200), status, ETag=tag, **self.headers)

    def forget_requests(self):
        self.site.log.clear()
        self.statuses.clear()
