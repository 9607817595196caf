"""Counting the edges that planes cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import counted, require_integer
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table, Tabular

MAX_LISTED = 1000
MAX_GRAPH_INPUTS = 14


@dataclass(frozen=True)
class PlaneCuts:
    """One plane's share.

    `k` corners are on, and `e` edges join two of them, so n*k - 2e edges leave them. If the plane
    passes through corners, these `ties` are off, and the `touched` edges that run to them from a
    corner that is on are not cut. So always `edges` = n*k - 2e - `touched`.
    """

    plane: Plane
    k: int
    e: int
    ties: int
    touched: int
    edges: int
    required_by_input: tuple[int, ...]
    only: int
    """Required edges that no other plane cuts."""

    @property
    def required(self) -> int:
        return sum(self.required_by_input)

    @property
    def rule(self) -> str:
        touched = f" - {self.touched}" if self.touched else ""
        return f"{self.plane.n}*{self.k} - 2*{self.e}{touched} = {self.edges}"

    def to_json(self) -> dict[str, Any]:
        counts = ("k", "e", "edges", "required", "only", "ties", "touched")
        fields = {key: getattr(self, key) for key in counts}
        return self.plane.to_json() | fields | {"required_by_input": list(self.required_by_input)}


@dataclass(frozen=True, repr=False)
class Cuts(Tabular):
    """How many of a function's required edges are cut. `uncut` lists up to 1000 of the others."""

    function: BooleanFunction
    uncut_by_input: tuple[int, ...]
    per_plane: tuple[PlaneCuts, ...]
    uncut: tuple[cube.Edge, ...]

    @property
    def edges_required(self) -> int:
        return self.function.edges_required

    @property
    def edges_cut(self) -> int:
        return self.edges_required - sum(self.uncut_by_input)

    @property
    def complete(self) -> bool:
        return self.edges_cut == self.edges_required

    def table(self) -> Table:
        names = self.function.input_names
        rows = [
            (
                number,
                formula(share.plane.equation, names),
                share.k,
                share.e,
                formula(share.rule),
                share.required,
                share.only,
                share.ties,
            )
            for number, share in enumerate(self.per_plane, 1)
        ]
        counts = map(formula, ["k", "e", "edges: n*k - 2e"])
        columns = ["plane", "equation", *counts, "required", "only it", "ties"]
        return Table(
            columns, rows, f"{self.edges_cut} of {self.edges_required} required edges are cut."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "n": self.function.n,
            "edges_cut": self.edges_cut,
            "edges_required": self.edges_required,
            "per_plane": [plane.to_json() for plane in self.per_plane],
            "uncut": [[list(end) for end in edge] for edge in self.uncut],
        }

    def __repr__(self) -> str:
        return (
            f"Cuts({self.edges_cut} of {self.edges_required} edges, "
            f"{counted(len(self.per_plane), 'plane')})"
        )


def require_countable(planes: int, n: int) -> None:
    """At the limit, counting takes up to a minute and 1.5 GB."""
    most = max((1 << 29) >> n, min((1 << 31) >> n, 512))
    require_integer(f"the number of planes on the {n}-cube", planes, 0, most)


def settle_sides(planes: Sequence[Plane], deadline: Deadline) -> None:
    """The slow part of any count, whose result each plane then remembers."""
    for plane in deadline.polling(planes):
        _ = plane.sides


def cuts_of(planes: Sequence[Plane], function: BooleanFunction, deadline: Deadline = NEVER) -> Cuts:
    n = function.n
    require_countable(len(planes), n)
    by_input: list[list[int]] = [[] for _ in planes]
    only = [0] * len(planes)
    uncut: list[cube.Edge] = []
    missed = []
    for j in range(n):
        required = function.required_along(j)
        cuts = [
            required and cube.edges_along(n, j, *plane.sides) & required
            for plane in deadline.polling(planes)
        ]
        once = twice = 0
        for cut in cuts:
            twice |= once & cut
            once |= cut
        for index, cut in enumerate(cuts):
            by_input[index].append(cut.bit_count())
            only[index] += (cut ^ cut & twice).bit_count()
        missed.append((required ^ once).bit_count())
        for lower in islice(cube.members(required ^ once), MAX_LISTED - len(uncut)):
            uncut.append((cube.corner(n, lower), cube.corner(n, lower | 1 << j)))
    shares = map(_share, deadline.polling(planes), by_input, only)
    return Cuts(function, tuple(missed), tuple(shares), tuple(uncut))


def _share(plane: Plane, required_by_input: list[int], only: int) -> PlaneCuts:
    n, on, tied = plane.n, plane.split, plane.tie_mask
    k, touched = on.bit_count(), cube.count_edges(n, on, tied) if tied else 0
    # Along one input, all edges that leave the corners that are on point the same way.
    leaving = sum(abs(2 * (on & cube.upper_face(n, j)).bit_count() - k) for j in range(n))
    return PlaneCuts(
        plane,
        k=k,
        e=(n * k - leaving) // 2,
        ties=tied.bit_count(),
        touched=touched,
        edges=leaving - touched,
        required_by_input=tuple(required_by_input),
        only=only,
    )


def graph_of(planes: Sequence[Plane], target: BooleanFunction) -> Any:
    import networkx as nx

    n = require_integer("the number of inputs for a graph", target.n, 1, MAX_GRAPH_INPUTS)
    graph = nx.relabel_nodes(
        nx.hypercube_graph(n),
        lambda bits: tuple(2 * bit - 1 for bit in (bits if n > 1 else [bits])),
    )
    for x, node in graph.nodes(data=True):
        sides = tuple((value > 0) - (value < 0) for value in (plane.value(x) for plane in planes))
        node.update(number=cube.corner_number(x), target=target(*x), sides=sides)
    for x, y, edge in graph.edges(data=True):
        first, second = graph.nodes[x], graph.nodes[y]
        pairs = zip(first["sides"], second["sides"], strict=True)
        edge.update(
            input=(first["number"] ^ second["number"]).bit_length(),
            required={first["target"], second["target"]} == {0, 1},
            cut_by=tuple(index for index, (a, b) in enumerate(pairs) if a * b < 0),
        )
    return graph
