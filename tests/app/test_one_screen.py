"""Every answer fits one screen and loses no caveat; `print` and notebooks show the same."""

import html
import json
from pathlib import Path

import numpy as np
import pytest

from cubecut import exact, numeric
from cubecut.runtime.screen import MOST_LINES, Aside, Listing, as_html, as_text, height
from cubecut.study import study

GRID = ",".join(str(rate / 100) for rate in range(1, 46))
LARGE = {
    "study": ["study", "P123", "--from", "P12"],
    "train": ["train", "parity:5", "--hidden", 30, "--epochs", 50, "--time-limit", 1],
    "points": ["train", "circle", "--hidden", 24, "--epochs", 20, "--probe", "0,0"],
    "wide": ["inspect", "wide.json", "parity:5", "--time-limit", 1],
    "diff": ["diff", "wide.json", "wide.json", "P12", "parity:5", "--time-limit", 1],
    "checkpoints": ["inspect", *["wide.json"] * 45, "P12", "--n", 5, "--time-limit", 1],
    "sweep": ["sweep", "P12", "--runs=1", "--epochs=2", "--workers=1", "--lr", GRID, "--out=s"],
    "solve": ["solve", "parity:4", "--all"],
    "enumerate": ["enumerate", 4],
    "solutions": ["enumerate", "parity:4"],
    "cut": ["cut", "many.txt", "--bias", "rhs"],
    "planes": ["cut", "long.txt", "--bias", "rhs"],
    "verify": ["verify", *(f"width({table:#04x}) <= 2" for table in range(1, 50))],
}


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture
def large_files(cubecut):
    rng = np.random.default_rng(0)
    layers = [
        {"W": rng.normal(size=(32, 5)).tolist(), "b": [0.1] * 32, "activation": "sigmoid"},
        {"W": rng.normal(size=(1, 32)).tolist(), "b": [0.1], "activation": "linear"},
    ]
    network = {"format": "cubecut-network", "version": 2, "inputs": "pm1", "layers": layers}
    Path("wide.json").write_text(json.dumps(network))
    rows = [f"{a}x1 + 3x2 + 5x3 = 0.5" for a in range(1, 51)]
    Path("long.txt").write_text("\n".join(rows))
    Path("many.txt").write_text("\n\n".join(f"{row}\nx1 + x2 + x3 = 0" for row in rows))


@pytest.mark.parametrize("name", LARGE)
def test_a_large_answer_fits_and_says_that_there_is_more(name, cubecut, large_files):
    short = cubecut(*LARGE[name])
    assert short.status in (0, 1), short.err
    assert height(short.out) <= MOST_LINES
    assert "--full also shows" in short.words


@pytest.mark.parametrize("name", ["enumerate", "cut", "verify"])
def test_full_leaves_nothing_out(name, cubecut, large_files):
    full = cubecut(*LARGE[name], "--full").out
    assert height(full) > MOST_LINES
    assert "also shows" not in full and "... and" not in full


def test_the_other_commands_fit(cubecut):
    for arguments in (
        ["search", 10, 9, "--time-limit", 0.5, "--workers", 1, "--out", "best.json"],
        ["check", "best.json"],
        ["atlas", 3, "--workers", 1, "--out", "atlas"],
    ):
        outcome = cubecut(*arguments)
        assert outcome.status == 0 and height(outcome.out) <= MOST_LINES


def test_among_many_claims_the_open_and_the_false_ones_are_shown(cubecut):
    true = [f"width(0xe8) <= {bound}" for bound in range(1, 60)]
    outcome = cubecut("verify", *true, "S(2) == 1")
    assert "60 claims: 1 refuted and 59 proved." in outcome.out
    assert "refuted: S(2) == 1" in outcome.out


def test_tables_give_way_before_equations(cubecut):
    assert "y = [" in cubecut(*LARGE["solve"]).out


def test_an_essential_sentence_is_never_cut():
    sentences = [f"Assumption {number}." for number in range(50)]
    parts = [Listing(["x"] * 50), *sentences, Aside("the rest", ["More."])]
    short = as_text(parts, full=False)
    assert all(sentence in short for sentence in sentences)
    assert "More." not in short and "the rest" in short and "49 more lines" in short


def test_users_text_stays_text_in_notebooks():
    assert "<b>" not in as_html(["<b>", Listing(["<b>"]), Aside("<b>", ["<b>"] * 50)])


def test_the_demo_shows_its_network_once(cubecut):
    arguments = ["train", "P123", "--from", "P12"]
    for flags in ([], ["--full"]):
        assert cubecut(*arguments, *flags).out.count("h2 = [x1 + x2 - x3 > 0]") == 1


def test_print_shows_what_the_command_does(cubecut):
    run = numeric.train("P23", source="P12", epochs=2000)
    printed = cubecut("train", "P23", "--from", "P12", "--epochs", 2000, "--full").out
    assert run.describe(full=True) + "\n" == printed
    assert str(exact.solve("P123")) in cubecut("solve", "P123").out
    assert str(exact.verify("S(3) == 3")) + "\n" == cubecut("verify", "S(3) == 3").out


def test_print_and_notebooks_show_the_integer_equations():
    result = study("P23", source="P12", epochs=2000)
    series = numeric.inspect_checkpoints([result.run.start, result.run.final], "P23")
    for each in (result, result.run, result.inspection, result.solution, series):
        for shown in (str(each), html.unescape(each._repr_html_())):
            assert "h1 = [" in shown and "y = [" in shown
        assert height(str(each)) <= MOST_LINES
