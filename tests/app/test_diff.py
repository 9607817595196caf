"""The command `diff`, as a user types it."""

from pathlib import Path

import numpy as np
import pytest
from support import TOYS

from cubecut.runtime.screen import MOST_LINES, height

BEFORE, AFTER, OTHER = (TOYS / f"{name}.npz" for name in ("before", "after", "before-other-seed"))
OLD = "(x1 ^ x2) | (x3 & x4)"
NEW = f"({OLD}) ^ (x5 & x6 & x7 & x8)"
RELU = ("--activation", "relu")


def plain_answers(path):
    weights = np.load(path)
    X = np.array([[2 * (i >> j & 1) - 1 for j in range(16)] for i in range(1 << 16)], float)
    hidden = np.maximum(X @ weights["0.weight"].T + weights["0.bias"], 0)
    return X > 0, (hidden @ weights["2.weight"].T + weights["2.bias"])[:, 0] > 0


def test_a_fine_tuning(cubecut):
    done = cubecut("diff", BEFORE, AFTER, OLD, NEW, "--n", 16, *RELU, "--json")
    (x, before), (_, after) = plain_answers(BEFORE), plain_answers(AFTER)
    new = before ^ x[:, 4:8].all(axis=1)
    found = done.json
    assert (done.status, found["differ"]) == (1, {"lower": 1433, "upper": 1433, "of": 1 << 16})
    assert found["fixed"] == ((before != new) & (after == new)).sum()
    assert found["broken"] == ((before == new) & (after != new)).sum()
    assert found["targets"][0]["broken"]["lower"] == 1433
    assert [(unit["a"], unit["b"]) for unit in found["units"]] == [(k, k) for k in range(1, 33)]
    assert found["a"]["assumed"] == found["b"]["assumed"] == {"inputs": "pm1", "readout": "logit"}


def test_the_answer_fits_a_screen_and_its_certificate_is_valid(cubecut):
    done = cubecut("diff", BEFORE, AFTER, *RELU, "--certificate", "proof.json")
    assert height(done.out) <= MOST_LINES
    assert "exactly 1,433 of the 2^16 inputs" in done.words
    assert "A and B: Assumed" in done.words
    checked = cubecut("check", "proof.json")
    assert checked.status == 0
    assert "differ at exactly 1,433" in checked.words


def test_two_seeds_agree(cubecut):
    done = cubecut("diff", BEFORE, OTHER, *RELU)
    assert done.status == 0
    assert "They agree on all 2^16 inputs" in done.words
    assert "Are they the same solution? Yes" in done.words


@pytest.mark.integration
def test_a_rounded_copy_of_a_large_network_is_counted(cubecut):
    nearly = TOYS / "nearly30.npz"
    np.savez("rounded.npz", **{key: np.round(64 * w) / 64 for key, w in np.load(nearly).items()})
    options = "--readout", "logit", "--time-limit", 120, "--json"
    found = cubecut("diff", nearly, "rounded.npz", "P123", "--n", 30, *RELU, *options).json
    (effect,) = found["targets"]
    assert found["differ"]["lower"] == found["differ"]["upper"] == found["fixed"] + found["broken"]
    assert effect["errors_b"]["upper"] == 1518 - found["fixed"] + found["broken"]


def test_the_page_replaces_only_its_own(cubecut):
    cubecut("solve", "P12", "--out", "a.json")
    assert cubecut("diff", "a.json", "a.json", "--out", "out").status == 0
    assert "Are they the same solution?" in Path("out/report.html").read_text("utf-8")
    Path("out/report.html").write_text("mine")
    refused = cubecut("diff", "a.json", "a.json", "--out", "out")
    assert (refused.status, Path("out/report.html").read_text()) == (2, "mine")


def test_without_time_it_is_undecided(cubecut):
    wide = TOYS / "parity30-deep.npz"
    weights = dict(np.load(wide))
    np.savez("other.npz", **weights | {"4.bias": weights["4.bias"] + 0.01})
    done = cubecut(
        "diff", wide, "other.npz", "P1234", "--n", 30, *RELU, "--time-limit", 1e-6, "--json"
    )
    assert (done.status, done.json["agree"], done.json["fixed"]) == (3, None, None)
    assert len(done.json["units"]) == 96


def test_epochs_of_a_run(cubecut):
    cubecut("train", "P23", "--from", "P12", "--hidden", 3, "--epochs", 900, "--out", "run.json")
    whole = cubecut("diff", "run.json", "--json").json
    assert whole == cubecut("diff", "run.json@start", "run.json", "--json").json
    assert [target["name"] for target in whole["targets"]] == ["P12", "P23"]
    assert cubecut("diff", "run.json@800", "run.json@end").status == 0
    assert cubecut("diff", "run.json@0", "run.json@9", "P12", "P23").status == 0
    assert "from 0 to 900" in cubecut("diff", "run.json@901", "run.json").err
    assert cubecut("diff", "run.json@0", "run.json@9", "--certificate", "run.json").status == 2


def test_each_network_may_have_its_own_activation(cubecut):
    found = cubecut("diff", BEFORE, BEFORE, "--activation", "relu/tanh", "--json").json
    assert (found["a"]["network"], found["b"]["network"]) == (
        "16-32-1 ReLU network",
        "16-32-1 tanh network",
    )
    asked = cubecut("diff", BEFORE, AFTER, "--activation", "relu/")
    assert (asked.status, asked.err.startswith("cubecut: B: ")) == (2, True)


def test_a_certificate_is_held_against_every_model_that_is_given(cubecut):
    cubecut("diff", BEFORE, AFTER, *RELU, "--certificate", "proof.json")
    both = cubecut("check", "proof.json", "--model", AFTER, "--model", BEFORE, *RELU)
    assert both.status == 0
    assert both.words.index("the second of its two") < both.words.index("the first of its two")
    for files in ((OTHER, AFTER), (AFTER, OTHER)):
        done = cubecut("check", "proof.json", *(f"--model={f}" for f in files), *RELU, "--json")
        assert (done.status, done.json["model"]["is_about"]) == (1, False)
        assert [each["is_about"] for each in done.json["models"]] == [f == AFTER for f in files]
