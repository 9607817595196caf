import csv
import hashlib
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, RETRAINING

from cubecut import __version__, exact, numeric

SOLVE_KEYS = {"n", "cut_number", "width", "planes", "network"}
TRAIN_KEYS = {"events", "output_flips", "plane_events", "solved_at", "final", "correct", "units"}


def test_the_main_job(cubecut):
    result = cubecut("study", "P123", "--from", "P12", "--json")
    found = result.json
    assert (result.status, result.err) == (0, "")
    assert found.keys() >= SOLVE_KEYS | TRAIN_KEYS
    assert (found["width"], found["solved_at"]) == (
        {"lower": 3, "upper": 3},
        {"sigmoid": 7580, "threshold": 9000},
    )
    assert (found["units"][2]["exact_plane"], found["units"][2]["change"]) == (
        {"w": [0, 0, -1], "b": 0},
        "recruited",
    )
    folder = Path("study-P123-from-P12")
    assert {"certificate.json", "run.json", "strip.png", "timeline.png", "report.html"} <= {
        f.name for f in folder.iterdir()
    }
    assert cubecut("check", folder / "learned-certificate.json").status == 0

    page = (folder / "report.html").read_bytes()
    assert len(page) < 8 << 20
    assert cubecut("report", folder, "--out", "again.html", "--json").json == {"path": "again.html"}
    assert Path("again.html").read_bytes() == page

    back = cubecut("train", "P12", "--from", folder, "--json").json
    assert (back["n"], back["old_task"]["name"], back["correct"]["sigmoid"]) == (3, "P123", 8)
    assert back["old_task"]["forgotten_at"]["sigmoid"] > 0


def test_a_stall_is_explained(cubecut):
    result = cubecut("study", "P1234", "--from", "P12")
    assert result.status == 0
    for words in (
        "right at 8 of 16",
        "No gradient reaches x3 and x4",
        "Units 3 and 4 start as exact twins",
        "--jitter",
    ):
        assert words in result.words


def test_a_study_of_points(cubecut):
    found = cubecut(
        "study",
        DATA / "circle.csv",
        "--holdout",
        0.2,
        "--probe",
        "-0.3,0.4",
        "--epochs",
        700,
        "--json",
    ).json
    assert (found["width"], found["samples"], found["test"]["samples"]) == (None, 160, 40)
    assert (found["separability"]["separable"], len(found["probe"]["nearest"])) == (True, 5)
    assert (
        "does not apply" in cubecut("train", "moons", "--epochs", 9, "--test", "moons:30:1").words
    )


def test_train_resume_and_inspect(cubecut):
    Path("start.json").write_text(json.dumps(RETRAINING["start"]))
    cubecut("train", "P23", "--init", "start.json", "--epochs", 400, "--out", "run.json")
    found = cubecut(
        "train", "P23", "--resume", "run.json", "--epochs", 200, "--out", "run.json", "--json"
    ).json
    assert found.keys() >= TRAIN_KEYS
    assert [event["epoch"] for event in found["events"]] == [390, 465, 489, 525]
    assert "keeps its settings" in cubecut("train", "P23", "--resume", "run.json", "--lr", 1).err
    assert cubecut("inspect", "run.json", "P23", "--json").json["units"] == found["units"]
    lone = cubecut("inspect", "start.json", "0x66", "--out", "page")
    assert "Assumed, as the network's file does not say: sigmoid activation" in lone.words
    assert "does not say" in Path("page/report.html").read_text("utf-8")


def test_named_inputs_are_matched_by_name(cubecut):
    Path("ab.csv").write_text("a,b,y\n0,0,0\n1,0,1\n0,1,0\n1,1,0\n")
    Path("ba.csv").write_text("B,A,y\n0,0,0\n0,1,1\n1,0,0\n1,1,0\n")
    found = cubecut("train", "ab.csv", "--test", "ba.csv", "--out", "run.json", "--json").json
    assert (found["test"]["correct"]["sigmoid"], found["test"]["seen"]) == (4, 4)
    assert cubecut("inspect", "run.json", "ba.csv", "--json").json["correct"]["sigmoid"] == 4
    again = cubecut("train", "ba.csv", "--from", "run.json", "--epochs", 0, "--json").json
    assert again["solved_at"]["sigmoid"] == 0


