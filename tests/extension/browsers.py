"""Real Chromium and real Firefox with the extension installed, behind one small interface.

The toolbar button is really pressed, so the extension has no more access than a user gives it. Neither driver can
reach into the panel that then opens, so the popup's page is driven in a tab behind the one that it works on.
"""

import json
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from server.live import until

FIREFOX_UUID = "7b0c5d52-1f6e-4a3b-9c77-3d5e8a4b2c10"


def _executable(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


class Tab:
    def text(self, selector="body"):
        return self.value(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")

    def shows(self, selector):
        return self.value(f"Boolean(document.querySelector({json.dumps(selector)})?.checkVisibility())")

    def wait_for(self, selector, text=""):
        try:
            until(lambda: self.shows(selector) and text in self.text(selector))
        except AssertionError:
            pytest.fail(f"{selector} never showed {text!r}; the page says: {self.text()}")


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page

    def value(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.page.click(selector)

    def fill(self, selector, text):
        self.page.fill(selector, text)

    def press(self, selector, key):
        self.page.press(selector, key)

    def screenshot(self):
        return self.page.screenshot()

    def close(self):
        self.page.close()


class Chromium:
    def __init__(self, context, extension):
        self.context = context
        self._session = context.browser.new_browser_cdp_session()
        self._id = self._session.send("Extensions.loadUnpacked", {"path": str(extension)})["id"]
        self.origin = f"chrome-extension://{self._id}"
        until(lambda: any(target["url"].endswith("options.html") for target in self._targets("page")))

    def _targets(self, kind):
        return self._session.send("Target.getTargets", {"filter": [{"type": kind}]})["targetInfos"]

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return ChromiumTab(page)

    def popup(self, tab):
        popup = ChromiumTab(self.context.new_page())
        tab.page.bring_to_front()
        target = next(target for target in self._targets("tab") if target["url"] == tab.page.url)
        self._session.send("Extensions.triggerAction", {"id": self._id, "targetId": target["targetId"]})
        panel = until(lambda: [target for target in self._targets("page") if target["url"].endswith("popup.html")])
        self._session.send("Target.closeTarget", {"targetId": panel[0]["targetId"]})
        popup.page.goto(f"{self.origin}/popup.html")
        return popup

    def opened_by(self, action):
        with self.context.expect_page() as opened:
            action()
        opened.value.wait_for_load_state()
        return ChromiumTab(opened.value)

    def agree_to_prompts(self):
        """Grant all sites beforehand, as the browser's own settings do. They count only once the extension asks."""
        settings = self.open("chrome://extensions")
        for sites in ("http://*/*", "https://*/*"):
            settings.value(f"chrome.developerPrivate.addHostPermission('{self._id}', '{sites}')")
        settings.close()

    def close_tabs(self):
        for page in self.context.pages[1:]:
            page.close()


@contextmanager
def chromium(extension, profile, proxy):
    executable = _executable("chromium", "chromium-browser")
    playwright = pytest.importorskip("playwright.sync_api", reason="the render extra is not installed")
    with playwright.sync_playwright() as driver:
        context = driver.chromium.launch_persistent_context(
            profile,
            executable_path=executable,
            args=["--enable-unsafe-extension-debugging", f"--proxy-server=127.0.0.1:{proxy}"],
            ignore_default_args=["--disable-extensions"],
        )
        with context:
            yield Chromium(context, extension)


class FirefoxTab(Tab):
    def __init__(self, driver, handle):
        self._driver, self.handle = driver, handle

    @property
    def driver(self):
        self._driver.switch_to_window(self.handle, focus=False)
        return self._driver

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def _find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self._find(selector).click()

    def fill(self, selector, text):
        self._find(selector).clear()
        self._find(selector).send_keys(text)

    def press(self, selector, key):
        keys = {"Enter": "\ue007", "Shift": "\ue008", "ArrowRight": "\ue014", "ArrowLeft": "\ue012"}
        self._find(selector).send_keys("".join(keys[name] for name in key.split("+")))

    def screenshot(self):
        return self.driver.screenshot(format="binary", full=False)

    def close(self):
        self.driver.close()


class Firefox:
    origin = f"moz-extension://{FIREFOX_UUID}"

    def __init__(self, driver):
        self.driver = driver
        self._first = driver.current_window_handle

    def open(self, url, focus=True):
        if focus:
            self.driver.switch_to_window(self._first, focus=False)  # the current tab may have been closed
        handle = self.driver.open(type="tab", focus=focus)["handle"]
        self.driver.switch_to_window(handle, focus=focus)
        self.driver.navigate(url)
        return FirefoxTab(self.driver, handle)

    def popup(self, tab):
        self.driver.switch_to_window(tab.handle)
        with self.driver.using_context("chrome"):
            self.driver.execute_script("""
                const { ExtensionParent } = ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
                const { extension } = WebExtensionPolicy.getByID("extension@hyperslice");
                const { action } = ExtensionParent.apiManager.global.browserActionFor(extension);
                action.triggerClickOrPopup(gBrowser.selectedTab);
            """)
        return self.open(f"{self.origin}/popup.html", focus=False)

    def opened_by(self, action):
        before = set(self.driver.window_handles)
        action()
        [handle] = until(lambda: set(self.driver.window_handles) - before)
        self.driver.switch_to_window(handle)
        return FirefoxTab(self.driver, handle)

    def agree_to_prompts(self):
        self.driver.switch_to_window(self._first, focus=False)
        self.driver.set_pref("extensions.webextOptionalPermissionPrompts", False)

    def close_tabs(self):
        for handle in set(self.driver.window_handles) - {self._first}:
            FirefoxTab(self.driver, handle).close()
        self.driver.switch_to_window(self._first)


@contextmanager
def firefox(extension, profile, proxy):
    executable = _executable("firefox-esr", "firefox")
    pytest.importorskip("marionette_driver", reason="marionette-driver is not installed")
    from marionette_driver.addons import Addons
    from marionette_driver.marionette import Marionette

    preferences = {
        "marionette.port": 0,
        "extensions.webextensions.uuids": json.dumps({"extension@hyperslice": FIREFOX_UUID}),
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.trr.mode": 5,
        "network.connectivity-service.enabled": False,
        **dict.fromkeys(("network.proxy.http", "network.proxy.ssl"), "127.0.0.1"),
        **dict.fromkeys(("network.proxy.http_port", "network.proxy.ssl_port"), proxy),
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--marionette", "--remote-allow-system-access", "--profile", profile]
    with ExitStack() as stack:
        process = subprocess.Popen([executable, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.kill)
        announced = profile / "MarionetteActivePort"
        port = until(lambda: announced.exists() and announced.read_text(), 120)
        driver = Marionette("127.0.0.1", port=int(port))
        driver.start_session()
        stack.callback(driver.delete_session)
        driver.navigate("data:text/html,<title>Start</title>")  # a blank tab would be taken for the options page
        browser = Firefox(driver)
        Addons(driver).install(str(extension), temp=True)
        until(lambda: len(driver.window_handles) > 1)
        yield browser
