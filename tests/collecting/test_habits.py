"""Sites' ordinary habits, for `crawl` and `find` alike."""

import shutil

import pytest

from hyperslice import FetchOptions, find, read
from hyperslice.core.urls import page_address

KILN = "The big kiln takes thirty hours to cool before the door is opened."
RELATIVE = "".join(f'<li><a href="{name}/">{name}</a></li>' for name in ("shop", "classes", "visit", "news"))


def page(*links, head="", text="The pottery is run by its members, who share the wheels.", title="Pottery"):
    items = "".join(f'<li><a href="{link}">more</a></li>' for link in links)
    return f"<html lang=en><title>{title}</title>{head}<h1>{title}</h1><p>{text}</p><ul>{items}</ul>"


def kiln(head=""):
    return page(head=head, text=KILN, title="Firing")


def feed(entry):
    return lambda request: request.reply(f'<?xml version="1.0"?>{entry}', kind="application/xml")


RSS = feed("<rss><channel><link>/</link><item><title>A</title><link>/kiln</link></item></channel></rss>")
ATOM = feed('<feed><entry><link rel="replies" href="/no"/><link href="/kiln"/></entry></feed>')
SITEMAP = feed("<urlset><url><loc>/kiln</loc></url></urlset>")
HIDDEN = {
    "next in the head": {"/m/": page(head='<link rel="next" href="/kiln">')},
    "next in a header": {"/m/": lambda request: request.reply(page(), Link='</no>; rel="up", </kiln>; rel="next"')},
    "a declared sitemap": {"/m/": page(head='<link rel="sitemap" href="/map.xml">'), "/map.xml": SITEMAP},
    "a sitemap in the folder": {"/m/": page(), "/m/sitemap.xml": SITEMAP},
    "and another in robots.txt": {"/m/": page(), "/m/sitemap.xml": SITEMAP, "/robots.txt": "Sitemap: /x.xml"},
    "a feed in robots.txt": {"/m/": page(), "/robots.txt": "Sitemap: /news.rss", "/news.rss": RSS},
    "a declared feed": {"/m/": page(head='<link rel=alternate type="application/atom+xml" href="/f">'), "/f": ATOM},
    "a stub": {
        "/m/": '<script>location.href = "\\/kiln"</script>'
        '<noscript><meta http-equiv=refresh content="0;/kiln"></noscript>'
    },
}


@pytest.mark.parametrize("routes", HIDDEN.values(), ids=HIDDEN)
def test_a_page_that_no_link_leads_to(serve, collect, records, routes):
    site = serve(routes | {"/kiln": kiln()})
    collect(site.url + "m/")
    assert KILN in records()["/kiln"]["text"]
    assert find("cool the kiln", site.url + "m/").fragments[0].text == KILN
    assert "/no" not in site.paths


def test_a_refresh_for_those_without_scripts_is_not_followed(serve):
    head = '<script>location = "/other"</script><noscript><meta http-equiv=refresh content="0;/no"></noscript>'
    assert KILN in next(read(serve({"/": kiln(head)}).url))["text"]


@pytest.mark.parametrize(
    ("title", "kept"), [("Page not found", 0), ("404", 0), ("Página no encontrada | Taller", 0), ("Hier ist nichts", 1)]
)
def test_a_page_that_is_shown_at_any_address_is_not_followed_for_ever(serve, collect, records, title, kept):
    site = serve({"/": page("/gone/", "/kiln"), "/kiln": kiln(), "/robots.txt": ""})
    site.routes["*"] = page(title=title, text="Try one of these.") + RELATIVE
    assert collect(site.url, max_pages=200).stopped == "exhausted"
    assert sorted(records()) == ["/", *["/gone/"] * kept, "/kiln"]
    assert len(site.paths) < 25
    result = find("try the kiln", site.url, max_pages=200)
    assert (result.stopped, sum(one.status == "read" for one in result.pages)) == ("exhausted", 2 + kept)
    assert len(result.pages) < 25


def test_a_manual_may_describe_that_error_and_versions_may_begin_alike(serve, collect, records):
    routes = {"/": page("errors/404", "v1/", "kiln"), "/errors/404": page(title="404 Not Found", text="It is gone.")}
    site = serve(routes | {"/v1/": routes["/"], "/v1/kiln": kiln(), "/kiln": kiln()})
    collect(site.url)
    assert {"/errors/404", "/kiln", "/v1/kiln"} <= records().keys()


@pytest.mark.parametrize(
    ("other", "head"),
    [("/kiln/", ""), ("/kiln.html", '<link rel=canonical href="/kiln">'), ("/b", '<link rel=canonical href="/c">')],
)
def test_a_second_address_of_a_page_is_a_copy(serve, collect, records, other, head):
    site = serve({"/": page("/kiln", other), "/kiln": kiln(head), other: kiln(head)})
    collect(site.url)
    assert sum(KILN in record["text"] for record in records().values()) == 1
    assert [one.error_kind for one in find("kiln", site.url).pages].count("duplicate") == 1


