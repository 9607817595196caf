"""DIMACS CNF. Its function is 1 where all clauses hold, for some values of any helper variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cubecut.exact.files.lines import Selection, at_line, numbered_lines, pick_outputs
from cubecut.exact.files.netlists.netlist import Netlist, Pin
from cubecut.exact.files.netlists.outputs import netlist_target
from cubecut.exact.files.netlists.projection import Clause, projected
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, counted, require_integer

_HEADER = re.compile(r"p\s+cnf\s+([0-9]{1,9})\s+([0-9]{1,9})")
_SHOWN = re.compile(r"(?:c\s+ind|c\s+p\s+(?:show|ind))\s+([-0-9].*)")


@dataclass
class _Formula:
    """`shown` has the variables that its comments name as the inputs."""

    variables: int = 0
    clauses: list[Clause] = field(default_factory=list)
    shown: set[int] | None = None


def cnf_target(text: str, name: str, selection: Selection) -> Target:
    formula = _formula_in(text)
    pick_outputs(["y"], selection)
    n = formula.variables if formula.shown is None else len(formula.shown)
    require_integer("the number of inputs", n, 1, MAX_INPUTS)
    inputs = sorted(formula.shown or range(1, n + 1))
    names = tuple(f"x{variable}" for variable in inputs)
    used = {abs(literal) for clause in formula.clauses for literal in clause}
    if not used.issubset(inputs):
        require_integer("with helper variables, the number of inputs", n, 1, cube.MAX_INPUTS)
        return Target.of(BooleanFunction(n, projected(formula.clauses, inputs), 0, name, names))
    netlist = Netlist(list(names))
    clauses = [
        netlist.gate("or", (Pin(f"x{abs(literal)}", literal < 0) for literal in clause))
        for clause in formula.clauses
    ]
    netlist.outputs.append(("y", netlist.gate("and", clauses)))
    return netlist_target(netlist, name, selection)


def _formula_in(text: str) -> _Formula:
    formula, clause, stated, shown_lines = _Formula(), list[int](), None, []
    for number, line in numbered_lines(text):
        if line == "%":  # SATLIB's files end so
            break
        with at_line(number):
            if stated is None and (header := _HEADER.fullmatch(line)):
                formula.variables = require_integer("the number of variables", int(header[1]), 1)
                stated = int(header[2])
            elif shown := _SHOWN.fullmatch(line):
                shown_lines.append((number, shown[1]))
            elif line and not line.startswith("c"):
                for literal in _literals(line, formula.variables):
                    if literal:
                        clause.append(literal)
                    else:
                        formula.clauses.append(tuple(clause))
                        clause = []
    if clause:
        formula.clauses.append(tuple(clause))
    if stated is None:
        raise BadInput("it lacks the header 'p cnf VARIABLES CLAUSES'")
    if len(formula.clauses) != stated:
        found = counted(len(formula.clauses), "clause")
        raise BadInput(f"it has {found}, and its header says {stated}")
    if shown_lines:
        formula.shown = set()
        for number, line in shown_lines:
            with at_line(number):
                formula.shown.update(map(abs, filter(None, _literals(line, formula.variables))))
    return formula


def _literals(line: str, n: int) -> Iterator[int]:
    if not n:
        raise BadInput("the header 'p cnf VARIABLES CLAUSES' must come first")
    for word in line.split():
        if not re.fullmatch("-?[0-9]{1,9}", word) or abs(int(word)) > n:
            raise BadInput(f"{brief(word)} is no literal of {counted(n, 'variable')}")
        yield int(word)
