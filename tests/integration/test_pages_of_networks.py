"""The pages for several heads, ReLUs, tokens and counterexamples, in Chromium and in Firefox."""

import base64
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from browser import DESK, PHONE, Page, chromium, firefox

from cubecut import numeric
from cubecut.report import write_report
from cubecut.study import study


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as opened:
        yield opened


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    xor = {"0.weight": [[1, 1], [-1, -1]], "2.weight": [[-1, -1], [1, 1]], "2.bias": [1, -1]}
    flat = numeric.Network.of_weights([[1, 1]], [0], [1e-5], 0)
    tokens = {"0.weight": np.eye(3)[:, [0, 1, 2, 0, 1, 2]], "2.weight": np.diag([1, 3, 9])}
    wide = numeric.Network.of_weights(
        np.ones((600, 30)), np.zeros(600), np.arange(600), -1, activation="relu"
    )
    short = {"epochs": 40, "time_limit": 1}
    results = {
        "64 units": study("P1234", activation="relu", hidden=64, **short),
        "32 units": study("P123", hidden=32, **short),
        "6-cube": study("majority:5", n=6, hidden=4, **short),
        "circle": study("circle", **short),
        "leaving": study("P12", activation="relu", hidden=8, epochs=1000, time_limit=1),
        "wide": numeric.inspect(wide, "P123", n=30, time_limit=1),
        "heads": study("P123", source="P12", second_head=True),
        "relu": study("P1234", activation="relu", hidden=8),
        "sigmoid": study("P123", source="P12"),
        "outputs": numeric.inspect(xor, ["P12", "x1 & x2"], activation="relu"),
        "flat": numeric.inspect(flat, "P12"),
        "tokens": numeric.inspect(tokens, "max(a, b)", domain="a:3, b:3", activation="relu"),
        "wrong": numeric.inspect(
            tokens, "min(a, b)", domain="a:3, b:3", activation="relu", inputs="01"
        ),
    }
    return {name: write_report(each, folder / f"{name}.html") for name, each in results.items()}


def shown_heads(page):
    return page.each(".by-output img:not([hidden])", "e.dataset.head")


def test_all_follows_the_chosen_head_and_the_failing_one_comes_first(browser, pages):
    page = Page(browser, pages["heads"])
    assert "proved wrong for P12 at" in page.text("#finding summary")
    assert page.text("#score").startswith("Rows right for P12, of 8: sigmoid network 6")
    assert "P123" not in page.text("#events, #curve-legend") and shown_heads(page) == ["0", "0"]
    assert len(page.each("#view [data-layer='the sigmoid network is wrong'] path")) == 2
    page.choose("#head-of-figures", "P123")
    assert page.text("#score").startswith("Rows right for P123, of 8: sigmoid network 8")
    assert "for P12 " not in page.text("#events") and shown_heads(page) == ["1", "1"]
    assert "the sigmoid network is wrong" not in page.layers
    assert page.each("#head", "e.value") == ["1"]


def test_a_relu_run_is_spread_out_and_told_nothing_of_steps(browser, pages):
    page = Page(browser, pages["relu"])
    assert page.text("#uncut") == "" and "share a code" not in page.text("main")
    frames = data_of(page)["frames"]
    epochs, stops = (
        [frame["epoch"] for frame in frames],
        list(map(int, page.each("#events button"))),
    )
    learned = int(page.text("#finding details:first-child summary").split()[-1][:-1])
    assert max(np.diff(epochs)) < 1000
    assert sum(stop > learned for stop in stops) <= 6 < len(stops) < 40
    row, box = page.box("#events .now"), page.box(":has(> #events)")
    assert box["top"] <= row["top"] < row["bottom"] <= box["bottom"]
    assert page.box("#integer-circuit")["top"] < page.box("#finding")["bottom"] < 400


