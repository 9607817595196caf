"""A model as a TARGET: the answers that it gives in exact arithmetic."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.domains import Cube, Domain
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.models.files.kinds import REFUSED
from cubecut.exact.models.files.networks import is_network_file, network_file
from cubecut.exact.models.importing import import_model, is_model
from cubecut.exact.models.reading import Reading, in_words
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.labels import are_as_numbered
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, argument, brief, listed
from cubecut.runtime.files import as_text, suffix_of
from cubecut.runtime.options import NO_OPTIONS, ModelOptions

_ROWS_AT_ONCE, _MOST_NAMED = 1 << 14, 4
_OWN_OPTIONS = ("activation", "inputs", "readout", "slope", "layers", "layout", "epsilon", "shape")


def is_network(source: object) -> bool:
    """A model, or the file of one."""
    if isinstance(source, str | os.PathLike):
        return is_network_file(source) and suffix_of(Path(source)) not in REFUSED
    return is_model(source)


def name_of(source: object) -> str | None:
    return as_text(Path(source).absolute().name) if isinstance(source, str | os.PathLike) else None


def reading_of(source: Any, options: ModelOptions, expected_inputs: int | None = None) -> Reading:
    if isinstance(source, str | os.PathLike):
        return network_file(source, options)
    return import_model(source, options, expected_inputs)


def as_told(
    read: Callable[[ModelOptions], Reading], read_as: str | None, shared: ModelOptions
) -> Reading:
    """A target's model, by its own options, or without any by those `shared` with another."""
    if read_as is None:
        return with_shared_options(read, shared)
    own = _options_in(read_as)
    readout = own.pop("readout", None)
    try:
        reading = read(ModelOptions(**own, domain=shared.domain)).with_readout(readout)
        reading.require_activation("the target")
    except BadInput as error:
        if not any(argument(option) in str(error) for option in _OWN_OPTIONS):
            raise
        example = argument("read_as", "activation=relu")
        raise BadInput(f"{error}. For a target, that is written as in {example}") from None
    return reading


