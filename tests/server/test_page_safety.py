"""What other sites can and cannot do to the page, in Chromium."""

import json
from html import escape

import pytest
from server.live import until

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

RUN = "window.ran=1"
MARKUP = f"""
<script>{RUN}</script><script src="/ran.js"></script>
<img src="/missing.png" onerror="{RUN}" alt='ferry "><img src=x onerror={RUN}>'>
<img src="/drawing.svg" alt="ferry drawing" onload="{RUN}">
<svg onload="{RUN}"><script>{RUN}</script><a href="javascript:{RUN}"><text>ferry</text></a></svg>
<a href="javascript:{RUN}" onclick="{RUN}" onmouseover="{RUN}">ferry link</a>
<a href=" jav&#x09;ascript:{RUN}">ferry link</a> <a href="data:text/html,<script>{RUN}</script>">ferry data</a>
<iframe srcdoc="<script>top.ran=1</script>"></iframe><object data="/drawing.svg"></object>
<details open ontoggle="{RUN}"><summary>ferry</summary></details><input autofocus onfocus="{RUN}">
<form id="export" action="/sent"><button formaction="javascript:{RUN}">ferry</button></form>
<math><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;img src=x onerror={RUN}&gt;"></table></math>
<noscript><p title="</noscript><img src=x onerror={RUN}>"></noscript>
<style>body {{ outline: 9px solid red }}</style><b style="position: fixed" class="go">ferry</b>
"""
AS_TEXT = escape(f"<img src=x onerror={RUN}> [ferry](javascript:{RUN}) </script><script>{RUN}</script>")
HOSTILE = f"""<!doctype html><html lang="en"><title>Ferry {AS_TEXT}</title><meta name="author" content="{AS_TEXT}">
<main><h1>Boats</h1><h2 id='"><img src=x onerror={RUN}>'>The ferry {AS_TEXT}</h2>
<p>The ferry leaves at nine, whatever this page may try. {AS_TEXT}</p><pre>ferry {AS_TEXT}</pre>
<div>The ferry waits. {MARKUP}</div></main>"""
DRAWING = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>{RUN}</script></svg>'
LIVE_MARKUP = """() => [...document.querySelectorAll("main .results *")].flatMap(element => [
    ...(/^(script|iframe|object|embed|form|input|style|base|meta|link)$/.test(element.localName) ? [element] : []),
    ...[...element.attributes].filter(({name, value}) =>
        name.startsWith("on") || name === "id" || (name === "href" && !value.startsWith("http://"))
        || (name === "src" && !value.startsWith("image?"))).map(() => element),
]).map(element => element.outerHTML)"""


@pytest.fixture
def hostile(serve):
    drawing = lambda request: request.reply(DRAWING, kind="image/svg+xml")  # noqa: E731
    return serve({"/": HOSTILE, "/ran.js": RUN, "/drawing.svg": drawing})


def test_the_hostile_page_does_run_its_scripts_when_opened_itself(chromium, hostile):
    with chromium.new_page() as tab:
        tab.goto(hostile.url)
        assert tab.evaluate("window.ran") == 1


def test_a_page_full_of_scripts_runs_none_in_ours(new_tab, server, hostile):
    tab = new_tab(bypass_csp=True)  # so that sanitising alone must hold
    views = {
        "?query=ferry&explain=true&": "#export",
        "?query=ferry&tolerance=5&": "#export",
        "?query=ferry&tolerance=0&view=pages&": "#export",
        "?query=ferry&view=map&": "#export",
        "rank?": ".ranking",
        "read?": "#read .side .card",
    }
    for address, finished in views.items():
        tab.goto(f"{server.url}{address}url={hostile.url}")
        expect(tab.locator(finished).first).to_be_visible()
        expect(tab.locator(".tab:visible .results")).to_contain_text("<img src=x onerror=")
        for link in tab.locator(".prose a:not([href])").all():
            link.click()
        assert tab.evaluate(LIVE_MARKUP) == [], address
        assert tab.evaluate("window.ran") is None, address
    assert "/ran.js" not in hostile.paths
    assert all("hyperslice" in headers["User-Agent"] for _, _, headers in hostile.log)

    drawing = tab.get_by_alt_text("ferry drawing").get_attribute("src")
    tab = new_tab()
    tab.goto(server.url + drawing)
    expect(tab.locator("svg script")).to_be_attached()
    assert tab.evaluate("window.ran") is None


def test_the_policy_would_hold_even_without_sanitising(tab, server, hostile):
    markup = MARKUP.replace('"/', f'"{hostile.url}')
    reply = {"pages": [{"url": hostile.url, "title": "Boats", "markdown": "", "html": markup}]}
    tab.route("**/api/read?*", lambda route: route.fulfill(body=json.dumps(reply)))
    tab.goto(f"{server.url}read?url={hostile.url}")
    expect(tab.locator("#read .side .card").first).to_be_visible()
    tab.get_by_text("ferry link").first.click()
    assert tab.evaluate(LIVE_MARKUP) != []
    assert tab.evaluate("window.ran") is None
    assert all("hyperslice" in headers["User-Agent"] for _, _, headers in hostile.log)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_another_site_cannot_drive_the_server(tab, server, serve, site, host):
    find, shared = (f"{server.url}{path}?query=ferry&url={site.url}" for path in ("api/find", ""))
    other = serve({"/": f'<img src="{find}"><iframe src="{find}"></iframe><iframe src="{shared}"></iframe>'})
    tab.goto(f"http://{host}:{other.server_port}/")
    tab.evaluate(
        """([find, add, url]) => Promise.allSettled([
            fetch(find), fetch(find, {mode: "no-cors", referrerPolicy: "no-referrer"}),
            fetch(add, {method: "POST", mode: "no-cors", body: JSON.stringify({urls: [url]})}),
        ])""",
        [find, f"{server.url}api/profile/add", site.url],
    )
    assert not any(frame.locator(".bar").count() for frame in tab.frames)
    tab.evaluate("url => { location = url }", find)
    expect(tab.locator("body")).to_contain_text("another website may not use this server")
    assert site.log == []


@pytest.mark.parametrize("address", ["?query=ferry&", "read?", "rank?"])
def test_a_link_from_another_site_fills_the_form_and_waits_for_go(tab, server, serve, site, address):
    other = serve({"/": f'<a href="{server.url}{address}url={site.url}">Look at this</a>'})
    tab.goto(other.url)
    tab.get_by_text("Look at this").click()
    expect(tab.locator(".note")).to_contain_text("press Go")
    tab.reload()
    expect(tab.locator(".note")).to_contain_text("press Go")
    expect(tab.locator(".tab:visible [name=url]")).to_be_visible()
    expect(tab.locator(".tab:visible [name=url]")).to_have_value(site.url)
    assert site.log == []
    tab.get_by_role("button", name="Go").click()
    until(lambda: site.log)
