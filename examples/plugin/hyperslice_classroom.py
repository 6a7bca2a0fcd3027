"""An example plug-in. pyproject.toml registers each of its three parts."""

import json
from urllib.parse import urlencode

from hyperslice import Engine, Index, UsageError

WORDS_A_MINUTE = 150


def questions(page):
    """A feature: the paragraphs, items and headings that end by asking the reader something."""
    return [block.text for block in page.content() if block.kind != "code" and block.text.endswith("?")]


def _minutes(record):
    words = record["counts"]["words"]
    return words / WORDS_A_MINUTE if words else None


minutes = Index(_minutes, "Minutes that a pupil needs to read the page", lowest_first=True)


class WordPress(Engine):
    """A search engine: the REST API of the WordPress site given by --site."""

    last_page = 1

    def url(self, page):
        if not self.site:
            raise UsageError("it needs --site")
        if page > self.last_page:
            return None
        return f"{self.site.rstrip('/')}/wp-json/wp/v2/search?{urlencode({'search': self.query, 'page': page})}"

    def results(self, reply):
        self.last_page = int(reply.headers.get("x-wp-totalpages", 1))
        return [result["url"] for result in json.loads(reply.body)]
