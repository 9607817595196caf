"""A certificate's bounds as theorems of a Lake project, on top of the library in `proofs/lean`.

Only numbers, and a module name of letters and digits, reach the Lean text.
"""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import resources

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.certificate import Certificate
from cubecut.proofs.checker.cnf.formula import Formula
from cubecut.proofs.checker.core import read_problem
from cubecut.proofs.checker.fields import Json, MalformedCertificate, within_limit
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Function, Problem, Restriction
from cubecut.proofs.checker.widths.architecture import Architecture
from cubecut.proofs.checker.widths.claims import WidthFindings
from cubecut.proofs.checker.widths.rising_encoding import Mirrors, RisingEncoding
from cubecut.proofs.export.dimacs import lrat_lines
from cubecut.proofs.export.lean import MAX_INPUTS, written_out

SETTINGS = ("lakefile.toml", "lean-toolchain")
Refuter = Callable[[Function, str, int], Json]
"""Finds evidence that k planes or units do not suffice: `rising` with shortcuts, or else `grid`."""

# Past this many evaluations of a plane at a corner, the kernel takes minutes and gigabytes.
_MOST_FOR_THE_KERNEL = 1024
SHORTCUTS = "width_with_shortcuts"
_QUANTITIES = {"cut_number": "CutNumber", "width": "Width", SHORTCUTS: "WidthWithShortcuts"}
_FORMULAS = {"cut_number": "cutFormula", "width": "widthFormula"}
_OTHER_CLAIMS = {
    "max_edges_cut": "bounds on the most edges that planes cut",
    "too_few_in_blocks": "statements about planes with equal weights in blocks",
}
_HEADER = """\
import Cubecut.CutNumber
import Cubecut.Evaluation
import Cubecut.Shortcuts
import Cubecut.Width

/-! Written by cubecut. `Cubecut/Geometry.lean` defines all that the statements mention. -/
open Cubecut Std Lean.Grind
set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option maxRecDepth 8192

def f : BooleanFunction {n} := {function}

-- The coefficients come from any linearly ordered commutative ring.
variable (R : Type) [CommRing R] [LE R] [LT R] [DecidableLT R] [IsLinearOrder R] [LawfulOrderLT R]
  [OrderedRing R]
"""


class NotForLean(Exception):
    """The certificate is valid, but the library cannot prove its statement."""


@dataclass(frozen=True)
class Bound:
    quantity: str
    side: str
    value: int
    evidence: Json

    @property
    def name(self) -> str:
        return f"{self.quantity}_{self.side}"

    @property
    def predicate(self) -> str:
        return _QUANTITIES[self.quantity] + self.side.title().replace("_", "")

    def __str__(self) -> str:
        return f"{self.name.replace('_', ' ')} {self.value}"


def library() -> dict[str, bytes]:
    """The files that every project has, by their names in it."""
    root = resources.files("cubecut.proofs").joinpath("lean")
    modules = sorted(f"Cubecut/{file.name}" for file in root.joinpath("Cubecut").iterdir())
    names = [*SETTINGS, *(name for name in modules if name.endswith(".lean"))]
    return {name: root.joinpath(*name.split("/")).read_bytes() for name in names}


def theorem_files(stem: str) -> dict[str, str]:
    """The names of one certificate's theorems, and of the proof for each quantity."""
    module = "Theorems/" + (re.sub("[^A-Za-z0-9]", "_", stem) or "_")
    return {"theorems": f"{module}.lean"} | {q: f"{module}-{q}.lrat" for q in _QUANTITIES}


def problem_of(certificate: Certificate, heartbeat: Callable[[], None]) -> Problem:
    """With an architecture, the function is that of the inputs that it depends on."""
    if "architecture" not in certificate.document:
        return read_problem(certificate, heartbeat)
    stated = WidthFindings(certificate.document, heartbeat).about
    if stated.architecture != Architecture("step", True):
        raise NotForLean(f"the Lean library has no minima for {stated.architecture}")
    if len(stated.target.outputs) > 1:
        raise NotForLean("the Lean library has no minima for several outputs")
    return Problem(stated.target.outputs[0], Restriction(), heartbeat)


