"""The report, opened from a file in Chromium: at a desk, and on a phone."""

import base64
import json

import numpy as np
import pytest
from browser import DESK, PHONE, Page, chromium
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select
from support import DATA

from cubecut import numeric
from cubecut.proofs import Certificate, check
from cubecut.report import write_report
from cubecut.study import study, study_run

STOPS = [0, 469, 492, 623, 746, 1299, 7580, 8997, 8998, 9000, 20000]
on_both_screens = pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def p123(tmp_path_factory):
    return write_report(
        study("P123", source="P12"), tmp_path_factory.mktemp("p123") / "report.html"
    )


def assert_nothing_is_cut_off(page):
    assert page.js("document.documentElement.scrollWidth") <= PHONE[0]
    assert not any(page.each(".scroll", "e.scrollWidth > e.clientWidth"))
    assert max(page.each("td, img, select, button", "e.getBoundingClientRect().right")) <= PHONE[0]
    assert page.box("#finding")["bottom"] + page.js("scrollY") <= PHONE[1]


@on_both_screens
def test_the_answers_need_no_scrolling(browser, p123, screen):
    page = Page(browser, p123, screen)
    assert page.box("#finding")["bottom"] < screen[1]
    assert page.each("#finding strong") == ["Yes.", "Yes.", "No.", "Yes."]
    page.tap("#finding details:nth-child(2) summary")
    page.tap("#finding [href='#proof.json']")
    assert "right on all 2^3 inputs" in page.text("li:target")


@on_both_screens
def test_every_stop_has_a_mark_a_row_and_a_caption(browser, p123, screen):
    page = Page(browser, p123, screen)
    captions = page.each("#events td:nth-child(2)")
    marks = page.each("#marks i", "e.getBoundingClientRect().x + 1")
    assert min(np.diff(marks)) > 20
    for epoch, caption in reversed(list(zip(STOPS, captions, strict=True))):
        assert (page.epoch, page.text("#events .now button")) == (epoch, str(epoch))
        assert page.text("#caption") == caption != ""
        page.tap("#previous")
    level = page.point_in("#slider")[1]
    for epoch, mark in zip(STOPS, marks, strict=True):
        page.drag((mark + 2, level))
        assert page.epoch == epoch


def test_the_table_and_the_cube_follow_the_slider(browser, p123):
    page = Page(browser, p123)
    page.go_to(8997)
    assert "Plane 3 enters the cube" in page.text("#caption")
    page.press(Keys.LEFT, on="#slider")
    assert (page.epoch, page.text("#uncut")) == (8996, "As steps, uncut: 2 of 12 required edges")
    assert page.codes == ["000", "010", "010", "110", "000", "100", "100", "110"]
    assert "required but uncut" in page.layers and "plane 3" not in page.layers
    page.go_to(9000)
    assert page.codes == ["001", "011", "011", "111", "000", "100", "100", "110"]
    assert "required but uncut" not in page.layers and "plane 3" in page.layers
    page.tap("#curves", 0.3)
    assert 0 < page.epoch < 469
    page.assert_quiet()


@pytest.mark.parametrize("how", ["touch", "released outside", "during play", "wheel", "keys"])
def test_the_view_stays_as_the_reader_left_it(browser, p123, how):
    page = Page(browser, p123, PHONE if how == "touch" else DESK)
    first = page.pose
    if how == "during play":
        page.tap("#play")
    if how == "wheel":
        page.wheel("#view", -200, with_ctrl=True)
    elif how == "keys":
        page.press(Keys.RIGHT, Keys.UP, "+", on="#view")
        assert page.epoch == 20000
    else:
        page.drag(page.point_in("#view"), right=500 if how == "released outside" else 90)
    chosen = page.pose
    assert chosen != first
    page.drag(page.point_in("#slider", 0.1), right=100)
    Select(page.find("#overlay")).select_by_index(1)
    page.settle()
    assert page.epoch < 9000 and "exact planes" in page.layers
    assert page.pose == chosen
    page.tap("#reset")
    assert page.pose == first


