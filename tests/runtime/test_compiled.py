"""An answer comes however Numba is installed."""

import json
import os
import subprocess
import sys

import numba
import pytest

from cubecut.exact.plane_search import numba_kernel
from cubecut.runtime.compiled import compiled


def test_a_numba_that_fails_to_import(tmp_path):
    (tmp_path / "numba.py").write_text("raise OSError('libllvmlite.so is missing')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "cubecut", "train", "P12", "--epochs", "9", "--json"]
    result = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, check=True
    )
    assert json.loads(result.stdout)["settings"]["backend"] == "numpy"
    assert (
        result.stderr
        == "cubecut: Numba fails to import (libllvmlite.so is missing); NumPy stands in\n"
    )


def test_a_kernel_without_a_place_for_its_cache():
    scope = {}
    exec("def double(x): return 2 * x", scope)
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(scope["double"])
    assert compiled()(scope["double"])(21) == 42


def test_a_numba_without_the_private_option(monkeypatch):
    def renamed(**options):
        return compiled(**{f"{key}_gone": value for key, value in options.items()})

    monkeypatch.setattr(numba_kernel, "compiled", renamed)
    monkeypatch.setattr(numba_kernel, "_nothing", lambda: 1)
    assert numba_kernel._without_runtime() == {}
