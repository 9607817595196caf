"""One question to the SAT solver: do k planes suffice? Every command asks it here.

The CNF is the checker's own, so a refutation is evidence as it stands. A model gives only splits,
and integer programs turn them into planes.
"""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED, Fit
from cubecut.exact.linear.units import fit_unit, plane_on_grid
from cubecut.exact.sat import splitting
from cubecut.exact.sat.cadical import Solver, conflicts_in_a_slice
from cubecut.exact.sat.outcomes import Abandoned, Model, ProofTooLarge, Refuted
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import MalformedCertificate, Restriction
from cubecut.proofs.checker import statement
from cubecut.proofs.checker.cnf.formula import MAX_CLAUSES, Formula
from cubecut.proofs.checker.cnf.grid import GridFormula
from cubecut.proofs.checker.planes import encoding, grid_encoding
from cubecut.proofs.checker.widths import shared_encoding
from cubecut.proofs.checker.widths.rising_encoding import Mirrors, RisingEncoding, Sides
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp, counted

MAX_INPUTS = encoding.MAX_INPUTS
MAX_PLANES = encoding.MAX_PLANES
# The proof of so many conflicts fits the checker's limits. That of S(7) > 5 takes a third.
_MOST_CONFLICTS_TRACED = 2_500_000
_MODELS_IN_A_SLICE = 20

Outcome = list[Plane] | Refuted | Abandoned
Attempt = Generator[None, None, Outcome]
"""It yields after each slice of work."""


@dataclass(frozen=True)
class Effort:
    """With a `workplace`, a hard question is split into cases.

    One that `persists` goes on without a proof, once that has grown too long to be checked.
    """

    deadline: Deadline
    workplace: Workplace | None = None
    persists: bool = False


def problem_of(
    function: BooleanFunction, restriction: Restriction, deadline: Deadline
) -> statement.Problem:
    stated = statement.Function(function.n, (function.table, function.zeros))
    return statement.Problem(stated, restriction, deadline.poll)


def is_within_limits(sizes: Sequence[int], k: int) -> bool:
    return (
        sum(sizes) <= grid_encoding.MAX_INPUTS
        and k <= grid_encoding.MAX_PLANES
        and grid_encoding.estimated_clauses(sizes, k) <= MAX_CLAUSES
    )


def ask(
    function: BooleanFunction, restriction: Restriction, quantity: str, k: int, effort: Effort
) -> Attempt:
    """Do k allowed planes cut the required edges, or make a network?"""
    if restriction:
        outcome = yield from _ask_restricted(function, restriction, quantity, k, effort)
    else:
        outcome = yield from ask_in_blocks(function, quantity, k, [1] * function.n, effort)
    if isinstance(outcome, list) and quantity == CUT and not restriction.through_origin:
        return _simplified(outcome, function, restriction, effort.deadline)
    return outcome


def ask_in_blocks(
    function: BooleanFunction, quantity: str, k: int, sizes: Sequence[int], effort: Effort
) -> Attempt:
    """The same, for planes with equal weights inside each block."""
    problem = problem_of(function, UNRESTRICTED, effort.deadline)
    return _ask_grid(grid_encoding.GridEncoding(problem, quantity, k, sizes), "grid", effort)


def ask_shared(
    outputs: Sequence[BooleanFunction], shortcuts: bool, k: int, effort: Effort
) -> Attempt:
    """Do k steps serve all these outputs?"""
    stated = [problem_of(output, UNRESTRICTED, effort.deadline).function for output in outputs]
    grid = shared_encoding.SharedEncoding(stated, shortcuts, k, effort.deadline.poll)
    return _ask_grid(grid, "shared", effort)


def ask_rising(function: BooleanFunction, k: int, effort: Effort) -> Attempt:
    """Are k steps with shortcuts too few for the rising edges? A model is no network."""
    mirrors = Mirrors(problem_of(function, UNRESTRICTED, effort.deadline).function)
    refuted, settled = [], set[Sides]()
    for mirror, sides in enumerate(mirrors.sides):
        if sides in settled:
            continue
        formula = RisingEncoding(function.n, sides, k, effort.deadline.poll)
        outcome = yield from decide(formula, effort)
        if not isinstance(outcome, Refuted):
            return Abandoned()
        refuted.append({"mirror": mirror, **outcome.evidence})
        settled |= mirrors.settled_by(mirror)
        yield
    return Refuted({"kind": "rising", "mirrors": refuted})


def finish(attempt: Attempt) -> Outcome:
    """Work on it to the end, with nothing else taking turns."""
    try:
        while True:
            next(attempt)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


def refute(function: BooleanFunction, quantity: str, k: int, deadline: Deadline) -> Json:
    """Evidence of the kind `grid` that k planes do not suffice."""
    if not is_within_limits(sizes := [1] * function.n, k):
        raise BadInput(f"{counted(k, 'plane')} for {function.n} inputs are past a CNF's limits")
    outcome = finish(ask_in_blocks(function, quantity, k, sizes, Effort(deadline)))
    if not isinstance(outcome, Refuted):
        raise GaveUp(f"no clausal proof within the limits rules out {counted(k, 'plane')}")
    return outcome.evidence


