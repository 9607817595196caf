"""Lake projects, from the certificate to Lean's acceptance. They share one built library."""

import random
import re
import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from support import DATA, FROZEN, TOYS

from cubecut import exact, numeric
from cubecut.exact.domains import Cube
from cubecut.exact.geometry import cube
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.targets.target import Target
from cubecut.export import export
from cubecut.proofs import Certificate
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Function, Problem, Restriction
from cubecut.proofs.checker.widths.rising_encoding import RisingEncoding
from cubecut.runtime.deadline import NEVER

STANDARD = {"propext", "Classical.choice", "Quot.sound"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    written(folder, "first", exact.solve("P12").certificate)
    result = lake(folder, "build")
    assert result.returncode == 0, result.stdout
    assert "warning" not in result.stdout
    return folder


def lake(folder, *words):
    return subprocess.run(["lake", *words], cwd=folder, capture_output=True, text=True)


def written(folder, name, certificate):
    result = export(
        exact.save_certificate(certificate, folder / f"{name}.json"), "lean", out=folder
    )
    assert result.no_project is None
    (module,) = (path for path in result.paths if path.match("Theorems/*.lean"))
    return module


def proved(folder, module):
    """The statements, and for each theorem whether it needs `native_decide`."""
    result = lake(folder, "build", str(module))
    assert result.returncode == 0, result.stdout
    assert "warning" not in result.stdout
    native = {}
    for name, text in re.findall(r"'(\w+)' depends on axioms: \[([^]]*)\]", result.stdout):
        others = set(text.replace(",", " ").split()) - STANDARD
        assert all("native_decide" in axiom for axiom in others)
        native[name] = bool(others)
    statements = re.findall(r"theorem \w+ : (\w+) R f (\d+)", module.read_text("utf-8"))
    return {predicate: int(value) for predicate, value in statements}, native


def exactly(cut_number, width):
    sides = ("AtLeast", "AtMost")
    return {f"CutNumber{s}": cut_number for s in sides} | {f"Width{s}": width for s in sides}


@pytest.mark.parametrize(
    ("name", "target", "cut_number", "width"),
    [
        ("5-bit parity", "parity:5", 5, 5),
        ("0x016b", "0x016b", 2, 3),
        ("end", "0x003f6d60", 2, 4),
        ("dont_cares", "0b1-0-0110", 2, 2),
    ],
)
def test_both_bounds_build(project, name, target, cut_number, width):
    solution = exact.solve(target, time_limit=600)
    statements, native = proved(project, written(project, name, solution.certificate))
    assert statements == exactly(cut_number, width)
    assert native == {
        "cut_number_at_least": True,
        "cut_number_at_most": False,
        "width_at_least": True,
        "width_at_most": False,
    }


@pytest.mark.parametrize(
    ("target", "cut_number", "width"),
    [("0xff", 0, 0), ("0xe8", 1, 1), ("0b-11-0--0", 0, 1), ("0b10", 1, 1)],
)
def test_small_bounds_need_the_kernel_alone(project, target, cut_number, width):
    statements, native = proved(project, written(project, "small", exact.solve(target).certificate))
    assert statements.items() <= exactly(cut_number, width).items()
    assert statements["WidthAtMost"] == width
    assert statements.get("WidthAtLeast", 0) == width
    assert not any(native.values())


@pytest.mark.parametrize("table", ["0x16", "0xe9"])
def test_one_unit_for_each_corner(project, table):
    document = exact.solve(table).certificate.document
    document["claims"] = [{"claim": "width", "at_most": 3, "evidence": {"kind": "corners"}}]
    statements, _ = proved(project, written(project, "corners", Certificate(document)))
    assert statements == {"WidthAtMost": 3}


@pytest.mark.parametrize(("n", "width"), [(2, 1), (5, 2), (8, 4)])
def test_parity_with_shortcuts(project, n, width):
    certificate = exact.solve(f"parity:{n}", shortcuts=True, time_limit=600).certificate
    module = written(project, "shortcuts", certificate)
    sides = "WidthWithShortcutsAtLeast", "WidthWithShortcutsAtMost"
    assert proved(project, module)[0] == dict.fromkeys(sides, width)
    text = module.read_text("utf-8")
    assert_false(project, module, text.replace(f"Least R f {width}", f"Least R f {width + 1}"))


def assert_false(project, module, text):
    module.write_text(text, "utf-8")
    result = lake(project, "build", str(module))
    module.unlink()
    assert result.returncode != 0 and "is false" in result.stdout


@pytest.mark.parametrize(
    ("path", "target", "theorem"),
    [
        (DATA / "grokked-40.npz", "P123", "right"),
        (TOYS / "parity30-deep.npz", "P123", "right"),
        (TOYS / "parity30-deep.npz", "P124", "wrong"),
    ],
)
def test_a_trained_network(project, path, target, theorem):
    weights = dict(np.load(path))
    n = next(each.shape[1] for each in weights.values() if each.ndim == 2)
    found = numeric.inspect(weights, target, n=n, activation="relu", time_limit=20)
    module = written(project, "trained", found.proof.certificate)
    assert proved(project, module)[1] == {theorem: True}


@pytest.mark.parametrize("seed", range(12))
def test_lean_agrees_on_small_networks_with_ties(project, seed):
    """Their own answers are proved, and with one corner changed the theorem is false."""
    rng, n = np.random.default_rng(seed), 4
    activation, readout = ["relu", "step"][seed % 2], ["logit", "value", "class"][seed % 3]
    widths = [n, *[3] * (1 + seed // 6), 3]
    arrays = [
        (rng.integers(-2, 3, (b, a)), rng.integers(-1, 2, b) / 2) for a, b in pairwise(widths)
    ]
    network = exact.Network.chain(arrays, activation)
    network = replace(network, inputs=["pm1", "01"][seed // 2 % 2], readout=readout)
    y = network(network.coding.rows(exact.corners(n)))
    answers = (
        np.eye(3, dtype=bool)[y.argmax(axis=1)]
        if readout == "class"
        else y > (readout == "value") / 2
    )
    tables = [exact.BooleanFunction(n, cube.to_mask(column)) for column in answers.T]
    target = Target(Cube(n), tuple(range(n)), tuple(tables))
    module = written(project, "small", Prover(network, target, NEVER).decide().certificate)
    text = module.read_text("utf-8").replace('integers "-1"', f'integers "{-(seed % 4 == 3)}"')
    module.write_text(text, "utf-8")
    assert proved(project, module)[1] == {"right": True}
    first = max(re.findall(r"ofTable _ (\w+) (\w+)", text), key=lambda pair: pair[0] != pair[1])
    zeros = int(first[0], 16) ^ int(first[1], 16)
    other = int(first[0], 16) ^ (zeros & -zeros or 1)
    assert_false(project, module, text.replace(f"ofTable _ {first[0]} ", f"ofTable _ {other} ", 1))


def test_eight_planes_for_the_10_cube(project):
    module = written(project, "ten", exact.shipped_certificate("soiffer-10"))
    assert proved(project, module) == ({"CutNumberAtMost": 8}, {"cut_number_at_most": True})


@pytest.mark.parametrize(
    "changes",
    [
        {"CutNumberAtLeast R f 2": "CutNumberAtLeast R f 3", "cutFormula f 1": "cutFormula f 2"},
        {"WidthAtLeast R f 3": "WidthAtLeast R f 4", "widthFormula f 2": "widthFormula f 3"},
        {"WidthAtMost R f 3": "WidthAtMost R f 2"},
        {"CutNumberAtMost R f 2": "CutNumberAtMost R f 1"},
        {"0x16b": "0x1"},
    ],
)
def test_a_false_statement_fails_to_build(project, changes):
    module = written(project, "false", exact.solve("0x016b").certificate)
    text = module.read_text("utf-8")
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    assert_false(project, module, text)


def test_the_theorems_apply_to_the_integers_and_the_rationals(project):
    (project / "rings.lean").write_text(
        "import Theorems.first\nopen Cubecut\n"
        "example : WidthAtLeast Int (parity 2) 2 := width_at_least Int\n"
        "example : CutNumberAtLeast Rat (parity 2) 2 := cut_number_at_least Rat\n"
    )
    result = lake(project, "env", "lean", "rings.lean")
    assert (result.returncode, result.stdout) == (0, "")


def test_a_sum_of_parts_builds(project):
    module = written(project, "sum", Certificate.load(FROZEN / "certificate-4-planes-sum.json"))
    assert proved(project, module) == ({"CutNumberAtMost": 5}, {"cut_number_at_most": False})


FOR_EVERY_N = """\
import Cubecut.Splits
import Cubecut.Subadditive
open Cubecut

theorem split (p : Plane Rat n) (no_ties : ∀ x, p.value x ≠ 0) :
    ((edges n).countP fun (x, y) => p.Cuts x y : Nat) =
      (n * ((corners n).countP fun x => 0 < p.value x : Nat)
        - 2 * ((edges n).countP fun (x, y) => 0 < p.value x ∧ 0 < p.value y : Nat) : Int) :=
  edges_cut p no_ties
theorem diagonal : (diagonalNetwork n).Computes (parity n) := diagonalNetwork_computes n
theorem width : WidthAtMost Rat (parity n) n := parity_width_at_most Rat n
theorem subadditive : CutNumberAtMost Rat (parity m) a → CutNumberAtMost Rat (parity n) b →
    CutNumberAtMost Rat (parity (m + n)) (a + b) := slicing_subadditive
theorem ceiling : CutNumberAtMost Rat (parity n) (8 * ((n + 9) / 10)) := slicing_at_most Rat n

example : CutNumberAtMost Int (parity 100) 80 := slicing_at_most Int 100
example : (edges 4).length = 32 := by decide +kernel
example : ((edges 3).countP fun (x, y) => (diagonalPlane 3 1).Cuts x y) = 6 := by decide +kernel
"""


def test_the_theorems_for_every_n_need_the_kernel_alone(project):
    names = re.findall(r"^theorem (\w+)", FOR_EVERY_N, re.MULTILINE)
    module = project / "Theorems/every_n.lean"
    module.write_text(FOR_EVERY_N + "".join(f"#print axioms {name}\n" for name in names), "utf-8")
    assert proved(project, module)[1] == dict.fromkeys(names, False)


def questions():
    rng = random.Random(0)
    functions = [Function(n, None) for n in (1, 2, 3, 5)]
    functions += [Function(3, sides) for sides in ((0, 255), (0, 0), (0xE8, 0x17), (0x60, 0x09))]
    functions += [Function(4, (0x016B, 0xFE94)), Function(5, (0x003F6D60, 0xFFC0929F))]
    for n in (2, 3, 3, 4, 4):
        table, specified = (rng.getrandbits(1 << n) for _ in range(2))
        functions.append(Function(n, (table & specified, ~table & specified)))
    for quantity in ("cut_number", "width"):
        yield from ((f, quantity, k) for f in functions for k in range(4))
        yield from ((Function(2, None), quantity, k) for k in (8, 9))
    yield from ((f, "rising", k) for f in functions for k in range(4))
    yield from ((Function(7, None), "cut_number", 5), (Function(6, None), "width", 5))


def test_lean_builds_the_checkers_cnf(project):
    lines = [
        "import Cubecut.CutNumber",
        "import Cubecut.Width",
        "import Cubecut.Shortcuts",
        "open Cubecut",
    ]
    lines.append("def dump (formula : Formula Variable) : IO Unit := do")
    lines.append('  let file ← IO.FS.Handle.mk "dump.txt" .append')  # long messages are slow
    lines.append('  file.putStrLn s!"c {formula.numbering.names.size} {formula.wellNumbered}"')
    lines.append("  file.putStr formula.cnf.dimacs")
    lines.append("  file.flush")
    for f, quantity, k in questions():
        term = f"ofTable {f.n} {f.ones} {f.ones | f.zeros}" if f.sides else f"parity {f.n}"
        lines.append(f"#eval dump ({quantity.removesuffix('_number')}Formula ({term}) {k})")
    (project / "dump.lean").write_text("\n".join(lines))
    result = lake(project, "env", "lean", "dump.lean")
    assert result.returncode == 0, result.stdout[-2000:]
    dumps = re.split(r"^c ", (project / "dump.txt").read_text(), flags=re.MULTILINE)[1:]
    for (f, quantity, k), dump in zip(questions(), dumps, strict=True):
        if quantity == "rising":
            encoding = RisingEncoding(f.n, (f.ones, f.zeros), k, lambda: None)
        else:
            problem = Problem(f, Restriction(), lambda: None)
            encoding = GridEncoding(problem, quantity, k, [1] * f.n)
        head, _, *clauses = dump.strip().splitlines()
        found = head, [list(map(int, line.split()))[:-1] for line in clauses]
        is_same = found == (f"{encoding.variables} true", encoding.clauses)
        assert is_same, (f, quantity, k)


def test_a_proof_in_cases_builds(project, tmp_path, monkeypatch):
    monkeypatch.setattr("cubecut.exact.sat.splitting.CONFLICTS_IN_A_CASE", 30)
    monkeypatch.setattr("cubecut.exact.sat.cadical._CONFLICTS_IN_A_SLICE", range(30, 31))
    certificate = exact.verify("S(4) > 3", work=tmp_path, workers=1).certificate
    assert len(certificate.document["claims"][0]["evidence"]["cases"]) > 8
    statements, _ = proved(project, written(project, "cases", certificate))
    assert statements["CutNumberAtLeast"] == 4
