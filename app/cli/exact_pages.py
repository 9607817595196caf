"""What solve, enumerate and cut print."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cubecut import exact
from cubecut.cli.output import indented, wrapped
from cubecut.exact.enumeration.threshold import ThresholdCount
from cubecut.exact.geometry import cube
from cubecut.exact.solving.solution import Solution
from cubecut.recount import Recount
from cubecut.runtime.errors import counted
from cubecut.runtime.table import Table

_MOST_CLASSES, _MOST_EDGES, _MOST_PLANES = 20, 4, 256


def bounds(minima: Solution) -> Iterator[str]:
    if minima.restriction:
        yield f"Counting only {minima.restriction}."
    if minima.cut_number:
        yield f"Cut number {minima.cut_number} (fewest planes that cut every required edge)"
        yield from indented(plane.equation(minima.subject.input_names) for plane in minima.planes)
        yield f"Width {minima.width} (fewest hidden units of a threshold network)"
    else:
        yield wrapped(f"Width {minima.width} ({minima.meaning})")
    if minima.network:
        yield from indented(minima.equations())
    elif minima.width.upper:
        yield "  one unit for each corner with the rarer target"


def solved(minima: Solution, listed: exact.AllSolutions | None, out: Path | None) -> Iterator[str]:
    yield from (minima.subject.echo, "", *bounds(minima), "")
    if minima.settled:
        accepted = "both bounds of each" if minima.cut_number else "both bounds"
        yield f"Proved: the checker has accepted {accepted}."
    else:
        yield f"Undecided: {minima.stopped}. The checker has accepted the bounds above."
    yield f"Certificate: {out}" if out else "To keep the certificate, add --out FILE."
    if listed:
        for found, what in (
            (listed.cut, "cut every required edge"),
            (listed.network, "admit an output unit"),
        ):
            sets = f"{counted(found.count, 'set')} of {counted(found.planes, 'split')}"
            yield f"\nMinimal sets that {what}: {sets}, in {counted(len(found.classes), 'class')}"
            yield found.table().to_text(_MOST_CLASSES)


def enumerated(
    n: int,
    counts: ThresholdCount,
    count: int,
    first: Sequence[exact.ThresholdFunction],
    filters: Mapping[str, int | None],
    out: Path | None,
) -> Iterator[str]:
    phrases = {"max_weight": " with weights up to {}", "edges": " that cut {} edges"}
    which = "".join(
        phrases[key].format(value) for key, value in filters.items() if value is not None
    )
    yield f"{counts.functions} threshold functions of at most {counted(n, 'input')}{which}"
    yield (
        f"{counts.np_classes} np classes (inputs permuted and negated), {counts.npn_classes} "
        "npn (output too)"
    )
    if first:
        rows = [(f.plane.expression(), f.plane.quota, f.k, f.e, f.edges, f.size) for f in first]
        yield "\n" + str(
            Table(["simplest plane (= 0)", "quota", "k", "e", "edges", "class size"], rows)
        )
        yield (
            "k corners are on, e edges join two of them, and n*k - 2e edges are cut. The "
            "quota is for 0/1 inputs."
        )
    if out:
        yield f"All {count} are in {out}."
    elif 0 < len(first) < count:
        yield f"These are the first {len(first)} of {count}; --out FILE writes them all."


def recounted(
    results: Sequence[Recount], target: exact.BooleanFunction | None, inputs: str
) -> Iterator[str]:
    if target:
        yield target.echo
    readings = {result.source.reading for result in results}
    if len(readings) == 1:
        yield from map(wrapped, readings - {""})
    if inputs == "01":
        yield "The planes are read over 0/1 inputs, and shown over -1/+1."
    for result in results:
        cuts, source = result.cuts, result.source
        names = source.input_names
        order = "" if names == cube.default_names(len(names)) else f", inputs {' '.join(names)}"
        yield (
            f"\nLine {source.line}: {counted(len(source.planes), 'plane')} in dimension "
            f"{len(names)}{order}"
        )
        if len(readings) > 1 and source.reading:
            yield wrapped(source.reading)
        yield f"First plane: {source.planes[0].equation(names)}"
        yield cuts.table().to_text(_MOST_PLANES)
        if cuts.uncut:
            more = " .." if len(cuts.uncut) > _MOST_EDGES else ""
            yield wrapped(
                "Uncut: " + " ".join(map(cube.edge_text, cuts.uncut[:_MOST_EDGES])) + more,
                hanging="  ",
            )
        if any(share.ties for share in cuts.per_plane):
            yield wrapped(
                "A tie is a corner exactly on a plane. It is off, and that plane cuts "
                "none of its edges, so the rule subtracts those that lead to it."
            )
        if network := result.output.network:
            yield wrapped(
                f"An output unit computes {cuts.function.label}: {network.equations()[-1]}",
                hanging="  ",
            )
        elif result.undecided:
            yield wrapped(
                f"Whether an output unit computes {cuts.function.label} is undecided: "
                f"{result.undecided}.",
                hanging="  ",
            )
        else:
            yield wrapped(
                f"No output unit computes {cuts.function.label}: the codes have equal "
                f"sums over {result.output.witness}.",
                hanging="  ",
            )
        yield from (wrapped(f"Note: {note}", hanging="  ") for note in result.notes)
