"""Farkas witnesses: weighted points that no plane can part.

Suppose the on points and the off points have the same total weight and the same weighted sum. Then
w.x + b has the same weighted sum over both, yet it must be positive at every on point and at no
off point.
"""

from collections.abc import Callable, Sequence
from functools import partial

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import Json, Rejected, array, integer, record, within_limit
from cubecut.proofs.checker.statement import Problem, Restriction

MAX_CORNERS = 1024
Weighted = list[tuple[int, int]]


def read_sides(n: int, witness: Json) -> tuple[Weighted, Weighted]:
    def side(key: str) -> Weighted:
        pairs = [array(pair, f"an entry of '{key}'", 2) for pair in array(witness[key], key)]
        within_limit(len(pairs), MAX_CORNERS, f"the number of corners in '{key}'")
        return [
            (integer(corner, "a corner", 0, (1 << n) - 1), integer(weight, "a multiplier", 1))
            for corner, weight in pairs
        ]

    return side("on"), side("off")


def inseparable(
    on: Weighted, off: Weighted, point: Callable[[int], Sequence[int]], restriction: Restriction
) -> None:
    """No plane within the restriction is on at the points of `on` and off at those of `off`."""
    if not on:
        raise Rejected("the witness has no corner that is on")
    weights = [weight for _, weight in on] + [-weight for _, weight in off]
    if sum(weights) and not restriction.through_origin:
        raise Rejected(f"the totals of the witness's two sides differ by {sum(weights)}")
    points = [point(corner) for corner, _ in on + off]
    for j, column in enumerate(zip(*points, strict=True), 1):
        excess = sum(weight * x for weight, x in zip(weights, column, strict=True))
        if excess > 0 or (excess < 0 and not restriction.nonnegative):
            raise Rejected(f"the witness's two sides differ by {excess} in coordinate {j}")


def needs_one(problem: Problem, k: int, evidence: Json) -> None:
    """A network without hidden units is constant."""
    record(evidence, "this evidence", ["kind"])
    if k > 0:
        raise Rejected(f"not being constant rules out 0 hidden units, not {k}")
    if not (problem.function.ones and problem.function.zeros):
        raise Rejected("the function is constant")


def needs_two(problem: Problem, quantity: str, k: int, evidence: Json) -> None:
    """With one hidden unit, the output is that unit, its negation or a constant: always a plane.

    The same goes for one plane that cuts every required edge, if all corners are specified,
    because each side of a plane is connected.
    """
    function = problem.function
    on, off = _read_targets(problem, evidence)
    if k > 1:
        raise Rejected(f"a Farkas witness rules out 1 plane, not {k}")
    if quantity == "cut_number" and function.specified_count < 1 << function.n:
        raise Rejected("with don't-cares, a Farkas witness says nothing about the cut number")
    inseparable(on, off, partial(cube.coordinates, function.n), Restriction())


def no_output_unit(problem: Problem, planes: list[cube.Plane], evidence: Json) -> None:
    def code(corner: int) -> list[int]:
        x = cube.coordinates(problem.function.n, corner)
        return [int(sum(map(int.__mul__, plane.w, x)) + plane.b > 0) for plane in planes]

    on, off = _read_targets(problem, evidence)
    within_limit(len(planes), MAX_CORNERS, "the number of planes")
    inseparable(on, off, code, Restriction())


def _read_targets(problem: Problem, evidence: Json) -> tuple[Weighted, Weighted]:
    function = problem.function
    on, off = read_sides(function.n, record(evidence, "this evidence", ["kind", "on", "off"]))
    for side, corners, target in ((on, function.ones, 1), (off, function.zeros, 0)):
        for corner, _ in side:
            if not corners >> corner & 1:
                place = cube.corner_text(function.n, corner)
                raise Rejected(f"corner {place} of the witness does not have target {target}")
    return on, off
