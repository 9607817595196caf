"""search and atlas."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, showing_progress
from cubecut.cli.spread import table_flags
from cubecut.runtime.deadline import interrupt_expires_deadlines
from cubecut.runtime.options import TableOptions
from cubecut.runtime.screen import answer_of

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
    max_weight: o.MaxWeight = None,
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
            max_weight=max_weight,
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
    page = list(answer_of(result))
    if result.kept:
        page.append(f"Kept {out} as it was, since it holds a better result: {result.kept}.")
    elif out:
        page.append(f"Certificate: {out}")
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
        page,
        statuses[result.outcome],
    )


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
    answer(as_json, result.to_json, answer_of(result), UNDECIDED if result.undecided else DONE)