def test_every_plane_that_cuts_a_required_edge_gets_a_part_of_it(browser, pages):
    page = Page(browser, pages["relu"])
    last = data_of(page)["frames"][-1]
    sums = (
        np.array(list(itertools.product([-1, 1], repeat=4))) @ np.transpose(last["W1"]) + last["b1"]
    )
    cutting = np.flatnonzero((sums > 0).any(axis=0) & (sums < 0).any(axis=0)) + 1
    assert {f"cut by plane {h}" for h in cutting} <= set(page.layers)


def test_the_corners_of_a_caption_are_marked(browser, pages):
    page = Page(browser, pages["sigmoid"])
    page.go_to(492)
    named = page.each("#corners .now td:first-child")
    assert len(named) == len(page.each("#view ellipse")) == 2
    assert all(each in page.text("#caption") and each in page.text("#view text") for each in named)


def stops_of(page):
    """Goes to each, from the last to the first."""
    for _ in page.each("#events button"):
        yield page.text("#caption")
        page.each("#previous", "e.click()")
        page.settle()


def data_of(page):
    return page.js("JSON.parse(document.getElementById('data').textContent)")


@pytest.mark.parametrize("name", ["64 units", "32 units", "6-cube", "circle"])
def test_the_table_of_corners_shows_whole_rows_and_whole_numbers(browser, pages, name):
    lines = (
        "(r => (r.selectNodeContents(e), new Set([...r.getClientRects()].map(b => b.top)).size))"
    )
    for screen in (DESK, PHONE):
        page = Page(browser, pages[name], screen)
        assert page.box("#corners thead")["height"] < 80
        assert max(page.each("#corners tbody tr", "e.offsetHeight")) < 80
        assert page.each(":has(> #corners)", "e.scrollWidth <= e.clientWidth") == [True]
        numbers = "#corners span, #corners td:nth-child(4)"
        assert set(page.each(numbers, f"{lines}(document.createRange())")) == {1}
        assert "".join(page.each("#corners tr:first-child td:first-child span")).endswith(")")


def test_every_corner_that_a_caption_spells_has_a_label_that_can_be_read(browser, pages):
    page, most = Page(browser, pages["6-cube"], PHONE), 0
    for caption in stops_of(page):
        labels = page.each("#view .label")
        assert set(re.findall(r"\([-+1,]+\)", caption)) <= set(labels)
        boxes = page.each("#view .label", "e.getBoundingClientRect().toJSON()")
        view = page.box("#view")
        assert all(view["left"] <= box["left"] and box["right"] <= view["right"] for box in boxes)
        for a, b in itertools.combinations(boxes, 2):
            assert abs(a["y"] - b["y"]) > a["height"] or abs(a["x"] - b["x"]) > a["width"] - 2
        most = max(most, len(labels))
    assert most > 3


def test_the_points_that_cross_a_line_are_ringed(browser, pages):
    page, told = Page(browser, pages["circle"]), 0
    for caption in itertools.islice(stops_of(page), 8):
        counts = list(map(int, re.findall(r"(\d+) points? cross", caption)))
        if counts and "answer" not in caption:
            assert len(page.each("#view ellipse")) == sum(counts)
            assert len(page.each("#corners .now")) == sum(counts)
            told += 1
    assert told > 1


def test_the_rings_belong_to_the_chosen_head(browser, pages):
    page, rings = Page(browser, pages["heads"]), {}
    for head in ("P12", "P123"):
        page.choose("#head", head)
        page.go_to(20000)
        rings[head] = []
        for caption in stops_of(page):
            rings[head].append(len(page.each("#view ellipse")))
            if not re.search(r"\d corners", caption):
                assert rings[head][-1] == len(set(re.findall(r"\([-+1,]+\)", caption)))
    assert rings["P12"] != rings["P123"]


def test_the_network_and_its_threshold_reading_have_their_own_crosses(browser, pages):
    page, differ = Page(browser, pages["sigmoid"]), False
    names = ["the sigmoid network is wrong", "its threshold reading is wrong"]
    assert set(names) < set(page.each("#legend button"))
    for _ in stops_of(page):
        crosses = [len(page.each(f"#view [data-layer='{name}'] path")) for name in names]
        assert [str(8 - count) for count in crosses] == page.text(
            "#events .now td:last-child"
        ).split(" / ")
        differ |= crosses[0] != crosses[1]
    assert differ