def bounds(certificate: Certificate, problem: Problem) -> list[Bound]:
    """The statement of a checked certificate: its best bound of each kind."""
    if problem.restriction:
        raise NotForLean(f"the Lean library has no statements about {problem.restriction}")
    found = []
    for claim in certificate.document["claims"]:
        kind = SHORTCUTS if "architecture" in certificate.document else claim["claim"]
        if kind not in _QUANTITIES:
            subject = _OTHER_CLAIMS.get(kind, "statements about given planes or networks")
            raise NotForLean(f"the Lean library has no {subject}")
        side = "at_most" if "at_most" in claim else "at_least"
        found.append(Bound(kind, side, claim[side], claim["evidence"]))
    try:
        within_limit(problem.function.n, MAX_INPUTS, "the number of inputs for Lean")
    except MalformedCertificate as error:
        raise NotForLean(str(error)) from None
    found.sort(key=lambda bound: bound.value if bound.side == "at_least" else -bound.value)
    best = {bound.name: bound for bound in found}
    return [best[name] for name in sorted(best)]


def theorems(
    problem: Problem, statement: list[Bound], stem: str, refute: Refuter
) -> dict[str, bytes]:
    """The module that proves these bounds, and the LRAT proofs that it reads."""
    function, names = problem.function, theorem_files(stem)
    parts = [_HEADER.format(n=function.n, function=_function_term(function))]
    files = {}
    cut_number = 0
    for bound in statement:
        quantity, k = bound.quantity, bound.value - 1
        lemma = bound.predicate[0].lower() + bound.predicate[1:]
        if bound.side == "at_most":
            proof = _construction(function, bound)
        elif quantity == SHORTCUTS and bound.value:
            mirrors, files[names[quantity]] = _rising_lrat(problem, bound, refute)
            texts = f'(include_str "{_base(names[quantity])}").splitOn ";"'
            cases = f"List.zip {mirrors} ({texts})"
            proof = f"{lemma}_of_refutations\n    ({cases})\n    (by native_decide)"
        elif bound.value <= 1:
            proof = f"{lemma}_one (by {_decide(function, 1)})" if bound.value else f"{lemma}_zero"
        elif quantity == "width" and bound.value == cut_number:
            proof = f"{lemma}_of_cuts_unsatisfiable cut_number_formula_unsatisfiable"
        else:
            files[names[quantity]] = _lrat(problem, bound, refute)
            parts.append(
                f"theorem {quantity}_formula_unsatisfiable : "
                f"¬({_FORMULAS[quantity]} f {k}).Satisfiable :=\n"
                f'  Formula.not_satisfiable (lrat := include_str "{_base(names[quantity])}")'
                " (by native_decide)\n"
            )
            proof = f"{lemma}_of_unsatisfiable {quantity}_formula_unsatisfiable"
            cut_number = bound.value if quantity == "cut_number" else cut_number
        parts.append(f"theorem {bound.name} : {bound.predicate} R f {bound.value} :=\n  {proof}\n")
    parts.append("".join(f"#print axioms {bound.name}\n" for bound in statement))
    return {names["theorems"]: "\n".join(parts).encode(), **files}


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _function_term(function: Function) -> str:
    parity = Function(function.n, None)
    if (function.ones, function.zeros) == (parity.ones, parity.zeros):
        return f"parity {function.n}"
    return f"ofTable {function.n} {function.ones:#x} {function.ones | function.zeros:#x}"


