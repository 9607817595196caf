"""The report, opened from a file in Chromium."""

import base64
import json
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from cubecut import numeric
from cubecut.proofs import Certificate, check
from cubecut.report import write_report
from cubecut.study import study, study_run

QUIET = (
    "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert driver, "chromedriver is not on the PATH"
    flags = [
        *QUIET.split(),
        "headless",
        "use-angle=swiftshader",
        "enable-unsafe-swiftshader",
        "window-size=1200,1400",
    ]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


class Page:
    def __init__(self, browser, path):
        self.browser, self.url = browser, Path(path).resolve().as_uri()
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get(self.url)
        self.wait(lambda: self.traces)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def slide(self, epoch):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, self.find("#slider"), epoch)

    @property
    def epoch(self):
        return int(self.find("#slider").get_attribute("value"))

    @property
    def codes(self):
        return [
            cell.text
            for cell in self.browser.find_elements("css selector", "#corners td:nth-child(3)")
        ]

    @property
    def traces(self):
        return self.browser.execute_script(
            "return document.getElementById('view').data?.map(t => t.name)"
        )

    def assert_quiet(self):
        assert [
            entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"
        ] == []
        messages = [
            json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")
        ]
        urls = {
            m["params"]["request"]["url"]
            for m in messages
            if m["method"] == "Network.requestWillBeSent"
        }
        assert {url for url in urls if not url.startswith("data:")} == {self.url}


@pytest.fixture(scope="module")
def p123(tmp_path_factory):
    return write_report(
        study("P123", source="P12"), tmp_path_factory.mktemp("p123") / "report.html"
    )


def test_the_table_and_the_cube_follow_the_slider(browser, p123):
    page = Page(browser, p123)
    page.slide(8996)
    assert page.codes == ["000", "010", "010", "110", "000", "100", "100", "110"]
    page.wait(lambda: "required but uncut" in page.traces and "plane 3" not in page.traces)
    page.slide(9000)
    assert page.codes == ["001", "011", "011", "111", "000", "100", "100", "110"]
    page.wait(lambda: "required but uncut" not in page.traces and "plane 3" in page.traces)
    Select(page.find("#overlay")).select_by_value("simplest")
    page.wait(lambda: "exact planes" in page.traces)
    page.assert_quiet()


def test_keys_clicks_and_playing(browser, p123):
    page = Page(browser, p123)
    ActionChains(browser).send_keys(Keys.LEFT, Keys.LEFT).perform()
    assert page.epoch == 8998
    ActionChains(browser).send_keys(Keys.RIGHT).perform()
    assert page.epoch == 9000
    page.find("#events [data-epoch='746']").click()
    assert page.epoch == 746
    page.find("#play").click()
    page.wait(lambda: page.epoch > 746)
    page.find("#play").click()
    page.assert_quiet()


def test_the_cube_turns_and_stays_turned(browser, p123):
    page = Page(browser, p123)

    def eye():
        return browser.execute_script(
            "return document.getElementById('view')._fullLayout.scene.camera.eye"
        )

    before = eye()
    ActionChains(browser).click_and_hold(page.find("#view")).move_by_offset(60, 0).pause(
        0.3
    ).move_by_offset(60, 0).pause(0.3).release().perform()
    page.wait(lambda: abs(eye()["x"] - before["x"]) > 0.1)
    turned = eye()
    page.slide(0)
    page.wait(lambda: "plane 3" not in page.traces)
    assert eye() == pytest.approx(turned, abs=0.05)


def test_downloads(browser, p123):
    page = Page(browser, p123)

    def content(name):
        return base64.b64decode(
            page.find(f"[download='{name}']").get_attribute("href").split(",")[1]
        )

    assert (
        check(Certificate.from_bytes(content("certificate.json"))).statement
        in page.find("#verdict").text
    )
    assert numeric.inspect(json.loads(content("weights.json")), "P123").correct.threshold == 8


def test_a_phone(browser, p123):
    metrics = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        page = Page(browser, p123)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
        assert page.find("#view").size["width"] > 300
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_an_input_named_script_is_text(browser, tmp_path):
    (path := tmp_path / "f.csv").write_text("<script>,<b>q</b>,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    page = Page(browser, write_report(study(path, epochs=50), tmp_path / "report.html"))
    assert "<script>, <b>q</b>" in page.find("#corners th").text
    assert (page.find("#view .xtitle").text, page.find("#view .ytitle").text) == (
        "<script>",
        "<b>q</b>",
    )
    page.assert_quiet()


@pytest.mark.parametrize("target", ["P12", "circle", "0x016b", "majority:9", "imported"])
def test_other_views_show_the_codes_that_python_finds(browser, target, tmp_path):
    if target == "imported":
        relu = numeric.Network([[1, -1], [-1, 1]], [-1, -1], [2, 2], -1, activation="relu")
        result = study_run(numeric.run_from_checkpoints([relu], "P12"))
    else:
        result = study(target, epochs=300)
    page = Page(browser, write_report(result, tmp_path / "report.html"))
    assert page.codes[:4] == [
        row[-1]
        for row in numeric.hidden_values(result.run.final, result.run.data.X[:4]).table().rows
    ]
    page.slide(0)
    page.assert_quiet()