def test_test_rows_are_kept_and_never_falsely_called_unseen(cubecut):
    first = ["circle:40", "--holdout", 0.25, "--epochs", 5]
    assert "10 unseen points" in cubecut("train", *first, "--seed", 1, "--out", "run.json").words
    assert "of them are not unseen" in cubecut("train", *first, "--init", "run.json").words
    assert "--seed" in cubecut("train", *first, "--resume", "run.json").err
    page = cubecut("report", "run.json", "--json").json["path"]
    assert "10 unseen points" in Path(page).read_text("utf-8")


def test_a_wider_source_and_our_own_files_as_networks(cubecut):
    found = cubecut(
        "train",
        "P12",
        "--from",
        "P123",
        "--probe",
        "1,1,1",
        "--holdout",
        0.25,
        "--epochs",
        1,
        "--json",
    ).json
    assert (found["n"], found["test"]["samples"]) == (3, 2)
    cubecut("solve", "x1 & ~x2", "--out", "c.json")
    Path("f.csv").write_text("0,0,0\n1,0,1\n0,1,0\n1,1,0\n")
    assert cubecut("inspect", "c.json", "f.csv", "--json").json["correct"]["threshold"] == 4
    assert cubecut("cut", "c.json", "--json").json["arrangements"][0]["edges_cut"] == 2
    assert cubecut("verify", "computes(c.json, 0x2)").status == 0


def test_solve_check_and_export(cubecut):
    found = cubecut("solve", "P123", "--all", "--out", "c.json.gz", "--json").json
    assert found.keys() >= SOLVE_KEYS
    assert [(kind["count"], kind["classes"]) for kind in found["solutions"].values()] == [
        (209, 13),
        (62, 5),
    ]
    assert cubecut("enumerate", "P123", "--json").json["solutions"] == found["solutions"]
    checked = cubecut("check", "c.json.gz")
    assert hashlib.sha256(Path("c.json.gz").read_bytes()).hexdigest() in checked.out
    assert __version__ in checked.out
    assert cubecut("verify", "c.json.gz").status == 0
    assert "constructions only" in cubecut("export", "c.json.gz", "--to", "lean").words
    paths = cubecut("export", "c.json.gz", "--to", "dimacs", "--json").json["paths"]
    assert paths == [f"c-cut_number-at-least-3.{kind}" for kind in ("cnf", "drat", "lrat")]


def test_a_false_certificate_is_rejected_by_every_command(cubecut):
    document = exact.solve("P12").certificate.document
    document["claims"][0]["at_least"] += 1
    Path("false.json").write_text(json.dumps(document))
    assert cubecut("check", "false.json", "--json").json["valid"] is False
    assert {
        cubecut(*command, "false.json").status
        for command in (["check"], ["verify"], ["export", "--to", "lean"])
    } == {1}


def test_verify_files_and_statuses(cubecut):
    Path("planes.txt").write_text("x1 = 0\nx2 = 0\n")
    Path("claims.txt").write_text("# two\nS(3) == 3\n\ncuts(planes.txt, P12)  # from a file\n")
    assert cubecut("verify", "claims.txt", "--out", "proofs").status == 0
    assert cubecut("check", "proofs/claim-2.json").status == 0
    assert cubecut("verify", "claims.txt", "S(7) == 5", "--time-limit", 0.2).status == 3
    result = cubecut("verify", "S(7) == 5", "S(2) > 2", "--time-limit", 0.2, "--json")
    assert (result.status, [claim["verdict"] for claim in result.json["claims"]]) == (
        1,
        ["undecided", "refuted"],
    )
    assert "through the origin" in cubecut("verify", "S(2) == 2", "--through-origin").words


def test_enumerate_and_cut(cubecut):
    assert cubecut("enumerate", 7, "--json").json["count"] == 8378070864
    assert (
        cubecut("enumerate", 4, "--classes", "npn", "--out", "list.csv", "--json").json["count"]
        == 15
    )
    assert (
        sum(int(row["size"]) for row in csv.DictReader(Path("list.csv").read_text().splitlines()))
        == 1882
    )
    assert "8 threshold functions" in cubecut("enumerate", 3, "--edges", 6).out
    Path("planes.txt").write_text("# a.x = c\n1 1 1 0.1\n1 1 0 0\n")
    (found,) = cubecut("cut", "planes.txt", "--json").json["arrangements"]
    assert (
        found["n"],
        found["edges_cut"],
        found["edges_required"],
        found["per_plane"][0]["b"],
    ) == (3, 6, 12, "-1/10")
    page = cubecut("cut", "planes.txt", "--function", "majority:3").words
    for words in (
        "dimension 3",
        "First plane: x1 + x2 + x3 - 1/10 = 0",
        "A tie is",
        "An output unit computes",
    ):
        assert words in page