def _lrat(problem: Problem, bound: Bound, refute: Refuter) -> bytes:
    k, evidence = bound.value - 1, bound.evidence
    try:
        encoding = GridEncoding(problem, bound.quantity, k, [1] * problem.function.n)
    except MalformedCertificate as error:
        raise NotForLean(f"the formula for {bound} is too large: {error}") from None
    if evidence["kind"] != "grid":
        evidence = refute(problem.function, bound.quantity, k)
    return _lrat_text(encoding, evidence, problem)


def _rising_lrat(problem: Problem, bound: Bound, refute: Refuter) -> tuple[list[int], bytes]:
    """The mirrors, and their proofs with a semicolon between each two."""
    k, evidence, function = bound.value - 1, bound.evidence, problem.function
    if evidence["kind"] != "rising":
        evidence = refute(function, SHORTCUTS, k)
    sides, texts = Mirrors(function).sides, []
    for entry in evidence["mirrors"]:
        encoding = RisingEncoding(function.n, sides[entry["mirror"]], k, problem.heartbeat)
        texts.append(_lrat_text(encoding, entry, problem))
    return [entry["mirror"] for entry in evidence["mirrors"]], b";".join(texts)


def _lrat_text(encoding: Formula, evidence: Json, problem: Problem) -> bytes:
    text = io.BytesIO()
    for line in lrat_lines(encoding, evidence):
        problem.heartbeat()
        text.write(line.encode())
    return text.getvalue()


def _decide(function: Function, planes: int) -> str:
    return "decide +kernel" if planes << function.n <= _MOST_FOR_THE_KERNEL else "native_decide"


def _construction(function: Function, bound: Bound) -> str:
    if bound.quantity == "cut_number":
        rows = [_plane(plane["w"], plane["b"]) for plane in written_out(bound.evidence)["planes"]]
        return f"cutNumberAtMost_of_planes {_list(rows)} (by {_decide(function, len(rows))})"
    if bound.quantity == SHORTCUTS:
        return _with_shortcuts(function, bound.evidence["network"])
    network = bound.evidence.get("network") or _unit_per_corner(function)
    units = zip(network["W1"], network["b1"], network["w2"], strict=True)
    rows = [f"({_plane(w, b)}, {weight})" for w, b, weight in units]
    return (
        f"widthAtMost_of_network ⟨{_list(rows)}, {network['b2']}⟩ "
        f"(by {_decide(function, len(rows))})"
    )


def _with_shortcuts(function: Function, stated: Json) -> str:
    """A step does not change with the denominator of its layer."""
    hidden, last = stated["layers"]
    if stated["inputs"] != "pm1" or last["from"] != [1, 0]:
        raise NotForLean("its network is not written as cubecut solve writes one")
    k, (output,), (bias,) = len(hidden["W"]), last["W"], last["b"]
    units = zip(hidden["W"], hidden["b"], output[:k], strict=True)
    rows = [f"({_plane(w, b)}, {weight})" for w, b, weight in units]
    return (
        f"widthWithShortcutsAtMost_of_network {_list(rows)}\n"
        f"    ({_plane(output[k:], bias)}) (by {_decide(function, k + 1)})"
    )


def _unit_per_corner(function: Function) -> Json:
    """The network that evidence of the kind `corners` stands for."""
    n, for_ones = function.n, function.ones.bit_count() <= function.zeros.bit_count()
    corners = list(_members(function.ones if for_ones else function.zeros))
    return {
        "W1": [list(cube.coordinates(n, corner)) for corner in corners],
        "b1": [1 - n] * len(corners),
        "w2": [1 if for_ones else -1] * len(corners),
        "b2": 0 if for_ones else 1,
    }


def _members(corners: int) -> Iterator[int]:
    return (corner for corner in range(corners.bit_length()) if corners >> corner & 1)


def _plane(w: list[int], b: int) -> str:
    return f"plane {w} {b if b >= 0 else f'({b})'}"


def _list(rows: list[str]) -> str:
    return "[" + ",".join(f"\n    {row}" for row in rows) + "]"
