"""Constructions as Lean 4 theorems, decided by Lean's kernel alone.

Only numbers reach the Lean text, so nothing that a certificate's author wrote can become code.
"""

from cubecut.proofs.checker.certificate import Certificate
from cubecut.proofs.checker.core import read_problem
from cubecut.proofs.checker.fields import Json, within_limit

MAX_INPUTS = 10

_DEFINITIONS = """\
/-!
Written by cubecut. Each theorem says what given planes achieve: for the cut number and the width,
that is the upper bound only. No theorem here says that fewer planes cannot do the same.

Corner number `c` has `x_j = +1` where bit `j - 1` of `c` is set, and `x_j = -1` elsewhere.
-/

structure Plane where
  w : List Int
  b : Int

/-- `w.x` at corner `c`. -/
def dot : List Int → Nat → Int
  | [], _ => 0
  | w :: rest, c => (if c % 2 == 1 then w else -w) + dot rest (c / 2)

def Plane.value (p : Plane) (c : Nat) : Int := dot p.w c + p.b

/-- The corners lie strictly on opposite sides. -/
def Plane.cuts (p : Plane) (c d : Nat) : Bool := p.value c * p.value d < 0

def n : Nat := {n}

/-- Bit `c` is set if corner `c` has target 1, and target 0. -/
def ones : Nat := {ones:#x}
def zeros : Nat := {zeros:#x}

/-- The required edges at corner `c`, each counted at its end with target 1, as their other ends. -/
def requiredFrom (c : Nat) : List Nat :=
  if ones.testBit c then ((List.range n).map fun j => c ^^^ 2 ^ j).filter zeros.testBit else []

def cutsAll (planes : List Plane) : Bool :=
  (List.range (2 ^ n)).all fun c => (requiredFrom c).all fun d => planes.any (·.cuts c d)

def edgesCut (planes : List Plane) : Nat :=
  ((List.range (2 ^ n)).map fun c => (requiredFrom c).countP fun d => planes.any (·.cuts c d)).sum

/-- The output unit adds the weight of each hidden unit that is on. -/
def output (hidden : List Plane) (top : Plane) (c : Nat) : Bool :=
  0 < (List.zipWith (fun p v => if 0 < p.value c then v else 0) hidden top.w).sum + top.b

def cornersRight (hidden : List Plane) (top : Plane) : Nat :=
  (List.range (2 ^ n)).countP fun c =>
    if output hidden top c then ones.testBit c else zeros.testBit c

def specified : Nat := (List.range (2 ^ n)).countP (ones ||| zeros).testBit

/-- The planes that count. -/
def allowed (p : Plane) : Bool := {allowed}
"""


def lean_source(certificate: Certificate) -> str | None:
    """One file with a theorem for each construction of a checked certificate; None without any."""
    problem = read_problem(certificate)
    function, restriction = problem.function, problem.restriction
    within_limit(function.n, MAX_INPUTS, "the number of inputs for Lean")
    conditions = ["p.w.length == n"]
    if restriction.max_weight:
        conditions.append(f"p.w.all (·.natAbs ≤ {restriction.max_weight})")
    if restriction.through_origin:
        conditions.append("p.b == 0")
    if restriction.nonnegative:
        conditions.append("p.w.all (0 ≤ ·)")
    claims = enumerate(certificate.document["claims"], 1)
    theorems = [text for number, claim in claims if (text := _theorem(claim, number))]
    if not theorems:
        return None
    fields = {"ones": function.ones, "zeros": function.zeros, "allowed": " && ".join(conditions)}
    return "\n".join([_DEFINITIONS.format(n=function.n, **fields), *theorems])


def written_out(evidence: Json) -> Json:
    """A checked `sum` becomes the planes that it stands for. Other evidence stays as it is."""
    if evidence.get("kind") != "sum":
        return evidence
    runs = [part for part in evidence["parts"] for _ in range(part["copies"])]
    planes: list[Json] = []
    before, after = 0, sum(run["inputs"] for run in runs)
    for run in runs:
        after -= run["inputs"]
        planes += [p | {"w": [0] * before + p["w"] + [0] * after} for p in run["planes"]]
        before += run["inputs"]
    return {"kind": "planes", "planes": planes}


def _theorem(claim: Json, number: int) -> str | None:
    given = claim | written_out(claim.get("evidence", {}))
    hidden, top = f"planes{number}", f"top{number}"
    if "network" in given:
        network = given["network"]
        planes = list(zip(network["W1"], network["b1"], strict=True))
        output = f"def {top} : Plane := ⟨{network['w2']}, {network['b2']}⟩\n"
    elif "planes" in given and claim["claim"] != "no_output_unit":
        planes, output = [(plane["w"], plane["b"]) for plane in given["planes"]], ""
    else:
        return None
    facts = {
        "cut_number": f"{hidden}.length ≤ {given.get('at_most')} ∧ cutsAll {hidden}",
        "width": (
            f"{hidden}.length ≤ {given.get('at_most')} ∧ cornersRight {hidden} {top} = specified"
        ),
        "max_edges_cut": (
            f"{hidden}.length ≤ {given.get('k')} ∧ {given.get('at_least')} ≤ edgesCut {hidden}"
        ),
        "planes_cut": f"edgesCut {hidden} = {given.get('edges')}",
        "network_right": f"cornersRight {hidden} {top} = {given.get('corners')}",
    }
    rows = ",".join(f"\n  ⟨{w}, {b}⟩" for w, b in planes)
    return (
        f"def {hidden} : List Plane := [{rows}]\n{output}\n"
        f"theorem {claim['claim']}_{number} :\n"
        f"    {hidden}.all allowed ∧ {facts[claim['claim']]} := by\n"
        "  decide +kernel\n"
    )