@pytest.mark.parametrize(
    "command",
    [
        "solve|P0",
        "solve|x1 ^^ x2",
        "solve|0xg1",
        "study|parity:40",
        "train|P12|--lr|-0.1",
        "study|P12|--lr|nan",
        "study|P12|--epochs|-1",
        "study|P123|--from|P123|--hidden|2",
        "train|P123|--init|two-inputs.json",
        "inspect|ragged.json|P12",
        "inspect|two-inputs.json|P123",
        "check|cut-off.json",
        "check|missing.json",
        "check|.",
        "report|two-inputs.json",
        "solve|P12|--time-limit|0",
        "solve|P12|--max-weight|0",
        "solve|parity:5|--all",
        "solve|P12|--out|ragged.json/below",
        "solve|circle",
        "enumerate|9",
        "verify|S(3) = three",
        "train|P12|--seed|-1",
        "train|P12|--idle-bias|-2",
        "train|P12|--from|P12|--start-scale|2",
        "train|P12|--epochs|many",
        "train|P12|--probe|1",
        "train|0b----",
        "cut|ragged.json",
        "solve",
        "slove|P12",
    ],
)
def test_bad_input_gets_one_line(command, cubecut):
    numeric.starting_network(n=2).save("two-inputs.json")
    Path("ragged.json").write_text('{"W1": [[1, 2], [3]], "b1": [0, 0], "w2": [1, 1], "b2": 0}')
    Path("cut-off.json").write_bytes(exact.solve("P12").certificate.to_bytes()[:200])
    result = cubecut(*command.split("|"))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert not list(Path().glob("study-*"))


def test_ctrl_c_leaves_certified_bounds(tmp_path):
    script = (
        "import sys; from cubecut.cli.main import main; from cubecut.runtime import progress\n"
        "with progress.listening(lambda *_: print(file=sys.stderr, flush=True)): main()"
    )
    command = [
        sys.executable,
        "-c",
        script,
        "solve",
        "parity:7",
        "--json",
        "--out",
        tmp_path / "c.json",
    ]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    found = json.loads(process.communicate()[0])
    assert (process.returncode, found["why_unsettled"]) == (3, "stopped by Ctrl-C")
    assert (
        exact.load_certificate(tmp_path / "c.json").document["claims"][0]["at_least"]
        == found["cut_number"]["lower"]
    )


def test_sweep_and_replay(cubecut):
    grid = [
        "--from",
        "P12",
        "--from",
        "random",
        "--lr",
        "1,2",
        "--jitter",
        0.1,
        "--epochs",
        900,
        "--workers",
        1,
    ]
    found = cubecut("sweep", "P23", "P123", "--runs", 3, *grid, "--out", "grid", "--json").json
    assert [(group["runs"], set(group["solved"])) for group in found["groups"]] == [
        (3, {"sigmoid", "threshold"})
    ] * 8
    assert {"success.png", "times.png", "classes.png", "transfer.png"} <= {
        Path(path).name for path in found["paths"]
    }
    replayed = cubecut("replay", "grid", 13, "--json").json
    alone = cubecut(
        "train",
        "P123",
        "--from",
        "P12",
        "--lr",
        1,
        "--jitter",
        0.1,
        "--epochs",
        900,
        "--seed",
        1,
        "--json",
    ).json
    assert (
        replayed["final"]
        == alone["final"]
        == json.loads(numeric.Sweep.load("grid").to_pandas().final[13])
    )
    assert Path("grid/row-13/report.html").exists()


@pytest.mark.parametrize("command", [[], ["solve"], ["search"]])
def test_plain_flags_show_no_type(command, cubecut):
    page = cubecut(*command, "--help").out
    assert ("--help" in page, "bool" in page) == (True, False)
