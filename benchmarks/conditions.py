"""The general engine beside z3 on the same conditions, and HiGHS and CP-SAT on a list of planes.

cubecut finds the value and checks both bounds. z3 is told the value, and gets just the two deciding
questions, with the first plane's weights sorted where symmetry allows. The other two get the list
of maximal planes for free. An argument sets the limit, which is 60 CPU seconds for each.
"""

import math
import os
import signal
import subprocess
import sys
import time
from statistics import geometric_mean

import numpy as np
from _measure import heading

from cubecut import exact, proofs
from cubecut.exact.claims.language import parse_quantity
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.sat.attempt import finish
from cubecut.proofs.checker.conditions import listing
from cubecut.proofs.checker.conditions.claims import read_problem
from cubecut.proofs.checker.conditions.conditions import Atom
from cubecut.proofs.checker.conditions.demands import demands_of
from cubecut.proofs.checker.conditions.symmetry import Relabelling

TUNED_ON = [
    *(f"cover({n}, skew=true)" for n in (5, 6)),
    *(f"cover({n}, essential=true)" for n in (5, 6, 7)),
    *(f"cover(0xfffffffe, times={times})" for times in (1, 2, 3, 4)),
    "cover(0xfffe, times=4)",
    *(f"S({n}, faces=2)" for n in (5, 6, 7)),
    "S(7, faces=3)",
    "S(6, max_weight=1)",
    "dimension(0xfeeaece0f8c8a800)",
]
HELD_OUT = [
    "cover(4, skew=true, times=3)",
    "cover(5, skew=true, times=2)",
    "cover(6, skew=true, max_weight=2)",
    "cover(0xb7e15162)",
    "cover(0x9e3779b9, times=2)",
    "cover(0xf7fdbfefdfff7ffb)",
    "S(6, faces=3)",
    "S(5, faces=2, max_weight=1)",
    "dimension(0x6a09e667)",
    "dimension(0xbb67ae85)",
    "dimension(0xfffefee8fee8e8a0)",
]


def problem_of(quantity):
    claim = parse_quantity(quantity, Lookup())
    restriction = exact.Restriction(**claim.statement.restricted)
    if hasattr(claim, "problem"):
        return read_problem(claim.problem, restriction)
    edges = {"name": "slice", "function": {"n": claim.target.n, "table": "parity"}}
    return read_problem(edges, restriction)


def by_cubecut(quantity, _):
    def work():
        found = exact.solve_quantity(quantity, time_limit=None)
        return found.bounds.upper if found else None

    return work


def by_z3(quantity, value):
    import z3

    problem = problem_of(quantity)
    most = problem.restriction.max_weight
    solvers = []
    for k in (value - 1, value):
        c, solver = problem.conditions(k), z3.Solver()
        number = z3.Int if most else z3.Real
        planes = [[number(f"p{p}_{j}") for j in range(c.size)] for p in range(k)]
        solver.add(in_z3(c, planes), *first_plane_sorted(c, planes))
        solver.add([z3.And(w <= most, w >= -most) for p in planes for w in p[:-1] if most])
        solvers.append(solver)
    return lambda: value if [each.check() for each in solvers] == [z3.unsat, z3.sat] else None


def in_z3(c, planes):
    import z3

    terms = {}
    for number in c.used():
        node = c.nodes[number]
        if isinstance(node, Atom):
            v = z3.Sum([a * x for a, x in zip(node.form, planes[node.plane], strict=True) if a])
            sides = {">": v > 0, "<": v < 0, ">=": v >= 0, "<=": v <= 0, "==": v == 0, "!=": v != 0}
            terms[number] = sides[node.relation]
        elif node.least in (1, len(parts := [terms[part] for part in node.parts])):
            terms[number] = (z3.Or if node.least == 1 else z3.And)(parts)
        else:
            terms[number] = z3.AtLeast(*parts, node.least)
    return terms[c.root]


def first_plane_sorted(c, planes):
    def keeps(moves):
        coefficients = tuple(moves.get(j, j) for j in range(1, c.size + 1))
        return Relabelling(tuple(range(1, c.k + 1)), coefficients).keeps(c, c.used())

    w = planes[0][:-1] if planes else []
    if all(keeps({j: j + 1, j + 1: j}) for j in range(1, len(w))):
        yield from (w[j - 1] >= w[j] for j in range(1, len(w)))
        if w and keeps({1: -1}):
            yield w[-1] >= 0


