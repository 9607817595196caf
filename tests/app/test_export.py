"""Exports for other checkers. Lean itself runs in the integration tests."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
from support import FROZEN, ROOT

from cubecut import exact
from cubecut import export as exporting
from cubecut.proofs import Certificate
from cubecut.proofs.export import lean_project
from cubecut.runtime.errors import GaveUp

EXPORT = "export", "c.json", "--to", "lean", "--out", "out"


def files():
    return {
        path.relative_to("out").as_posix(): path.read_bytes()
        for path in Path("out").rglob("[!.]*")
        if path.is_file()
    }


def keep_claims(keeps):
    document = exact.load_certificate("c.json").document
    claims = list(filter(keeps, document["claims"]))
    exact.save_certificate(Certificate(document | {"claims": claims}), "c.json")


def test_a_project_comes_with_the_single_file(cubecut):
    cubecut("solve", "0x016b", "--out", "c.json")
    assert "needs --out DIR" in cubecut(*EXPORT[:4]).words
    result = cubecut(*EXPORT)
    assert result.status == 0
    assert (
        "whole statement: cut number at least 2, cut number at most 2, width at least 3 and width "
        "at most 3." in result.words
    )
    written = files()
    assert written.pop("c.lean") == Path("c.lean").read_bytes()
    assert written.keys() - lean_project.library().keys() == {
        f"Theorems/c{ending}" for ending in (".lean", "-cut_number.lrat", "-width.lrat")
    }
    assert cubecut(*EXPORT, "--json").json["paths"][0] == "out/c.lean"


def test_the_library_assumes_nothing_and_fetches_nothing():
    library = lean_project.library()
    for name, content in library.items():
        words = set(re.findall(r"\w+", content.decode()))
        assert not words & {"sorry", "axiom", "native_decide", "implemented_by", "unsafe"}, name
    assert "require" not in tomllib.loads(library["lakefile.toml"].decode())
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    shipped = {
        path.relative_to(ROOT / "proofs/lean").as_posix()
        for pattern in settings["package-data"]["cubecut.proofs"]
        for path in (ROOT / "proofs").glob(pattern)
        if pattern.startswith("lean/")
    }
    assert shipped == library.keys()


@pytest.mark.parametrize("name", ["grid", "grid-width"])
def test_a_grid_proof_is_used_as_it_stands(name, cubecut, monkeypatch):
    shutil.copy(FROZEN / f"certificate-1-{name}.json", "c.json")
    keep_claims(lambda claim: claim["claim"] in ("cut_number", "width"))
    monkeypatch.setattr(exporting, "refute", lambda *_: pytest.fail("it has a proof"))
    assert cubecut(*EXPORT).status == 0
    assert any(name.endswith(".lrat") for name in files())


def test_certificates_share_a_project_and_leave_nothing_stale(cubecut):
    odd = '"- «x».json'
    for name in ("c.json", odd):
        cubecut("solve", "0x016b", "--out", name)
        assert cubecut("export", name, *EXPORT[2:]).status == 0
    assert {"Theorems/c-width.lrat", "Theorems/____x_.lean"} <= files().keys()
    cubecut("solve", "0xe8", "--out", "c.json")
    cubecut(*EXPORT)
    assert [name for name in files() if name.startswith("Theorems/c")] == ["Theorems/c.lean"]
    cubecut("solve", "0xe8", "--nonnegative", "--out", "c.json")
    cubecut(*EXPORT)
    assert not [name for name in files() if name.startswith("Theorems/c")]


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["solve", "P12", "--max-weight", 1], "integer weights of size at most 1"),
        (["search", 3, 2, "--workers", 1], "the most edges"),
    ],
)
def test_other_statements_get_the_single_file_alone(command, why, cubecut):
    cubecut(*command, "--out", "c.json")
    result = cubecut(*EXPORT)
    assert (result.status, list(files())) == (0, ["c.lean"])
    assert re.search(f"constructions only.*No Lake project.*{why}", result.words)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("1-blocks", "in blocks"),
        ("2-width-relu", "no minima for one hidden layer of ReLU"),
        ("2-right-smooth", "has ReLUs and steps"),
        ("3-right-tokens", "no domains"),
        ("3-right-slabs", "truth table"),
    ],
)
def test_with_nothing_for_lean_there_is_one_line(name, why, cubecut):
    shutil.copy(FROZEN / f"certificate-{name}.json", "c.json")
    result = cubecut(*EXPORT)
    assert (result.status, result.err.count("\n"), files()) == (2, 1, {})
    assert why in result.err


@pytest.mark.parametrize("name", ["lakefile.toml", "lakefile.lean", "lean-toolchain"])
def test_somebody_elses_project_gets_the_single_file_alone(name, cubecut):
    cubecut("solve", "P12", "--out", "c.json")
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert "holds another Lake project" in cubecut(*EXPORT).words
    assert (files().keys(), files()[name]) == ({name, "c.lean"}, b"mine")


@pytest.mark.parametrize("name", ["Cubecut/Geometry.lean", "Theorems/c.lean"])
def test_an_edited_file_stays(name, cubecut):
    cubecut("solve", "P12", "--out", "c.json")
    cubecut(*EXPORT)
    Path("out", name).write_text("mine")
    before, result = files(), cubecut(*EXPORT)
    assert (result.status, files()) == (2, before)
    assert f"{name} has changed" in result.err


def test_without_the_time_for_a_proof_it_is_undecided(cubecut, monkeypatch):
    def refute(function, quantity, k, deadline):
        assert deadline.seconds == 50
        raise GaveUp("time ran out")

    cubecut("solve", "P12", "--out", "c.json")
    keep_claims(lambda claim: claim["evidence"]["kind"] != "grid")
    monkeypatch.setattr(exporting, "refute", refute)
    result = cubecut(*EXPORT, "--time-limit", 50)
    assert (result.status, list(files())) == (3, ["c.lean"])
    assert "time ran out" in result.words
    keep_claims(lambda claim: "at_least" in claim)
    assert cubecut(*EXPORT, "--time-limit", 50).status == 3
