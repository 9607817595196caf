"""Too few sigmoids, by counting terms or by parallelograms."""

from itertools import product
from operator import add, mul, sub

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    integers,
    record,
    within_limit,
)
from cubecut.proofs.checker.statement import Function, Problem

MAX_DEPTH = 64
Form = tuple[int, ...]
"""Its value for an affine function z is its product with the weights and the bias of z."""


def too_few_terms(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    """With its denominators cleared, the output is a sum of 2^k exponentials.

    The argument is the one that Basu, Bhatnagar, Gopalan and Lipton (2008) gave for sparse
    polynomials. Lower the output's bias a little, so that the output is 0 at no corner. A unit is
    1 / (1 + e^-z), so multiplying by all k denominators keeps the sign. The result F has 2^k terms,
    each a constant times the exponential of an affine function.

    Raising the last input from -1 to +1 multiplies each term by a positive number of its own. Let r
    be that of one term, and take G = F(.., +1) - r F(.., -1). That term cancels, and the others
    keep their form. The two values of F have opposite signs, so G has the sign of F(.., +1), which
    is a parity of the other inputs. After n such steps a number other than 0 is left, so there were
    more than n terms.

    With shortcuts, each term has an affine factor. One step with the term's own r makes that factor
    constant, and a second step cancels the term.
    """
    record(evidence, "this evidence", ["kind"])
    function = problem.function
    if function.required_count != function.edge_count:
        raise Rejected("the function is no parity of all its inputs")
    doublings = k + 1 if shortcuts else k
    if doublings >= function.n.bit_length():  # that is, 2^doublings >= n + 1
        raise Rejected(f"{k} sigmoids give enough terms for a parity of {function.n} inputs")


def too_few_bends(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    """Two sigmoids, or one with shortcuts, answer by the sign of L + g(z), with L and z affine.

    Here g is odd, and convex above 0:

    - For one sigmoid with shortcuts, g is a multiple of the sigmoid less 1/2. Negating z if need be
      makes it convex above 0.
    - For two sigmoids, solve "the output is 0" for the second sum. With u = e^z for the first sum
      z, that gives the curve log((a + bu) / (c + du)). Its slope is a constant over A/u + B + Cu.
      If AC > 0, that is symmetric in z about one point, so the curve is odd about its single
      inflection. Otherwise the curve is convex or concave throughout, and shifting z puts all
      corners on one side of 0. Where the curve runs off to infinity, a steep tangent replaces it
      without changing an answer.

    Let x + x' = y + y', with target 1 at x and x', and 0 at y and y'. L cancels, so
    g(z(x)) + g(z(x')) - g(z(y)) - g(z(y')) is above 0. Up to the sign of the product of z(x) - z(y)
    and z(x) - z(y'), that is the integral of g'' against a trapezoid around the parallelogram's
    centre. The trapezoid is symmetric and g'' is odd, so the integral has the sign of z at the
    centre, or is 0. Hence the product of z(x) - z(y), z(x) - z(y') and z(x) + z(x') is above 0.

    A node of the tree names such corners, and has a subtree for each way to give the three factors
    their signs. A leaf adds up factors that its case makes positive, and everything cancels.
    """
    record(evidence, "this evidence", ["kind", "tree"])
    if k > (1 if shortcuts else 2):
        raise Rejected(f"parallelograms do not rule out as many as {k} sigmoids")
    waiting: list[list[Form]] = [[]]
    for node in array(evidence["tree"], "the tree"):
        problem.heartbeat()
        if not waiting:
            raise MalformedCertificate("a tree goes on after its last leaf")
        positive = waiting.pop()
        if isinstance(node, dict):
            depth = len(positive) // 3 + 1  # each node above it gave three factors
            within_limit(depth, MAX_DEPTH, "the depth of a tree")
            cases = signed_factors(problem.function.n, *_parallelogram(problem.function, node))
            waiting += [positive + case for case in reversed(cases)]
        else:
            _require_cancelling(positive, integers(node, "a leaf", len(positive)))
    if waiting:
        raise Rejected("a tree ends before it has covered all cases")


def signed_factors(n: int, on: list[int], off: list[int]) -> list[list[Form]]:
    """The four cases of a parallelogram, each with the three forms that it makes positive."""
    x, x2, y, y2 = ((*cube.coordinates(n, corner), 1) for corner in on + off)
    factors = [tuple(map(sub, x, y)), tuple(map(sub, x, y2)), tuple(map(add, x, x2))]
    return [
        [tuple(sign * entry for entry in form) for sign, form in zip(signs, factors, strict=True)]
        for signs in ((a, b, a * b) for a, b in product((-1, 1), repeat=2))
    ]


def _parallelogram(function: Function, node: Json) -> tuple[list[int], list[int]]:
    record(node, "a node of a tree", ["on", "off"])
    last = (1 << function.n) - 1
    on, off = (
        [integer(corner, "a corner", 0, last) for corner in array(node[key], key, 2)]
        for key in ("on", "off")
    )
    if not all(function.ones >> x & 1 for x in on) or not all(function.zeros >> y & 1 for y in off):
        raise Rejected(f"the corners {on} do not have target 1, or {off} not target 0")
    # A sum of corners is given by the inputs that are +1 in both, and in either.
    if (on[0] & on[1], on[0] | on[1]) != (off[0] & off[1], off[0] | off[1]):
        raise Rejected(f"the corners {on} and {off} have different sums")
    return on, off


def _require_cancelling(positive: list[Form], multipliers: list[int]) -> None:
    if not any(multipliers) or min(multipliers) < 0:
        raise Rejected("a leaf needs multipliers that are at least 0, and not all 0")
    if any(sum(map(mul, multipliers, column)) for column in zip(*positive, strict=True)):
        raise Rejected("the factors of a leaf do not cancel")
