"""A wheel, and an install from git, used from outside the checkout."""

import json
import subprocess
import sys
import tomllib

import pytest
from support import REPORTED, ROOT


def run(*command, cwd, status=0):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, check=False, stdout=subprocess.PIPE, text=True
    )
    assert done.returncode == status
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_works_without_numba_and_with_it(origin, tmp_path):
    tools = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    url = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(tools / "pip", "wheel", "--no-deps", url, cwd=tmp_path)
        url = next(tmp_path.glob("cubecut-*.whl")).as_uri()
    # Older pips want a host in the address once a name stands before it.
    with_extra = f"cubecut[fast] @ {url.replace('git+file:///', 'git+file://localhost/')}"
    searches = []
    for requirement, backend in ((url, "numpy"), (with_extra, "numba")):
        run(tools / "pip", "install", "--no-compile", requirement, cwd=tmp_path)
        found = json.loads(
            run(tools / "cubecut", "study", "P123", "--from", "P12", "--json", cwd=tmp_path)
        )
        assert (found["settings"]["backend"], found["solved_at"]["threshold"]) == (backend, 9000)
        searches.append(run(tools / "cubecut", "search", 6, 5, "--json", cwd=tmp_path))
    assert searches[0] == searches[1]
    assert json.loads(searches[0])["edges_cut"] == 192
    assert next(tmp_path.glob("venv/lib/*/site-packages/cubecut/py.typed")).exists()
    assert (
        run(
            tools / "python",
            "-c",
            "from cubecut import exact; print(len(exact.slicing_planes(10)))",
            cwd=ROOT,
        )
        == "8\n"
    )


def test_the_lowest_versions_that_are_allowed_work_together(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    allowed = [*project["dependencies"], *extras["models"], *extras["fast"]]
    lowest = [requirement.replace(">=", "==") for requirement in allowed]
    tools = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(tools / "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", *lowest, cwd=tmp_path)
    run(tools / "python", "-c", "import h5py, numba, onnx, safetensors", cwd=tmp_path)
    found = run(tools / "cubecut", "study", "P12", "--out", "out", "--json", cwd=tmp_path)
    assert json.loads(found)["width"] == {"lower": 2, "upper": 2}
    for name, verdict in [("packed.onnx.gz", "proved"), ("tied.safetensors", "refuted")]:
        words = "inspect", REPORTED / name, "x1 ^ x2", "--inputs", "01", "--activation", "relu"
        found = run(
            tools / "cubecut", *words, "--json", cwd=tmp_path, status=int(verdict == "refuted")
        )
        assert json.loads(found)["proof"]["verdict"] == verdict
    for name in ("odd.v", "votes.data"):
        options = ("--columns", "2-5", "--missing", "skip") if name == "votes.data" else ()
        assert "Width" in run(tools / "cubecut", "solve", REPORTED / name, *options, cwd=tmp_path)
