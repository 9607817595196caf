"""Inspecting a trained network: from a model and a target to the `Request`, and back to a view."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from cubecut import exact
from cubecut.exact.api.minima_views import minima_of
from cubecut.exact.domains import Cube
from cubecut.exact.models.options import ModelOptions, takes_model_options
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.bit_orders import restated
from cubecut.exact.notation.domains import domain_of
from cubecut.exact.notation.samples import Asked, TaskLike, as_target, target_for
from cubecut.exact.targets.alignment import named_like, same_samples
from cubecut.exact.targets.labels import are_as_numbered, in_class_order
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import reading_in_doubles, reading_of
from cubecut.numeric.api.training import by_epoch
from cubecut.numeric.describing.functions import Identity, identity_of
from cubecut.numeric.inspection.diagnosis import obstacles_of
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Obstacle
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.numeric.runs.checkpoints import require_one_shape
from cubecut.numeric.views.inspection import (
    Checkpoints,
    Inspection,
    as_findings,
    checkpoints_view,
    inspection_view,
)
from cubecut.numeric.views.runs import RunLike, as_run
from cubecut.proofs.checker.networks.target import MAX_INPUTS
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, NEVER, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, brief, require_integer


@takes_model_options
def inspect(
    model: object,
    target: TaskLike | None = None,
    *,
    choices: ModelOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    rows: TaskLike | None = None,
    test: TaskLike | None = None,
    solution: exact.Solution | None = None,
    ablation: str = "zero",
    time_limit: float | None = OPTIONAL_TIME_LIMIT,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Inspection:
    """Is a network, or the end of a `Run`, right on every input, and which units do the work?

    Every network gets `outputs`, `proof`, `circuit` and `units`, and each comparison with the
    target's exact geometry that makes sense for it. `absent` says why any other is missing.

    `model`, and the options that say how to read it, are as for `as_layered`. `target` may be a
    list, with one for each output, and `n` adds unused inputs to it. Only the inputs in a `domain`
    count, such as ``"a:13, b:13"`` or ``"sum <= 3"``. Without a target, a run gets its own, and for
    any other network the function that it computes is sought: see `identity`. Outside a circuit,
    units are set to 0, or with `ablation="mean"` held at their means. `readout` is ``logit``,
    ``value`` or ``class``, and `head` picks one output, from 1. `rows` (those of training) and
    `test` are scored too. The function's width comes from `solution`, or is worked out. All ends
    after `time_limit` seconds. So many local `workers`, or a Dask `scheduler`, share a hard proof.

    >>> from cubecut import exact, numeric
    >>> run = numeric.train("P23", init=exact.solve("P12").network, hidden=3, epochs=2000)
    >>> [(unit.status, unit.change, unit.exact_plane) for unit in inspect(run).units][1:]
    [('needed', 'turned', Plane([0, 1, 1], -1)), ('idle', 'kept', None)]
    >>> weights = {"0.weight": [[1, 1], [-1, -1]], "2.weight": [[-1, -1]], "2.bias": [1]}
    >>> inspect(weights, "P12", activation="relu").proof
    Proof(proved)
    """
    deadline = Deadline(time_limit)
    run = as_run(model) if isinstance(model, RunLike) else None
    if target is None and run:
        target = run.all_heads
    readings = {0: reading_in_doubles(model, _with_size(choices, model, target, n))}
    asked = Asked(n=n, readout=readout, head=head, domain=choices.domain)
    subject = subject_for(readings, target, asked, rows, test, deadline)
    subject = replace(subject, ablation=ablation)
    if run:
        subject = subject.ending(run, is_its_task=same_samples(run.all_heads, subject.target))
    if solution:
        subject = replace(subject, solved=minima_of(solution))
        if solution.function != subject.compared.function or solution.restriction:
            raise BadInput(f"the solution is not the unrestricted one for {subject.compared.name}")
    return inspection_view(inspect_request(subject, deadline, workers, scheduler))


@takes_model_options
def inspect_checkpoints(
    checkpoints: Mapping[int, object] | Sequence[object],
    target: TaskLike,
    *,
    choices: ModelOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    rows: TaskLike | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Checkpoints:
    """When networks of any shape become right on their `rows` and on every input, by epoch.

    The other arguments are those of `inspect`. All checkpoints share `time_limit`.
    """
    deadline = Deadline(time_limit)
    models = by_epoch(checkpoints).items()
    readings = {
        epoch: reading_of(model, _with_size(choices, model, target, n)) for epoch, model in models
    }
    asked = Asked(n=n, readout=readout, head=head, domain=choices.domain)
    subject = subject_for(readings, target, asked, rows)
    return checkpoints_view(inspect_request(subject, deadline))


def _with_size(choices: ModelOptions, model: object, target: object, n: int | None) -> ModelOptions:
    """A live module does not say how many inputs it takes, and its target may."""
    if (
        n is None
        and hasattr(model, "named_modules")
        and not choices.variables
        and target is not None
    ):
        with suppress(BadInput):
            n = as_target(target).n
    return replace(choices, n=n)


def subject_for(
    checkpoints: Mapping[int, Reading],
    target: TaskLike | None,
    asked: Asked,
    rows: TaskLike | None = None,
    test: TaskLike | None = None,
    deadline: Deadline = NEVER,
) -> Request:
    """The last of one or more networks of one shape, by epoch. It may find its own target."""
    require_one_shape({epoch: reading.network for epoch, reading in checkpoints.items()})
    epoch = max(checkpoints)
    last = checkpoints[epoch]
    # Only one verdict is held against the rivals, and only a target rules out some by their shape.
    is_shape_open = target is None and len(last.fitting_rivals) < len(last.rivals)
    if len(checkpoints) > 1 or is_shape_open:
        last.beyond_doubt()
    identity = _identity_for(last, asked, deadline.share(0.5)) if target is None else None
    wanted = (
        in_class_order(identity.target, last.classes)
        if identity
        else target_for(last, target, asked)
    )
    names = last.input_names or wanted.input_names
    seen, unseen = (
        None if each is None else named_like(target_for(last, each, replace(asked, n=None)), names)
        for each in (rows, test)
    )

    def on_domain(domain: str, readout: str | None) -> Target:
        return target_for(last, target, replace(asked, domain=domain, readout=readout))

    others = None if identity else restated(asked.domain, on_domain)
    settled = {
        int(number): reading.against(
            wanted, readout=asked.readout, head=asked.head, restated=others
        )
        for number, reading in sorted(checkpoints.items())
    }
    start = settled[min(settled)].network if len(settled) > 1 else None
    final = settled.pop(epoch)
    subject = Request(final, wanted, seen, unseen, start=start, epoch=int(epoch), earlier=settled)
    return replace(subject, identity=identity)


def _identity_for(reading: Reading, asked: Asked, deadline: Deadline) -> Identity:
    """Several outputs are taken for classes on tokens, and otherwise for heads."""
    if reading.classes and not are_as_numbered(reading.classes):
        raise BadInput(
            f"the model's classes are {brief(reading.classes)}, and a function is sought only for "
            "classes that rise from 0; give a target"
        )
    network = reading.with_readout(asked.readout, asked.head).network
    require_integer("the number of inputs", network.n, 1, MAX_INPUTS)
    domain = Cube(network.n) if asked.domain is None else domain_of(asked.domain, network.n)
    usual = "class" if domain.tokens and network.outputs > 1 else "logit"
    inputs, readout = network.inputs or domain.coding, network.readout or usual
    return identity_of(replace(network, inputs=inputs, readout=readout), domain, deadline)


def diagnose(
    run: RunLike,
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
    own, deadline = as_run(run), Deadline(time_limit)
    if inspection is None:
        return obstacles_of(own, inspect_request(Request.of(own), deadline.share(0.8)), deadline)
    return obstacles_of(own, as_findings(inspection), deadline)
