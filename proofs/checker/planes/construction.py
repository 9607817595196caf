"""Planes and networks, evaluated at every corner."""

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cube import Plane
from cubecut.proofs.checker.fields import (
    Json,
    Rejected,
    array,
    integer,
    integers,
    record,
    within_limit,
)
from cubecut.proofs.checker.statement import Problem

MAX_WORK = 1 << 38
MAX_BITS_HELD = 1 << 32
"""The adder of `cube.where_positive` holds a set of corners for each bit of a sum: 512 MiB."""


def read_planes(problem: Problem, value: object) -> list[Plane]:
    records = [record(entry, "a plane", ["w", "b"]) for entry in array(value, "planes")]
    n = problem.function.n
    planes = [Plane(integers(entry["w"], "w", n), integer(entry["b"], "b")) for entry in records]
    _require_affordable(n, planes)
    problem.require_allowed(planes)
    return planes


def read_network(problem: Problem, value: object) -> tuple[list[Plane], Plane]:
    """The hidden units and the output unit."""
    fields = record(value, "the network", ["W1", "b1", "w2", "b2"])
    n = problem.function.n
    rows = [integers(row, "a row of W1", n) for row in array(fields["W1"], "W1")]
    units = list(map(Plane, rows, integers(fields["b1"], "b1", len(rows))))
    output = Plane(integers(fields["w2"], "w2", len(rows)), integer(fields["b2"], "b2"))
    _require_affordable(n, [*units, output])
    problem.require_allowed(units)
    return units, output


def _require_affordable(n: int, planes: list[Plane]) -> None:
    within_limit(n, cube.MAX_INPUTS, "the number of inputs")
    corners = max(1 << n, 1 << 12)  # below this, an operation costs the same whatever its size
    bits = [cube.sum_bits(*plane) for plane in planes]
    work = sum(len(plane.w) * size for plane, size in zip(planes, bits, strict=True))
    within_limit(work * corners, MAX_WORK, "weights x bits x corners")
    within_limit(max(bits, default=0) * corners, MAX_BITS_HELD, "bits x corners")


def required_edges_cut(problem: Problem, planes: list[Plane]) -> int:
    cut = 0
    for plane in planes:
        problem.heartbeat()
        cut |= cube.edges_cut(plane)
    return cut & problem.function.required


def wrong_corners(problem: Problem, units: list[Plane], output: Plane) -> int:
    function = problem.function
    hidden = []
    for unit in units:
        problem.heartbeat()
        hidden.append(cube.above(unit))
    answers = cube.where_positive(function.n, hidden, output.w, output.b)
    return (function.ones & ~answers) | (function.zeros & answers)


def cut_at_least(problem: Problem, k: int, edges: int, evidence: Json) -> None:
    """At most `k` planes cut at least `edges` required edges."""
    planes = read_planes(problem, record(evidence, "this evidence", ["kind", "planes"])["planes"])
    if len(planes) > k:
        raise Rejected(f"{k} planes are claimed, and {len(planes)} are given")
    function = problem.function
    cut = required_edges_cut(problem, planes)
    if cut.bit_count() >= edges:
        return
    if edges != function.required_count:
        raise Rejected(f"the planes cut {cut.bit_count()} required edges, not {edges}")
    ends = cube.edge_ends(function.n, cube.lowest_member(function.required ^ cut))
    edge = "-".join(cube.corner_text(function.n, end) for end in ends)
    raise Rejected(f"edge {edge} is required, and no plane cuts it")


def computes(problem: Problem, k: int, evidence: Json) -> None:
    """A network with at most `k` hidden units is right at every specified corner."""
    fields = record(evidence, "this evidence", ["kind", "network"])
    units, output = read_network(problem, fields["network"])
    if len(units) > k:
        raise Rejected(f"{k} hidden units are claimed, and {len(units)} are given")
    if wrong := wrong_corners(problem, units, output):
        corner = cube.lowest_member(wrong)
        target = problem.function.ones >> corner & 1
        place = cube.corner_text(problem.function.n, corner)
        raise Rejected(f"at corner {place} the target is {target}, and the network's {1 - target}")


def unit_per_corner(problem: Problem, k: int, evidence: Json) -> None:
    """The unit c.x > n - 1 is on at corner c alone, so one for each corner of a target suffices."""
    record(evidence, "this evidence", ["kind"])
    if problem.restriction.without("max_weight"):
        raise Rejected(f"a single corner cannot always be cut off by {problem.restriction}")
    needed = min(problem.function.ones.bit_count(), problem.function.zeros.bit_count())
    if needed > k:
        raise Rejected(f"the rarer target has {needed} corners, more than {k}")
