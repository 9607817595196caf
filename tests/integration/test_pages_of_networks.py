"""The pages for several heads, ReLUs, tokens and counterexamples, in Chromium and in Firefox."""

import base64
import itertools
from pathlib import Path

import numpy as np
import pytest
from browser import Page, chromium, firefox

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
    results = {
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
    assert len(page.each("#view [data-layer='the network is wrong'] path")) == 2
    page.choose("#head-of-figures", "P123")
    assert page.text("#score").startswith("Rows right for P123, of 8: sigmoid network 8")
    assert "for P12 " not in page.text("#events") and shown_heads(page) == ["1", "1"]
    assert "the network is wrong" not in page.layers and page.each("#head", "e.value") == ["1"]


def test_a_relu_run_is_spread_out_and_told_nothing_of_steps(browser, pages):
    page = Page(browser, pages["relu"])
    assert page.text("#uncut") == "" and "share a code" not in page.text("main")
    frames = page.js("JSON.parse(document.getElementById('data').textContent).frames")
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
    last = page.js("JSON.parse(document.getElementById('data').textContent).frames.at(-1)")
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
