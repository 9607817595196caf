"""Counting the edges that a file's planes cut."""

from collections.abc import Iterator
from dataclasses import replace

from cubecut import exact
from cubecut.exact.api.geometry import OutputUnit, output_unit_for
from cubecut.exact.api.recount import Recount
from cubecut.exact.files.any_target import function_in
from cubecut.exact.files.lines import Selection, at_line
from cubecut.exact.files.planes import PlaneSet
from cubecut.exact.files.planes.arrangements import arrangements_in
from cubecut.exact.files.planes.bias import Hints
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cuts import cuts_of, require_countable
from cubecut.exact.geometry.function import parity
from cubecut.exact.notation.functions import FunctionLike
from cubecut.runtime import progress
from cubecut.runtime.deadline import OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, argument, listed
from cubecut.runtime.files import PathLike, reading
from cubecut.runtime.options import TableOptions, takes_table_options


@takes_table_options
def recount(
    path: PathLike,
    function: FunctionLike | PathLike | None = None,
    *,
    n: int | None = None,
    table: TableOptions,
    bias: str | None = None,
    inputs: str = "pm1",
    labels: bool | None = None,
    time_limit: float | None = OPTIONAL_TIME_LIMIT,
) -> tuple[Recount, ...]:
    """Every arrangement in a file, held against a function. By default all edges are required.

    `function` may name a file, which the table's options and `n` are for.
    `bias`, `inputs` and `labels` are as for `formats.read_planes`. The edges are always counted.
    Looking for output units takes up to `time_limit` seconds in all.
    """
    if function is None and (n, table) != (None, TableOptions()):
        options = listed(map(argument, ("n", "output", "columns", "positive")))
        raise BadInput(f"{options} go with {argument('function')}")
    target = None if function is None else function_in(function, Selection.of(table, n))
    names = target.input_names if target else ()
    sets = arrangements_in(path, Hints(bias, inputs, names, labels))
    for source in sets:
        with reading(path), at_line(source.line):
            require_countable(len(source.planes), source.planes[0].n)
    results, deadline = [], Deadline(time_limit)
    for done, source in enumerate(sets):
        progress.report("counting edges", done / len(sets))
        n = source.planes[0].n
        if target and target.n != n:
            hint = ""
            if source.bias in ("rhs", "lhs") and not _header_fits(source) and target.n == n + 1:
                hint = f"; if the rows have no bias column, use {argument('bias', 'none')}"
            raise BadInput(
                f"{path}: line {source.line}: the planes have {n} inputs, and "
                f"{target.label} has {target.n}{hint}"
            )
        with deadline.paused(), reading(path):
            source.require_side(target or parity(n))
            cuts = cuts_of(source.planes, target or parity(n))
        notes = tuple(_header_notes(source, cuts))
        if cuts.function.input_names == cube.default_names(n):
            cuts = replace(cuts, function=replace(cuts.function, input_names=source.input_names))
        try:
            output = output_unit_for(source.planes, cuts.function, deadline)
            results.append(Recount(source, target, inputs, cuts, output, notes))
        except GaveUp as reason:
            undecided = OutputUnit(None, None)
            results.append(Recount(source, target, inputs, cuts, undecided, notes, str(reason)))
    return tuple(results)


def _header_notes(source: PlaneSet, cuts: exact.Cuts) -> Iterator[str]:
    if header := source.header:
        found = {"n": cuts.function.n, "planes": len(source.planes), "edges": cuts.edges_cut}
        for key, said in vars(header).items():
            if said not in (None, found[key]):
                yield (
                    f"The header on line {source.line} disagrees: it says {key} = {said}, and "
                    f"the count is {found[key]}."
                )


def _header_fits(source: PlaneSet) -> bool:
    return source.header is not None and source.header.n == source.planes[0].n
