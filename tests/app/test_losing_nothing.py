"""No command replaces what is not its own, and an interruption leaves a whole result."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support import FROZEN

from cubecut import exact, numeric
from cubecut.runtime import folders
from cubecut.study import api as studies
from cubecut.study import folder as study_files

QUICK = "--epochs", 5
SWEEP = "sweep", "P12", "--runs", 2, *QUICK, "--workers", 1


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def refuses(cubecut, command, words):
    before = contents()
    result = cubecut(*command)
    assert (result.status, result.err.count("\n"), contents()) == (2, 1, before)
    assert words in result.err


@pytest.fixture
def bare_figures(monkeypatch):
    """Drawing takes most of a small study's time."""
    monkeypatch.setattr(study_files, "_figure", lambda found, run, name: f"{found} {name}")
    monkeypatch.setattr(
        study_files, "figure_bytes", lambda text, _: b"\x89PNG Software\0Matplotlib" + text.encode()
    )


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((["study", "P12"], name) for name in ("run.json", "report.html", "probe.png")),
        (["study", "P12"], folders.LIST),
        (["inspect", "net.json", "P12"], "certificate.json"),
        (["replay", FROZEN / "sweep-1", 0], "strip.png"),
        *((SWEEP, name) for name in ("summary.json", "times.png", "rows.csv", "sweep.json")),
        (["atlas", 2], "classes.csv"),
        (["verify", "S(2) == 2"], "claim-1.json"),
        (["export", "c.json", "--to", "lean"], "c.lean"),
    ],
)
def test_a_strangers_file_is_refused_by_name(command, name, cubecut, monkeypatch):
    numeric.starting_network(n=2).save("net.json")
    cubecut("solve", "P12", "--out", "c.json")
    Path("out").mkdir()
    Path("out", name).write_text('{"mine": 1}')
    for module, work in ((studies, "inspect_request"), (studies, "run_experiment")):
        monkeypatch.setattr(module, work, lambda *_, **__: pytest.fail("refused after the work"))
    refuses(cubecut, [*command, "--out", "out"], name)


@pytest.mark.usefixtures("bare_figures")
def test_a_study_replaces_an_earlier_study_and_nothing_else(cubecut):
    assert cubecut("study", "P1234", *QUICK, "--out", "out").status == 0
    Path("out/notes.txt").write_text("mine")
    assert cubecut("report", "out").status == 0
    assert cubecut("study", "P12", *QUICK, "--out", "out").status == 0
    assert (Path("out/cuts.png").exists(), Path("out/notes.txt").read_text()) == (False, "mine")
    refuses(cubecut, ["study", "P23", "--from", "out", "--out", "out"], "is an input")
    shutil.copy("out/run.json", "copy.json")
    refuses(cubecut, ["inspect", "copy.json", "P12", "--out", "out"], "cubecut inspect wrote")
    with Path("out/report.html").open("a") as page:
        page.write("my remark")
    refuses(cubecut, ["study", "P12", "--out", "out"], "report.html has changed since")
    refuses(cubecut, ["report", "out"], "report.html has changed since")


@pytest.mark.usefixtures("bare_figures")
def test_a_folder_without_a_list_is_not_ours_to_replace(cubecut):
    shutil.copytree(FROZEN / "sweep-1", "sweep")
    Path("sweep/success.png").write_text("mine")
    grid = "--from random --from P12 --lr 5 --jitter 0.1 --epochs 30 --runs 2"
    assert cubecut("sweep", "P23", "moons:4", *grid.split(), "--out", "sweep").status == 0
    assert Path("sweep/summary.json").read_bytes() == (FROZEN / "sweep-1/summary.json").read_bytes()
    assert Path("sweep/success.png").read_text() == "mine"
    cubecut("study", "P12", *QUICK, "--out", "out")
    page = Path("out/report.html")
    page.write_bytes(
        re.sub(rb"Made by cubecut [0-9.]+\.", b"Made by cubecut 0.1.0.", page.read_bytes())
    )
    Path("out", folders.LIST).unlink()
    refuses(cubecut, ["study", "P1234", *QUICK, "--out", "out"], "run.json is not a file that")
    refuses(cubecut, ["report", "out"], "report.html is not a file that")


