"""Inspecting a trained network: from a model and a target to the `Request`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cubecut import exact
from cubecut.exact.domains import Cube
from cubecut.exact.files.any_target import is_file_name, parts_of
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.importing import is_model
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.domains import domain_of
from cubecut.exact.notation.samples import TaskLike
from cubecut.exact.targets.alignment import named_like, same_samples
from cubecut.exact.targets.labels import are_as_numbered, in_class_order
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.api.inside import inspect_inside
from cubecut.numeric.api.networks import inputs_expected, is_series, reading_of, run_behind
from cubecut.numeric.api.places import Inside
from cubecut.numeric.api.training import CheckpointsLike, readings_by_epoch
from cubecut.numeric.describing.functions import Identity, identity_of
from cubecut.numeric.inspection.diagnosis import obstacles_of
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection, Obstacle
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.numeric.runs.checkpoints import require_one_shape
from cubecut.numeric.runs.run import Run, require_run
from cubecut.numeric.training.sampling import held_out
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, argument, brief, require_integer, typed_command
from cubecut.runtime.options import (
    ModelOptions,
    TableOptions,
    takes_model_options,
    takes_table_options,
)
from cubecut.runtime.screen import Part, answer_of
from cubecut.runtime.seeds import Rng


@takes_model_options
@takes_table_options
def inspect(
    model: object,
    target: TaskLike | None = None,
    *,
    model_options: ModelOptions,
    table: TableOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    rows: TaskLike | None = None,
    test: TaskLike | None = None,
    holdout: float | None = None,
    rng: Rng = 0,
    probe: Sequence[float] | None = None,
    solution: exact.Solution | None = None,
    solve: bool = False,
    ablation: str = "zero",
    inside: Inside | None = None,
    time_limit: float | Literal["usual"] | None = "usual",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Inspection:
    """Is a network, or the end of a `Run`, right on every input, and which units do the work?

    Every network gets `outputs`, `proof`, `circuit` and `units`, and each comparison with the
    target's exact geometry that makes sense for it. `absent` says why any other is missing.

    `model`, and the options that say how to read it, are as for `as_network`. A folder or a list of
    files is a series of checkpoints, and the last of them is inspected in full. `target` may be a
    list, with one for each output, and `n` adds unused inputs to it. Only the inputs in a `domain`
    count, such as ``"a:13, b:13"`` or ``"sum <= 3"``. Without a target, a run gets its own, and for
    any other network the function that it computes is sought: see `identity`. Outside a circuit,
    units are set to 0, or with `ablation="mean"` held at their means. `readout` is ``logit``,
    ``value`` or ``class``, and `head` picks one output, from 1. `rows` (those of training) and
    `test` are scored too, and a `holdout` of that share is drawn from `rng`. A `probe` is a point
    whose neighbours in hidden space are shown. The function's width comes from `solution`, or gets
    a quick try, or with `solve` a share of the time. All ends
    after `time_limit` seconds, usually 10, or 60 with `inside`. So many local `workers`, or a Dask
    `scheduler`, share a hard proof.

    With `inside`, the target is a concept, and one claim is decided in place of all that: for a
    unit such as ``"2.6"``, that it is on just where the concept holds; for a hidden layer such as
    ``2``, that some `direction` in its values parts the concept. A PyTorch module's layer may be
    given by its name or as itself, and its unit as ``("act2", 6)``.

    >>> from cubecut import exact, numeric
    >>> run = numeric.train("P23", init=exact.solve("P12").network, hidden=3, epochs=2000)
    >>> [(unit.status, unit.change, unit.exact_plane) for unit in inspect(run).units][1:]
    [('needed', 'turned', Plane([0, 1, 1], -1)), ('idle', 'kept', None)]
    >>> weights = {"0.weight": [[1, 1], [-1, -1]], "2.weight": [[-1, -1]], "2.bias": [1]}
    >>> inspect(weights, "P12", activation="relu").proof
    Proof(proved)
    """
    if test is not None and holdout is not None:
        raise BadInput(f"give {argument('test')} or {argument('holdout')}, not both")
    _require_model_first(model, target)
    if time_limit == "usual":
        time_limit = OPTIONAL_TIME_LIMIT if inside is None else DEFAULT_TIME_LIMIT
    if inside is not None:
        _refuse_beside_inside(readout=readout, head=head, rows=rows, test=test, holdout=holdout)
        _refuse_beside_inside(probe=probe, solution=solution, workers=workers, scheduler=scheduler)
        return inspect_inside(model, target, inside, model_options, table, n, time_limit)
    expected = inputs_expected(model, target, n, model_options)
    if is_series(model):
        readings = readings_by_epoch(model, model_options, expected)
    else:
        readings = {0: reading_of(model, model_options, expected)}
    deadline, last = Deadline(time_limit), readings[max(readings)]
    run = run_behind(model, last)
    selection = Selection.of(table, n)
    matching = Matching(last, selection, model_options.domain, readout, head, model_options)
    wanted = run.all_heads if target is None and run else target
    if isinstance(wanted, Run):
        wanted = reading_of(wanted)
    request = _request(readings, matching, wanted, rows, test, deadline)
    if holdout is not None:
        parts = held_out(request.target, holdout, rng)
        request = replace(request, rows=parts.train, test=parts.test)
    if run and len(readings) == 1:
        # A run with a holdout is told only if the same rows are held out here.
        own = run.data if run.data.held_out_of and target is not None else run.all_heads
        request = request.ending(run, is_its_task=same_samples(own, request.compared))
    if solution and (solution.function != request.compared.function or solution.restriction):
        raise BadInput(f"the solution is not the unrestricted one for {request.compared.name}")
    request = replace(
        request,
        probe=probe,
        solved=solution,
        wants_exact_answer=solve,
        ablation=ablation,
        file_name=_file_name(model),
        command=request.command or typed_command(),
    )
    return inspect_request(request, deadline, workers, scheduler)


@answer_of.register(Run)
def _of_its_inspection(run: Run) -> Iterable[Part]:
    """As the command `train` does, this inspects its last network."""
    return answer_of(inspect(run))


@takes_model_options
@takes_table_options
def inspect_checkpoints(
    checkpoints: CheckpointsLike,
    target: TaskLike,
    *,
    model_options: ModelOptions,
    table: TableOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    rows: TaskLike | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Checkpoints:
    """When networks of any shape become right on their `rows` and on every input, by epoch.

    The other arguments are those of `inspect`. All checkpoints share `time_limit`.
    """
    first = next(
        iter(checkpoints.values() if isinstance(checkpoints, Mapping) else [checkpoints]), None
    )
    readings = readings_by_epoch(
        checkpoints, model_options, inputs_expected(first, target, n, model_options)
    )
    require_one_shape({epoch: reading.network for epoch, reading in readings.items()})
    deadline = Deadline(time_limit)
    last, selection = readings[max(readings)], Selection.of(table, n)
    matching = Matching(last, selection, model_options.domain, readout, head, model_options)
    found = inspect_request(_request(readings, matching, target, rows, None, deadline), deadline)
    return Checkpoints({**found.earlier, found.request.epoch: found})


def _refuse_beside_inside(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise BadInput(f"{argument(name)} has no use with {argument('inside')}")


def _require_model_first(model: object, target: object) -> None:
    if not any(is_model(part) or isinstance(part, Run) for part in parts_of(target)):
        return
    is_text = isinstance(model, str) and not is_file_name(model)
    if is_text or isinstance(model, exact.BooleanFunction | exact.Target):
        raise BadInput("inspect(model, target) takes the model first; swap the two arguments")


def _file_name(model: object) -> str | None:
    last = model[-1] if isinstance(model, list | tuple) and model else model
    return Path(last).absolute().name if isinstance(last, str | os.PathLike) else None


def _request(
    checkpoints: Mapping[int, Reading],
    matching: Matching,
    target: TaskLike | None,
    rows: TaskLike | None,
    test: TaskLike | None,
    deadline: Deadline,
) -> Request:
    """For the last of one or more networks of one shape, by epoch. It may find its own target."""
    require_one_shape({epoch: reading.network for epoch, reading in checkpoints.items()})
    epoch, last = max(checkpoints), matching.reading
    # Only one verdict is held against the rivals, and only a target rules out some by their shape.
    is_shape_open = target is None and len(last.fitting_rivals) < len(last.rivals)
    if len(checkpoints) > 1 or is_shape_open:
        last.beyond_doubt()
    identity = _identity_for(matching, deadline.share(0.5)) if target is None else None
    if identity:
        wanted = in_class_order(identity.target, last.classes)
    else:
        matching = matching.with_head_for(target)
        wanted = matching.target(target)
    of_rows = replace(matching, selection=replace(matching.selection, n=None))
    names = last.input_names or wanted.input_names
    seen, unseen = (
        None if each is None else named_like(of_rows.target(each), names) for each in (rows, test)
    )
    settled = {
        int(number): matching.settled(reading, wanted, target)
        for number, reading in sorted(checkpoints.items())
    }
    start = settled[min(settled)].network if len(settled) > 1 else None
    final = settled.pop(epoch)
    request = Request(final, wanted, seen, unseen, start=start, epoch=int(epoch), earlier=settled)
    return replace(request, identity=identity)


def _identity_for(matching: Matching, deadline: Deadline) -> Identity:
    """Several outputs are taken for classes on tokens, and otherwise for heads."""
    reading = matching.reading
    if reading.classes and not are_as_numbered(reading.classes):
        raise BadInput(
            f"the model's classes are {brief(reading.classes)}, and a function is sought only for "
            "classes that rise from 0; give a target"
        )
    network = reading.with_readout(matching.readout, matching.head).network
    require_integer("the number of inputs", network.n, 1, MAX_INPUTS)
    domain = Cube(network.n) if matching.domain is None else domain_of(matching.domain, network.n)
    usual = "class" if domain.tokens and network.outputs > 1 else "logit"
    inputs, readout = network.inputs or domain.coding, network.readout or usual
    return identity_of(replace(network, inputs=inputs, readout=readout), domain, deadline)


def diagnose(
    run: Run,
    inspection: Inspection | None = None,
    *,
    time_limit: float | None = OPTIONAL_TIME_LIMIT,
) -> tuple[Obstacle, ...]:
    """What stands between a run and a right threshold reading, or without one a right network.

    >>> from cubecut import exact, numeric
    >>> run = numeric.train("P1234", init=exact.solve("P12").network, hidden=4, epochs=200)
    >>> [obstacle.kind for obstacle in diagnose(run)]
    ['no_gradient', 'twin_units', 'uncut_edges']
    """
    require_run(run)
    deadline = Deadline(time_limit)
    if inspection is None:
        return obstacles_of(run, inspect_request(Request.of(run), deadline.share(0.8)), deadline)
    return obstacles_of(run, inspection, deadline)