def test_a_wrong_canonical_address_loses_no_page(serve, collect, records):
    head = '<link rel=canonical href="/">'
    site = serve(
        {"/": page("/kiln", "/kiln/", head=head), "/kiln": kiln(head), "/kiln/": page(head=head, text="Wood.")}
    )
    collect(site.url)
    assert sorted(records()) == ["/", "/kiln", "/kiln/"]
    assert [one.status for one in find("kiln", site.url).pages] == ["read"] * 3


def test_a_search_learns_that_the_final_slash_does_not_matter(serve):
    routes = {f"/{n}{slash}": page(text=f"Room {n} has shelves.") for n in range(10) for slash in ("", "/")}
    result = find("shelves", serve(routes | {"/": page(*routes)}).url, order="bfs", fetch=FetchOptions(concurrency=1))
    assert [one.status for one in result.pages].count("skipped") == 1
    assert len(result.pages) == 12


def test_a_stored_page_outlasts_a_passing_not_found_notice(serve, collect, records):
    site = serve({"/": page("/kiln"), "/kiln": kiln()})
    collect(site.url)
    site.routes["/kiln"] = page(title="Not found", text="Sorry.")
    collect(site.url, refresh=True)
    assert KILN in records()["/kiln"]["text"]


@pytest.mark.parametrize(
    ("fragment", "kept"),
    [
        ("#/a/b", "#/a/b"),
        ("#!/a?x=1", "#!/a?x=1"),
        ("#/a?id=top", "#/a"),
        ("#/", ""),
        ("#!/", ""),
        ("#a", ""),
        ("#/?id=a", ""),
    ],
)
def test_which_fragments_are_routes(fragment, kept):
    assert page_address("http://a.org/" + fragment, routes=True) == "http://a.org/" + kept
    assert page_address("http://a.org/" + fragment, routes=False) == "http://a.org/"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("sign", ["#/", "#!/"])
def test_routes_are_pages_where_scripts_run(serve, collect, records, sign):
    views = {"": page(sign + "kiln", sign + "kiln?id=door", sign) * 3, "kiln": kiln() + "<p>Wear gloves.</p>" * 9}
    site = serve({"/": f"<body><script>document.body.innerHTML = {views}[location.hash.slice({len(sign)})]</script>"})
    fetch = FetchOptions(render=True, delay=0)
    collect(site.url, fetch=fetch)
    assert sorted(records()) == ["/", f"/{sign}kiln"]
    assert (
        find("cool the kiln", site.url, fetch=fetch, time=None)
        .fragments[0]
        .url.startswith(f"{site.url}{sign}kiln:~:text=The")
    )


def test_routes_are_one_page_where_they_do_not(serve, collect):
    site = serve({"/": page("#/a", "#!/b")})
    collect(site.url)
    find("pottery", site.url, fetch=FetchOptions(cache=False))
    assert site.paths.count("/") == 2


def test_components_in_markdown(tmp_path):
    (tmp_path / "a.mdx").write_text(
        'import {Steps} from "./steps"\n\n# Kiln\n\n{/* a note */}\n<Steps>\n'
        '  <Step title="Load & <go>" icon={<A />}>\n'
        "    Put the **tall** pots in, as `<Step>` says.\n\n    ```jsx\n    import A from 'a'\n    <Step>\n      <n>\n"
        '    </Step>\n    ```\n  </Step>\n</Steps>\n\n<Card title="Prices" href="/prices" />\n\nimport duties apply.\n'
    )
    assert next(read(tmp_path / "a.mdx"))["markdown"].replace("file://", "").strip().split("\n\n") == [
        "# Kiln",
        "**Load & \\<go>**",
        "Put the **tall** pots in, as `<Step>` says.",
        "```jsx\nimport A from 'a'\n<Step>\n  <n>\n</Step>\n```",
        "**[Prices](/prices)**",
        "import duties apply.",
    ]


def test_a_notice_at_every_address_replaces_not_even_the_first_page(serve, collect, records):
    site = serve({"/": page("/kiln"), "/kiln": kiln()})
    collect(site.url)
    before, routes = records(), dict(site.routes)
    site.routes |= dict.fromkeys(routes, page(title="Maintenance", text="Back soon."))
    collect(site.url, refresh=True)
    assert records() == before
    site.routes |= routes | {"/": page("/kiln", title="Renamed", text="We have a new name.")}
    assert collect(site.url, refresh=True).changes == {"changed": 1}
    assert records()["/"]["title"] == "Renamed"