@pytest.mark.parametrize(
    "out", ["own.csv", "link.csv", "hard.csv", "sub/../own.csv", "no/../own.csv"]
)
@pytest.mark.parametrize(
    "command",
    [
        ["solve"],
        ["train"],
        ["enumerate"],
        ["search", 2, 2, "--function"],
        ["train", "P12", "--test"],
    ],
)
def test_an_input_is_never_replaced(command, out, cubecut):
    Path("own.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    Path("link.csv").symlink_to("own.csv")
    os.link("own.csv", "hard.csv")
    Path("sub").mkdir()
    refuses(cubecut, [*command, "own.csv", "--out", out], "is an input")


def test_runs_and_certificates_are_inputs_too(cubecut):
    cubecut("train", "P12", *QUICK, "--out", "run.json")
    refuses(cubecut, ["train", "P12", "--init", "run.json", "--out", "run.json"], "is an input")
    refuses(cubecut, ["report", "run.json", "--out", "run.json"], "is an input")
    cubecut("verify", "S(2) == 2", "--out", "d")
    refuses(cubecut, ["verify", "S(3) == 3", "d/claim-1.json", "--out", "d"], "is an input")


def test_out_writes_through_a_link_and_refuses_a_pipe(cubecut):
    Path("real.json").touch(0o600)
    Path("link.json").symlink_to("real.json")
    assert cubecut("solve", "P12", "--out", "link.json").status == 0
    assert (Path("link.json").is_symlink(), cubecut("check", "real.json").status) == (True, 0)
    assert Path("real.json").stat().st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    for command in (["solve", "P12"], ["search", 3, 3], ["train", "P12"]):
        refuses(cubecut, [*command, "--out", "pipe"], "a pipe")
    assert Path("pipe").is_fifo()


@pytest.mark.integration
def test_a_search_keeps_the_better_certificate(cubecut):
    short = "search", 7, 5, "--goal", 1, "--workers", 1, "--out", "best.json"
    cubecut(*short)
    assert (
        "Kept"
        not in cubecut("search", 7, 5, "--goal", 420, "--workers", 1, "--out", "best.json").out
    )
    best = Path("best.json").read_bytes()
    assert "Kept best.json as it was" in cubecut(*short).words
    assert Path("best.json").read_bytes() == best
    assert cubecut(*short, "--start", "best.json").status == 0

    document = json.loads(best)
    document["claims"][0]["at_least"] = 448
    Path("best.json").write_text(json.dumps(document))
    assert cubecut(*short, "--json").json["kept"] is None
    assert cubecut("search", 7, 2, "--goal", 1, "--out", "best.json", "--json").json["kept"] is None


def test_a_search_keeps_a_proof_of_impossibility(tmp_path):
    options = {"network": True, "workers": 1, "out": tmp_path / "c.json"}
    assert exact.search(4, 3, **options).outcome == "impossible"
    assert "impossible" in exact.search(4, 3, time_limit=1e-9, **options).kept


@pytest.mark.usefixtures("bare_figures")
@pytest.mark.parametrize("call", ["fsync", "rename", "replace"])
@pytest.mark.parametrize("how", ["signal", "error"])
@pytest.mark.integration
def test_an_interrupted_study_is_all_old_or_all_new(call, how, cubecut, monkeypatch):
    cubecut("study", "P1234", *QUICK, "--out", "out")
    old, real, calls = contents(), getattr(os, call), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            if how == "error":
                raise OSError(28, "No space left on device")
            signal.raise_signal(signal.SIGINT)
        return real(*arguments)

    monkeypatch.setattr(os, call, interrupted)
    status = cubecut("study", "P12", *QUICK, "--out", "out").status
    left = contents()
    assert cubecut("study", "P12", *QUICK, "--out", "out").status == 0
    expected = old if how == "error" else contents()
    for state in (left, expected):
        del state[Path("out", folders.LIST)]
    assert (status, left) == (2 if how == "error" else 130, expected)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_writer_leaves_no_draft_and_no_lock_in_the_way(ending, cubecut):
    script = (
        "from pathlib import Path\n"
        "from cubecut.runtime import folders, outputs\n"
        "with folders.locked(Path('out')), outputs.writing('out/rows.csv') as stream:\n"
        "    stream.write(b'half'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        assert "another cubecut is writing into out" in cubecut(*SWEEP, "--out", "out").err
        process.send_signal(ending)
        process.wait()
    assert cubecut(*SWEEP, "--out", "out").status == 0
    assert [path.name for path in Path("out").glob(".*")] == [folders.LIST]


ODD_NAMES = ["\udcff\udcfe", "a\nb", "x" * 300, "$\\frac{$", "nul\0", "loop", "{}%s[/b]", "~nobody"]


@pytest.mark.parametrize("name", ODD_NAMES, ids=ascii)
def test_no_file_name_gives_a_traceback(name, cubecut):
    Path("loop").symlink_to("loop")
    cubecut("solve", "P12", "--out", "c.json")
    with suppress(OSError, ValueError):
        Path(f"{name}.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    commands = [
        *([command, name] for command in ("check", "cut", "verify", "report", "solve")),
        ["inspect", name, "P12"],
        ["replay", name, 0],
        ["verify", f"width({name}.csv) == 2"],
        ["train", f"{name}.csv", *QUICK, "--out", f"{name}.json"],
        ["train", "P12", *QUICK, "--from", name],
        ["export", "c.json", "--to", "lean", "--out", f"{name}/d"],
        ["atlas", 1, "--workers", 1, "--out", name],
        ["search", 2, 2, "--out", name],
    ]
    for command in commands:
        result = cubecut(*command)
        assert (result.status, result.err.count("\n")) in ((0, 0), (2, 1)), command


def test_a_name_that_is_no_text_reaches_pages_and_figures(cubecut):
    Path("\udcff$.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert cubecut("study", "\udcff$.csv", "--from", "\udcff$.csv", *QUICK).status == 0
    assert cubecut(*SWEEP, "\udcff$.csv", "--out", "\udcff").status == 0
    assert "\\udcff$.csv" in Path("\udcff/rows.csv").read_text()


def test_a_proof_for_some_blocks_displaces_no_solution(cubecut):
    cubecut("search", 6, 5, "--workers", 1, "--out", "b.json")
    for out in ("b.json", "no/../b.json"):
        found = cubecut("search", 6, 5, "--blocks", 6, "--goal", 192, "--out", out, "--json").json
        assert (found["outcome"], found["kept"]) == ("impossible", "192 edges cut")


def test_unlisted_files_that_only_resemble_ours(cubecut):
    cubecut("solve", "P12", "--out", "c.json")
    cubecut("export", "c.json", "--to", "lean")
    Path(folders.LIST).unlink()
    refuses(cubecut, ["export", "c.json", "--to", "lean"], "c.lean")
    shutil.copy("c.json", "claim-1.json")
    refuses(cubecut, ["verify", "S(2) == 2", "--out", "."], "claim-1.json")
    refuses(cubecut, ["verify", "S(2) == 2", "--out", "no/.."], "does not exist")


def test_a_page_that_out_put_in_its_usual_place_can_be_rebuilt(cubecut):
    cubecut("train", "P12", *QUICK, "--out", "r.json")
    Path("r-report.html").write_text("mine")
    refuses(cubecut, ["report", "r.json"], "r-report.html")
    assert cubecut("report", "r.json", "--out", "r-report.html").status == 0
    assert cubecut("report", "r.json").status == 0
