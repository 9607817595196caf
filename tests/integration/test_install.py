"""A wheel, and an install from git, used from outside the checkout."""

import json
import subprocess
import sys

import pytest
from support import ROOT


def run(*command, cwd):
    return subprocess.run(
        list(map(str, command)), cwd=cwd, check=True, capture_output=True, text=True
    ).stdout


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
