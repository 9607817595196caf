"""Counting the edges that a file's planes cut, with an eye on how the file might be misread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cubecut import exact
from cubecut.exact import cube
from cubecut.exact.linear.units import OutputUnit
from cubecut.exact.notation.functions import FunctionLike
from cubecut.formats.planes import PlaneSet, planes_from_rows, read_planes
from cubecut.runtime import progress
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike


@dataclass(frozen=True)
class Recount:
    """One arrangement: its cuts, whether an output unit completes it, and notes to the reader."""

    source: PlaneSet
    cuts: exact.Cuts
    output: OutputUnit
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        network, witness, header = self.output.network, self.output.witness, self.source.header
        return self.cuts.to_json() | {
            "line": self.source.line,
            "header": header and vars(header),
            "output_unit": network and network.output.to_json(),
            "no_output_unit": witness and witness.to_json(),
            "notes": list(self.notes),
        }


def recount(
    path: PathLike, function: FunctionLike | None = None, *, bias: str = "rhs", inputs: str = "pm1"
) -> tuple[Recount, ...]:
    """Every arrangement in a file, held against a function. By default all edges are required.

    `bias` and `inputs` are as for `formats.read_planes`.
    """
    target = None if function is None else exact.boolean_function(function)
    sets = read_planes(
        path, bias=bias, inputs=inputs, input_names=target.input_names if target else ()
    )
    results = []
    for done, source in enumerate(sets):
        progress.report("counting edges", done / len(sets))
        n = source.planes[0].n
        if target and target.n != n:
            hint = "; if the rows have no bias column, use --bias none" * (
                bool(source.rows) and target.n == n + 1
            )
            raise BadInput(
                f"{path}: line {source.line}: the planes have {n} inputs, and "
                f"{target.label} has {target.n}{hint}"
            )
        cuts = exact.count_cuts(source.planes, target)
        if cuts.function.input_names == cube.default_names(n):
            cuts = replace(cuts, function=replace(cuts.function, input_names=source.input_names))
        notes = (*_header_notes(source, cuts), *_other_reading(source, bias, inputs, cuts))
        results.append(
            Recount(source, cuts, exact.output_unit(source.planes, cuts.function), notes)
        )
    return tuple(results)


def _header_notes(source: PlaneSet, cuts: exact.Cuts) -> Iterator[str]:
    if header := source.header:
        found = {"n": cuts.function.n, "planes": len(source.planes), "edges": cuts.edges_cut}
        for key, said in vars(header).items():
            if said != found[key]:
                yield (
                    f"The header on line {source.line} disagrees: it says {key} = {said}, and "
                    f"the count is {found[key]}."
                )


def _other_reading(source: PlaneSet, bias: str, inputs: str, cuts: exact.Cuts) -> Iterator[str]:
    """A missing bias column can look entirely convincing, one dimension down."""
    other = "rhs" if bias == "none" else "none"
    n = source.planes[0].n + (1 if other == "none" else -1)
    if source.rows and 1 <= n <= cube.MAX_COUNTED_INPUTS:
        alternative = exact.count_cuts(planes_from_rows(source.rows, other, inputs))
        if alternative.complete:
            column = "a weight" if other == "none" else "the bias"
            yield (
                f"With the last column as {column} (--bias {other}), these rows cut all "
                f"{alternative.edges_cut} edges of the {n}-cube{' too' * cuts.complete}. "
                "Check which reading is meant."
            )
