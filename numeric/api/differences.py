"""Comparing two networks: from two models and their targets to a `Difference`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from cubecut.exact.domains import Cube, Domain
from cubecut.exact.files.answers import (
    are_reordered,
    compared_with,
    name_of,
    own_names,
    with_shared_options,
)
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.domains import domain_of
from cubecut.exact.notation.samples import TaskLike
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import inputs_expected, is_series, reading_of, run_behind
from cubecut.numeric.api.training import readings_by_epoch
from cubecut.numeric.differences.parts import difference_of
from cubecut.numeric.differences.result import Difference
from cubecut.numeric.runs.run import Run
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import (
    BadInput,
    argument,
    brief,
    counted,
    listed,
    naming,
    require_integer,
)
from cubecut.runtime.options import (
    ModelOptions,
    TableOptions,
    takes_model_options,
    takes_table_options,
)


@dataclass(frozen=True)
class _Side:
    """One of the two networks. It may be that of a `run` at an `epoch`."""

    reading: Reading
    name: str | None
    run: Run | None = None
    epoch: int | None = None


@takes_model_options
@takes_table_options
def diff(
    a: object,
    b: object = None,
    *targets: TaskLike,
    model_options: ModelOptions,
    table: TableOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Difference:
    """At how many inputs do two networks differ, and what has become of each hidden unit?

    `a` and `b` are models as for `inspect`. A run or a folder of checkpoints stands for its last
    network, and ``"run.json@500"`` or ``"run.json@start"`` for an earlier one. A run alone is
    compared with its own start, on its own targets. With one target, or an old and a new one, the
    result also says how many inputs were `fixed` and `broken`.

    The options are those of `inspect`, and hold for both models. Where those need different ones,
    `activation`, `inputs` and `readout` take A's and B's with a slash between, as ``"relu/tanh"``.

    >>> from cubecut import exact, numeric
    >>> run = numeric.train("P23", init=exact.solve("P12").network, hidden=3, epochs=2000)
    >>> found = diff(run.start, run.final, "P23")
    >>> found.differ.lower, found.fixed, found.broken, [pair.change for pair in found.units]
    (4, 4, 0, ['turned', 'turned', 'kept'])
    """
    inputs = inputs_expected(a, targets[-1] if targets else None, n, model_options)
    options_a, options_b = _options_for_each(model_options)
    first, second = _sides(a, b, (options_a, options_b), inputs)
    deadline, run = Deadline(time_limit), _run_between(first, second)
    readings = _alike(first.reading, second.reading, readout, head)
    named = _with_names_of_both(*readings)
    matching = Matching(named, Selection.of(table, n), options_a.domain, model_options=options_a)
    sources = _grouped(targets, matching) or [*_own_targets(first, second, run, head)]
    sizes = {matching.target(each).n for each in sources} if len(sources) > 1 else set()
    if n is None and len(sizes) > 1:  # the larger n holds, as in training
        matching = replace(matching, selection=Selection.of(table, max(sizes)))
    wanted = list(map(matching.target, sources))
    for target in wanted:  # it has been matched with the names of A, if both have their own
        if are_reordered(own_names(readings[1]), target.input_names) and not target.stated:
            raise BadInput(f"B and {target.name} have their inputs in different orders")
    if len({each.is_on_corners for each in wanted}) > 1:
        raise BadInput("one target is on corners, and the other on real points; give them in turn")
    if wanted and not wanted[-1].is_on_corners:
        old, new = _settled(readings, matching, wanted, sources)
        scope = wanted[-1]
    else:
        domain = _domain(readings[0].network.n, model_options.domain)
        coded = [_with_coding(own, other, domain, wanted) for own, other in _both_ways(readings)]
        if wanted:
            old, new = _settled(coded, matching, wanted, sources)
        else:
            old, new = (_with_readout(own, other, domain) for own, other in _both_ways(coded))
        _require_same_answers(old, new)
        scope = Target.answers_of(new.network, domain, second.name)
        scope = scope.read_as(
            " ".join(f"Of the target's network: {r}" for r in new.remarks) or None
        )
    return difference_of(old, new, (first.name, second.name), scope, wanted, run, deadline)


def _both_ways(readings: Sequence[Reading]) -> list[tuple[Reading, Reading]]:
    first, second = readings
    return [(first, second), (second, first)]


def _for_each(option: str, value: str | None) -> list[str | None]:
    """A's and B's."""
    parts = [value] if not isinstance(value, str) else [p.strip() or None for p in value.split("/")]
    if len(parts) > 2:
        raise BadInput(f"{argument(option)} takes one value, or A's and B's, not {brief(value)}")
    return [parts[0], parts[-1]]


def _options_for_each(options: ModelOptions) -> list[ModelOptions]:
    activations = _for_each("activation", options.activation)
    codings = _for_each("inputs", options.inputs)
    return [replace(options, activation=activations[k], inputs=codings[k]) for k in (0, 1)]


def _sides(
    a: object, b: object, own: Sequence[ModelOptions], inputs: int | None
) -> tuple[_Side, _Side]:
    if b is None:
        start, end = _side(a, own[0], inputs, "start"), _side(a, own[1], inputs)
        if start.epoch == end.epoch:
            raise BadInput("give two networks, or one run or folder of checkpoints")
        return start, end
    with naming("A"):
        first = _side(a, own[0], inputs)
    with naming("B"):
        second = _side(b, own[1], first.reading.network.n)
    networks = first.reading.network, second.reading.network
    activations, codings = [each.activation for each in own], [each.inputs for each in own]
    _require_heeded("activation", activations, [each.activations for each in networks])
    _require_heeded("inputs", codings, [[each.inputs] for each in networks])
    return first, second


def _require_heeded(
    option: str, given: list[str | None], found: Sequence[Sequence[str | None]]
) -> None:
    """One value may be meant for the other model alone, but it cannot be meant for neither."""
    denials = [
        f"{label} records {listed(own)}, not {value}"
        for label, value, own in zip("AB", given, found, strict=True)
        if value and own and value not in own
    ]
    if len(denials) > (1 if given[0] == given[1] else 0):
        raise BadInput(f"{argument(option)} does not fit: {'; '.join(denials)}")


def at_epoch(model: object) -> tuple[object, str | None]:
    """A file's name may end in ``@`` and an epoch, ``start`` or ``end``."""
    if isinstance(model, str | os.PathLike) and not os.path.exists(model):
        parts = re.fullmatch(r"(.+)@(start|end|[0-9]{1,15})", os.fspath(model))
        if parts:
            return parts[1], parts[2]
    return model, None


