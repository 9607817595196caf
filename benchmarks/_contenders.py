"""One verifier on one case, in a process of its own: NAME CASE LIMIT. It prints verdict and time.

The other solvers get one problem for each part of the cube on which the target is constant: is
there an input with a margin of at most 0? Each has interval bounds for that part, and no binary
variable for a ReLU that is stable there, or that only a convex relaxation is needed of.
"""

import json
import sys
import time
import warnings
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOUND, NONE, OPEN = "refuted", "proved", "undecided"
_SCALE = 1 << 10  # CP-SAT takes integers


class Question(NamedTuple):
    """Over 0/1 inputs from `first` to `final`, of which `least` to `most` are 1."""

    hidden: list
    margin: tuple
    first: np.ndarray
    final: np.ndarray
    least: int
    most: int

    def bounds(self):
        low, high = self.first, self.final
        for W, b in self.hidden:
            up, down = W.clip(min=0), W.clip(max=0)
            low, high = b + up @ low + down @ high, b + up @ high + down @ low
            yield low, high
            low, high = low.clip(min=0), high.clip(min=0)


def questions(weights, case):
    numbers = sorted({int(key.split(".")[0]) for key in weights})
    layers = []
    for i in numbers:
        W = weights[f"{i}.weight"].astype(float)
        layers.append((W, weights.get(f"{i}.bias", np.zeros(len(W))).astype(float)))
    if case["inputs"] == "pm1":
        W, b = layers[0]
        layers[0] = 2 * W, b - W.sum(axis=1)
    *hidden, (votes, bias) = layers
    n = hidden[0][0].shape[1]
    for fixed, least, most, sign in case["parts"]:
        first, final = (np.r_[fixed, np.full(n - len(fixed), free)] for free in (0.0, 1.0))
        yield Question(hidden, (sign * votes[0], sign * bias[0]), first, final, least, most)


def as_milp(question):
    """Bounds and integrality of the variables, and rows as (places, weights, least, most)."""
    low, high = list(question.first), list(question.final)
    is_whole, read = [True] * len(low), list(range(len(low)))
    rows = [(read, np.ones(len(read)), question.least, question.most)]

    def variable(most, whole):
        low.append(0), high.append(most), is_whole.append(whole)
        return len(low) - 1

    for depth, ((W, b), ends) in enumerate(zip(question.hidden, question.bounds(), strict=True), 1):
        own = []
        for unit, (w, bias, least, most) in enumerate(zip(W, b, *ends, strict=True)):
            own.append(h := variable(max(most, 0), False))
            is_convex = depth == len(question.hidden) and question.margin[0][unit] >= 0
            if most > 0:
                rows.append(([*read, h], np.r_[-w, 1], bias, bias if least >= 0 else np.inf))
            if least < 0 < most and not is_convex:
                on = variable(1, True)
                rows.append(([*read, h, on], np.r_[-w, 1, -least], -np.inf, bias - least))
                rows.append(([h, on], np.array([1, -most]), -np.inf, 0))
        read = own
    rows.append((read, question.margin[0], -np.inf, -question.margin[1]))
    return low, high, is_whole, rows


def highs(question, seconds):
    import highspy

    low, high, is_whole, rows = as_milp(question)
    model = highspy.Highs()
    for option in {"output_flag": False, "threads": 1, "time_limit": seconds}.items():
        model.setOptionValue(*option)
    model.setOptionValue("mip_max_improving_sols", 1)
    model.addVars(len(low), np.array(low, float), np.array(high, float))
    model.changeColsIntegrality(len(low), np.arange(len(low)), np.array(is_whole, np.uint8))
    model.changeColsCost(len(rows[-1][0]), np.array(rows[-1][0]), rows[-1][1])
    for places, w, least, most in rows:
        model.addRow(least, most, np.count_nonzero(w), np.array(places)[w != 0], w[w != 0])
    model.run()
    if model.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return NONE
    return FOUND if model.getSolution().value_valid else OPEN


def scip(question, seconds):
    from pyscipopt import Model, quicksum

    *columns, rows = as_milp(question)
    model = Model()
    model.hideOutput()
    model.setParams({"limits/time": seconds, "limits/solutions": 1})
    x = [
        model.addVar(lb=a, ub=b, vtype="I" if c else "C") for a, b, c in zip(*columns, strict=True)
    ]
    for places, weights, least, most in rows:
        total = quicksum(w * x[j] for j, w in zip(places, weights, strict=True) if w)
        model.addCons(float(least) <= (total <= float(most)))
    model.setObjective(total)
    model.optimize()
    return FOUND if model.getNSols() else NONE if model.getStatus() == "infeasible" else OPEN