def decide(
    formula: Formula, effort: Effort, refine: Callable[[Model], bool] = lambda _: False
) -> Generator[None, None, Model | Refuted | Abandoned]:
    """`refine` may turn a model down, by adding clauses to the formula and returning True."""
    deadline, place = effort.deadline, effort.workplace
    if [] in formula.clauses:  # the solver would trace no step
        return Refuted({"steps": [[[], [formula.clauses.index([]) + 1]]]})
    if place and place.folder_for(splitting.flattened(formula)).exists():
        # Other strategies get the turns that they had the first time, or their bounds would wait.
        in_a_turn = conflicts_in_a_slice(len(formula.clauses))
        yield from repeat(None, math.ceil(splitting.CONFLICTS_IN_A_CASE / in_a_turn))
        return (yield from _by_cases(formula, place, deadline, refine))
    solver = Solver(deadline.polling(formula.clauses), with_proof=True)
    is_proving, models = True, 0
    while (satisfiable := solver.run()) is not False:
        if satisfiable:
            model, known = solver.true_variables(), len(formula.clauses)
            if not refine(model):
                return model
            solver.add(formula.clauses[known:])
            models += 1
        if not satisfiable or models % _MODELS_IN_A_SLICE == 0:
            yield
        deadline.poll()
        if place and solver.conflicts >= splitting.CONFLICTS_IN_A_CASE:
            del solver
            return (yield from _by_cases(formula, place, deadline, refine))
        if is_proving and solver.conflicts > _MOST_CONFLICTS_TRACED:
            if not effort.persists:
                return Abandoned()
            solver, is_proving = Solver(formula.clauses, with_proof=False), False
    return Refuted(solver.trace().evidence(deadline)) if is_proving else ProofTooLarge()


def _by_cases(
    formula: Formula, place: Workplace, deadline: Deadline, refine: Callable[[Model], bool]
) -> Generator[None, None, Model | Refuted | Abandoned]:
    outcome = yield from splitting.by_cases(formula, place, deadline)
    if isinstance(outcome, set) and refine(outcome):
        return (yield from decide(formula, Effort(deadline, place), refine))
    return outcome


def _ask_grid(grid: GridFormula, kind: str, effort: Effort) -> Attempt:
    outcome = yield from decide(grid, effort)
    if isinstance(outcome, Refuted):
        return Refuted({"kind": kind, **outcome.evidence})
    if isinstance(outcome, Abandoned):
        return outcome
    found = [plane_on_grid(grid.blocks, np.isin(on, list(outcome))) for on in grid.units]
    planes = [Plane(np.array(plane.w).repeat(grid.blocks), plane.b) for plane in found if plane]
    # The CNF is only necessary, so a model may hold a split that no plane makes.
    return Abandoned() if None in found else planes


def _ask_restricted(
    function: BooleanFunction, restriction: Restriction, quantity: str, k: int, effort: Effort
) -> Attempt:
    """Spelling out bounded weights is costly, and often they turn out small anyway."""
    deadline = effort.deadline
    for encoded in dict.fromkeys([restriction.without("max_weight"), restriction]):
        try:
            formula: Formula = (
                encoding.Encoding(problem_of(function, encoded, deadline), quantity, k)
                if encoded
                else grid_encoding.GridEncoding(
                    problem_of(function, encoded, deadline), quantity, k, [1] * function.n
                )
            )
        except MalformedCertificate:  # past the checker's limits
            break
        evidence: Json = {"kind": "clausal" if encoded else "grid"}
        while isinstance(outcome := (yield from decide(formula, effort)), set):
            splits = [sum(1 << x for x, v in enumerate(on) if v in outcome) for on in formula.units]
            fits = [fit_unit(BooleanFunction(function.n, s), restriction, deadline) for s in splits]
            witnesses = [fit for fit in fits if not isinstance(fit, Fit)]
            if not witnesses:
                return [fit.plane for fit in fits if isinstance(fit, Fit)]
            if not (witnesses[0].on and isinstance(formula, encoding.Encoding)):
                break
            # The CNF let a split through that no plane makes, as happens with ties at the origin.
            witness = witnesses[0].to_json()
            formula.forbid([x for x, _ in witness["on"]], [x for x, _ in witness["off"]])
            evidence.setdefault("impossible", []).append(witness)
            yield
        else:
            if isinstance(outcome, Refuted):
                return Refuted(evidence | outcome.evidence, encoded)
            return outcome
    return Abandoned()


def _simplified(
    planes: list[Plane], function: BooleanFunction, restriction: Restriction, deadline: Deadline
) -> list[Plane]:
    """Each plane in turn becomes the simplest that cuts the edges that the others leave."""
    for i, plane in enumerate(planes):
        others = [other.split for other in planes[:i] + planes[i + 1 :]]
        ends = 0
        for x, y in function.required_edges():
            if not any((split >> x ^ split >> y) & 1 for split in others):
                ends |= 1 << x | 1 << y
        constraint = replace(
            function, table=plane.split, dont_care=cube.everywhere(function.n) ^ ends
        )
        found = fit_unit(constraint, restriction, deadline)
        planes[i] = found.plane if isinstance(found, Fit) else plane
    return planes