def _side(
    given: object, options: ModelOptions, inputs: int | None, default: str | None = None
) -> _Side:
    model, moment = at_epoch(given)
    name = name_of(model)
    if is_series(model):
        readings = readings_by_epoch(model, options, inputs)
        epoch = _epoch(moment or default, min(readings), max(readings))
        if epoch not in readings:
            raise BadInput(f"there is no checkpoint at epoch {epoch}")
        return _Side(readings[epoch], name and f"{name}@{epoch}", None, epoch)
    reading = with_shared_options(lambda own: reading_of(model, own, inputs), options)
    run = run_behind(model, reading)
    if run is None and moment:
        raise BadInput(f"{name} is one network, and only a run or a folder has epochs")
    if run is None:
        return _Side(reading, name)
    epoch = _epoch(moment or default, int(run.snapshot_epochs[0]), run.epochs)
    network = replace(run.network_at(epoch), inputs=reading.network.inputs, readout="logit")
    return _Side(replace(reading, network=network), name and f"{name}@{epoch}", run, epoch)


def _epoch(moment: str | None, first: int, last: int) -> int:
    if moment is None or moment == "end":
        return last
    return first if moment == "start" else int(moment)


def _run_between(first: _Side, second: _Side) -> Run | None:
    """The run that starts as A and ends as B."""
    run = second.run
    if run is None or not run.has_past or second.epoch != run.epochs:
        return None
    start = run.network_at(int(run.snapshot_epochs[0]))
    layers = [each.to_layered_json()["layers"] for each in (start, first.reading.network)]
    return run if layers[0] == layers[1] else None


def _own_targets(first: _Side, second: _Side, run: Run | None, head: int | None) -> list[Target]:
    """Those of the run from A to B. A network that was trained on points needs its points."""
    if run and run.old_task and not run.watch.kept_heads and head is None:
        is_comparable = run.old_task.is_on_corners == run.target.is_on_corners
        if is_comparable and len(run.old_task.names) == len(run.target.names):
            return [run.old_task, run.target]
    runs = (each.run for each in (second, first) if each.run)
    known = run or next((each for each in runs if not each.target.is_on_corners), None)
    if known is None:
        return []
    target = known.all_heads
    return [target if head is None else target.only(slice(head - 1, head))]


