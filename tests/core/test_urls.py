import random

import pytest

from hyperslice.core.urls import host_of, identity, resolve, site_of
from hyperslice.crawling.scope import Scope


@pytest.mark.parametrize(
    ("reference", "wanted"),
    [
        ("../b c.html", "http://example.org/b%20c.html"),
        (" //OTHER.org:80\\x ", "http://other.org/x"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("https://münchen.example/", "https://xn--mnchen-3ya.example/"),
        ("http://[::1", None),
    ],
)
def test_addresses_resolve_as_in_browsers(reference, wanted):
    assert resolve(reference, "http://example.org/a/page") == wanted


@pytest.mark.parametrize(
    "same",
    [
        "https://example.org/docs/?a=1&b=2",
        "http://example.org/docs/index.html?b=2&a=1#top",
        "http://example.org/%64ocs/?a=1&utm_source=x&b=2&PHPSESSID=9",
        "http://example.org/docs/;jsessionid=AB12?a=1&b=2",
    ],
)
def test_one_page_has_one_identity(same):
    assert identity(same) == "http://example.org/docs/?a=1&b=2"


def test_different_pages_keep_different_identities():
    tails = [
        "/a",
        "/a/",
        "/A",
        "/a%2Fb",
        "/a/b",
        "/a?page=2",
        "/a?page=3",
        "/a?sid=7",
        "/a?x=1&x=2",
        "/a?x=2&x=1",
        ":81/a",
    ]
    assert len({identity(f"http://example.org{tail}") for tail in tails}) == len(tails)


def test_identity_is_stable():
    chance = random.Random(1)
    pieces = ["a", "/", "?", "&", "=", "%41", "%2f", "#", "index.html", "utm_a=1", "é"]
    for _ in range(2000):
        key = identity(resolve("/x" + "".join(chance.choices(pieces, k=8)), "https://example.org/"))
        assert identity(key) == key


def test_sites_and_hosts():
    assert site_of("https://docs.example.co.uk/") == "example.co.uk"
    assert site_of("https://one.github.io/") != site_of("https://two.github.io/")
    assert site_of("http://127.0.0.1:81/") != site_of("http://127.0.0.1:82/")
    assert host_of("http://user:pw@[::1]:80/a@b") == "::1"


@pytest.mark.parametrize(("scope", "count"), [("path", 1), ("host", 3), ("site", 4), ("any", 5)])
def test_each_scope_is_wider_than_the_last(scope, count):
    urls = ["www.a.org/docs/x", "www.a.org/docs2/x", "www.a.org/", "blog.a.org/", "b.org/"]
    allowed = [url for url in urls if Scope(["https://www.a.org/docs"], scope).allows(f"https://{url}")]
    assert allowed == urls[:count]


def test_filters_and_things_that_are_not_pages():
    scope = Scope(["http://a.org/"], include=["/docs/*.html", "?id="], exclude=["añejo"])
    assert scope.allows("http://a.org/docs/x/y.html")
    assert scope.allows("http://a.org/x?id=3")
    assert scope.why_not("http://a.org/xid=3") == "not included"
    assert scope.why_not("http://a.org/docs/a%C3%B1ejo.html") == "excluded"
    assert scope.why_not("http://a.org/docs/x.PNG") == scope.why_not("mailto:a@a.org") == "not a page"
    assert not Scope(["http://a.org/"], "any").allows("file:///tmp/page.html")
