"""`search`: its arguments are checked and turned into a problem, a reduction and a start."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.files.any_target import function_in
from cubecut.exact.files.lines import Selection
from cubecut.exact.files.planes import PlaneSet
from cubecut.exact.files.planes.arrangements import arrangements_in
from cubecut.exact.files.planes.bias import Hints
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cuts import cuts_of
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.numbers import to_integers
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import answer_json
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.plane_search.best_file import BestFile
from cubecut.exact.plane_search.portfolio import Portfolio
from cubecut.exact.plane_search.record import Record
from cubecut.exact.plane_search.reduction import MAX_POINTS, Reduction, equal_columns, runs
from cubecut.exact.plane_search.search import run_search
from cubecut.exact.plane_search.trial import MAX_PLANES, Candidate, SearchProblem
from cubecut.proofs import Certificate, Restriction
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, argument, counted, listed, require_integer
from cubecut.runtime.files import PathLike, reading
from cubecut.runtime.options import TableOptions, takes_table_options
from cubecut.runtime.parallel.workers import require_workers
from cubecut.runtime.screen import Printable
from cubecut.runtime.seeds import Rng, generator
from cubecut.runtime.table import Table, Tabular

_LARGEST_START_WEIGHT = 1 << 20


@dataclass(frozen=True, repr=False)
class Search(Printable, Tabular):
    """The best planes found, and what the checker has confirmed of them (`statement`).

    `outcome` is ``reached`` (the goal; without one, everything), ``impossible`` (proved, for the
    named blocks if there are any) or ``missed``. `stopped` says why it was missed. In a search for
    a network, `network` is the best one found, even if it is right only at `corners_right` corners.
    """

    function: BooleanFunction
    k: int
    outcome: str
    stopped: str | None
    planes: tuple[Plane, ...]
    edges_cut: int
    network: Network | None
    corners_right: int | None
    found_with: str
    certificate: Certificate
    statement: str
    kept: str | None = None
    """What a better, earlier certificate at `out` holds, if it was left in place."""
    upper_bound: int | None = None
    """It is proved that no k planes cut more edges. None in a search for a network."""
    goal: int | None = None
    """The number of edges that was asked for, if any."""
    start: PlaneSet | None = None
    """The planes that it went on from, if they came from a file."""
    restriction: Restriction = UNRESTRICTED

    def table(self) -> Table:
        return cuts_of(self.planes, self.function).table()

    def to_json(self) -> dict[str, Any]:
        return {
            "function": self.function.to_json(),
            "n": self.function.n,
            "k": self.k,
            "restriction": self.restriction.to_json(),
            "outcome": self.outcome,
            "why_missed": self.stopped,
            "edges_cut": self.edges_cut,
            "upper_bound": self.upper_bound,
            "edges_required": self.function.edges_required,
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network and answer_json(self.network),
            "corners_right": self.corners_right,
            "found_with": self.found_with,
            "statement": self.statement,
            "kept": self.kept,
        }

    def __repr__(self) -> str:
        edges = f"{self.edges_cut} of {self.function.edges_required} edges"
        return f"Search({self.function.label}, k={self.k}: {edges}, {self.outcome})"


@takes_table_options
def search(
    target: int | FunctionLike | PathLike,
    k: int,
    *,
    n: int | None = None,
    table: TableOptions,
    network: bool = False,
    goal: int | None = None,
    max_weight: int | None = None,
    blocks: Sequence[int] | None = None,
    symmetry: str | Sequence[int] | None = None,
    through_origin: bool = False,
    start: Sequence[Plane] | PathLike | None = None,
    bias: str | None = None,
    labels: bool | None = None,
    rng: Rng = 0,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Search:
    """Look for k planes that cut the most edges of the n-cube, or required edges of a function.

    It stops at `goal` edges, at the proved `upper_bound`, or after `time_limit` seconds. With
    `network`, it looks for a threshold network with k hidden units. The certificate `out` always
    holds the best so far; a better one for the same problem that is already there stays.

    With `max_weight`, only planes with integer weights of at most that size count, for the upper
    bound too. The bias stays free.

    The function may be in a file, and `n` adds unused inputs to it. It goes on from the planes
    `start`, or from the best in a file of that name, which is read with `bias` and `labels`.

    It tries many reductions, unless `blocks` names one: the sizes of runs of inputs that share a
    weight. `symmetry` (``pairs``, or a signed permutation of the blocks) and `through_origin`
    narrow that further. For a network, or a `goal` of every edge under named blocks, a SAT solver
    works beside the search, and may prove that there is no solution.

    >>> search(6, 5)
    Search(parity:6, k=5: 192 of 192 edges, reached)
    >>> search(6, 5, network=True, blocks=[3, 2, 1]).outcome
    'impossible'
    """
    problem = _read_problem(_read_function(target, n, table), k, goal, network)
    if max_weight is not None:
        bound = require_integer("the largest weight", max_weight, 1, 1 << 62)
        problem = replace(problem, max_weight=bound)
    in_file = None
    if isinstance(start, str | os.PathLike):
        names = () if isinstance(target, int | np.integer) else problem.function.input_names
        in_file = _best_in_file(start, problem, Hints(bias, input_names=names, labels=labels))
        start = in_file.planes
    named = _read_reduction(problem, blocks, symmetry, through_origin)
    given = _read_start(start, problem, named) if start else None
    asks_all = network or (named is not None and goal == problem.function.edges_required)
    proves = asks_all and max_weight is None  # the SAT solver knows no bound on the weights
    require_workers(workers, scheduler)
    portfolio = Portfolio(problem, generator(rng), Deadline(time_limit), named, given)
    record = Record(problem, None if out is None else BestFile(Path(out), problem, named))
    stopped = run_search(portfolio, record, start or (), workers, scheduler, proves=proves)
    return replace(_finished(record, stopped), goal=goal, start=in_file)


def _finished(record: Record, stopped: str | None) -> Search:
    certificate = record.finish()
    function = record.problem.function
    network = Network.of_planes(record.planes, record.output, function.n) if record.output else None
    return Search(
        function=function,
        k=record.problem.k,
        outcome=record.outcome,
        stopped=stopped if record.outcome == "missed" else None,
        planes=tuple(record.planes),
        edges_cut=cuts_of(record.planes, function).edges_cut,
        network=network,
        corners_right=record.score if network else None,
        found_with=record.found_with,
        certificate=certificate,
        statement=record.statement,
        kept=record.kept,
        upper_bound=record.upper_bound,
        restriction=record.problem.restriction,
    )


def _read_function(target: object, n: int | None, table: TableOptions) -> BooleanFunction:
    if n is not None:
        require_integer("the number of inputs", n, 1, cube.MAX_INPUTS)
    if not isinstance(target, int | np.integer):
        return function_in(target, Selection.of(table, n))
    if table != TableOptions():
        options = listed(map(argument, ("output", "columns", "positive")))
        raise BadInput(f"{options} go with a function's file")
    function = parity(require_integer("n", target, 1, cube.MAX_INPUTS))
    return boolean_function(function, n=n)


def _best_in_file(path: PathLike, problem: SearchProblem, hints: Hints) -> PlaneSet:
    """Of a file's arrangements that fit, the one that cuts most."""
    function, n, k = problem.function, problem.function.n, problem.k
    sets = arrangements_in(path, replace(hints, dimension=n))
    fitting = [each for each in sets if each.planes[0].n == n and len(each.planes) <= k]
    if not fitting:
        raise BadInput(
            f"{path} has no set of up to {counted(k, 'plane')} with {n} inputs; see "
            + argument("bias")
        )
    with reading(path):
        for each in fitting:
            each.require_side(function)
    return max(fitting, key=lambda each: cuts_of(each.planes, function).edges_cut)