@on_both_screens
def test_a_hidden_layer_stays_hidden_and_the_legend_keeps_its_order(browser, p123, screen):
    page = Page(browser, p123, screen)
    names = page.each("#legend button")
    assert names[-4:] == ["plane 1", "plane 2", "plane 3", "exact planes"]
    page.tap(f"#legend button:nth-child({names.index('plane 2') + 1})")
    page.go_to(0)
    assert page.each("#legend button") == names
    assert page.each("#legend [aria-pressed=false]") == ["plane 2"]
    assert "plane 2" not in page.layers and {"plane 1", "required but uncut"} < set(page.layers)


@on_both_screens
def test_choosing_an_event_pauses_there(browser, p123, screen):
    page = Page(browser, p123, screen)
    page.tap("#play")
    page.wait(lambda: 0 < page.epoch < 20000)
    page.go_to(623)
    browser.execute_async_script("setTimeout(arguments[0], 1200)")
    assert (page.epoch, page.text("#play")) == (623, "Play")
    assert page.box("#view")["top"] > 0 and page.box("#caption")["bottom"] < screen[1]


def test_keys_are_left_to_controls_and_to_scrolling(browser, p123):
    page = Page(browser, p123)
    page.press(Keys.LEFT, Keys.LEFT)
    assert page.epoch == 8998
    page.press(Keys.SPACE)
    page.wait(lambda: page.js("scrollY") > 300)
    page.press(Keys.RIGHT, on="#overlay")
    assert (page.epoch, page.text("#play"), page.layers[0]) == (8998, "Play", "exact planes")
    page.press(Keys.SPACE, on="#next")
    assert (page.epoch, page.text("#play")) == (9000, "Play")
    page.press(Keys.HOME, on="#slider")
    assert page.epoch == 0
    page.press(Keys.ENTER, on="#events tr:nth-child(5) button")
    assert page.epoch == 746


@on_both_screens
def test_back_restores_the_controls_and_the_picture_together(browser, p123, screen):
    page = Page(browser, p123, screen)
    page.go_to(746)
    page.drag(page.point_in("#view"), right=60)
    Select(page.find("#overlay")).select_by_index(1)
    page.settle()

    def seen():
        return page.epoch, page.pose, page.layers, page.each("#slider, #overlay", "e.value")

    before = seen()
    browser.get("about:blank")
    browser.back()
    page.settle()
    assert seen() == before


def test_on_a_phone_nothing_is_covered_and_a_swipe_scrolls(browser, p123):
    page = Page(browser, p123, PHONE)
    assert_nothing_is_cut_off(page)
    pose = page.pose
    for plot in ("#slider", "#view", "#curves"):
        start, top = page.point_in(plot), page.js("scrollY")
        page.drag(start, down=-120)
        assert page.js("scrollY") > top + 60
    assert (page.pose, page.epoch, page.text("#curves .epoch")) == (pose, 20000, "epoch 20000")
    assert page.box("#controls")["bottom"] < 0


def test_downloads(browser, p123):
    page = Page(browser, p123)

    def content(name):
        return base64.b64decode(page.each(f"[download='{name}']", "e.href")[0].split(",")[1])

    for name in page.each("#verdict li", "e.id"):
        assert check(Certificate.from_bytes(content(name))).statement in page.text(f"[id='{name}']")
    assert numeric.inspect(json.loads(content("weights.json")), "P123").correct.threshold == 8


def test_an_input_named_script_is_text(browser, tmp_path):
    (path := tmp_path / "f.csv").write_text("<script>,<b>q</b>,y\n0,0,0\n0,1,1\n1,0,1\n")
    page = Page(browser, write_report(study(path, epochs=50), tmp_path / "report.html"))
    assert "<script>, <b>q</b>" in page.text("#corners th")
    assert page.each("#view .x-name, #view .y-name") == ["<script>", "<b>q</b>"]
    assert page.each("#corners td:nth-child(2)") == ["0", "1", "1", "-"]
    assert '"-" is a don\'t-care' in page.text("#rows")
    page.assert_quiet()


