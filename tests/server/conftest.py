import shutil
from contextlib import ExitStack

import pytest
from server.live import LiveServer, RefusingProxy
from server.town import Held, town


@pytest.fixture
def start():
    """start(token=...) runs a server that may read our loopback sites, unless allow_private=False is given."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(LiveServer(**{"allow_private": True} | options))


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def site(serve):
    return serve(town())


@pytest.fixture
def held():
    route = Held()
    yield route
    route.released.set()


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    executable = (
        shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    )
    with RefusingProxy() as proxy, playwright.sync_playwright() as driver:
        # Chromium reaches loopback directly, and everything else through the proxy, which refuses it.
        browser = driver.chromium.launch(executable_path=executable, args=[f"--proxy-server={proxy.url}"])
        playwright.expect.set_options(timeout=20_000)
        yield browser
        browser.close()


@pytest.fixture
def new_tab(chromium):
    """new_tab(**options of a context). A script error in the tab fails the test."""
    errors = []
    with ExitStack() as stack:

        def open_tab(**options):
            tab = stack.enter_context(chromium.new_context(reduced_motion="reduce", **options)).new_page()
            tab.on("pageerror", lambda error: errors.append(error.stack))
            return tab

        yield open_tab
    assert errors == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