def _read_problem(
    function: BooleanFunction, k: int, goal: int | None, network: bool
) -> SearchProblem:
    require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
    k = require_integer("the number of planes", k, 1, MAX_PLANES)
    if network and goal is not None:
        raise BadInput("a goal counts edges; a network must be right at every corner")
    problem = SearchProblem.complete(function, k, network=network)
    if goal is None:
        return problem
    goal = require_integer("the goal, a number of required edges,", goal, 0, problem.goal)
    return replace(problem, goal=goal)


def _read_reduction(
    problem: SearchProblem,
    sizes: Sequence[int] | None,
    symmetry: str | Sequence[int] | None,
    through_origin: bool,
) -> Reduction | None:
    """None if the user names no reduction."""
    if problem.network and (through_origin or symmetry is not None):
        raise BadInput("a network takes blocks, but no symmetry and no planes through the origin")
    if sizes is None:
        if through_origin or symmetry is not None:
            raise BadInput("name the blocks too, such as 6,1,1,1,1; all 1s leave every weight free")
        return None
    sizes = [require_integer("a block's size", size, 1) for size in sizes]
    if sum(sizes) != (n := problem.function.n):
        raise BadInput(f"the blocks' sizes add up to {sum(sizes)}, and there are {n} inputs")
    reduction = Reduction(runs(sizes), through_origin, _read_symmetry(symmetry, sizes))
    _require_small(reduction, "these blocks")
    if not reduction.is_usable:
        raise BadInput("through the origin some block must be odd, or every plane meets corners")
    if problem.k % reduction.order:
        raise BadInput(
            f"this symmetry makes orbits of {reduction.order} planes, so {problem.k} cannot obey it"
        )
    return reduction