def cp_sat(question, seconds):
    """With weights rounded to 10 binary places, unless they are whole."""
    from ortools.sat.python import cp_model

    model, scale = cp_model.CpModel(), 1
    ends = zip(question.first, question.final, strict=True)
    read = [model.new_int_var(int(low), int(high), "") for low, high in ends]
    model.add_linear_constraint(sum(read), question.least, question.most)
    votes, bias = question.margin
    layers = [*question.hidden, (votes[None], np.array([bias]))]
    for (W, b), ends in zip(layers, [*question.bounds(), None], strict=True):
        own = _SCALE if (W % 1).any() else 1
        scale *= own
        rows = zip(np.rint(W * own).astype(int).tolist(), b.tolist(), strict=True)
        sums = [cp_model.LinearExpr.weighted_sum(read, w) + round(c * scale) for w, c in rows]
        if ends is not None:
            read = [
                model.new_int_var(0, int(max(most, 0) * 1.1 * scale) + 1, "") for most in ends[1]
            ]
            for h, z in zip(read, sums, strict=True):
                model.add_max_equality(h, [z, 0])
    model.add(sums[0] <= 0)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, seconds
    outcomes = {cp_model.INFEASIBLE: NONE, cp_model.OPTIMAL: FOUND, cp_model.FEASIBLE: FOUND}
    return outcomes.get(solver.solve(model), OPEN)


def marabou(question, seconds):
    """It has no integers, so an input is a number that is at most 0 or at least 1."""
    from maraboupy import Marabou, MarabouCore, MarabouNetwork, MarabouUtils

    net = MarabouNetwork.MarabouNetwork()

    def variable(low, high):
        net.setLowerBound(v := net.getNewVariable(), float(low))
        net.setUpperBound(v, float(high))
        return v

    def end(x, side, value):
        equation = MarabouUtils.Equation(getattr(MarabouCore.Equation, side))
        equation.addAddend(1, x)
        equation.setScalar(value)
        return equation

    inputs = read = list(map(variable, question.first, question.final))
    net.inputVars, net.outputVars = [np.array(read)], []
    for x in np.array(read)[question.first < question.final].tolist():
        net.addDisjunctionConstraint([[end(x, "LE", 0)], [end(x, "GE", 1)]])
    net.addEquality([*read, variable(question.least, question.most)], [1] * len(read) + [-1], 0)
    for (W, b), (low, high) in zip(question.hidden, question.bounds(), strict=True):
        sums, values = (
            list(map(variable, low, high)),
            list(map(variable, 0 * low, high.clip(min=0))),
        )
        for w, bias, z, h in zip(W, b, sums, values, strict=True):
            net.addEquality([*np.array(read)[w != 0].tolist(), z], [*w[w != 0], -1], -bias)
            net.addRelu(z, h)
        read = values
    net.addInequality(read, question.margin[0].tolist(), -question.margin[1])
    options = Marabou.createOptions(verbosity=0, timeoutInSeconds=max(round(seconds), 1))
    outcome, found, _ = MarabouCore.solve(net.getInputQuery(), options)
    if outcome == "sat" and any(0.01 < found[x] < 0.99 for x in inputs):
        return OPEN
    return {"sat": FOUND, "unsat": NONE}.get(outcome, OPEN)


def by_parts(solver, weights, case, limit):
    end = time.process_time() + limit
    for question in questions(weights, case):
        left = end - time.process_time()
        if (verdict := solver(question, left) if left > 0 else OPEN) != NONE:
            return verdict
    return NONE


def cubecut(weights, case, limit):
    """The verdict with its check."""
    from cubecut import numeric
    from cubecut.exact.network_proofs.prover import Prover
    from cubecut.exact.notation.outputs import target_of
    from cubecut.runtime.deadline import Deadline

    network = numeric.as_network(weights, activation="relu")
    network = replace(network, inputs=case["inputs"], readout="logit")
    target = target_of(case["target"], network.n)
    return Prover(network, target, Deadline(limit)).decide().verdict


SOLVERS = {
    "HiGHS": (highs, "highspy"),
    "SCIP": (scip, "pyscipopt"),
    "CP-SAT": (cp_sat, "ortools.sat.python.cp_model"),
    "Marabou": (marabou, "maraboupy.Marabou"),
}

if __name__ == "__main__":
    name, path, limit = sys.argv[1], Path(sys.argv[2]), float(sys.argv[3])
    weights, case = dict(np.load(path.with_suffix(".npz"))), json.loads(path.read_text())
    warnings.simplefilter("ignore")
    if name in SOLVERS:
        import_module(SOLVERS[name][1])
    else:  # its start-up includes SciPy and the parser of targets
        import_module("scipy.optimize")
        cubecut({"0.weight": [[1, 1]], "2.weight": [[1]]}, {"inputs": "01", "target": "x1|x2"}, 9)
    start = time.process_time()
    if name in SOLVERS:
        verdict = by_parts(SOLVERS[name][0], weights, case, limit)
    else:
        verdict = cubecut(weights, case, limit)
    print(verdict, time.process_time() - start)
