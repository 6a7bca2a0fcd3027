"""Running a page's scripts in Chromium. The browser has no network of its own: the fetcher makes every request."""

import asyncio
import codecs
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hyperslice.core.errors import SourceError, UsageError, import_extra
from hyperslice.core.resource import HTML_TYPES, Resource
from hyperslice.core.urls import is_web, page_address
from hyperslice.fetch.browser_requests import Relay, ScriptCache
from hyperslice.fetch.client import Client
from hyperslice.fetch.identity import user_agent
from hyperslice.fetch.limits import check_size

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
# Whatever is not relayed (WebSockets, preconnects, the vendor's own calls) goes to a proxy whose name never resolves.
_ARGUMENTS = (
    "--proxy-server=http://no-network.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)
_OPEN_PAGES = 4
_POLL_SECONDS = 0.1
_QUIET_SECONDS = 0.4
_QUIET_SECONDS_IF_BARE = 2.5  # a page with next to no text may be waiting on a timer
_BARE_CHARACTERS = 100
_MOST_SETTLING_SECONDS = 10

_BEFORE_SCRIPTS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; delete window.WebTransport"
_STATE = """() => [document.readyState, document.body?.innerText.length ?? 0, document.querySelectorAll("*").length]"""
# A copy of the tree as it is displayed: open shadow roots in place, and without scripts or their stand-ins.
_SERIALISE = """most => {
    const inert = document.implementation.createHTMLDocument("");
    const copy = (node, parent) => {
        const name = node.localName;
        if (name === "noscript" || (name === "script" && !/json|math/i.test(node.type))) return parent;
        if (name === "slot" && node.getRootNode() !== document) {
            for (const child of node.assignedNodes({flatten: true})) copy(child, parent);
            return parent;
        }
        const twin = parent.appendChild(inert.importNode(node, false));
        for (const child of (node.shadowRoot ?? node).childNodes) copy(child, twin);
        return parent;
    };
    const root = document.documentElement;
    return root ? copy(root, inert.createElement("div")).innerHTML.slice(0, most) : "";
}"""


def find_chromium(setting: str | None) -> str:
    for program in [os.path.expanduser(setting)] if setting else _PROGRAMS:
        if path := shutil.which(program):
            return path
    if setting:
        raise UsageError(f"the setting chromium names {setting}, which is not a program")
    raise UsageError("--render needs Chromium or Chrome: install one, or give its path in HYPERSLICE_CHROMIUM")


class Browser:
    """One Chromium, started on first need. Each page gets a context of its own, so pages share nothing."""

    def __init__(self, fetcher: Client) -> None:
        self._fetcher = fetcher
        self._options = fetcher.options
        self._api = import_extra("playwright.async_api", "render", "--render")
        self._program = find_chromium(self._options.chromium)
        self._places = asyncio.Semaphore(min(_OPEN_PAGES, self._options.concurrency))
        self._scripts = ScriptCache()
        self._playwright: Any = None
        self._launch: asyncio.Task[Any] | None = None

    async def render(
        self, resource: Resource, *, fragment: str = "", redirect_check: Callable[[str], None] | None = None
    ) -> Resource:
        """The page as its scripts leave it, after any redirects that they make."""
        async with self._places:
            context = None
            try:
                browser = await self._running()
                context = await browser.new_context(
                    user_agent=user_agent(self._options), service_workers="block", accept_downloads=False
                )
                await context.add_init_script(_BEFORE_SCRIPTS)
                relay = Relay(self._fetcher, await context.new_page(), self._scripts)
                await context.route("**/*", relay.handle)
                try:
                    return await self._follow(relay, resource, fragment, redirect_check)
                finally:
                    relay.close()
            except (TimeoutError, self._api.TimeoutError):
                message = f"its scripts were still running after {self._options.timeout:g} s (--timeout)"
                raise SourceError("timeout", message, resource.url) from None
            except self._api.Error as error:
                raise SourceError("damaged", f"the browser failed on it: {_gist(error)}", resource.url) from None
            finally:
                if context:
                    await _quietly(context.close())

    async def close(self) -> None:
        if self._launch:
            with suppress(Exception):
                await _quietly((await self._launch).close())
        if self._playwright:
            await _quietly(self._playwright.stop())

    async def _running(self) -> Any:
        """The launch is a task of its own, so that a page which is cancelled cannot leave it half done."""
        launch = self._launch
        if launch is None or (launch.done() and not launch.result().is_connected()):
            launch = self._launch = asyncio.create_task(self._start())
        return await asyncio.shield(launch)

    async def _start(self) -> Any:
        self._playwright = self._playwright or await self._api.async_playwright().start()
        # Chromium's sandbox cannot start under root, nor in many containers.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for sandbox in (False,) if is_root else (True, False):
            try:
                return await self._playwright.chromium.launch(
                    executable_path=self._program, args=list(_ARGUMENTS), chromium_sandbox=sandbox, handle_sigint=False
                )
            except self._api.Error as error:
                reason = _gist(error)
        raise UsageError(f"{self._program} did not start as a browser: {reason}")

    async def _follow(
        self, relay: Relay, resource: Resource, fragment: str, redirect_check: Callable[[str], None] | None
    ) -> Resource:
        first, visits = resource.url, Counter[str]()
        while resource.media_type in HTML_TYPES:
            visits[resource.url] += 1
            relay.serve(resource, may_reload=visits[resource.url] < 2)
            async with asyncio.timeout(self._options.timeout):
                rendered = await self._run(relay, resource, fragment)
            if rendered:
                return rendered
            if visits.total() > self._options.max_redirects:
                message = f"more than {self._options.max_redirects} redirects by script (the setting max_redirects)"
                raise SourceError("limit", message, first)
            assert relay.leaving_for
            target, _, fragment = relay.leaving_for.partition("#")
            if redirect_check and target not in visits:
                redirect_check(target)
            resource = await self._fetcher.fetch(
                target, private=resource.private, headers=relay.cookies, redirect_check=redirect_check, render=False
            )
        return resource

    async def _run(self, relay: Relay, resource: Resource, fragment: str) -> Resource | None:
        """Load the page and let it settle. None if a script leaves it for another."""
        page = relay.page
        if page.url != "about:blank":
            await page.goto("about:blank", timeout=0)
        await page.goto(f"{resource.url}#{fragment}" if fragment else resource.url, wait_until="commit", timeout=0)
        await self._settle(relay)
        if relay.leaving_for:
            return None
        markup = await page.evaluate(_SERIALISE, self._options.max_html_bytes)
        # The mark outranks any encoding that the markup or the user names for the page as it was served.
        body = codecs.BOM_UTF8 + f"<!doctype html>{markup}".encode(errors="replace")
        check_size(resource.url, len(body), self._options, pdf=False)
        url = page.url if is_web(page.url) else resource.url
        headers = resource.headers | {"content-type": "text/html; charset=utf-8"}
        url = page_address(url, routes=fragment.startswith(("/", "!")))
        return replace(resource, url=url, body=body, headers=headers, rendered=True, served=resource)

    async def _settle(self, relay: Relay) -> None:
        """Wait until requests and changes have stopped for a moment. A page that never rests is taken as it is."""
        changed = started = time.monotonic()
        last = None
        while not relay.leaving_for:
            state = await relay.page.evaluate(_STATE)
            now = time.monotonic()
            if (state, relay.requests) != last or relay.busy or state[0] == "loading":
                last, changed = (state, relay.requests), now
            quiet = _QUIET_SECONDS_IF_BARE if state[1] < _BARE_CHARACTERS else _QUIET_SECONDS
            if now - changed >= quiet or now - started > min(_MOST_SETTLING_SECONDS, 0.7 * self._options.timeout):
                return
            await asyncio.sleep(_POLL_SECONDS)


def _gist(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1]


async def _quietly(closing: Any) -> None:
    """Close something that may have crashed, or that Ctrl-C may have closed already."""
    with suppress(Exception):
        await asyncio.wait_for(closing, 10)
