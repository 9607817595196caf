"""A list of planes as evidence about a cut number."""

from cubecut.proofs.checker.conditions.conditions import Conditions
from cubecut.proofs.checker.conditions.listed import no_cover
from cubecut.proofs.checker.conditions.problems import MAX_INPUTS, Slicing
from cubecut.proofs.checker.fields import Json, within_limit
from cubecut.proofs.checker.statement import Problem


def cutting(problem: Problem, k: int) -> Conditions:
    """That k planes cut every required edge.

    They ask for some weight other than 0 in each plane, but a plane without one cuts nothing.
    With integer weights they ask for an integer bias too. But the sums w.x differ by even numbers,
    so an integer lies between any two of them.
    """
    function = problem.function
    within_limit(function.n, MAX_INPUTS, "the number of inputs")
    digits = max(1, (1 << function.n) // 4)
    table, specified = (
        f"0x{corners:0{digits}x}" for corners in (function.ones, function.ones | function.zeros)
    )
    fields = {"n": function.n, "table": table, "specified": specified}
    return Slicing({"name": "slice", "function": fields}, problem.restriction).conditions(k)


def too_few(problem: Problem, k: int, evidence: Json) -> None:
    no_cover(cutting(problem, k), problem.restriction.max_weight, evidence, {}, problem.heartbeat)