def _alike(a: Reading, b: Reading, readout: str | None, head: int | None) -> list[Reading]:
    """Each beyond doubt, with the readout and the head that are asked for."""
    readings, has_heads = [], max(a.network.outputs, b.network.outputs) > 1
    for label, reading, own in zip("AB", (a, b), _for_each("readout", readout), strict=True):
        with naming(label):
            reading.require_activation("its file")
            own_head = None if has_heads and reading.network.outputs == 1 else head
            readings.append(reading.without_target().with_readout(own, own_head))
    if a.network.n != b.network.n:
        raise BadInput(f"A has {counted(a.network.n, 'input')}, and B has {b.network.n}")
    return [readings[0], compared_with(*readings)]


def _with_names_of_both(a: Reading, b: Reading) -> Reading:
    """What a target is matched with. One may name its inputs, and the other its classes."""
    names = own_names(a) or own_names(b) or a.input_names or b.input_names
    return replace(a if a.classes else b, input_names=names)


def _grouped(targets: Sequence[TaskLike], matching: Matching) -> list[object]:
    """The old and the new target. For k heads, each may come as k targets of one output."""
    network, heads = matching.reading.network, 1
    if network.outputs > 1 and network.readout != "class" and len(targets) > 1:
        with suppress(BadInput):
            if len(matching.target(targets[0]).names) == 1:
                heads = network.outputs
    if heads == len(targets) == 2 and network.readout is None:
        raise BadInput(
            f"two targets may be those of two heads, with {argument('readout', 'logit')}, or an "
            f"old and a new one for two classes, with {argument('readout', 'class')}; say which"
        )
    if len(targets) not in (0, heads, 2 * heads):
        each = f", each as {heads} for the {heads} outputs" if heads > 1 else ""
        raise BadInput(f"give one target, or an old and a new one{each}, and not {len(targets)}")
    if heads == 1:
        return list(targets)
    return [list(targets[first : first + heads]) for first in range(0, len(targets), heads)]


def _domain(n: int, text: str | None) -> Domain:
    require_integer("the number of inputs", n, 1, MAX_INPUTS)
    return Cube(n) if text is None else domain_of(text, n)


def _with_coding(own: Reading, other: Reading, domain: Domain, wanted: Sequence[Target]) -> Reading:
    """Where its file does not say, it is that of the other network, or else of the target."""
    if own.network.inputs:
        return own
    usual = wanted[-1].coding if wanted else domain.coding
    return own.assuming("inputs", other.network.inputs or usual or own.network.coding)


def _with_readout(own: Reading, other: Reading, domain: Domain) -> Reading:
    """Without a target, several outputs are classes on tokens, or where the other has classes."""
    network, beside = own.network, other.network
    if network.readout:
        return own
    are_classes = beside.readout == "class" or (bool(domain.tokens) and not beside.readout)
    if (network.outputs, beside.outputs) == (2, 1) or (network.outputs > 1 and are_classes):
        return own.assuming("readout", "class")
    return own.assuming("readout", "logit")


def _settled(
    readings: Sequence[Reading],
    matching: Matching,
    wanted: Sequence[Target],
    sources: Sequence[object],
) -> tuple[Reading, Reading]:
    """The new target settles what is open, and the old one must fit that."""
    settled = []
    for label, reading in zip("AB", readings, strict=True):
        with naming(label):
            own = matching.settled(reading, wanted[-1], sources[-1])
            own.against(wanted[0])
        settled.append(own)
    _require_same_answers(*settled)
    return settled[0], settled[1]


def _require_same_answers(a: Reading, b: Reading) -> None:
    """One logit does for two classes."""
    kinds = []
    for network in (a.network, b.network):
        if network.readout == "class" and network.outputs == 1:
            raise BadInput(f"{argument('readout', 'class')} needs two or more outputs")
        noun = "class" if network.readout == "class" else "output"
        kinds.append(counted(network.outputs, noun))
    if kinds[0] != kinds[1] and set(kinds) != {"1 output", "2 classes"}:
        remedy = argument("readout" if a.network.outputs == b.network.outputs else "head")
        raise BadInput(f"A has {kinds[0]}, and B has {kinds[1]}; see {remedy}")