def _read_symmetry(symmetry: str | Sequence[int] | None, sizes: list[int]) -> tuple[int, ...]:
    count = len(sizes)
    if symmetry is None:
        return ()
    if isinstance(symmetry, str):
        if symmetry != "pairs":
            raise BadInput("the symmetry must be 'pairs', or a list such as 1,3,-2")
        return (1, *range(-2, -count - 1, -1))
    images = tuple(require_integer("an entry of the symmetry", j, -count, count) for j in symmetry)
    if sorted(map(abs, images)) != list(range(1, count + 1)):
        raise BadInput(f"the symmetry must hold each of 1 to {count} once, with either sign")
    if [sizes[abs(j) - 1] for j in images] != sizes:
        raise BadInput("the symmetry may exchange only blocks of one size")
    return images


def _read_start(
    planes: Sequence[Plane], problem: SearchProblem, named: Reduction | None
) -> Candidate:
    """The user's planes as a candidate to walk on from."""
    n = same_dimension(planes, problem.function.n)
    if len(planes) > problem.k:
        raise BadInput(f"the start has {counted(len(planes), 'plane')}, more than {problem.k}")
    for number, plane in enumerate(planes, 1):
        if not problem.allows(plane.with_integers()):
            raise BadInput(f"plane {number} of the start is not one of the {problem.restriction}")
    own = Reduction(equal_columns([plane.w for plane in planes], n))
    if named is None:
        _require_small(own, "the start's weights")
    elif named.symmetry:
        raise BadInput("give a start or a symmetry, not both")
    elif not all(any(set(b) <= set(wider) for wider in own.blocks) for b in named.blocks):
        raise BadInput("the start's weights differ inside a block")
    elif named.through_origin and any(plane.b or plane.tie_mask for plane in planes):
        raise BadInput("a plane of the start misses the origin, or meets a corner")
    rows = np.array(list(map(_bounded_row, planes)), np.int64).reshape(-1, n + 1)
    return Candidate(0, rows, None, named or own)


def _bounded_row(plane: Plane) -> list[int]:
    row = to_integers([*plane.w, plane.b])
    scale = Fraction(_LARGEST_START_WEIGHT, max(_LARGEST_START_WEIGHT, *map(abs, row)))
    return [round(number * scale) for number in row]


def _require_small(reduction: Reduction, what: str) -> None:
    if reduction.point_count > MAX_POINTS:
        raise BadInput(
            f"{what} leave {reduction.point_count} distinct points, past the limit of {MAX_POINTS}"
        )
