import json

import hyperslice

LINKED = {
    "/": '<title>Town</title><a href="/ferry">Boats</a> <a href="/gone">Old</a> <a href="/a.png">Map</a>',
    "/ferry": '<title>Ferry</title><a href="/ferry/fares#top">Fares</a>',
    "/ferry/fares": "<title>Ferry fares</title><p>Two pounds.</p>",
}


def with_sitemap(serve, *paths):
    def sitemap(request):
        entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
        request.reply(f"<urlset>{entries}</urlset>")

    site = serve(LINKED | {"/sitemap.xml": sitemap})
    return site


def test_links_are_followed_where_nothing_lists_the_pages(run, serve):
    site = serve(LINKED)
    records = [json.loads(line) for line in run("map", site.url, "--format", "jsonl").stdout.splitlines()]
    assert [(one["url"], one["title"], one["found_in"]) for one in records] == [
        (site.url, "Town", "start"),
        (f"{site.url}ferry", "Ferry", site.url),
        (f"{site.url}ferry/fares", "Ferry fares", f"{site.url}ferry"),
    ]


def test_a_sitemap_spares_fetching_the_pages_and_a_query_orders_them(run, serve):
    site = with_sitemap(serve, "ferry", "bins/collection-days", "bins")
    assert run("map", site.url).stdout.split() == [
        site.url + path for path in ("", "ferry", "bins/collection-days", "bins", "gone")
    ]
    (best,) = hyperslice.map_site(site.url, query="when are bins collected", limit=1)
    assert (best["url"], best["found_in"]) == (f"{site.url}bins/collection-days", f"{site.url}sitemap.xml")


def test_a_sitemap_of_only_a_part_does_not_hide_the_rest(serve):
    site = with_sitemap(serve, "blog/1")
    assert {one["url"].removeprefix(site.url) for one in hyperslice.map_site(site.url)} == {
        "",
        "blog/1",
        "ferry",
        "ferry/fares",
    }


def test_a_budget_that_runs_out_or_a_start_that_fails_is_reported(run, serve):
    site = serve(LINKED)
    done = run("map", site.url, "--max-pages", 1)
    assert (len(done.stdout.split()), "raise --max-pages" in done.stderr) == (3, True)
    done = run("map", f"{site.url}gone")
    assert (done.returncode, done.stdout, "404" in done.stderr) == (3, "", True)