def test_a_unit_has_one_number_in_the_equations_and_in_the_table(browser, pages):
    page = Page(browser, pages["relu"])
    numbers = re.findall(r"h(\d+) = ", page.text("#integer-circuit"))
    marks = page.each("#units [data-label='in circuit']")
    kept = [str(unit) for unit, mark in enumerate(marks, 1) if mark == "yes"]
    assert numbers == kept and int(numbers[-1]) > len(numbers)


def test_a_plane_that_leaves_after_learning_is_a_stop(browser, pages):
    page = Page(browser, pages["leaving"])
    frames = data_of(page)["frames"]
    inside = [np.abs(each["W1"]).sum(axis=1) > np.abs(each["b1"]) for each in frames]
    gone = np.flatnonzero(inside[0] & ~inside[-1])
    learned = int(page.text("#finding details:first-child summary").split()[-1][:-1])
    lasts = [max(k for k, each in enumerate(inside) if each[unit]) for unit in gone]
    assert frames[max(lasts)]["epoch"] > learned
    assert len(gone) == 2
    for unit, last in zip(gone, lasts, strict=True):
        page.go_to(frames[last]["epoch"] + 1)
        assert f"Plane {unit + 1} leaves the cube." in page.text("#caption")


def test_the_strongest_units_of_a_wide_network_head_its_table(browser, pages):
    page = Page(browser, pages["wide"])
    assert page.each("#units [data-label=unit]")[:3] == ["600", "599", "598"]
    assert "The strongest come first" in page.text("main")


def test_an_inspection_has_a_menu_and_a_counterexample_for_python(browser, pages):
    page = Page(browser, pages["outputs"])
    assert page.each("#head option") == ["P12", "x1 & x2"] and shown_heads(page) == ["1", "1"]
    scope = {}
    exec(page.each("#counterexample")[0], scope)
    assert (scope["x"], scope["answered"], scope["wanted"]) == ([-1, -1], [0, 1], [0, 0])
    page.tap("#copy")
    page.wait(lambda: page.text("#copy") != "Copy")
    assert page.js("getSelection().toString()").startswith("x = [-1, -1]")


def test_an_output_near_one_half_shows_its_side(browser, pages):
    outputs = Page(browser, pages["flat"]).each("#corners td:nth-child(4)")
    assert all(output.startswith("0.5 + ") for output in outputs) and len(outputs) == 4


def test_tokens_get_responses_and_no_edges(browser, pages):
    page = Page(browser, pages["tokens"])
    assert page.each("#units [data-label=response]")[0] == "a:900 b:900"
    assert "edge" not in page.text("main")
    assert page.each("#circuit img", "e.naturalWidth > 0") == [True]


def test_the_title_names_the_file(browser, cubecut, tmp_path):
    Path("mine.json").write_text('{"W1": [[1, 1]], "b1": [-1], "w2": [9], "b2": -5}')
    cubecut("inspect", "mine.json", "--out", "page")
    assert Page(browser, "page/report.html").text("h1") == "mine.json: x1 & x2"


def test_the_errors_are_drawn_and_can_be_taken_away(browser, pages):
    page = Page(browser, pages["tokens"])
    assert not page.each("#errors")
    page = Page(browser, pages["wrong"])
    assert "exactly 6 of the 9 inputs" in page.text("#finding summary")
    assert page.each("#errors img", "e.naturalWidth")[0] > 0
    (link,) = page.each("#errors a[download]", "e.href")
    header, *rows = base64.b64decode(link.partition(",")[2]).decode().split()
    assert header == "a,b" and sorted(rows) == ["0,1", "0,2", "1,0", "1,2", "2,0", "2,1"]
