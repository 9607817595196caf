"""solve, enumerate and cut."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, UNDECIDED, answer, showing_progress
from cubecut.cli.spread import table_flags
from cubecut.runtime.deadline import OPTIONAL_TIME_LIMIT, Deadline, interrupt_expires_deadlines
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import protect
from cubecut.runtime.options import TableOptions
from cubecut.runtime.outputs import JSON, require_savable
from cubecut.runtime.screen import answer_of
from cubecut.runtime.table import table_suffix

_MOST_IN_JSON, _MOST_SHOWN = 2000, 30
_LEAST_SECONDS = 0.001


@table_flags
def solve(
    targets: Annotated[
        list[str],
        Argument(
            metavar="TARGET..",
            help="A name, an expression, a truth table or a file. Several, or a file's outputs, "
            "share one hidden layer. Or any quantity of verify, such as 'cover(5, skew=true)'.",
        ),
    ],
    activation: o.Units = "step",
    shortcuts: o.Shortcuts = False,
    every: Annotated[
        bool, Option("--all", help="List one minimal solution of each class (up to 4 inputs).")
    ] = False,
    out: Annotated[Path | None, Option(metavar="CERT", help="Write the certificate here.")] = None,
    time_limit: o.TimeLimit = 60,
    n: o.Inputs = None,
    max_weight: o.MaxWeight = None,
    through_origin: o.ThroughOrigin = False,
    nonnegative: o.Nonnegative = False,
    work: o.Work = None,
    workers: o.CaseWorkers = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
) -> None:
    """The cut number (fewest planes) and the width (fewest hidden units), proved."""
    with interrupt_expires_deadlines(), showing_progress():
        from cubecut import exact
        from cubecut.exact.claims.language import is_quantity

        restriction = exact.Restriction(
            max_weight=max_weight, through_origin=through_origin, nonnegative=nonnegative
        )
        if every and (restriction or shortcuts or activation != "step" or len(targets) > 1):
            raise BadInput(
                "--all lists only unrestricted steps without shortcuts, under one output"
            )
        for name in targets:
            protect(name)
        if out:
            require_savable(JSON, out)
        if any(map(is_quantity, targets)):
            if len(targets) > 1 or every or n is not None:
                raise BadInput("a quantity stands alone, without targets, --all or --n")
            decision = exact.solve_quantity(
                targets[0],
                restriction=restriction,
                activation=activation,
                shortcuts=shortcuts,
                time_limit=time_limit,
                work=work,
                workers=workers,
                scheduler=scheduler,
                **vars(table),
            )
            if out and decision.certificate:
                decision = replace(decision, path=exact.save_certificate(decision.certificate, out))
            answer(
                as_json,
                lambda: decision.to_json() | {"certificate": decision.path},
                answer_of(decision),
                DONE if decision else UNDECIDED,
            )
        deadline, listed = Deadline(time_limit), None
        options = {"n": n, **vars(table), "time_limit": time_limit}
        if every:
            listed = exact.all_solutions(targets[0], **options)
            options = {"time_limit": max(deadline.seconds_left, _LEAST_SECONDS)}
        solution = exact.solve(
            listed.function if listed else targets,
            activation=activation,
            shortcuts=shortcuts,
            restriction=restriction,
            work=work,
            workers=workers,
            scheduler=scheduler,
            **options,
        )
        if out:
            exact.save_certificate(solution.certificate, out)
    kept = f"Certificate: {out}" if out else "To keep the certificate, add --out FILE."
    answer(
        as_json,
        lambda: (
            solution.to_json()
            | {"certificate": out}
            | ({"solutions": listed.to_json()} if listed else {})
        ),
        [*answer_of(solution), kept, *(answer_of(listed) if listed else ())],
        DONE if solution.settled else UNDECIDED,
    )


@table_flags
def enumerate_(
    subject: Annotated[
        str,
        Argument(
            metavar="N|TARGET",
            help="A number of inputs, up to 8; or a function, to list its solutions.",
        ),
    ],
    classes: Annotated[
        str | None,
        Option(help="np or npn: one function for each class. Needed to list past n = 6."),
    ] = None,
    max_weight: Annotated[
        int | None, Option(help="Only those whose least weights stay within this.")
    ] = None,
    edges: Annotated[
        int | None, Option(help="Only those that cut exactly this many edges.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the whole list, as .csv or .tex.")
    ] = None,
    n: o.Inputs = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
) -> None:
    """Threshold functions with their least integer weights."""
    from dataclasses import asdict
    from itertools import islice

    from cubecut import exact
    from cubecut.exact.answers.solutions import enumerated
    from cubecut.exact.enumeration import threshold

    protect(subject)
    if out:
        table_suffix(out)
    if not re.fullmatch("[-+]?[0-9]{1,9}", subject):
        if (classes, max_weight, edges) != (None, None, None):
            raise BadInput(
                "--classes, --max-weight and --edges go with a number of inputs, not a function"
            )
        with showing_progress():
            listed = exact.all_solutions(subject, n=n, **vars(table))
            solution = exact.solve(listed.function)
        if out:
            listed.table().save(out)
        answer(
            as_json,
            lambda: (
                solution.to_json() | {"count": listed.network.count, "solutions": listed.to_json()}
            ),
            [*answer_of(solution), *answer_of(listed)],
        )
    size, filters = int(subject), {"max_weight": max_weight, "edges": edges}
    can_list = out or classes or size <= threshold.MAX_LISTED_INPUTS
    with showing_progress():
        listing = (
            exact.threshold_functions(size, classes=classes, **filters) if can_list else iter(())
        )
        counts = exact.count_threshold_functions(size, **filters)
        count = getattr(counts, f"{classes}_classes" if classes else "functions")
        first = list(islice(listing, count if count <= _MOST_IN_JSON else _MOST_SHOWN))
        if out:
            whole = exact.threshold_functions(size, classes=classes, **filters)
            exact.save_threshold_functions(out, size, whole)
    page = list(enumerated(size, counts, first, filters))
    if out:
        page.append(f"All {count} are in {out}.")
    elif 0 < len(first) < count:
        page.append(f"These are the first {len(first)} of {count}; --out FILE writes them all.")
    members = [asdict(member) for member in first] if len(first) == count else None
    answer(
        as_json,
        lambda: {
            "n": size,
            "count": count,
            "classes": classes,
            **asdict(counts),
            "members": members,
        },
        page,
    )


@table_flags
def cut(
    file: Annotated[
        Path, Argument(metavar="FILE", help="Planes: rows, equations, nested lists, or JSON.")
    ],
    function: Annotated[
        str | None, Option(metavar="TARGET", help="Whose edges are required. Default: all of them.")
    ] = None,
    bias: o.Bias = None,
    labels: o.Labels = None,
    inputs: Annotated[str, Option(help="The planes' inputs: pm1 (-1/+1) or 01.")] = "pm1",
    n: o.Inputs = None,
    time_limit: Annotated[
        float, o.time_limit("Seconds to look for an output unit.")
    ] = OPTIONAL_TIME_LIMIT,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
) -> None:
    """Count the edges that given planes cut, for up to 24 inputs."""
    from cubecut.exact.answers.recounts import recounted
    from cubecut.recount import recount

    with showing_progress():
        results = recount(
            file,
            function,
            n=n,
            bias=bias,
            inputs=inputs,
            labels=labels,
            time_limit=time_limit,
            **vars(table),
        )
    target = results[0].function
    used = {result.source.bias for result in results} - {None}
    answer(
        as_json,
        lambda: {
            "function": target and target.to_json(),
            "bias": used.pop() if len(used) == 1 else bias,
            "inputs": inputs,
            "arrangements": [result.to_json() for result in results],
        },
        recounted(results),
    )
