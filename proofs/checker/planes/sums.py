"""S(m + n) <= S(m) + S(n): planes for separate runs of inputs, and so for a cube of any size.

A plane with the weight 0 outside its run sees only the run's own cube. So if a part's planes cut
every edge of that cube, they cut every edge of the whole in the run's directions. The weight 0
keeps a plane within any restriction.
"""

from dataclasses import replace

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import Json, Rejected, array, integer, record, within_limit
from cubecut.proofs.checker.planes import construction
from cubecut.proofs.checker.statement import Function, Problem

MAX_PARTS = cube.MAX_INPUTS
"""Equal parts are stated once, so one for each size of cube is enough."""


def cut_every_edge(problem: Problem, k: int, evidence: Json) -> None:
    """At most `k` planes cut every edge, whether the function requires it or not."""
    parts = array(record(evidence, "this evidence", ["kind", "parts"])["parts"], "parts")
    within_limit(len(parts), MAX_PARTS, "the number of parts")
    all_inputs = all_planes = 0
    for number, part in enumerate(parts, 1):
        record(part, "a part", ["inputs", "copies", "planes"])
        inputs = integer(part["inputs"], "a part's inputs", 1, cube.MAX_INPUTS)
        copies = integer(part["copies"], "a part's copies", 1)
        count = len(array(part["planes"], "planes"))
        parity = Function(inputs, None)
        planes = {"kind": "planes", "planes": part["planes"]}
        try:
            own_cube = replace(problem, function=parity)
            construction.cut_at_least(own_cube, count, parity.edge_count, planes)
        except Rejected as rejection:
            raise Rejected(f"in part {number}, {rejection}") from None
        all_inputs += copies * inputs
        all_planes += copies * count
    if all_inputs != problem.function.n:
        raise Rejected(f"the parts have {all_inputs} inputs in all, not {problem.function.n}")
    if all_planes > k:
        raise Rejected(f"{k} planes are claimed, and the parts have {all_planes} in all")