def list_for(quantity):
    """For each demand, the planes that serve it, and how many must. Without a list, it exits."""
    problem = problem_of(quantity)
    demands, most = demands_of(problem.conditions(9)), problem.restriction.max_weight
    if "essential" in quantity:
        sys.exit("none")
    if listing.can_be_listed(demands, most):
        listing.MAX_WORK = math.inf if problem.n <= 5 else listing.MAX_WORK
        return finish(listing.listed(demands, most)).passes.T, demands.needs
    if problem.n > 5:
        sys.exit("none")
    planes = [[*each.plane.w, each.plane.b] for each in exact.threshold_functions(problem.n)]
    signs = np.sign(np.array(planes, int) @ np.array(demands.forms).T)
    is_admitted, passes = listing._tested(demands, np.where(signs, signs, 1))
    rows = {np.packbits(row).tobytes(): row for row in passes[is_admitted]}
    maximal = [rows[key] for key in finish(listing._maximal(list(rows)))]
    return np.array(maximal).T, demands.needs


def by_highs(quantity, _):
    from scipy.optimize import LinearConstraint, milp

    serves, needs = list_for(quantity)
    ones = np.ones(serves.shape[1])
    return lambda: round(milp(ones, integrality=1, constraints=LinearConstraint(serves, needs)).fun)


def by_cp_sat(quantity, _):
    from ortools.sat.python import cp_model

    serves, needs = list_for(quantity)
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    uses = [model.new_int_var(0, max(needs), "") for _ in serves.T]
    for row, need in zip(serves, needs, strict=True):
        model.add(sum(uses[i] for i in np.flatnonzero(row)) >= need)
    model.minimize(sum(uses))
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    return lambda: (
        round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None
    )


SOLVERS = {"cubecut": by_cubecut, "z3": by_z3, "HiGHS": by_highs, "CP-SAT": by_cp_sat}


def in_this_process(name, quantity, value, limit):
    try:
        work = SOLVERS[name](quantity, int(value))
    except proofs.MalformedCertificate:  # too many planes to list
        sys.exit("none")
    signal.setitimer(signal.ITIMER_PROF, float(limit))
    start = time.process_time()
    print(work(), time.process_time() - start)


def measured(name, quantity, value, limit):
    """The value and the CPU seconds. They are infinite past the limit, and None without a list."""
    words = [sys.executable, __file__, name, quantity, str(value or 0), str(limit)]
    one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(words, capture_output=True, text=True, env=one_core, check=False)
    if child.returncode == -signal.SIGPROF or child.stdout.startswith("None"):
        return None, math.inf
    if child.stderr.strip() == "none":
        return None, None
    if child.returncode:
        sys.exit(child.stderr)
    found, seconds = child.stdout.split()[-2:]
    return int(found), float(seconds)


def main(limit=60):
    heading("Conditions on planes, in CPU seconds")
    print(f"{'':<36}{'value':>6}" + "".join(f"{name:>9}" for name in SOLVERS))
    ratios, limit = [], float(limit)
    for quantity in TUNED_ON + HELD_OUT:
        value, times = None, {}
        for name in ("cubecut", "HiGHS", "CP-SAT", "z3"):
            if name == "z3" and value is None:
                times[name] = None
                continue
            # cubecut may go on, since z3 needs its value.
            allowed = 4 * limit if name == "cubecut" else limit
            found, times[name] = measured(name, quantity, value, allowed)
            assert found is None or value in (None, found), (quantity, name, found, value)
            value = found if value is None else value
        cells = ("-" if times[name] is None else f"{times[name]:.2f}" for name in SOLVERS)
        print(f"{quantity:<36}{value!s:>6}" + "".join(f"{cell:>9}" for cell in cells), flush=True)
        own = min(times.pop("cubecut"), 4 * limit)
        best = min([limit, *(each for each in times.values() if each is not None)])
        ratios += [best / own] if best > 1 else []
    print(f"On the {len(ratios)} that take the best of the others over a second, where a run past")
    print(f"the limit counts as {limit:g} s: {geometric_mean(ratios):.1f} times as fast.")


if __name__ == "__main__":
    (in_this_process if len(sys.argv) == 5 else main)(*sys.argv[1:])
