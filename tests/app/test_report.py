import json
from pathlib import Path

import pytest
from pages import quick_blocks, run_blocks
from support import DATA, ROOT

from cubecut import exact, numeric, proofs
from cubecut.exact import Bounds
from cubecut.numeric.answers.moments import event_epochs, moments_of
from cubecut.numeric.answers.sizes import against_minimum
from cubecut.report import write_report
from cubecut.report.frames import view_data
from cubecut.runtime import BadInput
from cubecut.study import study, study_run

# XOR by units 1 and 2, and two more that it can do without.
ROOMY = numeric.Network.of_weights(
    [[8, 8], [8, 8], [8, 0], [0, 8]], [8, -8, 0, 0], [8, -8, 0.1, 0.1], -4
)


def test_has_needs_and_minimum_each_have_their_own_certificate(cubecut):
    ROOMY.save("net.json")
    said = cubecut("inspect", "net.json", "P12", "--out", "out", "--full").words
    assert "It has 4, and 2 suffice (its circuit)" in said
    assert "Is 4 the minimum? No." in said and "As steps, is 4 the minimum? No." in said
    for sentence, name, statement in [
        ("with the 4 units that it has.", "learned-certificate.json", "is at most 4"),
        ("new output unit, 2 suffice.", "needed-certificate.json", "is at most 2"),
        ("(the width) is 2.", "certificate.json", "is exactly 2"),
        ("to be the smallest size.", "proof.json", "set to 0 but 2"),
    ]:
        assert f"{sentence} [{name}]" in said
        verdict = proofs.check(exact.load_certificate(f"out/{name}"))
        assert statement in verdict.statement
        assert verdict.statement in Path("out/report.html").read_text("utf-8")
    assert "[proof.json]" not in cubecut("inspect", "net.json", "P12").words


@pytest.mark.parametrize(
    ("has", "needs", "lower", "upper", "verdict"),
    [
        (3, 3, 3, 3, "Yes."),
        (4, 2, 2, 2, "No."),
        (4, 3, 2, 3, "No."),
        (4, 4, 2, 3, "No."),
        (4, 4, 2, 4, "Undecided."),
        (3, None, 3, 3, ""),
        (3, None, 2, 3, ""),
        (2, None, 3, 3, "Too few."),
    ],
)
def test_minimal_is_said_only_of_a_right_network_at_the_lower_bound(
    has, needs, lower, upper, verdict
):
    assert against_minimum(has, needs, Bounds(lower, upper))[0] == verdict


def test_the_terminal_opens_with_the_answers(cubecut):
    answers = cubecut("train", "P123", "--from", "P12").out.split("\n\n")[1]
    assert [line.partition("?")[0] for line in answers.splitlines() if line[0] != " "] == [
        "Did it learn",
        "Is it right on every input",
        "How many hidden units",
        "Is 3 the minimum",
        "As steps, is 3 the minimum",
    ]


def test_every_moment_is_told_in_words(p123_run):
    found = numeric.inspect(p123_run)
    told = {moment.epoch: moment.caption for moment in moments_of(found, 50, verdicts=False)}
    assert event_epochs(p123_run) < told.keys() and all(told.values())
    assert told[623] == (
        "The threshold reading turns right at corner (+1,+1,-1) and turns wrong at corner "
        "(+1,+1,+1)."
    )
    assert told[7580] == "From here on, the sigmoid network is right at all 8 corners."
    assert told[8997].startswith("Plane 3 enters the cube. Corner (+1,+1,-1) crosses plane 3")
    assert [moment.epoch for moment in moments_of(found, 0, verdicts=False)] == [
        *(0, 469, 492, 746, 7580, 9000, 20000)
    ]


def test_the_curves_forget_the_old_task_when_the_text_does():
    result = study("P1234", source="P12", time_limit=5)
    view, epoch = view_data(result.inspection), result.run.forgotten_at.threshold
    assert f"by the threshold reading at epoch {epoch} and never by the sigmoid network." in (
        " ".join(result.finding)
    )
    right = {curve["name"]: curve["right"] for curve in view["curves"]}
    at = [frame["epoch"] for frame in view["frames"]].index(epoch)
    assert set(right["P12 (old), threshold reading"][:at]) == {16}
    assert right["P12 (old), threshold reading"][at] < 16


def test_the_page_does_not_grow_with_the_epochs():
    short, long = (
        len(json.dumps(view_data(study("P123", source="P12", epochs=e).inspection)))
        for e in (20_000, 1_000_000)
    )
    assert long < 1.2 * short


@pytest.mark.parametrize(
    ("target", "options", "kind"),
    [
        ("P12", {}, "plane"),
        ("x1", {}, "projection"),
        ("0x00", {}, "cube"),
        ("P1234", {}, "projection"),
        ("majority:9", {}, "logits"),
        ("moons:40", {}, "plane"),
        (["P12", "x3"], {"activation": "tanh"}, "cube"),
        ("P12", {"hidden": 100, "activation": "relu"}, "logits"),
    ],
)
def test_every_kind_of_run_has_a_view(target, options, kind):
    view = view_data(study(target, epochs=20, time_limit=2, **options).inspection)
    assert (view["kind"], view["frames"][0]["epoch"], view["frames"][-1]["epoch"]) == (kind, 0, 20)


def test_a_constant_needs_no_unit():
    result = study_run(
        numeric.run_from_checkpoints([numeric.Network.of_weights([[1, 1]], [0], [0], -1)], "0x0")
    )
    assert "none is needed." in " ".join(result.finding)
    assert all(
        proofs.check(each.certificate) for each in result.inspection.presentation.evidence.values()
    )


@pytest.mark.integration
def test_a_wide_network_gets_a_light_page(cubecut):
    network = DATA / "grokked-40.npz"
    found = cubecut("inspect", network, "P124", "--n", 40, "--activation", "relu", "--out", "out")
    assert "proof.png, circuit.png, errors.png, report.html" in found.words
    page = Path("out/report.html").read_text("utf-8")
    assert len(page) < 10**7 and "The counterexample" in page and "wanted = " in page
    assert "inspect it again with --out" in cubecut("report", "out").err


def test_a_file_that_would_make_the_page_heavy_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr("cubecut.report.page._MOST_DOWNLOAD_BYTES", 10)
    page = write_report(numeric.inspect(ROOMY, "P12"), tmp_path / "page.html").read_text("utf-8")
    assert "proof.json (too large for this page)" in page and "<a download" not in page


def test_a_report_of_anything_else_is_refused(tmp_path):
    with pytest.raises(BadInput, match="not of a Network"):
        write_report(ROOMY, tmp_path / "page.html")


def test_the_manuals_example_runs(cubecut, capsys):
    run_blocks(quick_blocks(ROOT / "docs/report.md"), cubecut, capsys)
    assert "$x_{1} + x_{2} + x_{3} = 0$" in Path("parity.tex").read_text()
    assert b"/Type3" not in Path("circuit.pdf").read_bytes()


def test_names_stay_text(tmp_path):
    (path := tmp_path / "f.csv").write_text(
        "</script><img src=x>,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
    )
    page = write_report(study(path, epochs=5), tmp_path / "report.html").read_text("utf-8")
    assert "<img src=x>" not in page
    assert "&lt;img src=x&gt;" in page