@pytest.mark.parametrize("target", ["P12", "circle", "0x016b", "parity:8", "majority:9", "relu"])
def test_other_views_show_the_codes_that_python_finds(browser, target, tmp_path):
    if target == "relu":
        relu = numeric.Network.of_weights(
            [[1, -1], [-1, 1]], [-1, -1], [2, 2], -1, activation="relu"
        )
        result = study_run(numeric.run_from_checkpoints([relu], "P12"))
    else:
        result = study(target, epochs=300, time_limit=3)
    page = Page(browser, write_report(result, tmp_path / "report.html"), PHONE)
    values = numeric.hidden_values(result.run.final, result.run.data.X[:4])
    assert page.codes[:4] == values.to_pandas().code.tolist()
    if target not in ("circle", "majority:9", "relu"):
        cuts = result.inspection.cuts
        assert f" {sum(cuts.uncut_by_input)} of {cuts.edges_required} " in page.text("#uncut")
    assert_nothing_is_cut_off(page)
    if result.run.settings:
        page.go_to(0)
    page.assert_quiet()


@pytest.mark.parametrize("activation", ["relu", "tanh", "leaky_relu"])
def test_each_head_shows_the_outputs_that_python_finds(browser, activation, tmp_path):
    options = {"activation": activation, "shortcuts": True, "epochs": 200, "time_limit": 3}
    result = study(["P12", "x2 & x3"], **options)
    page = Page(browser, write_report(result, tmp_path / "report.html"), PHONE)
    outputs = 1 / (1 + np.exp(-result.run.final(result.run.watch.samples.X)))
    for head in range(2):
        Select(page.find("#head")).select_by_index(head)
        page.settle()
        shown = list(map(float, page.each("#corners td:nth-child(4)")))
        assert shown == pytest.approx(outputs[:, head], abs=6e-4)
        assert page.text("#uncut") == ""
    assert_nothing_is_cut_off(page)
    page.assert_quiet()


def test_a_wide_networks_page_is_light(browser, tmp_path):
    options = {"activation": "relu", "hidden": 1000, "loss": "hinge", "batch": 32}
    result = study("P123", n=40, sample=1000, epochs=600, time_limit=10, **options)
    path = write_report(result, tmp_path / "report.html")
    page = Page(browser, path, PHONE)
    assert path.stat().st_size < 10**7
    assert len(json.loads(page.each("#counterexample")[0].splitlines()[0][4:])) == 40
    are_drawn = page.each("img", "e.naturalWidth > 0")
    assert all(are_drawn) and len(are_drawn) >= 3  # one more shows its errors, if any are found
    bars = page.each("#view", "e.innerHTML")
    browser.execute_async_script(
        "document.getElementById('previous').click();"
        "requestAnimationFrame(() => setTimeout(arguments[0]))"
    )
    assert page.each("#view", "e.innerHTML") != bars
    assert_nothing_is_cut_off(page)
    page.assert_quiet()


def test_an_imported_network_shows_its_proof_and_its_circuit(browser, tmp_path):
    weights = dict(np.load(DATA / "grokked-40.npz"))
    found = numeric.inspect(weights, "P123", n=40, activation="relu", time_limit=60)
    page = Page(browser, write_report(found, tmp_path / "report.html"), PHONE)
    assert "proved on all 2^40 inputs" in page.text("#finding summary")
    assert f"h{found.circuit.integer_units[-1][1]} = relu(" in page.text("#integer-circuit")
    assert len(page.each("#units [data-label=unit]")) == len(found.circuit)
    assert page.each("#proof img, #circuit img", "e.naturalWidth > 0") == [True] * 2
    assert_nothing_is_cut_off(page)
    page.assert_quiet()


def test_a_plain_wheel_scrolls_the_page_past_the_cube(browser, p123):
    page = Page(browser, p123)
    page.point_in("#view")
    pose, top = page.pose, page.js("scrollY")
    page.wheel("#view", 200)
    page.wait(lambda: page.js("scrollY") > top)
    assert page.pose == pose