def _options_in(text: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for word in text.split():
        key, _, value = word.rstrip(",").partition("=")
        if key not in _OWN_OPTIONS or key in options or not value:
            raise BadInput(
                f"{argument('read_as')} takes each of {listed(_OWN_OPTIONS)} once, as in "
                f"'activation=relu inputs=01', and not {brief(word)}"
            )
        try:
            options[key] = float(value) if key in ("slope", "epsilon") else value
        except ValueError:
            raise BadInput(f"in {argument('read_as')}, {key} must be a number") from None
    return options


def with_shared_options(read: Callable[[ModelOptions], Reading], options: ModelOptions) -> Reading:
    """Of two models, each takes those of the options that it does not settle itself."""
    try:
        alone = read(ModelOptions(domain=options.domain))
    except BadInput:
        return read(options)
    left_open = {*alone.assumed, "domain"} | (set() if alone.network.inputs else {"inputs"})
    if "activation" in left_open:
        left_open.add("slope")
    own = ModelOptions(**{key: value for key, value in vars(options).items() if key in left_open})
    return alone if own == ModelOptions(domain=options.domain) else read(own)


def answers_of(
    reading: Reading,
    name: str | None,
    domain: Domain,
    readout: str | None = None,
    other: Network | None = None,
) -> Target:
    """What it does not say of its coding and readout is as in the `other` network, or as usual.

    The target's `reading` names all that was assumed.
    """
    called = name or "the target's network"
    reading.require_activation(called)
    if reading.unread:
        raise BadInput(f"{called} can be no target, as not all of it was read: {reading.unread}")
    if reading.network.readout is None:
        reading = reading.with_readout(readout)
    network, assumed = reading.network, dict(reading.assumed)
    if network.inputs is None:
        assumed["inputs"] = (other and other.inputs) or domain.coding
    if network.readout is None:
        assumed["readout"] = _usual_readout(reading, domain, other)
    network = replace(network, **{k: assumed[k] for k in ("inputs", "readout") if k in assumed})
    replace(reading, network=network).without_target()
    remarks = [f"the exact answers of the {network.full_name}, on {network.coding.words} inputs."]
    if assumed:
        parts = "; ".join(in_words(*choice) for choice in assumed.items())
        remarks.append(f"Assumed, as {called} does not say: {parts}.")
    return Target.answers_of(network, domain, name).read_as(" ".join([*remarks, *reading.notes]))


def _usual_readout(reading: Reading, domain: Domain, other: Network | None) -> str:
    outputs = reading.network.outputs
    if other and (outputs, other.outputs) == (2, 1):
        return "class"
    if other and other.readout == "class" and outputs == other.outputs:
        return "class"
    return "class" if domain.tokens and outputs > 1 else "logit"


def compared_with(first: Reading, second: Reading) -> Reading:
    """The second, with notes on what is matched by its place alone, which no name may deny."""
    notes = (*_notes_on_inputs(first, second), *_notes_on_classes(first, second))
    return replace(second, notes=(*second.notes, *notes))


def own_names(reading: Reading) -> tuple[str, ...]:
    """Those of its inputs, unless they are only x1, x2, .."""
    names = reading.input_names
    return () if names == cube.default_names(len(names)) else names


def are_reordered(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Has some name another place in each?"""
    ours, theirs = ([name.lower() for name in each] for each in (ours, theirs))
    return any(a != b and a in theirs for a, b in zip(ours, theirs, strict=False))


def _notes_on_inputs(first: Reading, second: Reading) -> Iterator[str]:
    if are_reordered(first.input_names, second.input_names):
        raise BadInput("the two models have their inputs in different orders")
    pairs = zip(own_names(first), own_names(second), strict=False)
    if unlike := [f"{a} with {b}" for a, b in pairs if a.lower() != b.lower()]:
        yield f"The two models' inputs are matched by their places: {_a_few(unlike)}."


def _notes_on_classes(first: Reading, second: Reading) -> Iterator[str]:
    labels = [each.classes for each in (first, second) if each.classes]
    are_alike = len(labels) == 2 and list(map(str, labels[0])) == list(map(str, labels[1]))
    if not are_alike and (len(labels) == 2 or not all(map(are_as_numbered, labels))):
        named = listed(brief(each) for each in labels)
        raise BadInput(f"the two models need the same classes in the same order, not {named}")
    if len(labels) == 1 and labels[0] != tuple(range(len(labels[0]))):
        yield f"Only one model has labels. The other's answers stand for {_a_few(labels[0])}."


def _a_few(names: Sequence[object]) -> str:
    more = ["so on"] if names[_MOST_NAMED:] else []
    return listed([*names[:_MOST_NAMED], *more])


def target_of_model(source: Any, read_as: str | None) -> Target:
    """Its exact answers on the whole cube: as truth tables, unless it has too many inputs."""
    reading = as_told(partial(reading_of, source), read_as or "", NO_OPTIONS)
    target = answers_of(reading, name_of(source), Cube(reading.network.n))
    if reading.classes and not are_as_numbered(reading.classes):
        raise BadInput(f"the classes of {target.name}, {brief(reading.classes)}, must rise from 0")
    return tabled(target, reading.input_names) if target.n <= cube.MAX_INPUTS else target


def tabled(target: Target, input_names: tuple[str, ...] = (), deadline: Deadline = NEVER) -> Target:
    """With truth tables in the place of an oracle."""
    if not target.oracle:
        return target
    if target.n > cube.MAX_INPUTS:
        raise BadInput(
            f"{target.name} has {target.n} inputs, and a truth table has at most 20; inspect, diff "
            "and verify hold a network against it"
        )
    corners = cube.corners(target.n)
    parts = np.array_split(corners, len(corners) // _ROWS_AT_ONCE + 1)
    wanted = np.vstack([target.at(part) for part in deadline.polling(parts)])
    if target.is_complete:
        for corner in corners[~wanted.all(axis=1) & target.domain.contains(corners)][:1]:
            place = target.text(corner.tolist())
            raise BadInput(f"at {place}, an output of {target.name} is too near its threshold")
    outputs = (
        BooleanFunction(
            target.n,
            cube.to_mask(column > 0),
            cube.to_mask(column == 0),
            name,
            input_names or target.input_names,
            target.reading,
        )
        for name, column in zip(target.names, wanted.T, strict=True)
    )
    positions = tuple(range(target.n))
    return Target(Cube(target.n), positions, tuple(outputs), classes_of=target.classes_of)
