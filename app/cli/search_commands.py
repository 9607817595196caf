"""search and atlas."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, indented, showing_progress, wrapped
from cubecut.cli.spread import table_flags
from cubecut.runtime.deadline import interrupt_expires_deadlines
from cubecut.runtime.errors import counted
from cubecut.runtime.options import TableOptions

if TYPE_CHECKING:
    from cubecut.exact import Atlas, Search
    from cubecut.exact.files.planes import PlaneSet

_REDUCTION = "Name a reduction"


@table_flags
def search(
    n: Annotated[int, Argument(metavar="N", help="The number of inputs, up to 20.")],
    k: Annotated[int, Argument(metavar="K", help="The number of planes, or of hidden units.")],
    target: Annotated[
        str | None,
        Option("--function", metavar="TARGET", help="Cut this function's edges. Default: parity."),
    ] = None,
    network: Annotated[
        bool, Option("--network", help="Look for a threshold network with K hidden units.")
    ] = False,
    goal: Annotated[
        int | None, Option(metavar="EDGES", help="Stop at so many; exit with 3 if it is missed.")
    ] = None,
    start: Annotated[
        Path | None,
        Option(metavar="FILE", help="Go on from these planes: as for cut, or a certificate."),
    ] = None,
    bias: o.Bias = None,
    labels: o.Labels = None,
    blocks: Annotated[
        str | None,
        Option(
            metavar="SIZES",
            help="Runs of inputs that share a weight, such as 6,1,1,1,1.",
            rich_help_panel=_REDUCTION,
        ),
    ] = None,
    symmetry: Annotated[
        str | None,
        Option(
            metavar="MAP",
            help="How each plane follows from another: 'pairs' negates every block but the first; "
            "1,3,-2 gives it the weights w1, w3, -w2.",
            rich_help_panel=_REDUCTION,
        ),
    ] = None,
    through_origin: Annotated[
        bool, Option("--through-origin", help="No bias.", rich_help_panel=_REDUCTION)
    ] = False,
    seed: Annotated[int, Option(help="The same seed takes the same steps.")] = 0,
    time_limit: Annotated[float, Option(metavar="S", help="Seconds to search.")] = 60,
    out: Annotated[
        Path | None, Option(metavar="CERT", help="Keep a certificate of the best so far here.")
    ] = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
) -> None:
    """Look for K planes that cut the most edges of the N-cube, or for a network of K units."""
    with interrupt_expires_deadlines(), showing_progress():
        from cubecut import exact

        is_list = symmetry is not None and symmetry != "pairs"
        result = exact.search(
            n if target is None else target,
            k,
            n=n,
            network=network,
            goal=goal,
            blocks=None if blocks is None else o.numbers("--blocks", [blocks], int),
            symmetry=o.numbers("--symmetry", [symmetry or ""], int) if is_list else symmetry,
            through_origin=through_origin,
            start=start,
            bias=bias,
            labels=labels,
            rng=seed,
            time_limit=time_limit,
            out=out,
            workers=workers,
            scheduler=scheduler,
            **vars(table),
        )
    given = result.start
    had_aim = network or goal is not None
    statuses = {"reached": DONE, "impossible": REFUTED, "missed": UNDECIDED if had_aim else DONE}
    answer(
        as_json,
        lambda: (
            result.to_json()
            | {
                "certificate": out,
                "start": given
                and {"line": given.line, "bias": given.bias, "reading": given.reading or None},
            }
        ),
        _searched(result, given, goal, out),
        statuses[result.outcome],
    )


def _searched(
    result: "Search", start: "PlaneSet | None", goal: int | None, out: Path | None
) -> Iterator[str]:
    function, names = result.function, result.function.input_names
    yield function.echo
    if start and start.reading:
        yield wrapped(f"Started from the planes at line {start.line}. {start.reading}")
    if result.outcome == "impossible":
        yield wrapped(f"Proved impossible. {result.statement}")
    elif result.network:
        units = counted(result.network.width, "hidden unit")
        corners = function.specified.bit_count()
        yield (
            f"A network with {units} computes it (found with: {result.found_with}):"
            if result.outcome == "reached"
            else f"The best network found is right at {result.corners_right} of {corners} corners:"
        )
        yield from indented(result.network.equations(names))
    else:
        yield (
            f"{result.edges_cut} of {function.edges_required} required edges are cut by "
            f"{counted(len(result.planes), 'plane')} (found with: {result.found_with}):"
        )
        yield from indented(plane.equation(names) for plane in result.planes)
    most, planes = result.upper_bound, counted(result.k, "plane")
    is_most = most == result.edges_cut
    if most is not None and most < function.edges_required:
        proved = f"Proved: with {planes}, at most {most} can be cut"
        yield proved + (", so this is the most." if is_most else ".")
    if result.stopped and not is_most:
        aim = "a network" if result.network else "a full cut" if goal is None else f"{goal} edges"
        yield wrapped(f"Stopped short of {aim}: {result.stopped}. That proves nothing.")
    if result.kept:
        yield wrapped(f"Kept {out} as it was, since it holds a better result: {result.kept}.")
    elif out:
        yield f"Certificate: {out}"


def atlas(
    n: Annotated[
        int,
        Argument(metavar="N", help="The number of inputs: up to 5, or 4 for other architectures."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="For the results. The same command resumes.")],
    activation: o.Units = "step",
    shortcuts: o.Shortcuts = False,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
) -> None:
    """The cut number and the width of every class of functions, each with a construction."""
    with showing_progress():
        from cubecut import exact

        result = exact.atlas(
            n,
            out=out,
            activation=activation,
            shortcuts=shortcuts,
            workers=workers,
            scheduler=scheduler,
        )
    fields = result.to_json()
    page = [
        wrapped(
            f"{counted(result.classes, 'npn class')} of functions of {counted(n, 'input')}, by cut "
            f"number (fewest planes) and width (fewest units in {result.architecture}):"
        ),
        "",
        result.table().to_text(),
        "",
        wrapped(_what_is_checked(result)),
        f"Rows: {fields['path']}",
    ]
    answer(as_json, lambda: fields, page, UNDECIDED if result.undecided else DONE)


def _what_is_checked(result: "Atlas") -> str:
    text = "The checker has accepted every bound"
    if result.checked < result.classes:
        text += (
            " but the lower ones of the solver-only classes, which an earlier version of "
            "cubecut wrote; cubecut solve TABLE proves them"
        )
    if result.undecided:
        text += f". The width of {counted(result.undecided, 'class')} is undecided"
    return f"{text}."
