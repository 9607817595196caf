"""A report in Chromium, used by mouse, finger and keyboard; and in Firefox, at a desk."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

QUIET = (
    "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)
DESK, PHONE = (1200, 800), (375, 667)


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert driver, "chromedriver is not on the PATH"
    # Without that cache, Back loads the page afresh, which is the harder case.
    flags = [*QUIET.split(), "headless", "disable-back-forward-cache", "disable-smooth-scrolling"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@contextmanager
def firefox():
    launcher, driver = shutil.which("firefox"), shutil.which("geckodriver")
    assert launcher and driver, "firefox or geckodriver is not on the PATH"
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(launcher)
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser, path, screen=DESK):
        self.browser, self.url = browser, Path(path).resolve().as_uri()
        self.is_phone = screen == PHONE
        browser.get("about:blank")
        if browser.name == "firefox":
            browser.set_window_size(*screen)
        else:
            size = {"width": screen[0], "height": screen[1], "deviceScaleFactor": 1}
            self.cdp("Emulation.setDeviceMetricsOverride", mobile=self.is_phone, **size)
            self.cdp("Emulation.setTouchEmulationEnabled", enabled=self.is_phone)
            browser.get_log("performance")
        browser.get(self.url)
        self.settle()

    def cdp(self, command, **arguments):
        self.browser.execute_cdp_cmd(command, arguments)

    def js(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def wait(self, condition):
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, value="e.textContent.trim()"):
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {value})")

    def text(self, selector):
        return " ".join(" ".join(self.each(selector)).split())

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def point_in(self, selector, share=0.5):
        """It is scrolled into sight. `share` is of its width."""
        self.each(selector, "e.scrollIntoView({block: 'center'})")
        self.settle()
        box = self.box(selector)
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def drag(self, start, right=0, down=0):
        """With a finger on a phone, and otherwise with the mouse."""
        steps = 6 if right or down else 0
        path = [
            {"x": start[0] + right * i / 6, "y": start[1] + down * i / 6} for i in range(steps + 1)
        ]
        kinds = ["Start", *["Move"] * steps, "End"]
        for kind, point in zip(kinds, [*path, path[-1]], strict=True):
            if self.is_phone:
                points = [] if kind == "End" else [point]
                self.cdp("Input.dispatchTouchEvent", type=f"touch{kind}", touchPoints=points)
            else:
                name = {"Start": "mousePressed", "Move": "mouseMoved", "End": "mouseReleased"}[kind]
                held = {"button": "left", "buttons": int(kind != "End"), "clickCount": 1}
                self.cdp("Input.dispatchMouseEvent", type=name, **held, **point)
            if steps:
                self.settle()
        self.settle()

    def tap(self, selector, share=0.5):
        point = self.point_in(selector, share)
        if self.browser.name == "firefox":
            self.find(selector).click()
        else:
            self.drag(point)
        self.settle()

    def wheel(self, selector, down, *, with_ctrl=False):
        x, y = self.point_in(selector)
        turn = {"x": x, "y": y, "deltaX": 0, "deltaY": down, "modifiers": 2 * with_ctrl}
        self.cdp("Input.dispatchMouseEvent", type="mouseWheel", **turn)
        self.settle()

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)
        self.settle()

    def press(self, *keys, on=None):
        if on:
            self.each(on, "e.focus()")
        ActionChains(self.browser).send_keys(*keys).perform()
        self.settle()

    def go_to(self, epoch):
        """By its row among the events."""
        row = self.each("#events button").index(str(epoch)) + 1
        self.tap(f"#events tbody tr:nth-child({row}) td:nth-child(2)")
        assert self.epoch == epoch

    @property
    def epoch(self):
        return int(self.text("#epoch").split()[1])

    @property
    def codes(self):
        return self.each("#corners td:nth-child(3)")

    @property
    def layers(self):
        return self.each("#view [data-layer]", "e.dataset.layer")

    @property
    def pose(self):
        """Where the corners are in the picture."""
        return self.each("#view circle", "[e.cx.baseVal.value, e.cy.baseVal.value]")

    def assert_quiet(self):
        """No error, and no request that leaves the file."""
        assert [e for e in self.browser.get_log("browser") if e["level"] == "SEVERE"] == []
        messages = [
            json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")
        ]
        urls = {
            m["params"]["request"]["url"]
            for m in messages
            if m["method"] == "Network.requestWillBeSent"
        }
        assert {url for url in urls if not url.startswith("data:")} == {self.url}
